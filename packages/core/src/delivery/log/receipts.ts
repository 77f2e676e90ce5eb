import { fieldError } from "@shirase/contract/errors";
import type { Receipt } from "@shirase/contract/notifications";
import { RECEIPT_LENGTH } from "@shirase/contract/wire";
import { eq, sql } from "drizzle-orm";
import { addDailyCounts } from "../../apps/daily-counts.ts";
import { raise } from "../../apps/events.ts";
import { contentIdOf } from "../../features/inbox/plan-entries.ts";
import { commit, ensure, type Statement, untilCommitted } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { sameSecret } from "../../platform/secrets.ts";
import { among, chunked, rowsOf } from "../../platform/sql.ts";
import type { ReceiptMessage } from "../../platform/wakes.ts";
import { unpackDeliveries } from "../store/deliveries.ts";
import { type BatchRow, batches } from "../store/schema.ts";

/** A receipt is the batch and the slot in base 36, then 132 bits of their signature. */
const BATCH_DIGITS = 8;
const PLACE_DIGITS = BATCH_DIGITS + 2;
/** Each batch row is read whole, and a hundred receipts can name a hundred batches. */
const BATCHES_AT_ONCE = 20;

function receiptFor(place: string, signature: string): string {
  return (place + signature).slice(0, RECEIPT_LENGTH);
}

export async function signReceipt(core: Core, batchId: number, slot: number): Promise<string> {
  const place =
    batchId.toString(36).padStart(BATCH_DIGITS, "0") + slot.toString(36).padStart(PLACE_DIGITS - BATCH_DIGITS, "0");
  return receiptFor(place, await core.keyring.sign("receipt", place));
}

/** Checks the signature and enqueues. It never touches D1, so a flood of clicks cannot slow a send. */
export async function acceptReceipt(core: Core, { receipt, event }: Receipt): Promise<void> {
  const place = receipt.slice(0, PLACE_DIGITS);
  const signatures = await core.keyring.signAll("receipt", place);
  if (!signatures.some((signature) => sameSecret(receiptFor(place, signature), receipt))) {
    throw fieldError("INVALID_INPUT", "receipt", "must be the one that came with the push");
  }
  const [batchId, slot] = [
    Number.parseInt(place.slice(0, BATCH_DIGITS), 36),
    Number.parseInt(place.slice(BATCH_DIGITS), 36),
  ];
  await core.queues.events.send({ kind: "receipt", batchId, slot, event });
}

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
