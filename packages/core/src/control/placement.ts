import { count, eq, type SQL, sql } from "drizzle-orm";
import { ensure, type Statement } from "../platform/commit.ts";
import { type Control, FIRST_DATABASE, openDatabase } from "../platform/core.ts";
import { databaseBytes } from "../platform/database-size.ts";
import { describeError } from "../platform/log.ts";
import { databaseSizes, teams, usedDatabases } from "./schema.ts";

export interface DatabaseState {
  id: number;
  /** As cron last recorded it. */
  bytes: number;
  nearlyFull: boolean;
  teams: number;
  dedicated: boolean;
  spare: boolean;
}

/** With fewer, keeping one spare would leave a single database for all teams. */
const KEEP_SPARE_FROM = 3;

/** Sizes closer than this count as equal, so that a run of sign-ups is spread by the number of teams. */
const SIZE_STEP = 32 * 2 ** 20;

/** Each that does not answer holds up a sign-up. */
const DATABASES_TRIED = 3;

export async function readDatabases(control: Control): Promise<DatabaseState[]> {
  const { db } = control;
  const [used, sizes, counts] = await db.batch([
    db.select().from(usedDatabases),
    // SQLite takes the other columns from the row that has the maximum.
    db
      .select({
        id: databaseSizes.database,
        bytes: databaseSizes.bytes,
        nearlyFull: databaseSizes.nearlyFull,
        day: sql`max(${databaseSizes.day})`,
      })
      .from(databaseSizes)
      .groupBy(databaseSizes.database),
    db.select({ id: teams.database, teams: count() }).from(teams).groupBy(teams.database),
  ]);
  return [...control.databases.keys()].map((id) => {
    const ofIt = (row: { id: number }): boolean => row.id === id;
    return {
      id,
      bytes: sizes.find(ofIt)?.bytes ?? 0,
      nearlyFull: sizes.find(ofIt)?.nearlyFull ?? false,
      teams: counts.find(ofIt)?.teams ?? 0,
      dedicated: used.find(ofIt)?.dedicated ?? false,
      spare: id !== FIRST_DATABASE && !used.some(ofIt),
    };
  });
}

/** The databases that may take a new team, the emptiest first. The last spare one is kept for a move. */
export function sharedDatabases(databases: DatabaseState[]): number[] {
  const kept = databases.length >= KEEP_SPARE_FROM ? databases.findLast(({ spare }) => spare) : undefined;
  const size = ({ bytes }: DatabaseState): number => Math.floor(bytes / SIZE_STEP);
  return databases
    .filter((database) => !database.dedicated && !database.nearlyFull && database !== kept)
    .sort((a, b) => size(a) - size(b) || a.teams - b.teams)
    .map(({ id }) => id);
}

/** For a visitor's new team. The operator's own is made whatever the room, since they must be able to log in. */
export async function hasRoomForTeam(control: Control): Promise<boolean> {
  return sharedDatabases(await readDatabases(control)).length > 0;
}

/** The emptiest shared database that answers. */
export async function chooseDatabase(control: Control): Promise<number> {
  if (control.databases.size === 1) return FIRST_DATABASE;
  for (const database of sharedDatabases(await readDatabases(control)).slice(0, DATABASES_TRIED)) {
    try {
      await databaseBytes(openDatabase(control, database));
      return database;
    } catch (error) {
      control.log("warn", "database.unreachable", { database, error: describeError(error) });
    }
  }
  return FIRST_DATABASE;
}

/** Belongs in the transaction that puts a team there. It fails if a move has taken the database since it was chosen. */
export function shareDatabase(control: Control, id: number): Statement[] {
  const dedicated: SQL = sql`(SELECT ${usedDatabases.dedicated} FROM ${usedDatabases} WHERE ${eq(usedDatabases.id, id)})`;
  return [
    control.db.insert(usedDatabases).values({ id, dedicated: false }).onConflictDoNothing(),
    ensure("databaseShared", sql`NOT ${dedicated}`),
  ];
}
