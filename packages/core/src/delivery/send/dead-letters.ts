import type { Page, PageQuery } from "@shirase/contract/fields";
import type { DeadLetter } from "@shirase/contract/notifications";
import { explain } from "@shirase/contract/reasons";
import { and, desc, eq, gte, isNotNull, isNull, lt, sql } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import { raise } from "../../apps/events.ts";
import { commit } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { newId } from "../../platform/ids.ts";
import { idCursor, toPage } from "../../platform/pages.ts";
import { DAY, HOUR, iso } from "../../platform/time.ts";
import { due, waking } from "../../platform/wakes.ts";
import { BATCH_WAKE } from "../store/batches.ts";
import { type Delivery, isExhausted, MAX_RETRIES } from "../store/deliveries.ts";
import { batches, deadLetters, notifications, TITLE } from "../store/schema.ts";
import { type Claim, claimBatch } from "./claim.ts";
import { record } from "./record.ts";

const MAX_RESCUES = 3;

/** The most common first. A service's words can differ for each device, so the first device's stand for its cause. */
function causesOf(deliveries: Delivery[]): DeadLetter["causes"] {
  return [...Map.groupBy(deliveries, ({ code, httpStatus }) => `${code} ${httpStatus}`).values()]
    .sort((a, b) => b.length - a.length)
    .map((alike) => {
      const { code, detail, httpStatus } = alike[0] as Delivery;
      const reason = explain(code, detail).reason + (httpStatus ? ` (HTTP ${httpStatus})` : "");
      return { reason, recipients: alike.length };
    });
}

/** Records the batch's exhausted deliveries as failed, under one dead letter. */
export async function bury(core: Core, claim: Claim): Promise<void> {
  const { batch, deliveries } = claim;
  const exhausted = deliveries.filter(isExhausted);
  const slots = exhausted.map((delivery) => deliveries.indexOf(delivery));
  for (const delivery of exhausted) delivery.outcome = "failed";

  const causes = causesOf(exhausted);
  if (!causes[0]) return void (await record(core, [claim]));
  const { appId, notificationId } = batch;
  const createdAt = core.now();
  const id = newId("dead", createdAt);
  const { reason } = causes[0];
  const summary = { notificationId, recipients: slots.length, reason };
  const recorded = await record(
    core,
    [claim],
    [
      core.db
        .insert(deadLetters)
        .values({ id, appId, notificationId, batchId: batch.id, slots, reason, causes, createdAt }),
      raise(core, appId, "dead_letter.created", [{ id, ...summary }]),
    ],
  );
  if (recorded) core.log("warn", "dead_letter.created", { appId, deadLetterId: id, ...summary });
}

/** Ends the retries of what is pending, for a fault of our own. A receipt is asked for later, while one can still exist. */
export function giveUp(core: Core, { deliveries }: Claim): void {
  const now = core.now();
  for (const delivery of deliveries) {
    if (now > delivery.expiresAt + DAY) delivery.ticket = null;
    if (delivery.ticket !== null) delivery.notBefore = Math.max(delivery.notBefore, now + HOUR);
    if (delivery.outcome !== "pending" || isExhausted(delivery)) continue;
    Object.assign(delivery, { failures: MAX_RETRIES + 1, code: "internal_error", detail: null });
  }
}

/** For a batch whose wake-up call the platform dead-lettered because the consumer kept throwing. It gets a few more. */
export async function rescue(core: Core, batchId: number): Promise<void> {
  const delay = core.settings.retryDelaysMs[0] ?? 0;
  const { wakes } = await commit(core, [
    core.db
      .update(batches)
      .set({ rescues: sql`${batches.rescues} + 1`, ...due(core, core.now() + delay) })
      .where(and(eq(batches.id, batchId), isNotNull(batches.dueAt), lt(batches.rescues, MAX_RESCUES)))
      .returning(waking(batches, BATCH_WAKE)),
  ]);
  if (wakes.length > 0) return;

  const claim = await claimBatch(
    core,
    batchId,
    sql`${isNotNull(batches.dueAt)} AND ${gte(batches.rescues, MAX_RESCUES)}`,
  );
  if (!claim) return;
  giveUp(core, claim);
  await bury(core, claim);
}

/** Those that have not been replayed, newest first. */
export async function listDeadLetters(core: Core, app: App, { limit, cursor }: PageQuery): Promise<Page<DeadLetter>> {
  const { id, notificationId, reason, causes, createdAt } = deadLetters;
  const recipients = sql<number>`json_array_length(${deadLetters.slots})`;
  const rows = await core.db
    .select({ id, notificationId, kind: notifications.kind, title: TITLE, recipients, reason, causes, createdAt })
    .from(deadLetters)
    .innerJoin(notifications, eq(notifications.id, notificationId))
    .where(and(eq(deadLetters.appId, app.id), isNull(deadLetters.replayedAt), lt(id, idCursor("dead", cursor))))
    .orderBy(desc(id))
    .limit(limit + 1);
  return toPage(
    rows.map((row) => ({
      ...row,
      causes: row.causes ?? [{ reason: row.reason, recipients: row.recipients }],
      createdAt: iso(row.createdAt),
    })),
    limit,
  );
}
