import { type SQL, sql } from "drizzle-orm";
import type { Message } from "../../content/message.ts";
import { selectAll } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { among, rowsOf } from "../../platform/sql.ts";
import { type Delivery, isExhausted, STORED, unpackDelivery } from "../store/deliveries.ts";
import { type LoadedPolicy, skip } from "../store/policy.ts";
import { batches, notifications, taggedBatches } from "../store/schema.ts";
import { hashTags, MANY_DEVICES, startOf, tagsOf } from "../store/tag-index.ts";
import type { Claim } from "./claim.ts";
import type { Recipient } from "./policies.ts";

/** A push to a device, as far as it bears on another with the same tag. */
export interface TaggedPush {
  delivery: Pick<Delivery, "outcome" | "code" | "attempts" | "failures" | "notBefore" | "expiresAt">;
  tags: string[];
  /** When it was first due, when it was accepted, and its batch and slot. The first that differs decides. */
  order: number[];
  /** Whether it will not be sent, whatever its delivery still says. */
  stopped?: boolean;
  /** Whether another sender has its batch now. */
  leaving?: boolean;
}

interface RivalRow {
  batchId: number;
  slot: number;
  stored: string;
  epoch: number;
  leaseUntil: number;
  acceptedAt: number;
  canceledAt: number | null;
  message: string;
}

/** Of a device's later pushes under one tag. If none of so many has gone or is due, the rest will not have either. */
const LATEST = 20;
/** Of the later batches for many devices that cover this one's. */
const LATEST_WIDE = 50;

function isLater({ order }: TaggedPush, other: TaggedPush): boolean {
  const differs = order.findIndex((part, index) => part !== other.order[index]);
  return differs >= 0 && (order[differs] as number) > (other.order[differs] as number);
}

/** Two that come close together both go, in order. One that has waited gives way to a later one that is due with it. */
export function supersedes(later: TaggedPush, push: TaggedPush, now: number): boolean {
  if (!isLater(later, push) || !later.tags.some((tag) => push.tags.includes(tag))) return false;
  const { outcome, notBefore, expiresAt } = later.delivery;
  if (outcome === "sent") return true;
  const due = outcome === "pending" && !isExhausted(later.delivery) && notBefore <= now && now < expiresAt;
  const waited = push.delivery.attempts > 0 || push.delivery.code !== "queued";
  return due && !later.stopped && (waited || later.leaving === true);
}

/** The batches that may hold a later push: for each device's own tags, and among those indexed for many devices. */
function laterBatches({ batch }: Claim, sought: [hash: string | undefined, device: number, startAt: number][]): SQL {
  const index = taggedBatches;
  const ofTag = sql`${index.appId} = ${batch.appId} AND ${index.tagHash} = sought.value ->> 0`;
  const earliest = [...Map.groupBy(sought, ([hash]) => hash)].map(([hash, alike]) => [
    hash,
    Math.min(...alike.map(([, , at]) => at)),
  ]);
  return sql`SELECT found.value FROM ${rowsOf(sought)} AS sought, json_each((SELECT json_group_array(value) FROM (
        SELECT ${index.batchId} AS value FROM ${index}
        WHERE ${ofTag} AND ${index.subscriptionId} = sought.value ->> 1 AND ${index.startAt} >= sought.value ->> 2
        ORDER BY ${index.startAt} DESC, ${index.batchId} DESC LIMIT ${LATEST}))) AS found
    UNION SELECT * FROM (
      SELECT ${batches.id} FROM ${rowsOf(earliest)} AS sought
      CROSS JOIN ${index} ON ${ofTag} AND ${index.subscriptionId} = ${MANY_DEVICES}
        AND (${index.startAt}, ${index.batchId}) > (sought.value ->> 1, ${batch.id})
      CROSS JOIN ${batches} ON ${batches.id} = ${index.batchId}
      WHERE ${batches.firstSubscriptionId} <= ${batch.lastSubscriptionId}
        AND ${batches.lastSubscriptionId} >= ${batch.firstSubscriptionId}
      ORDER BY ${index.startAt} DESC LIMIT ${LATEST_WIDE})`;
}

function selectRivals(claim: Claim, candidates: SQL, devices: number[]): SQL<RivalRow> {
  const message = sql`coalesce(${batches.messages} -> ('$[' || (${STORED.message}) || ']'), ${notifications.message})`;
  return sql`SELECT ${batches.id} AS batchId, ${STORED.slot} AS slot, ${STORED.whole} AS stored,
      ${batches.createdAt} AS epoch, ${batches.leaseUntil}, ${notifications.createdAt} AS acceptedAt, ${notifications.canceledAt},
      json_extract(${message}, '$.content.tag', '$.collapseKey', '$.recurring', '$.ttl', '$.category', '$.stopped') AS message
    FROM ${batches} CROSS JOIN ${notifications} ON ${notifications.id} = ${batches.notificationId} CROSS JOIN ${STORED.rows}
    WHERE ${batches.id} IN (${candidates}) AND ${batches.id} <> ${claim.batch.id} AND ${among(STORED.subscriptionId, devices)}`;
}

type Rival = TaggedPush & { subscriptionId: number; category?: string };

function toRival(row: RivalRow, now: number): Rival {
  const [tag, collapseKey, recurring, ttl, category, stopped] = JSON.parse(row.message).map(
    (field: unknown) => field ?? undefined,
  );
  const delivery = unpackDelivery(JSON.parse(row.stored), row.epoch);
  return {
    subscriptionId: delivery.subscriptionId,
    delivery,
    category,
    tags: tagsOf({ content: { title: "", body: "", tag }, collapseKey, recurring, ttl }),
    order: [startOf(delivery, { ttl }), row.acceptedAt, row.batchId, row.slot],
    stopped: row.canceledAt !== null || stopped,
    leaving: row.leaseUntil > now,
  };
}

/** The claim's own deliveries as they were when it was taken, since the policies edit them one after another. */
function ownPushes({ batch, notification, messages, deliveries }: Claim): Map<Delivery, Rival> {
  return new Map(
    deliveries.map((delivery, slot) => {
      const message = messages[delivery.message] as Message;
      const order = [startOf(delivery, message), notification.createdAt, batch.id, slot];
      const { subscriptionId } = delivery;
      return [
        delivery,
        { subscriptionId, delivery: { ...delivery }, category: message.category, tags: tagsOf(message), order },
      ];
    }),
  );
}

/** An older push must never replace a newer one on the device's screen. */
export const superseded: LoadedPolicy<Recipient, Claim> = {
  async load(core: Core, claim, recipients) {
    const hashes = await hashTags(claim.messages);
    if (hashes.size === 0) return () => undefined;
    const own = ownPushes(claim);
    const sought = recipients.flatMap(({ delivery, now }) => {
      const { tags, order } = own.get(delivery) as Rival;
      if (delivery.notBefore > now) return [];
      return tags.map((tag): [string | undefined, number, number] => [
        hashes.get(tag),
        delivery.subscriptionId,
        order[0] as number,
      ]);
    });
    const devices = sought.map(([, device]) => device);
    const rows = await selectAll(
      core,
      sought.length > 0 ? [selectRivals(claim, laterBatches(claim, sought), devices)] : [],
    );
    const rivals = Map.groupBy(
      [...own.values(), ...rows.map((row) => toRival(row, core.now()))],
      (rival) => rival.subscriptionId,
    );

    return ({ delivery, preferences, now }) => {
      const replaces = (rival: Rival): boolean => {
        const unwanted = rival.category !== undefined && preferences.categories?.[rival.category] === false;
        return supersedes({ ...rival, stopped: rival.stopped || unwanted }, own.get(delivery) as Rival, now);
      };
      return rivals.get(delivery.subscriptionId)?.some(replaces) ? skip("superseded") : undefined;
    };
  },
};
