import { eq, isNull, type SQL } from "drizzle-orm";
import type { SQLiteColumn, SQLiteTable } from "drizzle-orm/sqlite-core";
import { digestsOf, forgetEntries } from "../apps/api-keys.ts";
import type { App } from "../apps/app.ts";
import { audit } from "../apps/audit.ts";
import { dailyCounts } from "../apps/daily-counts-schema.ts";
import { webhookMessages, webhooks } from "../apps/events-schema.ts";
import { apiKeys, apps, audienceCounts, storedBytes, vapidKeys } from "../apps/schema.ts";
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
import { segments } from "../audience/segment-schema.ts";
import { knownNames, trackedEvents } from "../audience/tracking-schema.ts";
import { drafts, templates } from "../content/schema.ts";
import { formerDevices, namedRecipients } from "../delivery/store/recipient-schema.ts";
import { conversions, dailyResults, reactions } from "../delivery/store/result-schema.ts";
import {
  batches,
  deadLetters,
  notifications,
  serviceStates,
  taggedBatches,
  vapidTokens,
} from "../delivery/store/schema.ts";
import { variantCounts } from "../delivery/store/variant-schema.ts";
import { digestEvents, digestItems, digests } from "../features/digests/schema.ts";
import { expoPace } from "../features/expo/schema.ts";
import { feeds } from "../features/feeds/schema.ts";
import { entryAttributes } from "../features/inbox/attributes-schema.ts";
import {
  entryResources,
  inboxContents,
  inboxEntries,
  resourceResolutions,
  resourceRules,
} from "../features/inbox/schema.ts";
import { journeyCounts, journeyRuns, journeySignals, journeys, journeyVersions } from "../features/journeys/schema.ts";
import { reminderGroups, reminders, schedules } from "../features/reminders/schema.ts";
import { replaceKeys } from "../features/replace-keys/schema.ts";
import { weeklyReports } from "../features/reports/schema.ts";
import { hasRow } from "../platform/audit.ts";
import { commit, type Statement } from "../platform/commit.ts";
import type { Control, Core } from "../platform/core.ts";
import { cancelNewest } from "./wind-down.ts";

/** Every table with an `appId`, each after those that point to it. Reminders lead, so that cron stops meeting them. */
export const APP_TABLES: (SQLiteTable & { appId: SQLiteColumn })[] = [
  reminderGroups,
  reminders,
  schedules,
  feeds,
  journeys,
  journeySignals,
  journeyRuns,
  journeyCounts,
  journeyVersions,
  templates,
  drafts,
  webhooks,
  webhookMessages,
  expoPace,
  digests,
  digestItems,
  digestEvents,
  replaceKeys,
  deadLetters,
  taggedBatches,
  variantCounts,
  conversions,
  reactions,
  batches,
  notifications,
  subscriptionLabels,
  subscriptions,
  formerDevices,
  namedRecipients,
  audienceCounts,
  segments,
  userTags,
  users,
  appZones,
  eventKeys,
  trackedEvents,
  knownNames,
  erasedHashes,
  erasureSecrets,
  entryResources,
  inboxEntries,
  entryAttributes,
  inboxContents,
  resourceRules,
  resourceResolutions,
  serviceStates,
  vapidTokens,
  vapidKeys,
  apiKeys,
  weeklyReports,
  dailyResults,
  dailyCounts,
  storedBytes,
];

/** Stops the apps that `selected` picks, given a column of app ids. */
export function retireApps(core: Core, selected: (appId: SQLiteColumn) => SQL): Statement[] {
  return [
    core.db.delete(apiKeys).where(selected(apiKeys.appId)),
    core.db.delete(webhooks).where(selected(webhooks.appId)),
    ...cancelNewest(core, selected(notifications.appId)),
    core.db.update(apps).set({ deletedAt: core.now() }).where(selected(apps.id)),
  ];
}

/** The app is out of reach and off the plan at once. `purgeDeletedApps` removes its rows. */
export async function deleteApp(control: Control, core: Core, app: App): Promise<void> {
  const keys = core.db.select().from(apiKeys).where(eq(apiKeys.appId, app.id));
  const { rows } = await commit(core, [
    keys,
    ...audit(core, app.id, "app.deleted", {
      detail: app.name,
      when: hasRow(apps, eq(apps.id, app.id), isNull(apps.deletedAt)),
    }),
    ...retireApps(core, (appId) => eq(appId, app.id)),
    core.plugins.endSockets(app.id, "everyone"),
  ]);
  await forgetEntries(control, [app.id, ...(await digestsOf(core, rows(keys)))]);
}
