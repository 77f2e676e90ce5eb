import type { OperatorTeam, OperatorTeamChange, OperatorTeamQuery } from "@shirase/contract/accounts";
import type { TeamAction } from "@shirase/contract/audit-actions";
import type { MoveProgress } from "@shirase/contract/databases";
import { fieldError, ShiraseError } from "@shirase/contract/errors";
import type { Page } from "@shirase/contract/fields";
import { and, desc, eq, isNotNull, isNull, lt, ne, type SQL, sql } from "drizzle-orm";
import { toUsage } from "../apps/limit-levels.ts";
import { syncTeam } from "../apps/team-state.ts";
import { meterColumns } from "../apps/usage.ts";
import { auditTeam } from "../control/audit.ts";
import { ensurePlanExists, limitsUnder, readPlans } from "../control/plans.ts";
import { members, memberships, moves, stripeCustomers, teams } from "../control/schema.ts";
import type { TeamRow } from "../control/teams.ts";
import { describeTeam } from "../control/teams.ts";
import { hasRow } from "../platform/audit.ts";
import { ensure, type Statement, transact } from "../platform/commit.ts";
import { type Control, openDatabase } from "../platform/core.ts";
import { describeError } from "../platform/log.ts";
import { idCursor, toPage } from "../platform/pages.ts";
import { rowsOf } from "../platform/sql.ts";
import { iso, utcMonth } from "../platform/time.ts";

type Used = Parameters<typeof toUsage>[2];

const NOTHING_USED: Used = { apps: 0, subscribers: 0, sends: 0, inboxEntries: 0, events: 0, storage: 0 };

const ITS_MEMBERS = sql`FROM ${memberships} CROSS JOIN ${members} ON ${members.id} = ${memberships.memberId}
  WHERE ${memberships.teamId} = ${teams.id}`;

/** One query for each database. The teams of one that does not answer are left out, so the others can still be managed. */
async function readUsed(control: Control, rows: TeamRow[], month: string): Promise<Map<string, Used>> {
  const used = new Map<string, Used>();
  const id = sql<string>`team.value`;
  for (const [database, there] of Map.groupBy(rows, (row) => row.database)) {
    try {
      const found = await openDatabase(control, database)
        .db.select({ id, ...meterColumns(id, month) })
        .from(sql`${rowsOf(there.map((team) => team.id))} AS team`);
      for (const row of found) used.set(row.id, row);
    } catch (error) {
      control.log("warn", "database.unreachable", { database, error: describeError(error) });
    }
  }
  return used;
}

function describeMove({
  source,
  target,
  step,
  rows,
  startedAt,
  purgeAt,
  error,
}: typeof moves.$inferSelect): MoveProgress {
  return { from: source, to: target, step, rows, startedAt: iso(startedAt), purgeAt: iso(purgeAt), error };
}

async function selectTeams(control: Control, where: SQL | undefined, limit: number): Promise<OperatorTeam[]> {
  const month = utcMonth(control.now());
  const owners = sql`SELECT json_group_array(${members.email}) ${ITS_MEMBERS} AND ${memberships.role} = 'owner'`;
  const rows = await control.db
    .select({ team: teams, move: moves, owners: sql<string>`(${owners})` })
    .from(teams)
    .leftJoin(moves, eq(moves.target, teams.movingTo))
    .where(and(where, isNull(teams.deletedAt)))
    .orderBy(desc(teams.id))
    .limit(limit);
  const used = await readUsed(
    control,
    rows.map(({ team }) => team),
    month,
  );
  const plans = new Map((await readPlans(control)).map((plan) => [plan.label, plan]));
  return rows.map(({ team, move, owners }) => ({
    ...describeTeam(team),
    database: team.database,
    ...(move && move.target !== team.database && { moving: true as const }),
    ...(move && { move: describeMove(move) }),
    owners: JSON.parse(owners),
    planSetByOperator: team.planSetByOperator,
    limitOverrides: team.limitOverrides ?? {},
    usage: toUsage(
      { plan: team.plan, limits: limitsUnder(plans.get(team.plan), team) },
      month,
      used.get(team.id) ?? NOTHING_USED,
    ),
    ...(!used.has(team.id) && { unreachable: true as const }),
  }));
}

function matching(search: string): SQL {
  return sql`(${teams.id} = ${search} OR instr(lower(${teams.name}), lower(${search}))
    OR EXISTS (SELECT 1 ${ITS_MEMBERS} AND instr(${members.email}, lower(${search}))))`;
}

export async function listAllTeams(control: Control, query: OperatorTeamQuery): Promise<Page<OperatorTeam>> {
  const search = query.search?.trim();
  const where = and(lt(teams.id, idCursor("team", query.cursor)), search ? matching(search) : undefined);
  return toPage(await selectTeams(control, where, query.limit + 1), query.limit);
}

export async function getOperatorTeam(control: Control, teamId: string): Promise<OperatorTeam> {
  const [team] = await selectTeams(control, eq(teams.id, teamId), 1);
  if (!team) throw new ShiraseError("NOT_FOUND", "No such team. Check its id.");
  return team;
}

/** They come before the change, since each compares it with the team as it is. */
function auditChange(control: Control, teamId: string, change: OperatorTeamChange): Statement[] {
  const { plan, planSetByOperator, limitOverrides, suspended, suspensionReason } = change;
  const record = (action: TeamAction, differs: SQL, detail?: string | null): Statement[] =>
    auditTeam(control, teamId, action, {
      detail: detail ?? undefined,
      when: hasRow(teams, eq(teams.id, teamId), isNull(teams.deletedAt), differs),
    });
  const otherLimits = sql`coalesce(${teams.limitOverrides}, '{}') <> ${JSON.stringify(limitOverrides ?? {})}`;
  const otherReason = sql`${teams.suspendedAt} IS NOT NULL AND ${teams.suspensionReason} IS NOT ${suspensionReason ?? null}`;
  return [
    plan !== undefined && record("team.plan_changed", ne(teams.plan, plan), plan),
    planSetByOperator === false && record("team.plan_released", eq(teams.planSetByOperator, true)),
    limitOverrides !== undefined && record("team.limits_changed", otherLimits),
    suspended === true && record("team.suspended", isNull(teams.suspendedAt), suspensionReason),
    suspended === false && record("team.unsuspended", isNotNull(teams.suspendedAt)),
    suspended !== false &&
      suspensionReason !== undefined &&
      record("team.suspension_changed", otherReason, suspensionReason),
  ].flatMap((statements) => statements || []);
}

/** If the team's database cannot be written now, this fails, and cron carries the change there later. */
export async function changeTeam(control: Control, teamId: string, change: OperatorTeamChange): Promise<OperatorTeam> {
  const { db } = control;
  const { plan, limitOverrides, suspended, planSetByOperator = plan === undefined ? undefined : true } = change;
  const since = suspended ? sql`coalesce(${teams.suspendedAt}, ${control.now()})` : null;
  const suspendedAt = suspended === undefined ? undefined : since;
  const suspensionReason = suspended === false ? null : change.suspensionReason;
  const update = db
    .update(teams)
    .set({ plan, planSetByOperator, limitOverrides, suspendedAt, suspensionReason, version: sql`${teams.version} + 1` })
    .where(and(eq(teams.id, teamId), isNull(teams.deletedAt)))
    .returning();
  const billing = db
    .update(stripeCustomers)
    .set({ checkedOut: false, revision: sql`${stripeCustomers.revision} + 1`, reconcileAt: control.now() })
    .where(eq(stripeCustomers.teamId, teamId));
  const { failedGuard, rows } = await transact(control, [
    ...(plan === undefined ? [] : ensurePlanExists(plan)),
    ...auditChange(control, teamId, change),
    update,
    ...(change.suspensionReason
      ? [ensure("suspended", sql`NOT ${hasRow(teams, eq(teams.id, teamId), isNull(teams.suspendedAt))}`)]
      : []),
    ...(planSetByOperator === undefined ? [] : [billing]),
  ]);
  if (failedGuard === "suspended")
    throw fieldError("INVALID_INPUT", "suspensionReason", "is only for a suspended team");
  if (failedGuard) throw fieldError("INVALID_INPUT", "plan", "is not the label of a plan");
  const [changed] = rows(update);
  if (changed) await syncTeam(control, changed);
  return getOperatorTeam(control, teamId);
}
