import { and, eq, isNotNull, isNull, type SQL, sql } from "drizzle-orm";
import type { SQLiteColumn, SQLiteTable } from "drizzle-orm/sqlite-core";
import { digestsOf, forgetEntries } from "../apps/api-keys.ts";
import type { App } from "../apps/app.ts";
import { dailyCounts } from "../apps/daily-counts-schema.ts";
import { webhookMessages, webhooks } from "../apps/events-schema.ts";
import { apiKeys, apps, audienceCounts, vapidKeys } from "../apps/schema.ts";
import {
  appZones,
  erasedHashes,
  erasureSecrets,
  eventKeys,
  subscriptionLabels,
  subscriptions,
  users,
  userTags,
} from "../audience/schema.ts";
import { cancelWhere } from "../delivery/store/cancel.ts";
import { formerDevices, namedRecipients } from "../delivery/store/recipient-schema.ts";
import {
  batches,
  deadLetters,
  notifications,
  serviceStates,
  taggedBatches,
  vapidTokens,
} from "../delivery/store/schema.ts";
import { expoPace } from "../features/expo/schema.ts";
import {
  entryResources,
  inboxContents,
  inboxEntries,
  resourceResolutions,
  resourceRules,
} from "../features/inbox/schema.ts";
import { reminderGroups, reminders, schedules } from "../features/reminders/schema.ts";
import { commit, commitOne, type Statement } from "../platform/commit.ts";
import type { Control, Core } from "../platform/core.ts";
import { deleteSome, inSteps } from "../platform/steps.ts";

/** Every table with an `appId`, each after those that point to it. Reminders lead, so that cron stops meeting them. */
export const APP_TABLES: (SQLiteTable & { appId: SQLiteColumn })[] = [
  reminderGroups,
  reminders,
  schedules,
  webhooks,
  webhookMessages,
  expoPace,
  deadLetters,
  taggedBatches,
  batches,
  notifications,
  subscriptionLabels,
  subscriptions,
  formerDevices,
  namedRecipients,
  audienceCounts,
  userTags,
  users,
  appZones,
  eventKeys,
  erasedHashes,
  erasureSecrets,
  entryResources,
  inboxEntries,
  inboxContents,
  resourceRules,
  resourceResolutions,
  serviceStates,
  vapidTokens,
  vapidKeys,
  apiKeys,
  dailyCounts,
];

const STEPS_PER_RUN = 200;

/** Stops the apps that `selected` picks, given a column of app ids. */
export function retireApps(core: Core, selected: (appId: SQLiteColumn) => SQL): Statement[] {
  return [
    core.db.delete(apiKeys).where(selected(apiKeys.appId)),
    core.db.delete(webhooks).where(selected(webhooks.appId)),
    ...cancelWhere(core, selected(notifications.appId)),
    core.db.update(apps).set({ deletedAt: core.now() }).where(selected(apps.id)),
  ];
}

/** The app is out of reach and off the plan at once. `purgeDeletedApps` removes its rows. */
export async function deleteApp(control: Control, core: Core, app: App): Promise<void> {
  const keys = core.db.select().from(apiKeys).where(eq(apiKeys.appId, app.id));
  const { rows } = await commit(core, [keys, ...retireApps(core, (appId) => eq(appId, app.id))]);
  await forgetEntries(control, [app.id, ...(await digestsOf(core, rows(keys)))]);
}

export async function purgeDeletedApps(core: Core): Promise<void> {
  // Its canceled notifications finish first, since that is what gives the team its unused sends back.
  const unfinished = and(isNull(notifications.finishedAt), eq(notifications.appId, apps.id));
  const app = await core.db
    .select({ id: apps.id })
    .from(apps)
    .where(and(isNotNull(apps.deletedAt), sql`NOT EXISTS (SELECT 1 FROM ${notifications} WHERE ${unfinished})`))
    .orderBy(apps.deletedAt)
    .limit(1)
    .get();
  if (!app) return;
  let steps = STEPS_PER_RUN;
  for (const table of APP_TABLES) {
    steps = await inSteps(core, steps, [deleteSome(table, eq(table.appId, app.id))]);
    if (steps === 0) return;
  }
  await commitOne(core, core.db.delete(apps).where(eq(apps.id, app.id)));
}
