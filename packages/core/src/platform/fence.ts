import { ShiraseError } from "@shirase/contract/errors";
import { eq, type SQL, sql } from "drizzle-orm";
import { type Core, FIRST_DATABASE, openDatabase } from "./core.ts";
import { arrivals, teamStates } from "./schema.ts";

/** The fence lasts for seconds. Higher, and every writer waits longer than it has to. */
export const FENCE_RETRY_SECONDS = 2;

/** A team's writes are refused while the last of its rows are copied to another database. */
export class TeamFenced extends ShiraseError {
  constructor() {
    super("RATE_LIMITED", "This team is being moved to another database. Try again in a few seconds.", {
      retryAfter: FENCE_RETRY_SECONDS,
    });
  }
}

/** The fence stays up in a database that the team has left, which makes it safe to go there by mistake. */
function isUnfenced(team: number | null): SQL {
  return sql`NOT EXISTS (SELECT 1 FROM ${teamStates} WHERE ${teamStates.number} = ${team} AND ${teamStates.fenced})`;
}

/** What must hold for the handle to write. Work across a database waits while that holds half of an arriving team. */
export function fenceOf({ team, database, unfenced }: Core): SQL | undefined {
  if (unfenced) return undefined;
  if (team !== null) return isUnfenced(team);
  return database === FIRST_DATABASE ? undefined : sql`NOT EXISTS (SELECT 1 FROM ${arrivals})`;
}

/** For a move's own writes, and for those that touch no team's rows. */
export function withoutFence(core: Core): Core {
  return { ...core, unfenced: true };
}

/** Points the handle to the database that its team has moved to, if it has. */
export async function followMove(core: Core): Promise<boolean> {
  if (core.team === null || core.databases.size === 1) return false;
  const state = await core.db
    .select({ movedTo: teamStates.movedTo })
    .from(teamStates)
    .where(eq(teamStates.number, core.team))
    .get();
  if (!state?.movedTo) return false;
  const { db, database } = openDatabase(core, state.movedTo);
  Object.assign(core, { db, database });
  await followMove(core);
  return true;
}
