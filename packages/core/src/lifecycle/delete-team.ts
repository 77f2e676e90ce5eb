import { ShiraseError } from "@shirase/contract/errors";
import { and, eq, inArray, isNotNull, isNull, notExists, type SQLWrapper, sql } from "drizzle-orm";
import { appAudit, apps, limitWarnings, usage } from "../apps/schema.ts";
import { syncTeam } from "../apps/team-state.ts";
import { readDatabases } from "../control/placement.ts";
import { directory, invitations, memberships, stripeCustomers, teamAudit, teams } from "../control/schema.ts";
import type { TeamRow } from "../control/teams.ts";
import { commit, ensure, type Statement, transact } from "../platform/commit.ts";
import { type Control, type Core, openDatabase } from "../platform/core.ts";
import { describeError } from "../platform/log.ts";
import { teamStates } from "../platform/schema.ts";
import { among } from "../platform/sql.ts";
import { deleteSome } from "../platform/steps.ts";
import { retireApps } from "./delete-app.ts";

/** Each takes up to eight calls, and a cron run may make 1,000. */
const TEAMS_PER_RUN = 20;

export function teamIsMoving(): ShiraseError {
  const message = "The team is being moved to another database. Try again when that is done.";
  return new ShiraseError("CONFLICT", message);
}

/** Takes the teams from their members. Its guard `notMoving` fails if one of them is being moved. */
export function markTeamsDeleted(control: Control, teamIds: string[]): Statement[] {
  const { db } = control;
  const now = control.now();
  const live = and(among(teams.id, teamIds), isNull(teams.deletedAt));
  const moving = db
    .select({ id: teams.id })
    .from(teams)
    .where(and(live, isNotNull(teams.movingTo)));
  return [
    ensure("notMoving", notExists(moving)),
    // The suspension also holds back an app that is being created at this moment.
    db
      .update(teams)
      .set({ deletedAt: now, name: "", suspendedAt: now, suspensionReason: null, version: sql`${teams.version} + 1` })
      .where(live),
    db
      .update(stripeCustomers)
      .set({ reconcileAt: 0, revision: sql`${stripeCustomers.revision} + 1` })
      .where(among(stripeCustomers.teamId, teamIds)),
    db.delete(invitations).where(among(invitations.teamId, teamIds)),
    db.delete(memberships).where(among(memberships.teamId, teamIds)),
  ];
}

/** Deletes the team's apps, whose rows `purgeDeletedApps` then removes. */
async function stopTeam(control: Control, team: TeamRow): Promise<Core> {
  const core = await syncTeam(control, team);
  const live: SQLWrapper = core.db
    .select({ id: apps.id })
    .from(apps)
    .where(and(eq(apps.teamId, team.id), isNull(apps.deletedAt)));
  await commit(
    core,
    retireApps(core, (appId) => inArray(appId, live)),
  );
  return core;
}

function postponed(control: Control, team: TeamRow): (error: unknown) => void {
  return (error) => control.log("warn", "team.deletion_postponed", { team: team.number, error: describeError(error) });
}

/** Follows `markTeamsDeleted`. A database that is down fails nothing: cron stops its teams when it is back. */
export async function stopTeams(control: Control, teamIds: string[]): Promise<void> {
  const deleted = and(among(teams.id, teamIds), isNotNull(teams.deletedAt));
  for (const team of await control.db.select().from(teams).where(deleted)) {
    await stopTeam(control, team).catch(postponed(control, team));
  }
}

export async function deleteTeam(control: Control, teamId: string): Promise<void> {
  const { ok } = await transact(control, markTeamsDeleted(control, [teamId]));
  if (!ok) throw teamIsMoving();
  await stopTeams(control, [teamId]);
}

/** False while the team still has apps there. A database that it has left keeps its fence, under its number alone. */
async function removeState(core: Core, { id, number }: TeamRow): Promise<boolean> {
  const { db } = core;
  const { ok } = await transact(core, [
    ensure("appsPurged", notExists(db.select({ id: apps.id }).from(apps).where(eq(apps.teamId, id)))),
    db.delete(appAudit).where(eq(appAudit.teamId, id)),
    db.delete(usage).where(eq(usage.teamId, id)),
    db.delete(limitWarnings).where(eq(limitWarnings.teamId, id)),
    db.delete(teamStates).where(and(eq(teamStates.id, id), isNull(teamStates.movedTo))),
    db
      .update(teamStates)
      .set({ id: `deleted_${number}` })
      .where(eq(teamStates.id, id)),
  ]);
  return ok;
}

async function purgeTeam(control: Control, team: TeamRow, formerDatabases: number[]): Promise<void> {
  if (!(await removeState(await stopTeam(control, team), team))) return;
  for (const database of formerDatabases) {
    if (!(await removeState(openDatabase(control, database), team))) return;
  }
  const { db } = control;
  const listed = eq(directory.teamId, team.id);
  await transact(control, [
    deleteSome(directory, listed),
    db.delete(teamAudit).where(eq(teamAudit.teamId, team.id)),
    db.delete(teams).where(and(eq(teams.id, team.id), notExists(db.select().from(directory).where(listed)))),
  ]);
}

/** A cron duty. Each step does nothing when its work is done, and the team's own row goes last. */
export async function purgeDeletedTeams(control: Control): Promise<void> {
  const deleted = await control.db
    .select()
    .from(teams)
    .where(isNotNull(teams.deletedAt))
    // In a fixed order, the teams of a database that is down would keep all others waiting.
    .orderBy(sql`random()`)
    .limit(TEAMS_PER_RUN);
  if (deleted.length === 0) return;
  const used = (await readDatabases(control)).filter(({ spare }) => !spare);
  for (const team of deleted) {
    // Only a move leads to a dedicated database, and nothing records where the team was before.
    const moved = used.some(({ id, dedicated }) => dedicated && id === team.database);
    const former = moved ? used.map(({ id }) => id).filter((id) => id !== team.database) : [];
    await purgeTeam(control, team, former).catch(postponed(control, team));
    // Asking every database for a second team could pass the run's 1,000 calls.
    if (moved) return;
  }
}
