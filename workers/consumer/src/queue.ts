import { rescue } from "@shirase/core/delivery/dead-letters";
import { buryExhausted, plan, send } from "@shirase/core/delivery/pipeline";
import { recordReceipts } from "@shirase/core/delivery/receipts";
import type { Core } from "@shirase/core/platform/core";
import { describeError } from "@shirase/core/platform/log";
import type { QueueMessage, ReceiptMessage, Wake } from "@shirase/core/platform/wakes";

const DEAD_LETTER_QUEUE = /-dead$/;

async function wake(core: Core, call: Wake, deadLettered: boolean): Promise<void> {
  if (call.kind === "bury") return buryExhausted(core, call.id);
  if (call.kind === "send") return deadLettered ? rescue(core, call.id) : send(core, call.id);
  // Its row is still due, so the sweeper goes on waking it, further and further apart.
  if (deadLettered) return core.log("error", "wake.dead_lettered", { kind: call.kind, id: call.id });
  if (call.kind === "plan") return plan(core, call.id);
}

/** A throw would count as a failed invocation and hold back the queue's scaling, so a failure is a `retry` instead. */
async function settle(core: Core, messages: Message<QueueMessage>[], work: () => Promise<void>): Promise<void> {
  try {
    await work();
    for (const message of messages) message.ack();
  } catch (error) {
    core.log("error", "consume.failed", { ...messages[0]?.body, error: describeError(error) });
    for (const message of messages) message.retry();
  }
}

export async function consume(core: Core, batch: MessageBatch<QueueMessage>): Promise<void> {
  const receipts = batch.messages.filter(
    (message): message is Message<ReceiptMessage> => message.body.kind === "receipt",
  );
  await settle(core, receipts, () =>
    recordReceipts(
      core,
      receipts.map(({ body }) => body),
    ),
  );

  for (const message of batch.messages) {
    const { body } = message;
    if (body.kind !== "receipt")
      await settle(core, [message], () => wake(core, body, DEAD_LETTER_QUEUE.test(batch.queue)));
  }
}
