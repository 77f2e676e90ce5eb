import { eq, sql } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import { appZones } from "../../audience/schema.ts";
import { type Candidate, walkDevices, walkUsers } from "../../audience/walk.ts";
import type { Message } from "../../content/message.ts";
import type { Core } from "../../platform/core.ts";
import { instantOf, windowOf } from "../../platform/local-time.ts";
import { among } from "../../platform/sql.ts";
import { MINUTE } from "../../platform/time.ts";
import { overlapping } from "../store/batches.ts";
import { STORED } from "../store/deliveries.ts";
import { batches, type NotificationRow } from "../store/schema.ts";
import { type AudienceSource, PAGE_SIZE, type SourcePage, type Target } from "../store/source.ts";

/**
 * A pass walks the audience's devices and then, for an inbox, its users. Most sends have one. A send in local time has
 * one for each UTC offset, which takes those whose time came after `from` and by `until`.
 */
interface Cursor {
  from: number;
  /** Unset between passes. */
  until?: number;
  afterDevice?: number;
  afterUser?: string;
  /** Whether this pass has met someone whose time is still to come. */
  waiting?: boolean;
}

/** Every zone's offset is a multiple of this. */
const OFFSET_STEP = 15 * MINUTE;

function nextPass(localTime: string, until: number): SourcePage["next"] {
  const { first, last } = windowOf(localTime);
  const dueAt = first + (Math.floor((until - first) / OFFSET_STEP) + 1) * OFFSET_STEP;
  return dueAt > last ? null : { cursor: { from: until } satisfies Cursor, dueAt };
}

async function anyZone(core: Core, app: App, isDue: (zone: string) => boolean): Promise<boolean> {
  const zones = await core.db.select({ timezone: appZones.timezone }).from(appZones).where(eq(appZones.appId, app.id));
  return isDue(app.settings.timezone) || zones.some(({ timezone }) => isDue(timezone));
}

/** Leaves out the devices that an earlier pass has taken, in whichever zone they were then. */
async function withoutPlanned(
  core: Core,
  notification: NotificationRow,
  { localTime, earlierRuns = [] }: AudienceSource,
  targets: Target[],
): Promise<Target[]> {
  const ids = targets.flatMap(({ subscriptionId }) => subscriptionId ?? []);
  const runs = localTime && notification.planned > 0 ? [notification.id, ...earlierRuns] : earlierRuns;
  if (ids.length === 0 || runs.length === 0) return targets;
  const rows = await core.db.all<{ ids: string }>(sql`
    SELECT (SELECT json_group_array(${STORED.subscriptionId}) FROM ${STORED.rows}) AS ids
    FROM ${overlapping(notification.appId, Math.min(...ids), Math.max(...ids))} WHERE ${among(batches.notificationId, runs)}`);
  const planned = new Set<number | null>(rows.flatMap((row): number[] => JSON.parse(row.ids)));
  return targets.filter(({ subscriptionId }) => !planned.has(subscriptionId));
}

export async function readAudiencePage(
  core: Core,
  app: App,
  notification: NotificationRow,
  source: AudienceSource,
): Promise<SourcePage> {
  const { localTime, since = 0 } = source;
  const message = notification.message as Message;
  const now = core.now();
  const cursor = (notification.cursor as Cursor | null) ?? { from: since };
  // Once canceled, everyone who is left is due, so that each gets an outcome.
  const until = cursor.until ?? (notification.canceledAt === null ? now : Number.MAX_SAFE_INTEGER);
  const timeIn = (zone: string | null): number =>
    localTime ? instantOf(localTime, zone ?? app.settings.timezone) : notification.startAt;
  const isDue = (zone: string | null): boolean => !localTime || (timeIn(zone) > cursor.from && timeIn(zone) <= until);
  // Someone who travels east lands in a zone whose pass is over. A schedule comes again tomorrow, and a send does not.
  const mayBeOverdue = ({ timezone, createdAt }: Candidate<number | string>): boolean =>
    notification.kind === "send" && timeIn(timezone) <= cursor.from && createdAt <= timeIn(timezone);
  const page = { messages: [message], writes: [] };

  if (localTime && cursor.until === undefined && !(await anyZone(core, app, isDue))) {
    return { ...page, targets: [], next: nextPass(localTime, until) };
  }

  const walk = {
    appId: app.id,
    audience: source.audience,
    inbox: message.inbox,
    maxSubscriptionId: source.maxSubscriptionId,
  };
  const devices =
    cursor.afterUser === undefined ? await walkDevices(core, walk, cursor.afterDevice ?? 0, PAGE_SIZE) : [];
  const moreDevices = devices.length === PAGE_SIZE;
  const walksUsers = message.inbox && !moreDevices && notification.canceledAt === null;
  const users = walksUsers ? await walkUsers(core, walk, cursor.afterUser ?? "", PAGE_SIZE) : [];

  const wanted = [
    ...new Map<number | string, Candidate<number | string>>(
      [...devices, ...users].map((row) => [row.id, row]),
    ).values(),
  ].filter((row) => row.wanted);
  const targets = wanted
    .filter((row) => isDue(row.timezone) || mayBeOverdue(row))
    .map(({ id, userId, timezone }): Target => {
      return { userId, subscriptionId: typeof id === "number" ? id : null, message: 0, startAt: timeIn(timezone) };
    });
  const waiting = cursor.waiting || wanted.some(({ timezone }) => timeIn(timezone) > until);

  function next(): SourcePage["next"] {
    const pass = { from: cursor.from, until, waiting };
    if (moreDevices) return { cursor: { ...pass, afterDevice: devices.at(-1)?.id } satisfies Cursor, dueAt: now };
    if (users.length === PAGE_SIZE)
      return { cursor: { ...pass, afterUser: users.at(-1)?.id } satisfies Cursor, dueAt: now };
    // A schedule's day stays open for those who join, or move to, a zone whose time is still to come.
    return localTime && (waiting || notification.kind === "schedule") ? nextPass(localTime, until) : null;
  }
  return { ...page, targets: await withoutPlanned(core, notification, source, targets), next: next() };
}
