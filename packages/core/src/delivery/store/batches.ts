import { type SQL, sql } from "drizzle-orm";
import type { Message } from "../../content/message.ts";
import type { Statement } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import type { QueueName } from "../../platform/messages.ts";
import { chunked, rowsOf } from "../../platform/sql.ts";
import { due, waking } from "../../platform/wakes.ts";
import { type Delivery, isOpen, packDeliveries } from "./deliveries.ts";
import { batches, type NotificationRow } from "./schema.ts";
import { hashTags, indexTags } from "./tag-index.ts";

/** Higher, and a crash repeats more pushes; lower, and each push costs more writes. */
const BATCH_SIZE = 500;
/** Room in the row for a delivery with a long user id and a push service's long answer. */
const DELIVERY_CHARACTERS = 600;
const DIRECT_DEVICES = 10;
const SPANS = Array.from({ length: 12 }, (_, power) => 16 ** power);

export const BATCH_WAKE = sql`iif(${batches.queue} = 'dead', 'bury', 'send')`;

export function queueFor(devices: number): QueueName {
  return devices <= DIRECT_DEVICES ? "direct" : "bulk";
}

/** A broadcast's last few devices stay on the bulk queue, and so does a scheduled send whose audience has grown. */
export function homeQueue(notification: Pick<NotificationRow, "queue">, deliveries: Delivery[]): QueueName {
  return notification.queue === "direct" ? queueFor(deliveries.length) : "bulk";
}

/** When the batch next has something to do. */
export function nextDue(deliveries: Delivery[]): number | null {
  const times = deliveries.filter(isOpen).map(({ notBefore }) => notBefore);
  return times.length > 0 ? Math.min(...times) : null;
}

/**
 * A FROM clause for an app's batches whose range of subscription ids meets `low` to `high`. An index cannot bound both
 * ends of a range, but among ranges of like width the start is enough, so each width is looked up in turn.
 */
export function overlapping(appId: string, low: SQL | number, high: SQL | number): SQL {
  return sql`${rowsOf(SPANS)} AS width CROSS JOIN ${batches} INDEXED BY batches_range ON ${batches.appId} = ${appId} AND ${batches.span} = width.value
    AND ${batches.firstSubscriptionId} BETWEEN ${low} - width.value AND ${high} AND ${batches.lastSubscriptionId} >= ${low}`;
}

/** The same for the batches whose lowest subscription id is `first`. */
export function beginningAt(appId: string, first: SQL): SQL {
  return sql`${rowsOf(SPANS)} AS width CROSS JOIN ${batches} INDEXED BY batches_range
    ON ${batches.appId} = ${appId} AND ${batches.span} = width.value AND ${batches.firstSubscriptionId} = ${first}`;
}

export async function insertBatches(
  core: Core,
  notification: NotificationRow,
  messages: Message[],
  deliveries: Delivery[],
): Promise<Statement[]> {
  const tagHashes = await hashTags(messages);
  const createdAt = core.now();
  const shared = notification.message !== null;
  const sizeOf = ({ message }: Delivery): number =>
    DELIVERY_CHARACTERS + (shared ? 0 : JSON.stringify(messages[message]).length);
  const sorted = deliveries.toSorted((a, b) => a.subscriptionId - b.subscriptionId);

  return chunked(sorted, BATCH_SIZE, sizeOf).flatMap((chunk) => {
    const used = new Map([...new Set(chunk.map(({ message }) => message))].map((message, index) => [message, index]));
    const [first = 0, last = 0] = [chunk[0]?.subscriptionId, chunk.at(-1)?.subscriptionId];
    const insert = core.db
      .insert(batches)
      .values({
        notificationId: notification.id,
        appId: notification.appId,
        firstSubscriptionId: first,
        lastSubscriptionId: last,
        span: SPANS.find((span) => span > last - first) as number,
        queue: homeQueue(notification, deliveries),
        ...due(core, nextDue(chunk)),
        createdAt,
        deliveries: packDeliveries(
          chunk.map((delivery) => ({ ...delivery, message: used.get(delivery.message) ?? 0 })),
          createdAt,
        ),
        messages: shared ? null : [...used.keys()].map((index) => messages[index] as Message),
      })
      .returning(waking(batches, BATCH_WAKE));
    return [insert, ...indexTags(notification.appId, chunk, messages, tagHashes)];
  });
}
