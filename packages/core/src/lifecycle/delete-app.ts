import { eq, sql } from "drizzle-orm";
import type { App } from "../apps/app.ts";
import { webhooks } from "../apps/events-schema.ts";
import { apiKeys, apps } from "../apps/schema.ts";
import { cancelWhere } from "../delivery/store/cancel.ts";
import { commit, commitOne } from "../platform/commit.ts";
import type { Core } from "../platform/core.ts";
import { deleteSome, inSteps } from "../platform/steps.ts";

/** Every table with an `appId`, each after those that point to it. Reminders lead, so that cron stops meeting them. */
export const APP_TABLES = [
  "reminders",
  "schedules",
  "webhooks",
  "webhookMessages",
  "expoPace",
  "deadLetters",
  "batches",
  "notifications",
  "subscriptionLabels",
  "subscriptions",
  "formerDevices",
  "namedRecipients",
  "audienceCounts",
  "userTags",
  "users",
  "appZones",
  "eventKeys",
  "entryResources",
  "inboxEntries",
  "inboxContents",
  "resourceRules",
  "resourceResolutions",
  "serviceStates",
  "vapidTokens",
  "vapidKeys",
  "apiKeys",
  "dailyCounts",
];

const STEPS_PER_RUN = 200;

/** The app is out of reach and off the plan at once. `purgeDeletedApps` removes its rows. */
export async function deleteApp(core: Core, app: App): Promise<void> {
  await commit(core, [
    core.db.update(apps).set({ deletedAt: core.now() }).where(eq(apps.id, app.id)),
    core.db.delete(apiKeys).where(eq(apiKeys.appId, app.id)),
    core.db.delete(webhooks).where(eq(webhooks.appId, app.id)),
    ...cancelWhere(core, sql`appId = ${app.id}`),
  ]);
}

export async function purgeDeletedApps(core: Core): Promise<void> {
  // Its canceled notifications finish first, since that is what gives the team its unused sends back.
  const [app] = await core.db.all<{ id: string }>(sql`
    SELECT id FROM apps WHERE deletedAt IS NOT NULL
      AND NOT EXISTS (SELECT 1 FROM notifications WHERE finishedAt IS NULL AND appId = apps.id)
    ORDER BY deletedAt LIMIT 1`);
  if (!app) return;
  let steps = STEPS_PER_RUN;
  for (const table of APP_TABLES) {
    steps = await inSteps(core, steps, [deleteSome(table, sql`appId = ${app.id}`)]);
    if (steps === 0) return;
  }
  await commitOne(core, core.db.delete(apps).where(eq(apps.id, app.id)));
}
