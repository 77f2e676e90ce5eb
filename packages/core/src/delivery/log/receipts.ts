import { eq, sql } from "drizzle-orm";
import { addDailyCounts } from "../../apps/daily-counts.ts";
import { raise } from "../../apps/events.ts";
import { contentIdOf } from "../../features/inbox/plan-entries.ts";
import { commit, ensure, type Statement, untilCommitted } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import type { ReceiptMessage } from "../../platform/messages.ts";
import { among, chunked, rowsOf } from "../../platform/sql.ts";
import { unpackDeliveries } from "../store/deliveries.ts";
import { type BatchRow, batches } from "../store/schema.ts";

/** Each batch row is read whole, and a hundred receipts can name a hundred batches. */
const BATCHES_AT_ONCE = 20;

function receiptWrites(core: Core, batch: BatchRow, receipts: ReceiptMessage[]): Statement[] {
  const fresh = (event: ReceiptMessage["event"]): number[] =>
    [...new Set(receipts.flatMap((receipt) => (receipt.event === event ? receipt.slot : [])))].filter(
      (slot) => !batch[event].includes(slot),
    );
  const [displayed, clicked] = [fresh("displayed"), fresh("clicked")];
  if (displayed.length + clicked.length === 0) return [];

  const { id, appId, notificationId } = batch;
  const deliveries = unpackDeliveries(batch.deliveries, batch.createdAt);
  const clickedDeliveries = clicked.flatMap((slot) => deliveries[slot] ?? []);
  const entries = clickedDeliveries.map(({ message, userId }) => [
    contentIdOf(notificationId, batch.messages?.[message]),
    userId,
  ]);
  const counts = [
    { metric: "displayed", reason: "", count: displayed.length },
    { metric: "clicked", reason: "", count: clicked.length },
  ] as const;
  return [
    ensure(
      "receiptsUnchanged",
      sql`(SELECT json_array_length(displayed) + json_array_length(clicked) FROM batches WHERE id = ${id}) = ${batch.displayed.length + batch.clicked.length}`,
    ),
    core.db
      .update(batches)
      .set({ displayed: [...batch.displayed, ...displayed], clicked: [...batch.clicked, ...clicked] })
      .where(eq(batches.id, id)),
    sql`UPDATE notifications SET displayed = displayed + ${displayed.length}, clicked = clicked + ${clicked.length} WHERE id = ${notificationId}`,
    ...addDailyCounts(
      appId,
      batch.createdAt,
      counts.filter(({ count }) => count > 0),
    ),
    raise(
      core,
      appId,
      "notification.clicked",
      clickedDeliveries.map(({ subscriptionId, userId }) => ({
        notificationId,
        subscriptionId: `sub_${subscriptionId}`,
        userId,
      })),
    ),
    sql`UPDATE inboxEntries SET readAt = ${core.now()} WHERE readAt IS NULL AND id IN (
          SELECT entry.id FROM ${rowsOf(entries)} CROSS JOIN inboxEntries AS entry ON contentId = value ->> 0 AND userId = value ->> 1)`,
  ];
}

/** Counts each receipt once for its delivery, with one write for each batch. A click also marks the inbox entry read. */
export async function recordReceipts(core: Core, receipts: ReceiptMessage[]): Promise<void> {
  const byBatch = Map.groupBy(receipts, ({ batchId }) => batchId);
  for (const ids of chunked([...byBatch.keys()], BATCHES_AT_ONCE)) {
    await untilCommitted(async () => {
      const rows = await core.db.select().from(batches).where(among(batches.id, ids));
      const { ok } = await commit(
        core,
        rows.flatMap((batch) => receiptWrites(core, batch, byBatch.get(batch.id) ?? [])),
      );
      return ok || null;
    });
  }
}
