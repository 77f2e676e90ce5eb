import { teamsOfApps } from "./apps/team-state.ts";
import { filtersOfDrafts } from "./content/draft-filters.ts";
import { creditEvents } from "./delivery/log/credit.ts";
import { readAudiencePage } from "./delivery/plan/audience-source.ts";
import { readPersonalPage } from "./delivery/plan/personal-source.ts";
import { laterTurn, localTimePassed, monthlyLimit, skippedBySource } from "./delivery/plan/policies.ts";
import * as send from "./delivery/send/policies.ts";
import { superseded } from "./delivery/send/superseded.ts";
import { webPush } from "./delivery/send/web-push.ts";
import { leftTooManyDevices } from "./delivery/store/recipient-index.ts";
import { filtersOfSends } from "./delivery/store/stored-filters.ts";
import { applyCaps } from "./features/caps/caps.ts";
import { collectDigests } from "./features/digests/collect.ts";
import { experimentResults } from "./features/experiments/results.ts";
import { withExperiments } from "./features/experiments/source.ts";
import { expo } from "./features/expo/channel.ts";
import { filtersOfFeeds } from "./features/feeds/feed-filters.ts";
import { feedsWithTemplate } from "./features/feeds/feed-templates.ts";
import { withOpenResources } from "./features/inbox/open-resources.ts";
import { markClickedRead, planEntries } from "./features/inbox/plan-entries.ts";
import { resourceBlocked, resourceClosed } from "./features/inbox/policies.ts";
import { replaceEntries } from "./features/inbox/replace-entries.ts";
import { endSockets, inboxesChanged } from "./features/inbox/signals.ts";
import { journeyLeft, refreshJourneyMessages } from "./features/journeys/recheck.ts";
import { signalEvents, signalSubscriptions } from "./features/journeys/signals.ts";
import { readJourneyPage } from "./features/journeys/source.ts";
import { filtersOfJourneys } from "./features/journeys/versions.ts";
import { readReminderPage, refreshReminders } from "./features/reminders/due-reminders.ts";
import { leftAudience } from "./features/reminders/left-audience.ts";
import { filtersOfSchedules } from "./features/reminders/schedule-filters.ts";
import { snoozePushes } from "./features/reminders/snooze.ts";
import { filtersOfReminders, unlessMatched } from "./features/reminders/unless.ts";
import { rescheduleReminders } from "./features/reminders/zone-changes.ts";
import { replacedBeforePlan, replacedSincePlan } from "./features/replace-keys/policies.ts";
import { takeKeys } from "./features/replace-keys/take-keys.ts";
import { countUnsubscribed } from "./features/reports/audience-health.ts";
import type { Plugins } from "./platform/core.ts";

/** Where everything plugs into the layers below it. In each list of policies, the first verdict holds. */
export const PLUGINS: Plugins = {
  takeKeys,
  sources: {
    audience: withExperiments(readAudiencePage),
    personal: readPersonalPage,
    reminders: readReminderPage,
    journey: readJourneyPage,
  },
  audiencePolicies: [send.canceled, skippedBySource, send.suspended, unlessMatched, replacedBeforePlan, resourceClosed],
  collect: collectDigests,
  planEntries,
  replaceEntries,
  pushPolicies: [localTimePassed, monthlyLimit, laterTurn],

  refreshMessages: async (core, messages) => refreshJourneyMessages(core, await refreshReminders(core, messages)),
  sendPolicies: [
    send.canceled,
    send.suspended,
    send.withdrawn,
    journeyLeft,
    send.deviceInactive,
    send.userChanged,
    replacedSincePlan,
    leftAudience,
    resourceBlocked,
    // Those above end a push while it still waits. Those below are asked only when it is due.
    send.notYetDue,
    send.expired,
    send.categoryOff,
    send.paused,
    send.quietHours,
    superseded,
  ],
  admit: applyCaps,
  channels: { webpush: webPush, expo },

  inboxesChanged,
  endSockets,
  withOpenResources,
  clicked: markClickedRead,
  leftTooManyDevices,
  devicesJoined: signalSubscriptions,
  unsubscribing: countUnsubscribed,
  eventListeners: [creditEvents, signalEvents],
  snoozed: snoozePushes,
  zonesChanged: rescheduleReminders,
  storedFilters: [
    filtersOfDrafts,
    filtersOfFeeds,
    filtersOfJourneys,
    filtersOfReminders,
    filtersOfSchedules,
    filtersOfSends,
  ],
  templateReaders: feedsWithTemplate,
  experimentResults,
  teamsOfApps,
};
