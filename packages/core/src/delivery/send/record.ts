import { eq, sql } from "drizzle-orm";
import { charge } from "../../apps/usage.ts";
import { commit, ensure, type Statement } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { describeError } from "../../platform/log.ts";
import { due, waking } from "../../platform/wakes.ts";
import { BATCH_WAKE, homeQueue, nextDue } from "../store/batches.ts";
import { hurryCanceled } from "../store/cancel.ts";
import { adoptErasure, isExhausted, packDeliveries, STORED, unpackDeliveries } from "../store/deliveries.ts";
import { batches } from "../store/schema.ts";
import { difference, tally, total } from "../store/tally.ts";
import { type Claim, holdsLease } from "./claim.ts";
import { deviceWrites } from "./device-health.ts";

/**
 * The pauses between tries. What goes unrecorded is pushed again, so they outlast a restart of D1. They may outlast the
 * lease too: its token holds until another sender claims the batch.
 */
const RETRY_PAUSES = [100, 500, 1500, 3000, 5000, 10_000, 10_000, 15_000];

/** Erasing a user is the one change to a batch's deliveries that does not wait for the lease, and it must not be undone. */
function ensureNoneErased({ batch, deliveries }: Claim): Statement[] {
  const named = deliveries.filter(({ userId }) => userId !== null).length;
  const stored = sql`SELECT count(${STORED.userId}) FROM ${batches}, ${STORED.rows} WHERE ${batches.id} = ${batch.id}`;
  return named > 0 ? [ensure("noneErased", sql`(${stored}) = ${named}`)] : [];
}

/** Takes over the erasures made since the claim. False if there are none, or the lease has passed to another. */
async function adoptErasures(core: Core, { batch, deliveries }: Claim): Promise<boolean> {
  const [row] = await core.db.select({ deliveries: batches.deliveries }).from(batches).where(holdsLease(batch));
  const stored = row ? unpackDeliveries(row.deliveries, batch.createdAt) : [];
  return deliveries.filter((delivery, slot) => adoptErasure(delivery, stored[slot])).length > 0;
}

function recordWrites(core: Core, claim: Claim): Statement[] {
  const { batch, notification, deliveries } = claim;
  const counts = difference(claim.recorded, deliveries);
  const pending = deliveries.some(({ outcome }) => outcome === "pending");
  return [
    ensure("leaseHeld", sql`EXISTS (SELECT 1 FROM ${batches} WHERE ${holdsLease(batch)})`),
    ...ensureNoneErased(claim),
    core.db
      .update(batches)
      .set({
        deliveries: packDeliveries(deliveries, batch.createdAt),
        queue: deliveries.some(isExhausted) ? "dead" : homeQueue(notification, deliveries),
        ...due(core, nextDue(deliveries)),
        leaseToken: null,
        leaseUntil: 0,
        rescues: 0,
      })
      .where(eq(batches.id, batch.id))
      .returning(waking(batches, BATCH_WAKE)),
    // A cancel that came during the claim must not wait out the delay that was just written.
    ...(pending ? [hurryCanceled(core, eq(batches.id, batch.id))] : []),
    ...charge(claim.app, notification.month as string, { sends: -total(counts, "skipped", "missed"), inboxEntries: 0 }),
    ...tally(core, notification, batch.createdAt, counts),
    ...deviceWrites(core, claim),
  ];
}

/**
 * Writes the claim's outcomes, the counters and the deactivations as one transaction, and gives up the lease. Only the
 * lease's holder can, which also makes it safe to try again. False if the lease had passed to another.
 */
export async function record(core: Core, claim: Claim, alongside: Statement[] = []): Promise<boolean> {
  const statements = [...recordWrites(core, claim), ...alongside];
  const ids = { notificationId: claim.notification.id, batchId: claim.batch.id };
  for (let tries = 0; ; tries++) {
    try {
      const { ok } = await commit(core, statements);
      if (!ok && (await adoptErasures(core, claim))) return record(core, claim, alongside);
      if (!ok) core.log("warn", "lease.lost", ids);
      return ok;
    } catch (error) {
      const pause = RETRY_PAUSES[tries];
      if (pause === undefined) throw error;
      core.log("warn", "record.failed", { ...ids, error: describeError(error) });
      await core.sleep(pause);
    }
  }
}
