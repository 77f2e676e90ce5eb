import { DEFAULT_APP_SETTINGS } from "@shirase/contract/apps";
import { LIMITS } from "@shirase/contract/limits";
import { lte, sql } from "drizzle-orm";
import { apps } from "../apps/schema.ts";
import { DISPOSABLE } from "../audience/schema.ts";
import { pruneFormerDevices } from "../delivery/log/recipient-index.ts";
import { namedRecipients } from "../delivery/log/schema.ts";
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
  const old = sql`SELECT id FROM notifications WHERE finishedAt < ${cutoff} ORDER BY finishedAt LIMIT ${BATCHES_PER_STEP}`;
  await inSteps(core, STEPS, [
    deleteSome("webhookMessages", sql`createdAt < ${cutoff} AND dueAt IS NULL`),
    sql`DELETE FROM deadLetters WHERE notificationId IN (${old})`,
    deleteSome("batches", sql`notificationId IN (${old})`, BATCHES_PER_STEP),
    deleteSome("namedRecipients", sql`${namedRecipients.notificationId} IN (${old})`),
    deleteSome(
      "notifications",
      sql`id IN (${old}) AND NOT EXISTS (SELECT 1 FROM batches WHERE notificationId = notifications.id)
        AND NOT EXISTS (SELECT 1 FROM ${namedRecipients} WHERE ${namedRecipients.notificationId} = notifications.id)`,
    ),
    ...pruneFormerDevices(cutoff, core.now(), BATCHES_PER_STEP),
  ]);
}

export async function pruneAudience(core: Core): Promise<void> {
  const now = core.now();
  const dead = sql`${DISPOSABLE} AND updatedAt < ${now - core.settings.retentionMs} ORDER BY updatedAt`;
  await inSteps(core, STEPS, [
    sql`DELETE FROM subscriptionLabels WHERE subscriptionId IN (${firstRows("subscriptions", dead)})`,
    deleteSome("subscriptions", dead),
    deleteSome("eventKeys", sql`createdAt < ${now - EVENT_KEY_RETENTION}`),
    // By then nothing that was accepted before the resolve can still be waiting.
    deleteSome("resourceResolutions", sql`resolvedAt < ${now - (LIMITS.scheduleAhead + LIMITS.ttl) * 1000 - 2 * DAY}`),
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
    const old = firstRows("inboxContents", sql`appId = ${id} AND createdAt <= ${now - retention} ORDER BY createdAt`);
    const entries = sql`contentId IN (SELECT id FROM inboxContents WHERE rowid IN (${old}))`;
    steps = await inSteps(core, steps, [
      sql`DELETE FROM entryResources WHERE entryId IN (${firstRows("inboxEntries", entries)})`,
      deleteSome("inboxEntries", entries),
      deleteSome(
        "inboxContents",
        sql`rowid IN (${old}) AND NOT EXISTS (SELECT 1 FROM inboxEntries WHERE contentId = inboxContents.id)`,
      ),
    ]);
    // An app with more to prune goes to the back of the line, and a busy one is visited once an hour, not every run.
    const oldest = sql`coalesce((SELECT min(createdAt) FROM inboxContents WHERE appId = ${id}), ${now}) + ${retention}`;
    await commitOne(
      core,
      sql`UPDATE apps SET inboxPruneAt = iif(${oldest} <= ${now}, ${now}, max(${oldest}, ${now + HOUR})) WHERE id = ${id}`,
    );
  }
}
