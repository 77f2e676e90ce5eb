import type { Preferences } from "@shirase/contract/preferences";
import { and, eq, sql } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import { recipientPreferences, recipientZone } from "../../audience/recipient.ts";
import { subscriptions, users } from "../../audience/schema.ts";
import type { Core } from "../../platform/core.ts";
import { instantOf, quietUntil, timesOf } from "../../platform/local-time.ts";
import type { Rule } from "./rule.ts";

export interface QuietHours {
  hours: NonNullable<Preferences["quietHours"]>;
  /** Unset where neither the user nor the device has one. */
  zone?: string | null;
}

/** Each is held against each of the user's reminders. */
const MAX_CHECKED = 10;

/** The quiet hours in force on each of the user's active devices, or the user's own if they have none. */
export async function readQuietHours(core: Core, app: App, userId: string): Promise<QuietHours[]> {
  const { timezone, deviceTimezone, preferences } = users;
  const ownDevice = and(
    eq(subscriptions.appId, users.appId),
    eq(subscriptions.userId, users.id),
    sql`+${subscriptions.inactiveReason} IS NULL`,
  );
  const rows = await core.db
    .select({
      user: { preferences, timezone, deviceTimezone },
      device: { preferences: subscriptions.preferences, timezone: subscriptions.timezone },
    })
    .from(users)
    .leftJoin(subscriptions, ownDevice)
    .where(and(eq(users.appId, app.id), eq(users.id, userId)));
  const found = rows.flatMap(({ user, device }) => {
    const hours = recipientPreferences(device, user).quietHours;
    return hours ? [{ hours, zone: recipientZone(device, user) }] : [];
  });
  return [...new Map(found.map((each) => [JSON.stringify(each), each])).values()].slice(0, MAX_CHECKED);
}

function warningsAt({ time, timezone, script }: Rule, at: number, quietHours: QuietHours[], appZone: string): string[] {
  if (script.bypassQuietHours) return [];
  return quietHours.flatMap(({ hours, ...own }) => {
    const zone = own.zone ?? timezone ?? appZone;
    const end = quietUntil(hours, zone, at);
    if (end === undefined) return [];
    const effect = end < at + script.grace * 1000 ? `wait until ${hours.end}` : "not be sent";
    const cause = `${time} falls in the user's quiet hours (${hours.start} to ${hours.end}, ${zone})`;
    return `${cause}, so this reminder will ${effect}. Choose another time, or set bypassQuietHours.`;
  });
}

/** What quiet hours would do to each of the rule's times on a local day. */
export function quietHoursWarnings(
  rule: Rule & { zone: string },
  day: string,
  quietHours: QuietHours[],
  appZone: string,
): string[] {
  if (quietHours.length === 0) return [];
  return timesOf(rule).flatMap((time) =>
    warningsAt({ ...rule, time }, instantOf(`${day}T${time}`, rule.zone), quietHours, appZone),
  );
}
