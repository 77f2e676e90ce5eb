import { DEFAULT_APP_SETTINGS } from "@shirase/contract/apps";
import { LIMITS } from "@shirase/contract/limits";
import { eq, lt, lte, sql } from "drizzle-orm";
import { webhookMessages } from "../apps/events-schema.ts";
import { apps } from "../apps/schema.ts";
import { DISPOSABLE, eventKeys, subscriptionLabels, subscriptions } from "../audience/schema.ts";
import { pruneFormerDevices } from "../delivery/store/recipient-index.ts";
import { namedRecipients } from "../delivery/store/recipient-schema.ts";
import { batches, deadLetters, notifications, taggedBatches } from "../delivery/store/schema.ts";
import { entryResources, inboxContents, inboxEntries, resourceResolutions } from "../features/inbox/schema.ts";
import { commitOne } from "../platform/commit.ts";
import type { Core } from "../platform/core.ts";
import { deleteSome, firstRows, inSteps } from "../platform/steps.ts";
import { DAY, HOUR } from "../platform/time.ts";

const STEPS = 25;
/** A batch row is hundreds of deliveries wide. */
const BATCHES_PER_STEP = 200;
const INBOXES_PER_RUN = 5;
/** Longer than a year, so that a yearly event is still known when it is sent again by mistake. */
const EVENT_KEY_RETENTION = 400 * DAY;

/** A notification goes last, with its idempotency key, once its batches have gone. Its counts live on in `dailyCounts`. */
export async function pruneLogs(core: Core): Promise<void> {
  const cutoff = core.now() - core.settings.retentionMs;
  const old = sql`SELECT ${notifications.id} FROM ${notifications} WHERE ${notifications.finishedAt} < ${cutoff}
    ORDER BY ${notifications.finishedAt} LIMIT ${BATCHES_PER_STEP}`;
  const ofOld = sql`${batches.notificationId} IN (${old})`;
  await inSteps(core, STEPS, [
    deleteSome(webhookMessages, sql`${webhookMessages.createdAt} < ${cutoff} AND ${webhookMessages.dueAt} IS NULL`),
    sql`DELETE FROM ${deadLetters} WHERE ${deadLetters.notificationId} IN (${old})`,
    sql`DELETE FROM ${taggedBatches} WHERE ${taggedBatches.batchId} IN (${firstRows(batches, ofOld, BATCHES_PER_STEP)})`,
    deleteSome(batches, ofOld, BATCHES_PER_STEP),
    deleteSome(namedRecipients, sql`${namedRecipients.notificationId} IN (${old})`),
    deleteSome(
      notifications,
      sql`${notifications.id} IN (${old})
        AND NOT EXISTS (SELECT 1 FROM ${batches} WHERE ${batches.notificationId} = ${notifications.id})
        AND NOT EXISTS (SELECT 1 FROM ${namedRecipients} WHERE ${namedRecipients.notificationId} = ${notifications.id})`,
    ),
    ...pruneFormerDevices(cutoff, core.now(), BATCHES_PER_STEP),
  ]);
}

export async function pruneAudience(core: Core): Promise<void> {
  const now = core.now();
  const dead = sql`${DISPOSABLE} AND ${subscriptions.updatedAt} < ${now - core.settings.retentionMs} ORDER BY ${subscriptions.updatedAt}`;
  await inSteps(core, STEPS, [
    sql`DELETE FROM ${subscriptionLabels} WHERE ${subscriptionLabels.subscriptionId} IN (${firstRows(subscriptions, dead)})`,
    deleteSome(subscriptions, dead),
    deleteSome(eventKeys, lt(eventKeys.createdAt, now - EVENT_KEY_RETENTION)),
    // By then nothing that was accepted before the resolve can still be waiting.
    deleteSome(
      resourceResolutions,
      lt(resourceResolutions.resolvedAt, now - (LIMITS.scheduleAhead + LIMITS.ttl) * 1000 - 2 * DAY),
    ),
  ]);
}

export async function pruneInboxes(core: Core): Promise<void> {
  const now = core.now();
  const dueApps = await core.db
    .select({ id: apps.id, settings: apps.settings })
    .from(apps)
    .where(lte(apps.inboxPruneAt, now))
    .orderBy(apps.inboxPruneAt)
    .limit(INBOXES_PER_RUN);
  let steps = STEPS;
  for (const { id, settings } of dueApps) {
    if (steps === 0) return;
    const retention = (settings.inboxRetentionDays ?? DEFAULT_APP_SETTINGS.inboxRetentionDays) * DAY;
    const ofApp = eq(inboxContents.appId, id);
    const old = firstRows(
      inboxContents,
      sql`${ofApp} AND ${inboxContents.createdAt} <= ${now - retention} ORDER BY ${inboxContents.createdAt}`,
    );
    const entries = sql`${inboxEntries.contentId} IN (SELECT ${inboxContents.id} FROM ${inboxContents} WHERE rowid IN (${old}))`;
    steps = await inSteps(core, steps, [
      sql`DELETE FROM ${entryResources} WHERE ${entryResources.entryId} IN (${firstRows(inboxEntries, entries)})`,
      deleteSome(inboxEntries, entries),
      deleteSome(
        inboxContents,
        sql`rowid IN (${old}) AND NOT EXISTS (SELECT 1 FROM ${inboxEntries} WHERE ${inboxEntries.contentId} = ${inboxContents.id})`,
      ),
    ]);
    // An app with more to prune goes to the back of the line, and a busy one is visited once an hour, not every run.
    const oldest = sql`coalesce((SELECT min(${inboxContents.createdAt}) FROM ${inboxContents} WHERE ${ofApp}), ${now}) + ${retention}`;
    const inboxPruneAt = sql`iif(${oldest} <= ${now}, ${now}, max(${oldest}, ${now + HOUR}))`;
    await commitOne(core, core.db.update(apps).set({ inboxPruneAt }).where(eq(apps.id, id)));
  }
}
