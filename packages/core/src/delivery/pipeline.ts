import type { Core } from "../platform/core.ts";
import { TeamFenced } from "../platform/fence.ts";
import { describeError } from "../platform/log.ts";
import { planPage } from "./plan/plan.ts";
import { finishTurn } from "./plan/turn.ts";
import type { Claim } from "./send/claim.ts";
import { whenDue } from "./send/claim.ts";
import { bury } from "./send/dead-letters.ts";
import { sendBatches } from "./send/send.ts";

export function send(core: Core, batchIds: number[]): Promise<void> {
  return whenDue(core, batchIds, (claims) => sendBatches(core, claims));
}

export function buryExhausted(core: Core, batchId: number): Promise<void> {
  return whenDue(core, [batchId], ([claim]) => bury(core, claim as Claim));
}

/** A direct send's one batch is sent on the spot, which saves it a second trip through the queue. */
export async function plan(core: Core, notificationId: string): Promise<void> {
  const waiting = await planPage(core, notificationId);
  const [only] = waiting;
  if (waiting.length === 1 && only?.wake === "send" && only.queue === "direct") {
    try {
      return await send(core, [only.id as number]);
    } catch (error) {
      // The queue's retry would be the plan's, which is done. The batch needs a wake-up call of its own.
      if (!(error instanceof TeamFenced))
        core.log("error", "send.threw", { notificationId, error: describeError(error) });
    }
  }
  await finishTurn(core, notificationId, waiting);
}
