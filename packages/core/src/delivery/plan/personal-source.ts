import { sql } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import { subscriptions, users } from "../../audience/schema.ts";
import type { Core } from "../../platform/core.ts";
import { rowsOf } from "../../platform/sql.ts";
import type { NotificationRow } from "../store/schema.ts";
import type { PersonalSource, SourcePage, Target } from "../store/source.ts";

/** For each send in turn, its user's active devices, or the user alone if they have none. An erased user gives nothing. */
export async function targetsOfUsers(
  core: Core,
  appId: string,
  sends: { userId: string; at: number }[],
): Promise<Target[]> {
  if (sends.length === 0) return [];
  const rows = await core.db.all<{ message: number; subscriptionId: number | null }>(sql`
    SELECT named.key AS message, ${subscriptions.id} AS subscriptionId FROM ${rowsOf(sends.map(({ userId }) => userId))} AS named
    CROSS JOIN ${users} ON ${users.appId} = ${appId} AND ${users.id} = named.value
    LEFT JOIN ${subscriptions} ON ${subscriptions.appId} = ${users.appId} AND ${subscriptions.userId} = ${users.id}
      AND +${subscriptions.inactiveReason} IS NULL`);
  return rows.map(({ message, subscriptionId }) => {
    const { userId, at } = sends[message] as (typeof sends)[number];
    return { userId, subscriptionId, message, startAt: at };
  });
}

/** A page is every send whose time has come. The cursor counts those already planned. */
export async function readPersonalPage(
  core: Core,
  _app: App,
  notification: NotificationRow,
  source: PersonalSource,
): Promise<SourcePage> {
  const done = Number(notification.cursor ?? 0);
  const until = notification.canceledAt === null ? core.now() : Number.POSITIVE_INFINITY;
  const sends = source.sends.slice(done).filter(({ at }) => at <= until);
  const following = source.sends[done + sends.length];
  return {
    targets: await targetsOfUsers(core, notification.appId, sends),
    messages: sends.map(({ message }) => message),
    writes: [],
    next: following ? { cursor: done + sends.length, dueAt: following.at } : null,
  };
}
