import type { Outcome } from "@shirase/contract/notifications";
import type { ReasonCode } from "@shirase/contract/reasons";
import { type SQL, sql } from "drizzle-orm";
import { rowsOf } from "../../platform/sql.ts";
import type { StoredDeliveries } from "./schema.ts";
import { batches } from "./schema.ts";

/** One notification on its way to one device. */
export interface Delivery {
  subscriptionId: number;
  /** The device's user when it was planned. */
  userId: string | null;
  /** Its index among the batch's messages or, where the batch has none, the notification's variants. */
  message: number;
  outcome: Outcome;
  code: ReasonCode;
  /** Requests made to the push service. */
  attempts: number;
  /** Those that count toward the three retries. A replay starts them again. */
  failures: number;
  /** While pending, when it may go out. Once sent with a ticket, when to ask what became of it. */
  notBefore: number;
  expiresAt: number;
  httpStatus: number | null;
  /** The push service's own words. */
  detail: string | null;
  ticket: string | null;
}

/** A tuple, with times counted from the batch's `createdAt`, because this is most of what the database holds. Its index is its slot. */
type StoredDelivery = [
  subscriptionId: number,
  userId: string | null,
  message: number,
  outcome: Outcome,
  code: ReasonCode,
  attempts: number,
  failures: number,
  notBefore: number,
  expiresAt: number,
  httpStatus: number | null,
  detail: string | null,
  ticket: string | null,
];

export const MAX_RETRIES = 3;

export function packDeliveries(deliveries: Delivery[], epoch: number): StoredDeliveries {
  const rows = deliveries.map(
    (d): StoredDelivery => [
      d.subscriptionId,
      d.userId,
      d.message,
      d.outcome,
      d.code,
      d.attempts,
      d.failures,
      d.notBefore - epoch,
      d.expiresAt - epoch,
      d.httpStatus,
      d.detail,
      d.ticket,
    ],
  );
  return { version: 1, rows };
}

export function unpackDelivery(stored: StoredDelivery, epoch: number): Delivery {
  const [
    subscriptionId,
    userId,
    message,
    outcome,
    code,
    attempts,
    failures,
    notBefore,
    expiresAt,
    httpStatus,
    detail,
    ticket,
  ] = stored;
  return {
    subscriptionId,
    userId,
    message,
    outcome,
    code,
    attempts,
    failures,
    notBefore: notBefore + epoch,
    expiresAt: expiresAt + epoch,
    httpStatus,
    detail,
    ticket,
  };
}

export function unpackDeliveries({ version, rows }: StoredDeliveries, epoch: number): Delivery[] {
  if (version !== 1) throw new Error(`This batch has format ${version}, which a later release of Shirase wrote.`);
  return rows.map((stored) => unpackDelivery(stored as StoredDelivery, epoch));
}

/** For SQL that looks inside a batch: `rows` is a table named `delivery`, and the rest are its fields. */
export const STORED: Record<
  "rows" | "slot" | "whole" | "subscriptionId" | "userId" | "message" | "outcome" | "code" | "ticket",
  SQL
> = {
  rows: sql`json_each(${batches.deliveries}, '$.rows') AS delivery`,
  slot: sql`delivery.key`,
  whole: sql`delivery.value`,
  subscriptionId: sql`delivery.value ->> 0`,
  userId: sql`delivery.value ->> 1`,
  message: sql`delivery.value ->> 2`,
  outcome: sql`delivery.value ->> 3`,
  code: sql`delivery.value ->> 4`,
  ticket: sql`delivery.value ->> 11`,
};

/* A search of a batch's text passes over most batches without taking them apart. */

/** A condition on `STORED.rows`. */
export function deliveryHas(field: "outcome" | "userId", value: string): SQL {
  return sql`instr(${batches.deliveries}, ${JSON.stringify(value)}) AND ${STORED[field]} = ${value}`;
}

/** Whether a batch has a delivery to the device and, if one is given, for that user. A detail's text can fool it. */
export function mayDeliverTo(subscriptionId: SQL, userId?: SQL): SQL {
  const user = userId ? sql`json_quote(${userId}) || ','` : sql`''`;
  return sql`instr(${batches.deliveries}, '[' || ${subscriptionId} || ',' || ${user})`;
}

export function mayDeliverToAny(subscriptionIds: number[]): SQL {
  return sql`EXISTS (SELECT 1 FROM ${rowsOf(subscriptionIds)} AS sought
    WHERE sought.value BETWEEN ${batches.firstSubscriptionId} AND ${batches.lastSubscriptionId}
      AND ${mayDeliverTo(sql`sought.value`)})`;
}

/** In an erased user's personal deliveries. The device may have changed hands, and a retry or a replay must not find it. */
const NO_DEVICE = 0;

export function mayHoldUser(userId: string): SQL {
  return sql`instr(${batches.deliveries}, ${`,${JSON.stringify(userId)},`})`;
}

export function holdsUser(userId: string): SQL {
  return sql`(${mayHoldUser(userId)} AND
    EXISTS (SELECT 1 FROM ${STORED.rows} WHERE ${STORED.userId} = ${userId}))`;
}

/** Selects the subscription id of each of the user's deliveries in a batch. */
export function devicesOfUserInBatch(userId: string): SQL {
  return sql`SELECT ${STORED.subscriptionId} FROM ${STORED.rows} WHERE ${STORED.userId} = ${userId}`;
}

/** A batch's `deliveries` with the user erased. `personal` says whether its messages were meant for users. */
export function withoutUser(userId: string, personal: SQL): SQL {
  const subscriptionId = sql`iif(${personal}, ${sql.raw(String(NO_DEVICE))}, ${STORED.subscriptionId})`;
  const erased = sql`json_set(delivery.value, '$[0]', ${subscriptionId}, '$[1]', NULL)`;
  return sql`json_set(${batches.deliveries}, '$.rows', json((
    SELECT json_group_array(json(iif(${STORED.userId} = ${userId}, ${erased}, delivery.value))) FROM ${STORED.rows})))`;
}

/** A batch's `messages` with `replacement` for the user's. Where a batch has messages of its own, each is for one user. */
export function messagesWithoutUser(userId: string, replacement: string): SQL {
  const theirs = sql`SELECT ${STORED.message} FROM ${STORED.rows} WHERE ${STORED.userId} = ${userId}`;
  return sql`iif(${batches.messages} IS NULL, NULL, (
    SELECT json_group_array(json(iif(own.key IN (${theirs}), ${replacement}, own.value)))
    FROM json_each(${batches.messages}) AS own))`;
}

/** Does to a claimed delivery what `withoutUser` has done to the stored one since. False if it has done nothing. */
export function adoptErasure(delivery: Delivery, stored: Delivery | undefined): boolean {
  if (delivery.userId === null || stored?.userId !== null) return false;
  Object.assign(delivery, { userId: null, subscriptionId: stored.subscriptionId });
  return true;
}

/** Out of retries, and on its way to the dead-letter queue. */
export function isExhausted(delivery: Pick<Delivery, "outcome" | "failures">): boolean {
  return delivery.outcome === "pending" && delivery.failures > MAX_RETRIES;
}

/** Whether the batch has something left to do for it, at `notBefore`. */
export function isOpen(delivery: Delivery): boolean {
  return delivery.outcome === "pending" || delivery.ticket !== null;
}

export function mark(delivery: Delivery, outcome: Outcome, code: ReasonCode, detail: string | null = null): void {
  Object.assign(delivery, { outcome, code, detail });
}
