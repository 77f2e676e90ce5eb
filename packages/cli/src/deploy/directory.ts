import type { Database } from "./blueprint.ts";
import type { Cloudflare } from "./cloudflare.ts";
import { query } from "./database.ts";

/** Where the first database says that the teams are. */
export interface Directory {
  /** The number of each team's database, by the team's id. */
  teams: Map<string, number>;
  moving: boolean;
}

export const NO_TEAMS: Directory = { teams: new Map(), moving: false };

export async function readDirectory(cloudflare: Cloudflare, first: Database): Promise<Directory> {
  const placed = "SELECT 1 FROM sqlite_master WHERE name = 'teams' AND instr(sql, 'movingTo')";
  // Under an older schema every team is in the first database.
  if ((await query(cloudflare, first, [placed])).flat().length === 0) return NO_TEAMS;
  const [rows = []] = await query<{ id: string; database: number; movingTo: number | null }>(cloudflare, first, [
    'SELECT id, "database", movingTo FROM teams',
  ]);
  return {
    teams: new Map(rows.map(({ id, database }) => [id, database])),
    moving: rows.some(({ movingTo }) => movingTo !== null),
  };
}

/** Whether any part of a move ran between two readings. */
export function movedBetween(before: Directory, after: Directory): boolean {
  return before.moving || after.moving || [...after.teams].some(([id, now]) => (before.teams.get(id) ?? now) !== now);
}
