import { type SQL, sql } from "drizzle-orm";
import type { Message } from "../../content/message.ts";
import type { Statement } from "../../platform/commit.ts";
import { sha256 } from "../../platform/secrets.ts";
import { bare, rowsOf } from "../../platform/sql.ts";
import type { Delivery } from "./deliveries.ts";
import { batches, taggedBatches } from "./schema.ts";

/** A tag that more of a batch's deliveries have takes one row for them all, so a broadcast writes none for each device. */
const INDEXED_SINGLY = 10;
export const MANY_DEVICES = 0;

/** 72 bits. The text itself is not kept, since a tag can be personal. */
const HASH_LENGTH = 12;

/**
 * The names under which a push replaces an earlier one on the device. A reminder's collapse key is its label, and its
 * grace ends before its next occurrence, so that one needs no looking after.
 */
export function tagsOf({ content, collapseKey, recurring }: Message): string[] {
  const keyed = collapseKey !== undefined && !recurring;
  return [...(content.tag === undefined ? [] : [`tag ${content.tag}`]), ...(keyed ? [`key ${collapseKey}`] : [])];
}

export async function hashTags(messages: Message[]): Promise<Map<string, string>> {
  const hashes = new Map<string, string>();
  for (const tag of new Set(messages.flatMap(tagsOf))) hashes.set(tag, (await sha256(tag)).slice(0, HASH_LENGTH));
  return hashes;
}

/** When the delivery was first due. */
export function startOf({ expiresAt }: Pick<Delivery, "expiresAt">, { ttl }: Pick<Message, "ttl">): number {
  return expiresAt - ttl * 1000;
}

interface Batch {
  notification: { id: string };
  messages: Message[];
  deliveries: Delivery[];
}

function indexRows({ notification, messages, deliveries }: Batch, hashes: Map<string, string>): unknown[][] {
  const tagged = deliveries.flatMap((delivery) => {
    const message = messages[delivery.message] as Message;
    const tags = delivery.outcome === "pending" ? tagsOf(message) : [];
    return tags.map((tag) => ({ hash: hashes.get(tag), id: delivery.subscriptionId, at: startOf(delivery, message) }));
  });
  return [...Map.groupBy(tagged, ({ hash }) => hash)]
    .flatMap(([hash, alike]) =>
      alike.length > INDEXED_SINGLY ? { hash, id: MANY_DEVICES, at: Math.max(...alike.map(({ at }) => at)) } : alike,
    )
    .map(({ hash, id, at }) => [hash, id, at, notification.id]);
}

/** Each batch must be the newest of its notification. With no tag among the messages it writes nothing. */
export function indexTags(appId: string, inserted: Batch[], hashes: Map<string, string>): Statement[] {
  const rows = hashes.size === 0 ? [] : inserted.flatMap((batch) => indexRows(batch, hashes));
  if (rows.length === 0) return [];
  const index = taggedBatches;
  const newest: SQL = sql`(SELECT max(${batches.id}) FROM ${batches} WHERE ${batches.notificationId} = value ->> 3)`;
  return [
    sql`INSERT OR IGNORE INTO ${index} (${bare(index.appId, index.tagHash, index.subscriptionId, index.startAt, index.batchId)})
      SELECT ${appId}, value ->> 0, value ->> 1, value ->> 2, ${newest} FROM ${rowsOf(rows)}`,
  ];
}
