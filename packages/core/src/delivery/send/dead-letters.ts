import { notFound, ShiraseError } from "@shirase/contract/errors";
import type { Page, PageQuery } from "@shirase/contract/fields";
import type { DeadLetter, Replayed } from "@shirase/contract/notifications";
import { explain } from "@shirase/contract/reasons";
import { and, desc, eq, isNotNull, isNull, lt, sql } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import { raise } from "../../apps/events.ts";
import { commit } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { newId } from "../../platform/ids.ts";
import { idCursor, toPage } from "../../platform/pages.ts";
import { iso } from "../../platform/time.ts";
import { due, waking } from "../../platform/wakes.ts";
import { BATCH_WAKE } from "../store/batches.ts";
import { type Delivery, isExhausted, MAX_RETRIES, mark } from "../store/deliveries.ts";
import { batches, deadLetters } from "../store/schema.ts";
import { type Claim, claimBatch } from "./claim.ts";
import { record } from "./record.ts";

const MAX_RESCUES = 3;

/** Records the batch's exhausted deliveries as failed, under one dead letter. */
export async function bury(core: Core, claim: Claim): Promise<void> {
  const { batch, deliveries } = claim;
  const exhausted = deliveries.filter(isExhausted);
  const slots = exhausted.map((delivery) => deliveries.indexOf(delivery));
  for (const delivery of exhausted) delivery.outcome = "failed";

  const [first] = exhausted;
  if (!first) return void (await record(core, claim));
  const { appId, notificationId } = batch;
  const createdAt = core.now();
  const reason = explain(first.code, first.detail).reason + (first.httpStatus ? ` (HTTP ${first.httpStatus})` : "");
  const letter = { id: newId("dead", createdAt), appId, notificationId, batchId: batch.id, slots, reason, createdAt };
  const event = raise(core, appId, "dead_letter.created", [
    { id: letter.id, notificationId, recipients: slots.length, reason },
  ]);
  if (await record(core, claim, [core.db.insert(deadLetters).values(letter), event])) {
    core.log("warn", "dead_letter.created", {
      appId,
      notificationId,
      deadLetterId: letter.id,
      recipients: slots.length,
      reason,
    });
  }
}

/** For a batch whose wake-up call the platform dead-lettered because the consumer kept throwing. It gets a few more. */
export async function rescue(core: Core, batchId: number): Promise<void> {
  const delay = core.settings.retryDelaysMs[0] ?? 0;
  const { wakes } = await commit(core, [
    core.db
      .update(batches)
      .set({ rescues: sql`rescues + 1`, ...due(core, core.now() + delay) })
      .where(and(eq(batches.id, batchId), isNotNull(batches.dueAt), lt(batches.rescues, MAX_RESCUES)))
      .returning(waking(batches, BATCH_WAKE)),
  ]);
  if (wakes.length > 0) return;

  const claim = await claimBatch(core, batchId, sql`dueAt IS NOT NULL AND rescues >= ${MAX_RESCUES}`);
  if (!claim) return;
  for (const delivery of claim.deliveries) {
    delivery.ticket = null;
    if (delivery.outcome !== "pending" || isExhausted(delivery)) continue;
    Object.assign(delivery, { failures: MAX_RETRIES + 1, code: "internal_error", detail: null });
  }
  await bury(core, claim);
}

/** Those that have not been replayed, newest first. */
export async function listDeadLetters(core: Core, app: App, { limit, cursor }: PageQuery): Promise<Page<DeadLetter>> {
  const { id, notificationId, reason, createdAt } = deadLetters;
  const rows = await core.db
    .select({ id, notificationId, recipients: sql<number>`json_array_length(slots)`, reason, createdAt })
    .from(deadLetters)
    .where(and(eq(deadLetters.appId, app.id), isNull(deadLetters.replayedAt), lt(id, idCursor("dead", cursor))))
    .orderBy(desc(id))
    .limit(limit + 1);
  return toPage(
    rows.map((row) => ({ ...row, createdAt: iso(row.createdAt) })),
    limit,
  );
}

const BUSY_PAUSE = 250;
const BUSY_TRIES = 20;

/** Makes just the letter's deliveries pending again, at no charge. A second replay of the same letter queues nothing. */
export async function replay(core: Core, app: App, id: string): Promise<Replayed> {
  const named = and(eq(deadLetters.id, id), eq(deadLetters.appId, app.id));
  for (let tries = 0; tries < BUSY_TRIES; tries++) {
    const [letter] = await core.db.select().from(deadLetters).where(named);
    if (!letter) throw notFound("dead letter");
    const { notificationId, slots } = letter;
    if (letter.replayedAt !== null) return { id, notificationId, queued: 0 };

    const claim = await claimBatch(
      core,
      letter.batchId,
      sql`EXISTS (SELECT 1 FROM deadLetters WHERE ${named} AND replayedAt IS NULL)`,
    );
    if (claim) {
      const now = core.now();
      for (const slot of slots) {
        const delivery = claim.deliveries[slot] as Delivery;
        mark(delivery, "pending", "queued");
        Object.assign(delivery, { failures: 0, notBefore: now });
      }
      if (await record(core, claim, [core.db.update(deadLetters).set({ replayedAt: now }).where(named)])) {
        return { id, notificationId, queued: slots.length };
      }
    }
    await core.sleep(BUSY_PAUSE);
  }
  throw new ShiraseError("RATE_LIMITED", "Other deliveries of this letter's batch are being sent. Try again shortly.", {
    retryAfter: 10,
  });
}
