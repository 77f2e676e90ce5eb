import { recordReceipts } from "@shirase/core/delivery/log/receipts";
import { buryExhausted, plan, send } from "@shirase/core/delivery/pipeline";
import { rescue } from "@shirase/core/delivery/send/dead-letters";
import { deliverWebhooks } from "@shirase/core/features/webhooks/deliver";
import type { Core } from "@shirase/core/platform/core";
import { describeError, type LogFields } from "@shirase/core/platform/log";
import type { QueueMessage } from "@shirase/core/platform/wakes";

type Kind = QueueMessage["kind"];
type Body<Of extends Kind> = Extract<QueueMessage, { kind: Of }>;

const DEAD_LETTER_QUEUE = /-dead$/;

const ID_NAMES = { plan: "notificationId", send: "batchId", bury: "batchId", webhook: "webhookMessageId" };

/** Under the names that the rest of the log uses, so that one search finds all of a notification's lines. */
function idsOf(body: QueueMessage | undefined): LogFields {
  return body && "id" in body ? { kind: body.kind, [ID_NAMES[body.kind]]: body.id } : { ...body };
}

/** A throw would count as a failed invocation and hold back the queue's scaling, so a failure is a `retry` instead. */
async function settle(core: Core, messages: Message<QueueMessage>[], work: () => Promise<void>): Promise<void> {
  try {
    await work();
    for (const message of messages) message.ack();
  } catch (error) {
    core.log("error", "consume.failed", { ...idsOf(messages[0]?.body), error: describeError(error) });
    for (const message of messages) message.retry();
  }
}

export async function consume(core: Core, batch: MessageBatch<QueueMessage>): Promise<void> {
  const ofKind = <Of extends Kind>(kind: Of): Message<Body<Of>>[] =>
    batch.messages.filter((message): message is Message<Body<Of>> => message.body.kind === kind);

  async function together<Of extends Kind>(kind: Of, work: (bodies: Body<Of>[]) => Promise<void>): Promise<void> {
    const messages = ofKind(kind);
    if (messages.length > 0) await settle(core, messages, () => work(messages.map(({ body }) => body)));
  }
  async function oneByOne<Of extends Kind>(kind: Of, work: (body: Body<Of>) => Promise<void>): Promise<void> {
    for (const message of ofKind(kind)) await settle(core, [message], () => work(message.body));
  }

  await together("receipt", (receipts) => recordReceipts(core, receipts));
  await oneByOne("bury", ({ id }) => buryExhausted(core, id));
  if (DEAD_LETTER_QUEUE.test(batch.queue)) {
    await oneByOne("send", ({ id }) => rescue(core, id));
    // The rows of these are still due, so the sweeper goes on waking them, further and further apart.
    for (const kind of ["plan", "webhook"] as const)
      await oneByOne(kind, async (wake) => core.log("error", "wake.dead_lettered", idsOf(wake)));
    return;
  }
  await oneByOne("plan", ({ id }) => plan(core, id));
  await oneByOne("send", ({ id }) => send(core, id));
  await together("webhook", (wakes) =>
    deliverWebhooks(
      core,
      wakes.map(({ id }) => id),
    ),
  );
}
