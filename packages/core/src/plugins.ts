import { teamsOfApps } from "./apps/team-state.ts";
import { rescheduleReminders } from "./features/reminders/zone-changes.ts";
import type { Plugins } from "./platform/core.ts";

/** Where the features plug into the layers below them. */
export const PLUGINS: Plugins = {
  teamsOfApps,
  zonesChanged: rescheduleReminders,
};
