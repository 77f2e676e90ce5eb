import type { SQL } from "drizzle-orm";
import { eq, sql } from "drizzle-orm";
import { charge } from "../../apps/usage.ts";
import { commit, ensure, type Statement } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import type { LogFields } from "../../platform/log.ts";
import { describeError } from "../../platform/log.ts";
import { among, rowsOf } from "../../platform/sql.ts";
import { due, waking } from "../../platform/wakes.ts";
import { BATCH_WAKE, homeQueue, nextDue } from "../store/batches.ts";
import { hurryCanceled } from "../store/cancel.ts";
import { addDailyResults, newlySent } from "../store/daily-results.ts";
import { adoptErasure, isExhausted, packDeliveries, STORED, unpackDeliveries } from "../store/deliveries.ts";
import { batches } from "../store/schema.ts";
import { difference, tally, total } from "../store/tally.ts";
import { tallyVariants } from "../store/variant-counts.ts";
import { type Claim, holdsLease } from "./claim.ts";
import { deviceWrites } from "./device-health.ts";
import { heldLineWrites } from "./held-line.ts";
import { dropUnsentTexts } from "./unsent-texts.ts";

/**
 * The pauses between tries. What goes unrecorded is pushed again, so they outlast a restart of D1. They may outlast the
 * lease too: its token holds until another sender claims the batch.
 */
const RETRY_PAUSES = [100, 500, 1500, 3000, 5000, 10_000, 10_000, 15_000];

/** Erasing a user is the one change to a batch's deliveries that does not wait for the lease, and it must not be undone. */
function ensureNoneErased(claims: Claim[]): Statement[] {
  const named = claims.flatMap(({ deliveries }) => deliveries).filter(({ userId }) => userId !== null).length;
  const stored = sql`SELECT count(${STORED.userId}) FROM ${batches}, ${STORED.rows} WHERE ${holdsLease(claims)}`;
  return named > 0 ? [ensure("noneErased", sql`(${stored}) = ${named}`)] : [];
}

/** Takes over the erasures made since the claim. False if there are none, or the lease has passed to another. */
async function adoptErasures(core: Core, claim: Claim): Promise<boolean> {
  const [row] = await core.db
    .select({ deliveries: batches.deliveries })
    .from(batches)
    .where(holdsLease([claim]));
  const stored = row ? unpackDeliveries(row.deliveries, claim.batch.createdAt) : [];
  return claim.deliveries.filter((delivery, slot) => adoptErasure(delivery, stored[slot])).length > 0;
}

function updateBatches(core: Core, claims: Claim[]): Statement {
  const rows = claims.map(({ batch, notification, deliveries }) => ({
    id: batch.id,
    queue: deliveries.some(isExhausted) ? "dead" : homeQueue(notification, deliveries),
    ...due(core, nextDue(deliveries)),
    deliveries: packDeliveries(deliveries, batch.createdAt),
  }));
  const field = (name: keyof (typeof rows)[number]): SQL => sql.raw(`recorded.value ->> '${name}'`);
  const released = { leaseToken: null, leaseUntil: 0, rescues: 0, unrecorded: 0, sweeps: 0 };
  return core.db
    .update(batches)
    .set({
      ...released,
      deliveries: field("deliveries"),
      queue: field("queue"),
      dueAt: field("dueAt"),
      sweepAt: field("sweepAt"),
    })
    .from(sql`${rowsOf(rows)} AS recorded`)
    .where(eq(batches.id, field("id")))
    .returning(waking(batches, BATCH_WAKE));
}

function recordWrites(core: Core, claims: Claim[]): Statement[] {
  const { app } = claims[0] as Claim;
  const tallies = claims.map(({ batch, notification: { id, month }, recorded, deliveries }) => ({
    id,
    month: month as string,
    plannedAt: batch.createdAt,
    counts: difference(recorded, deliveries),
  }));
  const refunds = [...Map.groupBy(tallies, ({ month }) => month)].flatMap(([month, own]) =>
    charge(app, month, {
      sends: -total(
        own.flatMap(({ counts }) => counts),
        "skipped",
        "missed",
      ),
      inboxEntries: 0,
    }),
  );
  const waiting = claims.flatMap(({ batch, deliveries }) =>
    deliveries.some(({ outcome }) => outcome === "pending") ? batch.id : [],
  );
  return [
    ensure("leaseHeld", sql`(SELECT count(*) FROM ${batches} WHERE ${holdsLease(claims)}) = ${claims.length}`),
    ...ensureNoneErased(claims),
    updateBatches(core, claims),
    ...claims.flatMap((claim) => heldLineWrites(core, claim)),
    // A cancel that came during the claim must not wait out the delay that was just written.
    ...(waiting.length > 0 ? [hurryCanceled(core, among(batches.id, waiting))] : []),
    ...refunds,
    ...claims.flatMap(dropUnsentTexts),
    ...tally(core, app.id, tallies),
    ...addDailyResults(app.id, claims.flatMap(newlySent)),
    ...claims.flatMap((claim) => tallyVariants(claim.notification, claim.messages, claim.recorded, claim.deliveries)),
    ...claims.flatMap((claim) => deviceWrites(core, claim)),
  ];
}

async function commitPatiently(core: Core, statements: Statement[], ids: LogFields): Promise<boolean> {
  for (let tries = 0; ; tries++) {
    try {
      return (await commit(core, statements)).ok;
    } catch (error) {
      const pause = RETRY_PAUSES[tries];
      if (pause === undefined) throw error;
      core.log("warn", "record.failed", { ...ids, error: describeError(error) });
      await core.sleep(pause);
    }
  }
}

/**
 * Writes the claims' outcomes, the counters and the deactivations as one transaction, and gives up the leases. Only a
 * lease's holder can, which also makes it safe to try again. False if a lease had passed to another.
 */
export async function record(core: Core, claims: Claim[], alongside: Statement[] = []): Promise<boolean> {
  const [first] = claims as [Claim];
  const ids = { notificationId: first.notification.id, batchId: first.batch.id };
  if (await commitPatiently(core, [...recordWrites(core, claims), ...alongside], ids)) return true;
  if (claims.length > 1) {
    let all = true;
    for (const claim of claims) all = (await record(core, [claim], alongside)) && all;
    return all;
  }
  if (await adoptErasures(core, first)) return record(core, claims, alongside);
  core.log("warn", "lease.lost", ids);
  return false;
}
