import { fieldError, ShiraseError } from "@shirase/contract/errors";
import { and, eq, isNull, sql } from "drizzle-orm";
import { auditTeam } from "../../control/audit.ts";
import { moves, teams, usedDatabases } from "../../control/schema.ts";
import { ensure, transact } from "../../platform/commit.ts";
import { type Control, FIRST_DATABASE, openDatabase } from "../../platform/core.ts";
import { databaseBytes } from "../../platform/database-size.ts";
import { describeError } from "../../platform/log.ts";
import { wakeMove } from "./move.ts";

function notSpare(database: number): ShiraseError {
  const advice = "A team can move only to one that has never held a team. Raise --databases to add one.";
  return fieldError("CONFLICT", "database", `${database} is not spare. ${advice}`);
}

/** A move cannot be taken back, so none starts towards a database that is down. */
async function requireReachable(control: Control, database: number): Promise<void> {
  try {
    await databaseBytes(openDatabase(control, database));
  } catch (error) {
    control.log("warn", "database.unreachable", { database, error: describeError(error) });
    throw fieldError("CONFLICT", "database", `${database} does not answer. Try again later`);
  }
}

/** Takes the spare database for the team and wakes the move. Asking again for a move that is under way does nothing. */
export async function startMove(control: Control, teamId: string, target: number): Promise<void> {
  const ofTeam = and(eq(teams.id, teamId), isNull(teams.deletedAt));
  const team = await control.db.select().from(teams).where(ofTeam).get();
  if (!team) throw new ShiraseError("NOT_FOUND", "No such team. Check its id.");
  if (team.movingTo === target) return;
  if (target === FIRST_DATABASE || !control.databases.has(target)) throw notSpare(target);
  await requireReachable(control, target);

  const atRest = and(ofTeam, isNull(teams.movingTo), eq(teams.database, team.database));
  const now = control.now();
  const { ok, failedGuard } = await transact(control, [
    ensure("notRepeated", sql`(SELECT ${teams.movingTo} FROM ${teams} WHERE ${ofTeam}) IS NOT ${target}`),
    ensure("atRest", sql`EXISTS (SELECT 1 FROM ${teams} WHERE ${atRest})`),
    ensure("spare", sql`NOT EXISTS (SELECT 1 FROM ${usedDatabases} WHERE ${usedDatabases.id} = ${target})`),
    control.db.insert(usedDatabases).values({ id: target, dedicated: true }),
    control.db.update(teams).set({ movingTo: target }).where(ofTeam),
    control.db
      .insert(moves)
      .values({ target, source: team.database, teamId, team: team.number, startedAt: now, resumeAt: now }),
    ...auditTeam(control, teamId, "team.move_started"),
  ]);
  if (failedGuard === "spare") throw notSpare(target);
  if (failedGuard === "atRest") {
    throw new ShiraseError("CONFLICT", "This team is moving already. Wait until its old database has been purged.");
  }
  if (!ok) return;
  await wakeMove(control, target).catch((error: unknown) =>
    control.log("warn", "enqueue.failed", { queue: "cron", error: describeError(error) }),
  );
}
