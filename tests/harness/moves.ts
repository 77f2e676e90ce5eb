import { startMove } from "@shirase/core/lifecycle/move/start-move";
import { TEAM_TABLES } from "@shirase/core/lifecycle/move/tables";
import type { Call } from "./limits.ts";
import { MINUTE, type World } from "./world.ts";

/** The write that fences a team, or lifts its fence, and the one that switches it over. */
export const SET_FENCE = /^update "teamStates" set "fenced" = \? where .*"movedTo" is null/;
export const SWITCH = /^update "teamStates" set "fenced" = \?, "movedTo" = \?/;

export const asks = ({ queries = [] }: Call, pattern: RegExp) => queries.some((query) => pattern.test(query));

/** Runs until the new database serves the team, with the clock standing still. */
export async function moveTeam(world: World, teamId: string, database: number) {
  await startMove(world.control, teamId, database);
  await world.drain();
}

export const untilPurged = (world: World) => world.run(17 * MINUTE);

/** Runs `meanwhile` once, just before the first call that `matches`. */
export function before(world: World, matches: (call: Call) => boolean, meanwhile: () => Promise<unknown>) {
  const { intercept } = world.limits;
  let done = false;
  world.limits.intercept = async (call, perform) => {
    if (!done && matches(call)) {
      done = true;
      await meanwhile();
    }
    return intercept(call, perform);
  };
  return () => done;
}

/** Every row that the team has in a database, with its rowid. Its fence and its keys' last use are left out. */
export async function rowsOfTeam(world: World, database: number, teamId: string, appIds: string[]) {
  const db = world.control.databases.get(database);
  const ids = JSON.stringify([teamId, ...appIds]);
  const results = await db.batch(
    TEAM_TABLES.map(({ name, owner }) =>
      db
        .prepare(
          `SELECT rowid AS row, * FROM ${name} WHERE ${owner.name} IN (SELECT value FROM json_each(?)) ORDER BY 1`,
        )
        .bind(ids),
    ),
  );
  const tables = results.map(({ results }, index) => [
    TEAM_TABLES[index].name,
    results.map(({ fenced, movedTo, lastUsedAt, ...row }) => row),
  ]);
  return Object.fromEntries(tables.filter(([, rows]) => rows.length > 0));
}
