import { eq } from "drizzle-orm";
import { commit } from "../platform/commit.ts";
import { type Control, FIRST_DATABASE, openTeam, type Services } from "../platform/core.ts";
import { followMove } from "../platform/fence.ts";
import { among, chunked, upsert } from "../platform/sql.ts";
import { directory, teams } from "./schema.ts";

/** Higher, and the cache is a noticeable part of an isolate's memory. */
const MAX_CACHED = 20_000;

/** One for each isolate's set of bindings. It never expires: a database that a team has left says where it went. */
const caches = new WeakMap<Services["databases"], Map<string, number>>();

function cacheOf({ databases }: Services): Map<string, number> {
  const cache = caches.get(databases) ?? new Map<string, number>();
  caches.set(databases, cache);
  return cache;
}

async function readDatabaseOf(control: Control, entry: string): Promise<number> {
  const row = await control.db
    .select({ team: teams.number, database: teams.database, movingTo: teams.movingTo })
    .from(directory)
    .innerJoin(teams, eq(teams.id, directory.teamId))
    .where(eq(directory.entry, entry))
    .get();
  if (!row) return FIRST_DATABASE;
  const core = openTeam(control, row);
  // The source learns of a switch before this table does.
  if (row.movingTo !== null && row.movingTo !== row.database) await followMove(core);
  return core.database;
}

/**
 * Runs `find` in the database that holds `entry`, which is an app's id or a key's SHA-256. Only what was found is
 * cached, so made-up keys cannot push real ones out, and what is no longer found is looked up anew.
 */
export async function locate<Found extends { core: { database: number } }>(
  control: Control,
  entry: string,
  find: (database: number) => Promise<Found | undefined>,
): Promise<Found | undefined> {
  if (control.databases.size === 1) return find(FIRST_DATABASE);
  const cache = cacheOf(control);
  const cached = cache.get(entry);
  let found = cached === undefined ? undefined : await find(cached);
  if (!found) {
    const listed = await readDatabaseOf(control, entry);
    if (listed !== cached) found = await find(listed);
  }
  cache.delete(entry);
  if (found) cache.set(entry, found.core.database);
  if (cache.size > MAX_CACHED) cache.delete(cache.keys().next().value as string);
  return found;
}

/** Comes before the rows that they lead to are written. With one database there is nothing to look up. */
export async function addEntries(control: Control, teamId: string, entries: string[]): Promise<void> {
  if (control.databases.size === 1) return;
  const rows = entries.map((entry) => ({ entry, teamId }));
  await commit(control, upsert(directory, ["entry"], rows));
}

export async function removeEntries(control: Control, entries: string[]): Promise<void> {
  if (control.databases.size === 1) return;
  await commit(
    control,
    chunked(entries).map((chunk) => control.db.delete(directory).where(among(directory.entry, chunk))),
  );
}
