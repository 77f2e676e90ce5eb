import type { Role, TeamSummary } from "@shirase/contract/accounts";
import type { App as AppResponse } from "@shirase/contract/apps";
import { ShiraseError } from "@shirase/contract/errors";
import type { Page, PageQuery } from "@shirase/contract/fields";
import { and, desc, eq, isNull, lt, type SQL, sql } from "drizzle-orm";
import { type App, appColumns, toApp } from "../apps/app.ts";
import { toAppResponse } from "../apps/apps.ts";
import { apps, teams } from "../apps/schema.ts";
import { ensure, transact } from "../platform/commit.ts";
import type { Core } from "../platform/core.ts";
import { newId } from "../platform/ids.ts";
import { idCursor, toPage } from "../platform/pages.ts";
import { iso } from "../platform/time.ts";
import { hasRole, outOfReach, requireRole } from "./members.ts";
import { memberships } from "./schema.ts";

export function describeTeam(row: typeof teams.$inferSelect): Omit<TeamSummary, "role"> {
  const { id, name, plan, suspendedAt, createdAt } = row;
  return { id, name, plan, suspended: suspendedAt !== null, createdAt: iso(createdAt) };
}

export async function teamsOf(core: Core, memberId: string, only?: SQL): Promise<TeamSummary[]> {
  const rows = await core.db
    .select({ team: teams, role: memberships.role })
    .from(memberships)
    .innerJoin(teams, eq(teams.id, memberships.teamId))
    .where(and(eq(memberships.memberId, memberId), only))
    .orderBy(memberships.joinedAt);
  return rows.map(({ team, role }) => ({ ...describeTeam(team), role }));
}

export async function teamAs(core: Core, memberId: string, teamId: string, needed: Role): Promise<TeamSummary> {
  const [team] = await teamsOf(core, memberId, eq(memberships.teamId, teamId));
  if (!team) throw outOfReach("team");
  requireRole(team.role, needed);
  return team;
}

/** The team that a new app goes to when the request names none. */
export async function defaultTeam(core: Core, memberId: string): Promise<TeamSummary> {
  const team = (await teamsOf(core, memberId)).find(({ role }) => hasRole(role, "editor"));
  if (team) return team;
  throw new ShiraseError(
    "INSUFFICIENT_SCOPE",
    "You are an editor or owner in no team. Ask an owner, or create a team.",
  );
}

export function requireActiveTeam(team: TeamSummary): void {
  if (!team.suspended) return;
  throw new ShiraseError("TEAM_SUSPENDED", "This team is suspended. Contact the operator of this service.");
}

/** Gives the new team's id, or null if the member owns one already: each team would be one more free plan. */
export async function createTeam(core: Core, memberId: string, name: string): Promise<string | null> {
  const now = core.now();
  const teamId = newId("team", now);
  const { ok } = await transact(core, [
    ensure("ownsNoTeam", sql`NOT EXISTS (SELECT 1 FROM memberships WHERE memberId = ${memberId} AND role = 'owner')`),
    core.db.insert(teams).values({ id: teamId, name, createdAt: now }),
    core.db.insert(memberships).values({ teamId, memberId, role: "owner", joinedAt: now }),
  ]);
  return ok ? teamId : null;
}

export async function renameTeam(core: Core, team: TeamSummary, name: string): Promise<TeamSummary> {
  await core.db.update(teams).set({ name }).where(eq(teams.id, team.id));
  return { ...team, name };
}

function selectApps(core: Core, memberId: string, where: SQL, limit: number): Promise<{ app: App; role: Role }[]> {
  return core.db
    .select({ app: appColumns, role: memberships.role })
    .from(memberships)
    .innerJoin(apps, eq(apps.teamId, memberships.teamId))
    .innerJoin(teams, eq(teams.id, memberships.teamId))
    .where(and(eq(memberships.memberId, memberId), isNull(apps.deletedAt), where))
    .orderBy(desc(apps.id))
    .limit(limit)
    .then((rows) => rows.map(({ app, role }) => ({ app: toApp(app), role })));
}

export async function appAs(core: Core, memberId: string, appId: string, needed: Role): Promise<App> {
  const [found] = await selectApps(core, memberId, eq(apps.id, appId), 1);
  if (!found) throw outOfReach("app");
  requireRole(found.role, needed);
  return found.app;
}

export async function listApps(core: Core, memberId: string, { limit, cursor }: PageQuery): Promise<Page<AppResponse>> {
  // The plus keeps SQLite from walking every team's apps in the order of their ids.
  const found = await selectApps(core, memberId, lt(sql`+${apps.id}`, idCursor("app", cursor)), limit + 1);
  return toPage(
    found.map(({ app }) => toAppResponse(app)),
    limit,
  );
}
