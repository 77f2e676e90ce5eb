import type { Core } from "../platform/core.ts";
import { describeError } from "../platform/log.ts";
import { enqueue } from "../platform/wakes.ts";
import { whenDue } from "./claim.ts";
import { bury } from "./dead-letters.ts";
import { planPage } from "./plan.ts";
import { sendBatch } from "./send.ts";

export function send(core: Core, batchId: number): Promise<void> {
  return whenDue(core, batchId, (claim) => sendBatch(core, claim));
}

export function buryExhausted(core: Core, batchId: number): Promise<void> {
  return whenDue(core, batchId, (claim) => bury(core, claim));
}

/** A direct send's one batch is sent on the spot, which saves it a second trip through the queue. */
export async function plan(core: Core, notificationId: string): Promise<void> {
  const waiting = await planPage(core, notificationId);
  const [only] = waiting;
  if (waiting.length === 1 && only?.wake === "send" && only.queue === "direct") {
    try {
      return await send(core, only.id as number);
    } catch (error) {
      // The queue's retry would be the plan's, which is done. The batch needs a wake-up call of its own.
      core.log("error", "send.threw", { notificationId, error: describeError(error) });
    }
  }
  await enqueue(core, waiting);
}
