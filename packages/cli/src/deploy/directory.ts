import type { Database } from "./blueprint.ts";
import type { Cloudflare } from "./cloudflare.ts";
import { query } from "./database.ts";

/** What the first database says of where the teams are. */
export interface Directory {
  /** The numbers of the databases that hold a team. */
  used: number[];
  moving: boolean;
  /** Every move takes a database that no team has had, so this rises with each. */
  moves: number;
}

export const NO_TEAMS: Directory = { used: [], moving: false, moves: 0 };

export async function readDirectory(cloudflare: Cloudflare, first: Database): Promise<Directory> {
  const [found = []] = await query(cloudflare, first, ["SELECT 1 FROM sqlite_master WHERE name = 'usedDatabases'"]);
  // Under an older schema every team is in the first database.
  if (found.length === 0) return NO_TEAMS;
  const [used = [], moving = [], dedicated = []] = await query<{ id: number }>(cloudflare, first, [
    'SELECT DISTINCT "database" AS id FROM teams',
    "SELECT movingTo AS id FROM teams WHERE movingTo IS NOT NULL",
    "SELECT id FROM usedDatabases WHERE dedicated",
  ]);
  return { used: used.map(({ id }) => id), moving: moving.length > 0, moves: dedicated.length };
}

/** Whether any part of a move ran between two readings. */
export function movedBetween(before: Directory, after: Directory): boolean {
  return before.moving || after.moving || before.moves !== after.moves;
}
