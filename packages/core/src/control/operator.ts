import type { OperatorSettings, OperatorTeam, OperatorTeamChange, OperatorTeamQuery } from "@shirase/contract/accounts";
import { ShiraseError } from "@shirase/contract/errors";
import type { Page } from "@shirase/contract/fields";
import { and, desc, eq, lt, type SQL, sql } from "drizzle-orm";
import { toUsage, watchLimit } from "../apps/limit-levels.ts";
import { teams } from "../apps/schema.ts";
import { appsOf, type Payer, subscribersOf, usedBy } from "../apps/usage.ts";
import { type Statement, transact } from "../platform/commit.ts";
import type { Core } from "../platform/core.ts";
import { idCursor, toPage } from "../platform/pages.ts";
import { utcMonth } from "../platform/time.ts";
import { operatorSettings } from "./schema.ts";
import { describeTeam } from "./teams.ts";

const DEFAULT_SETTINGS: OperatorSettings = { signUpOpen: true, requireVerifiedEmail: false };

export async function readOperatorSettings(core: Core): Promise<OperatorSettings> {
  const { signUpOpen, requireVerifiedEmail } =
    (await core.db.select().from(operatorSettings).get()) ?? DEFAULT_SETTINGS;
  return { signUpOpen, requireVerifiedEmail };
}

export async function changeOperatorSettings(core: Core, change: Partial<OperatorSettings>): Promise<OperatorSettings> {
  await core.db
    .insert(operatorSettings)
    .values({ id: 1, ...DEFAULT_SETTINGS, ...change })
    .onConflictDoUpdate({ target: operatorSettings.id, set: { id: 1, ...change } });
  return readOperatorSettings(core);
}

/** One query for a page: a query for each team would pass D1's limit on queries in a request. */
async function selectTeams(core: Core, where: SQL | undefined, limit: number): Promise<OperatorTeam[]> {
  const month = utcMonth(core.now());
  // Drizzle leaves the table's name off a column in a one-table select, and the subqueries have an `id` of their own.
  const teamId = sql`teams.id`;
  const rows = await core.db
    .select({
      team: teams,
      owners: sql<string>`(
        SELECT json_group_array(email) FROM memberships CROSS JOIN members ON members.id = memberId
        WHERE teamId = ${teamId} AND role = 'owner')`,
      apps: appsOf(teamId),
      subscribers: subscribersOf(teamId),
      sends: usedBy(teamId, month, "sends"),
      inboxEntries: usedBy(teamId, month, "inboxEntries"),
    })
    .from(teams)
    .where(where)
    .orderBy(desc(teams.id))
    .limit(limit);
  return rows.map(({ team, owners, ...used }) => ({
    ...describeTeam(team),
    owners: JSON.parse(owners),
    usage: toUsage(team.plan, month, used),
  }));
}

function matching(search: string): SQL {
  return sql`(teams.id = ${search} OR instr(lower(teams.name), lower(${search})) OR EXISTS (
    SELECT 1 FROM memberships CROSS JOIN members ON members.id = memberId
    WHERE teamId = teams.id AND instr(email, lower(${search}))))`;
}

export async function listAllTeams(core: Core, query: OperatorTeamQuery): Promise<Page<OperatorTeam>> {
  const search = query.search?.trim();
  const where = and(lt(teams.id, idCursor("team", query.cursor)), search ? matching(search) : undefined);
  return toPage(await selectTeams(core, where, query.limit + 1), query.limit);
}

/** A smaller plan can put a team over a level with no meter rising. */
function changePlan(core: Core, payer: Payer): Statement[] {
  const { teamId, plan } = payer;
  const month = utcMonth(core.now());
  return [
    core.db.update(teams).set({ plan }).where(eq(teams.id, teamId)),
    ...watchLimit(payer, "apps", appsOf(teamId)),
    ...watchLimit(payer, "subscribers", subscribersOf(teamId), month),
    ...watchLimit(payer, "sends", usedBy(teamId, month, "sends"), month),
    ...watchLimit(payer, "inboxEntries", usedBy(teamId, month, "inboxEntries"), month),
  ];
}

export async function changeTeam(core: Core, teamId: string, change: OperatorTeamChange): Promise<OperatorTeam> {
  const { plan, suspended } = change;
  const suspendedAt = suspended ? sql`coalesce(suspendedAt, ${core.now()})` : null;
  await transact(core, [
    ...(plan === undefined ? [] : changePlan(core, { teamId, plan })),
    ...(suspended === undefined ? [] : [core.db.update(teams).set({ suspendedAt }).where(eq(teams.id, teamId))]),
  ]);
  const [team] = await selectTeams(core, eq(teams.id, teamId), 1);
  if (!team) throw new ShiraseError("NOT_FOUND", "No such team. Check its id.");
  return team;
}
