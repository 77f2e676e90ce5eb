import type { AudienceHealth } from "@shirase/contract/reports";
import { PUSH_SERVICES, type PushService } from "@shirase/contract/subscriptions";
import { and, eq, type SQL, sql } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import { readDailyStats } from "../../apps/stats.ts";
import { reactions } from "../../delivery/store/result-schema.ts";
import { FOR_MANY, notifications, serviceStates, TITLE } from "../../delivery/store/schema.ts";
import type { Statement } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { bare, chunked } from "../../platform/sql.ts";
import { DAY, iso } from "../../platform/time.ts";

const SENDS_SHOWN = 10;
const WEEKS_SHOWN = 8;
/** Each minute of reminders is a notification for many too, and a search past them must end somewhere. */
const LOOKED_AT = 300;

/** The app's latest sends, schedules' runs and feeds' posts to more than one person, by when they went out. */
function latestSends(appId: string, limit: number): SQL {
  const { id, kind, sent, firedAt } = notifications;
  const recent = sql`SELECT ${id}, ${kind}, ${sent}, ${firedAt} FROM ${notifications}
    WHERE ${notifications.appId} = ${appId} AND ${FOR_MANY} ORDER BY ${id} DESC LIMIT ${LOOKED_AT}`;
  return sql`SELECT ${bare(id)} FROM (${recent}) WHERE ${bare(kind)} IN ('send', 'schedule', 'feed') AND ${bare(sent)} > 0
    ORDER BY ${bare(firedAt)} DESC, ${bare(id)} DESC LIMIT ${limit}`;
}

/** Counts a device that unsubscribes against the latest send, if `wasActive` holds. */
export function countUnsubscribed(appId: string, wasActive: SQL): Statement[] {
  const { notificationId, action, count } = reactions;
  return [
    sql`INSERT INTO ${reactions} (${bare(reactions.appId, notificationId, action, count)})
      SELECT ${appId}, ${bare(notifications.id)}, '', 1 FROM (${latestSends(appId, 1)}) WHERE ${wasActive}
      ON CONFLICT DO UPDATE SET ${bare(count)} = ${count} + 1`,
  ];
}

/** A push service says that a device is gone only when it is next pushed to, so each send finds the last one's losses. */
async function readSends(core: Core, appId: string): Promise<AudienceHealth["sends"]> {
  const { id, sent, clicked, gone, firedAt } = notifications;
  const rows = await core.db
    .select({ id, title: TITLE, firedAt, sent, clicked, gone, unsubscribed: reactions.count })
    .from(notifications)
    .leftJoin(reactions, and(eq(reactions.notificationId, id), eq(reactions.action, "")))
    .where(sql`${id} IN (${latestSends(appId, SENDS_SHOWN)})`)
    .orderBy(sql`${firedAt} DESC, ${id} DESC`);
  return rows.map(({ firedAt: at, unsubscribed, ...row }, index) => ({
    ...row,
    sentAt: iso(at as number),
    unsubscribed: unsubscribed ?? 0,
    gone: rows[index - 1]?.gone ?? null,
  }));
}

async function readWeeks(core: Core, app: App): Promise<AudienceHealth["weeks"]> {
  const { data } = await readDailyStats(core, app, 7 * WEEKS_SHOWN);
  return chunked(data, 7).map((days) => ({
    from: days[0]?.date as string,
    sent: days.reduce((sum, { sent }) => sum + sent, 0),
    clicked: days.reduce((sum, { clicked }) => sum + clicked, 0),
    subscribers: Math.max(...days.map(({ subscribers }) => subscribers)),
  }));
}

/** A state is kept under its service's name or, for Expo and unknown services, under their URL. */
function serviceOf(core: Core, origin: string): PushService {
  return PUSH_SERVICES.find((service) => service === origin) ?? (origin === core.settings.expoUrl ? "expo" : "other");
}

/** One device can be throttled on its own. A service is held only once several are. */
async function readThrottled(core: Core, appId: string): Promise<AudienceHealth["throttled"]> {
  const { origin, holdUntil, holdReason } = serviceStates;
  const rows = await core.db
    .select({ origin, holdUntil })
    .from(serviceStates)
    .where(
      sql`${serviceStates.appId} = ${appId} AND ${holdReason} = 'throttled' AND ${holdUntil} > ${core.now() - DAY}`,
    )
    .orderBy(holdUntil);
  const latest = new Map(rows.map((row) => [serviceOf(core, row.origin), row.holdUntil]));
  return [...latest].map(([service, until]) => ({ service, until: iso(until) }));
}

export async function readAudienceHealth(core: Core, app: App): Promise<AudienceHealth> {
  const [sends, weeks, throttled] = await Promise.all([
    readSends(core, app.id),
    readWeeks(core, app),
    readThrottled(core, app.id),
  ]);
  return { sends, weeks, throttled };
}
