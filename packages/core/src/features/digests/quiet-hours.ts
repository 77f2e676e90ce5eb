import { and, eq, sql } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import { recipientPreferences, recipientZone } from "../../audience/recipient.ts";
import { subscriptions, users } from "../../audience/schema.ts";
import type { Message } from "../../content/message.ts";
import type { Core } from "../../platform/core.ts";
import { quietUntil } from "../../platform/local-time.ts";
import { among } from "../../platform/sql.ts";

/** An inbox entry disturbs nobody. */
export function ignoresQuietHours({ bypassQuietHours, push }: Message): boolean {
  return bypassQuietHours === true || push === false;
}

/** For each of the users whose active devices are all in quiet hours now, when the first of those end. */
export async function readQuietUsers(core: Core, app: App, userIds: string[]): Promise<Map<string, number>> {
  if (userIds.length === 0) return new Map();
  const { id, timezone, deviceTimezone, preferences } = users;
  const ownDevice = and(
    eq(subscriptions.appId, users.appId),
    eq(subscriptions.userId, id),
    sql`+${subscriptions.inactiveReason} IS NULL`,
  );
  const rows = await core.db
    .select({
      user: { id, preferences, timezone, deviceTimezone },
      device: { preferences: subscriptions.preferences, timezone: subscriptions.timezone },
    })
    .from(users)
    .crossJoin(subscriptions)
    .where(and(eq(users.appId, app.id), among(id, userIds), ownDevice));

  const now = core.now();
  const ends = new Map<string, number>();
  for (const { user, device } of rows) {
    const hours = recipientPreferences(device, user).quietHours;
    const end = (hours && quietUntil(hours, recipientZone(device, user) ?? app.settings.timezone, now)) ?? now;
    ends.set(user.id, Math.min(end, ends.get(user.id) ?? end));
  }
  return new Map([...ends].filter(([, end]) => end > now));
}
