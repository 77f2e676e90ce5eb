import type { Role, TeamSummary } from "@shirase/contract/accounts";
import { ShiraseError } from "@shirase/contract/errors";
import { and, eq, isNull, ne, type SQL, sql } from "drizzle-orm";
import { WROTE } from "../platform/audit.ts";
import { ensure, transact, untilCommitted } from "../platform/commit.ts";
import type { Control } from "../platform/core.ts";
import { newId } from "../platform/ids.ts";
import { iso } from "../platform/time.ts";
import { asMember, auditTeam } from "./audit.ts";
import { hasRole, outOfReach, requireRole } from "./members.ts";
import { chooseDatabase, shareDatabase } from "./placement.ts";
import { memberships, teams } from "./schema.ts";

export type TeamRow = typeof teams.$inferSelect;

export function describeTeam(row: TeamRow): Omit<TeamSummary, "role"> {
  const { id, name, plan, suspendedAt, createdAt } = row;
  const reason = row.suspensionReason !== null && { suspensionReason: row.suspensionReason };
  return { id, name, plan, suspended: suspendedAt !== null, ...reason, createdAt: iso(createdAt) };
}

export async function teamsOf(control: Control, memberId: string, only?: SQL): Promise<TeamSummary[]> {
  const rows = await control.db
    .select({ team: teams, role: memberships.role })
    .from(memberships)
    .innerJoin(teams, eq(teams.id, memberships.teamId))
    .where(and(eq(memberships.memberId, memberId), only))
    .orderBy(memberships.joinedAt);
  return rows.map(({ team, role }) => ({ ...describeTeam(team), role }));
}

export async function teamAs(control: Control, memberId: string, teamId: string, needed: Role): Promise<TeamSummary> {
  const [team] = await teamsOf(control, memberId, eq(memberships.teamId, teamId));
  if (!team) throw outOfReach("team");
  requireRole(team.role, needed);
  return team;
}

/** The team that a new app goes to when the request names none. */
export async function defaultTeam(control: Control, memberId: string): Promise<TeamSummary> {
  const team = (await teamsOf(control, memberId)).find(({ role }) => hasRole(role, "editor"));
  if (team) return team;
  throw new ShiraseError(
    "INSUFFICIENT_SCOPE",
    "You are an editor or owner in no team. Ask an owner, or create a team.",
  );
}

export function teamSuspended(what: string, reason: string | null | undefined): ShiraseError {
  const why = reason ? ` The reason given: "${reason}".` : "";
  return new ShiraseError("TEAM_SUSPENDED", `${what}${why} Contact the operator of this service.`);
}

export function requireActiveTeam(team: TeamSummary): void {
  if (team.suspended) throw teamSuspended("This team is suspended.", team.suspensionReason);
}

/** Gives the new team's id, or null if the member owns one already: each team would be one more free plan. */
export async function createTeam(control: Control, memberId: string, name: string): Promise<string | null> {
  const now = control.now();
  const teamId = newId("team", now);
  const owned = and(eq(memberships.memberId, memberId), eq(memberships.role, "owner"));
  const { ok } = await untilCommitted(async () => {
    const database = await chooseDatabase(control);
    const transaction = await transact(control, [
      ensure("ownsNoTeam", sql`NOT EXISTS (SELECT 1 FROM ${memberships} WHERE ${owned})`),
      ...shareDatabase(control, database),
      control.db.insert(teams).values({ id: teamId, name, database, createdAt: now }),
      control.db.insert(memberships).values({ teamId, memberId, role: "owner", joinedAt: now }),
      ...auditTeam(asMember(control, memberId), teamId, "team.created"),
    ]);
    return transaction.failedGuard === "databaseShared" ? null : transaction;
  });
  return ok ? teamId : null;
}

export async function renameTeam(control: Control, team: TeamSummary, name: string): Promise<TeamSummary> {
  await transact(control, [
    control.db
      .update(teams)
      .set({ name })
      .where(and(eq(teams.id, team.id), ne(teams.name, name))),
    ...auditTeam(control, team.id, "team.renamed", { detail: name, when: WROTE }),
  ]);
  return { ...team, name };
}

export async function readTeamRow(control: Control, teamId: string): Promise<TeamRow> {
  const row = await control.db
    .select()
    .from(teams)
    .where(and(eq(teams.id, teamId), isNull(teams.deletedAt)))
    .get();
  if (!row) throw outOfReach("team");
  return row;
}
