import { and, eq, isNull, sql } from "drizzle-orm";
import { commitOne, ensure, transact } from "../../platform/commit.ts";
import { teamStates } from "../../platform/schema.ts";
import type { Arrival } from "./arrival.ts";
import { changesAfter } from "./change-log.ts";
import { catchUp } from "./copy.ts";
import { type Move, Overtaken, wakeMove } from "./move.ts";
import { moveChanges } from "./schema.ts";

/** The SDK's default retries last nearly 8 s. A fence that is up for longer fails its callers. */
const LONGEST_FENCE = 5000;
const PAGES_UNDER_FENCE = 10;

/** Does nothing once the team has left. */
export async function setFence({ from, teamId }: Move, fenced: boolean): Promise<void> {
  const stillHere = and(eq(teamStates.id, teamId), isNull(teamStates.movedTo));
  await commitOne(from, from.db.update(teamStates).set({ fenced }).where(stillHere));
}

/** The one transaction that moves the team. Its guard is what makes that safe: the fence only lets the guard come true. */
async function leave(move: Move, { progress }: Arrival): Promise<boolean> {
  const { from, teamId, target } = move;
  const { ok } = await transact(from, [
    ensure("allCopied", sql`NOT EXISTS (SELECT 1 FROM ${moveChanges} WHERE ${changesAfter(move, progress.applied)})`),
    from.db.update(teamStates).set({ fenced: true, movedTo: target }).where(eq(teamStates.id, teamId)),
  ]);
  return ok;
}

/** Fences the team, copies its last changes and points the source to the target. If false, the fence is down again. */
export async function switchOver(move: Move, arrival: Arrival): Promise<boolean> {
  const { control, target } = move;
  // Should this runner die or hang, the one that this wakes lifts the fence.
  await wakeMove(control, target, LONGEST_FENCE);
  const deadline = control.now() + LONGEST_FENCE;
  try {
    await setFence(move, true);
    for (let page = 0; page < PAGES_UNDER_FENCE && control.now() < deadline; page++) {
      if ((await catchUp(move, arrival)) && (await leave(move, arrival))) return true;
    }
  } catch (error) {
    if (!(error instanceof Overtaken)) await setFence(move, false);
    throw error;
  }
  await setFence(move, false);
  return false;
}
