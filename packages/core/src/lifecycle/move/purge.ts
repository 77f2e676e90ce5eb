import { batches } from "../../delivery/store/schema.ts";
import { deleteSome, inSteps } from "../../platform/steps.ts";
import { changesAfter } from "./change-log.ts";
import type { Move } from "./move.ts";
import { moveChanges } from "./schema.ts";
import { rowsOfTeam, TEAM_STATES, tablesInUse } from "./tables.ts";

const STEPS_PER_SLICE = 100;
/** A batch row is hundreds of deliveries wide. */
const BATCHES_PER_STEP = 200;

/** Deletes some of what the team left in the source. True once only the row that says where it went is there. */
export async function purgeSource(move: Move): Promise<boolean> {
  const { from, teamId } = move;
  let steps = STEPS_PER_SLICE;
  // Deleting from one table can add to a later one through a trigger, so they are looked for anew each time.
  while (steps > 0) {
    const last = (await tablesInUse(from, teamId)).at(-1);
    if (!last || last === TEAM_STATES) {
      return (await inSteps(from, steps, [deleteSome(moveChanges, changesAfter(move, 0))])) > 0;
    }
    const limit = last.table === batches ? BATCHES_PER_STEP : undefined;
    steps = await inSteps(from, steps, [deleteSome(last.table, rowsOfTeam(last, teamId), limit)]);
  }
  return false;
}
