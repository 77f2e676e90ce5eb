import { and, eq, type SQL, sql } from "drizzle-orm";
import type { Statement } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { MINUTE } from "../../platform/time.ts";
import { due, waking } from "../../platform/wakes.ts";
import { BATCH_WAKE, nextDue } from "../store/batches.ts";
import type { Delivery } from "../store/deliveries.ts";
import { batches } from "../store/schema.ts";
import type { Claim } from "./claim.ts";
import { MAX_HOLD_SPREAD } from "./lane.ts";

/** Called by each batch that leaves the line. Higher, and more of them meet the next hold; lower, and it empties slowly. */
const CALLED = 4;
/** A batch that nobody calls tries again by itself after this long, or after twice its age. */
const MIN_SLEEP = 15 * MINUTE;

function inLine(notificationId: string, condition: SQL): SQL {
  return sql`SELECT ${batches.id} FROM ${batches} INDEXED BY batches_held
    WHERE ${batches.notificationId} = ${notificationId} AND ${batches.heldUntil} IS NOT NULL AND ${condition}`;
}

function callNext(core: Core, notificationId: string, count: number): Statement {
  const now = core.now();
  const dueAt = sql`max(${batches.heldUntil}, ${now})`;
  const asleep = inLine(notificationId, sql`${batches.dueAt} > ${now} AND ${batches.dueAt} > ${batches.heldUntil}`);
  return core.db
    .update(batches)
    .set({ dueAt, sweepAt: sql`${dueAt} + ${core.settings.stallAfterMs}`, sweeps: 0 })
    .where(sql`${batches.id} IN (${asleep} ORDER BY ${batches.dueAt} LIMIT ${count})`)
    .returning(waking(batches, BATCH_WAKE));
}

/**
 * A throttled notification's batches stand in line, or every one would be claimed whenever a hold ends, only to meet the
 * next. One that got nothing through sleeps if another will try by then, and those that get through call the next.
 * These statements follow the batch's own update.
 */
export function heldLineWrites(core: Core, { batch, deliveries, recorded, services }: Claim): Statement[] {
  const now = core.now();
  const isHeld = ({ outcome, code, notBefore }: Delivery): boolean =>
    outcome === "pending" && code === "throttled" && notBefore > now;
  const throttling = [...services.values()].some(
    ({ holdReason, holdUntil }) => holdReason === "throttled" && holdUntil > now,
  );
  const own = eq(batches.id, batch.id);
  const staysInLine = (throttling || batch.heldUntil !== null) && deliveries.some(isHeld);
  if (batch.queue === "direct" || !staysInLine) {
    if (batch.heldUntil === null) return [];
    return [core.db.update(batches).set({ heldUntil: null }).where(own), callNext(core, batch.notificationId, CALLED)];
  }

  const heldUntil = nextDue(deliveries) as number;
  const join = core.db.update(batches).set({ heldUntil }).where(own);
  // The others may be waiting for a service that this one has now done with.
  if (deliveries.some(({ outcome }, slot) => outcome === "sent" && recorded[slot]?.outcome !== "sent"))
    return [join, callNext(core, batch.notificationId, 1)];

  const wakeAt = now + Math.max(MIN_SLEEP, 2 * (now - batch.createdAt));
  const asleep = deliveries.map((delivery) =>
    isHeld(delivery)
      ? { ...delivery, notBefore: Math.max(delivery.notBefore, Math.min(wakeAt, delivery.expiresAt)) }
      : delivery,
  );
  const ahead = sql`${batches.dueAt} <= ${heldUntil + MAX_HOLD_SPREAD} AND ${batches.id} <> ${batch.id}`;
  return [
    join,
    core.db
      .update(batches)
      .set(due(core, nextDue(asleep)))
      .where(and(own, sql`EXISTS (${inLine(batch.notificationId, ahead)})`))
      .returning(waking(batches, BATCH_WAKE)),
  ];
}
