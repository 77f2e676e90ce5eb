import { sql } from "drizzle-orm";
import { type Message, withTitleOnly } from "../../content/message.ts";
import type { Statement } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import type { QueueName } from "../../platform/messages.ts";
import { chunked, insertAll } from "../../platform/sql.ts";
import { due, returningWakes, waking } from "../../platform/wakes.ts";
import { spanOf } from "./batch-ranges.ts";
import { type Delivery, isOpen, packDeliveries } from "./deliveries.ts";
import { batches, type NotificationRow } from "./schema.ts";
import { hashTags, indexTags } from "./tag-index.ts";

/** Higher, and a crash repeats more pushes; lower, and each push costs more writes. */
export const BATCH_SIZE = 500;
/** Room in the row for a delivery with a long user id and a push service's long answer. */
const DELIVERY_CHARACTERS = 600;
export const DIRECT_DEVICES = 10;

type NewBatch = typeof batches.$inferInsert;

export const BATCH_WAKE = sql`iif(${batches.queue} = 'dead', 'bury', 'send')`;

export function queueFor(devices: number): QueueName {
  return devices <= DIRECT_DEVICES ? "direct" : "bulk";
}

/** A broadcast's last few devices stay on the bulk queue, and so does a scheduled send whose audience has grown. */
export function homeQueue(notification: Pick<NotificationRow, "queue">, deliveries: Delivery[]): QueueName {
  return notification.queue === "direct" ? queueFor(deliveries.length) : notification.queue;
}

/** When the batch next has something to do. */
export function nextDue(deliveries: Delivery[]): number | null {
  const times = deliveries.filter(isOpen).map(({ notBefore }) => notBefore);
  return times.length > 0 ? Math.min(...times) : null;
}

/** A page of a notification's deliveries, with the messages that they point to. */
export interface PlannedPage {
  notification: Pick<NotificationRow, "id" | "appId" | "kind" | "queue" | "message" | "source">;
  messages: Message[];
  deliveries: Delivery[];
}

function newBatch(core: Core, { notification, messages, deliveries }: PlannedPage, chunk: Delivery[]): NewBatch {
  const createdAt = core.now();
  const used = new Map([...new Set(chunk.map(({ message }) => message))].map((message, index) => [message, index]));
  const [first = 0, last = 0] = [chunk[0]?.subscriptionId, chunk.at(-1)?.subscriptionId];
  return {
    notificationId: notification.id,
    appId: notification.appId,
    firstSubscriptionId: first,
    lastSubscriptionId: last,
    span: spanOf({ notification, large: deliveries.length >= BATCH_SIZE, deliveries: chunk }),
    queue: homeQueue(notification, deliveries),
    ...due(core, nextDue(chunk)),
    createdAt,
    deliveries: packDeliveries(
      notification.message ? chunk : chunk.map((each) => ({ ...each, message: used.get(each.message) ?? 0 })),
      createdAt,
    ),
    messages: notification.message ? null : [...used.keys()].map((index) => messages[index] as Message),
  };
}

const bySubscription = (deliveries: Delivery[]): Delivery[] =>
  deliveries.toSorted((a, b) => a.subscriptionId - b.subscriptionId);

function withoutUnsentTexts(page: PlannedPage): PlannedPage {
  const sent = new Set(page.deliveries.filter(isOpen).map(({ message }) => message));
  return { ...page, messages: page.messages.map((each, index) => (sent.has(index) ? each : withTitleOnly(each))) };
}

export async function insertBatches(core: Core, planned: PlannedPage): Promise<Statement[]> {
  const page = withoutUnsentTexts(planned);
  const { notification, messages, deliveries } = page;
  const tagHashes = await hashTags(messages);
  const sizeOf = ({ message }: Delivery): number =>
    DELIVERY_CHARACTERS + (notification.message ? 0 : JSON.stringify(messages[message]).length);
  return chunked(bySubscription(deliveries), BATCH_SIZE, sizeOf).flatMap((chunk) => [
    core.db
      .insert(batches)
      .values(newBatch(core, page, chunk))
      .returning(waking(batches, BATCH_WAKE)),
    ...indexTags(notification.appId, [{ ...page, deliveries: chunk }], tagHashes),
  ]);
}

/** One statement for several notifications of one app, each with a few deliveries. */
export async function insertSmallBatches(core: Core, appId: string, pages: PlannedPage[]): Promise<Statement[]> {
  const rows = pages.map((page) => newBatch(core, page, bySubscription(page.deliveries)));
  return [
    sql`${insertAll(batches, rows)} ${returningWakes(batches, BATCH_WAKE)}`,
    ...indexTags(appId, pages, await hashTags(pages.flatMap(({ messages }) => messages))),
  ];
}
