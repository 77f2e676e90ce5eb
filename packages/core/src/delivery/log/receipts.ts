import { eq, type SQL, sql } from "drizzle-orm";
import { addDailyCounts } from "../../apps/daily-counts.ts";
import { raise } from "../../apps/events.ts";
import { users } from "../../audience/schema.ts";
import { commit, ensure, type Statement, untilCommitted } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import type { ReceiptMessage } from "../../platform/messages.ts";
import { among, chunked, rowsOf } from "../../platform/sql.ts";
import type { Delivery } from "../store/deliveries.ts";
import { unpackDeliveries } from "../store/deliveries.ts";
import { type BatchRow, batches, notifications } from "../store/schema.ts";
import { tallyVariantReceipts } from "../store/variant-counts.ts";
import { type Click, clickWrites, describeClicks } from "./clicks.ts";

/** Each batch row is read whole, and a hundred receipts can name a hundred batches. */
const BATCHES_AT_ONCE = 20;

declare module "../../platform/core.ts" {
  interface Plugins {
    /** What else is written when these of a batch's deliveries are first clicked. */
    clicked(core: Core, batch: BatchRow, deliveries: Delivery[]): Statement[];
    /** The snooze button of these was pressed. It may be told so more than once. */
    snoozed(core: Core, batch: BatchRow, deliveries: Delivery[]): Promise<void>;
  }
}

/** The user is looked up again, since they may have been erased after the batch was read. */
function clickEvents({ appId, notificationId }: BatchRow, own: Click[]): SQL {
  const clicks = own.map(({ delivery, action }) => [`sub_${delivery.subscriptionId}`, delivery.userId, { action }]);
  const userId = sql`SELECT ${users.id} FROM ${users}
    WHERE ${users.appId} = ${appId} AND ${users.id} = click.value ->> 1`;
  return sql`SELECT json_patch(json_object('notificationId', ${notificationId}, 'subscriptionId', click.value ->> 0,
    'userId', (${userId})), click.value -> 2) AS data FROM ${rowsOf(clicks)} AS click`;
}

function firstClicks(core: Core, batch: BatchRow, receipts: ReceiptMessage[]): Click[] {
  const fresh = receipts.filter(({ event, slot }) => event === "clicked" && !batch.clicked.includes(slot));
  const deliveries = fresh.length > 0 ? unpackDeliveries(batch.deliveries, batch.createdAt) : [];
  return fresh.flatMap(({ slot, at = core.now(), action }, index) => {
    const delivery = deliveries[slot];
    return delivery && fresh.findIndex((other) => other.slot === slot) === index ? { batch, delivery, at, action } : [];
  });
}

function receiptWrites(core: Core, batch: BatchRow, receipts: ReceiptMessage[], clicks: Click[]): Statement[] {
  const fresh = (event: "displayed" | "clicked"): number[] =>
    [...new Set(receipts.flatMap((receipt) => (receipt.event === event ? receipt.slot : [])))].filter(
      (slot) => !batch[event].includes(slot),
    );
  const [displayed, clicked] = [fresh("displayed"), fresh("clicked")];
  if (displayed.length + clicked.length === 0) return [];

  const { id, appId, notificationId } = batch;
  const deliveries = unpackDeliveries(batch.deliveries, batch.createdAt);
  const clickedDeliveries = clicked.flatMap((slot) => deliveries[slot] ?? []);

  const counts = [
    { metric: "displayed", reason: "", count: displayed.length },
    { metric: "clicked", reason: "", count: clicked.length },
  ] as const;
  return [
    ensure(
      "receiptsUnchanged",
      sql`(SELECT json_array_length(${batches.displayed}) + json_array_length(${batches.clicked})
        FROM ${batches} WHERE ${batches.id} = ${id}) = ${batch.displayed.length + batch.clicked.length}`,
    ),
    core.db
      .update(batches)
      .set({ displayed: [...batch.displayed, ...displayed], clicked: [...batch.clicked, ...clicked] })
      .where(eq(batches.id, id)),
    core.db
      .update(notifications)
      .set({
        displayed: sql`${notifications.displayed} + ${displayed.length}`,
        clicked: sql`${notifications.clicked} + ${clicked.length}`,
      })
      .where(eq(notifications.id, notificationId)),
    ...tallyVariantReceipts(
      batch,
      displayed.flatMap((slot) => deliveries[slot] ?? []),
      clickedDeliveries,
    ),
    ...addDailyCounts(
      appId,
      batch.createdAt,
      counts.filter(({ count }) => count > 0),
    ),
    raise(
      core,
      appId,
      "notification.clicked",
      clickEvents(
        batch,
        clicks.filter((click) => click.batch === batch),
      ),
    ),
    ...core.plugins.clicked(core, batch, clickedDeliveries),
  ];
}

async function passOnSnoozes(core: Core, batch: BatchRow, receipts: ReceiptMessage[]): Promise<void> {
  const slots = receipts.flatMap(({ event, slot }) => (event === "snoozed" ? slot : []));
  if (slots.length === 0) return;
  const deliveries = unpackDeliveries(batch.deliveries, batch.createdAt);
  await core.plugins.snoozed(
    core,
    batch,
    deliveries.filter((_, slot) => slots.includes(slot)),
  );
}

/** Counts each receipt once for its delivery, with one write for each batch. A click also marks the inbox entry read. */
export async function recordReceipts(core: Core, receipts: ReceiptMessage[]): Promise<void> {
  const byBatch = Map.groupBy(receipts, ({ batchId }) => batchId);
  for (const ids of chunked([...byBatch.keys()], BATCHES_AT_ONCE)) {
    await untilCommitted(async () => {
      const rows = await core.db.select().from(batches).where(among(batches.id, ids));
      const receiptsOf = (batch: BatchRow): ReceiptMessage[] => byBatch.get(batch.id) ?? [];
      const clicks = await describeClicks(
        core,
        rows.flatMap((batch) => firstClicks(core, batch, receiptsOf(batch))),
      );
      const { ok } = await commit(core, [
        ...rows.flatMap((batch) => receiptWrites(core, batch, receiptsOf(batch), clicks)),
        ...(await clickWrites(core, clicks)),
      ]);
      if (!ok) return null;
      for (const batch of rows) await passOnSnoozes(core, batch, receiptsOf(batch));
      return true;
    });
  }
}
