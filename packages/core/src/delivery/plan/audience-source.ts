import { eq, sql } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import { appZones } from "../../audience/schema.ts";
import { type Candidate, walkDevices, walkUsers } from "../../audience/walk.ts";
import type { Message } from "../../content/message.ts";
import type { Core } from "../../platform/core.ts";
import { instantOf } from "../../platform/local-time.ts";
import { among } from "../../platform/sql.ts";
import { overlapping } from "../store/batch-ranges.ts";
import { unpackDeliveries } from "../store/deliveries.ts";
import { batches, type NotificationRow } from "../store/schema.ts";
import { type AudienceSource, PAGE_SIZE, type SourcePage, type Target } from "../store/source.ts";
import { type Cursor, isUnderWay, nextPass, type Pass, restOfPass, turnOf } from "./audience-cursor.ts";

/** One page's view of a notification. */
interface Reading {
  app: App;
  notification: NotificationRow;
  source: AudienceSource;
  pass: Pass;
}

type Recipient = Candidate<number | string>;

function timeIn({ app, notification, source: { localTime } }: Reading, zone: string | null): number {
  return localTime ? instantOf(localTime, zone ?? app.settings.timezone) : notification.startAt;
}

async function isAnyZoneDue(core: Core, reading: Reading): Promise<boolean> {
  const rows = await core.db
    .select({ zone: appZones.timezone })
    .from(appZones)
    .where(eq(appZones.appId, reading.app.id));
  return [null, ...rows.map(({ zone }) => zone)].some((zone) => turnOf(reading.pass, timeIn(reading, zone)) === "due");
}

async function readCandidates(
  core: Core,
  { app, notification, source: { audience, maxSubscriptionId }, pass }: Reading,
): Promise<{ devices: Candidate<number>[]; users: Candidate<string>[] }> {
  const { inbox } = notification.message as Message;
  const walk = { appId: app.id, audience, inbox, maxSubscriptionId };
  const devices = pass.afterUser === undefined ? await walkDevices(core, walk, pass.afterDevice ?? 0, PAGE_SIZE) : [];
  const walksUsers = inbox && devices.length < PAGE_SIZE && notification.canceledAt === null;
  return { devices, users: walksUsers ? await walkUsers(core, walk, pass.afterUser ?? "", PAGE_SIZE) : [] };
}

function isTaken(reading: Reading, { timezone, createdAt }: Recipient): boolean {
  if (!reading.source.localTime) return true;
  const time = timeIn(reading, timezone);
  const turn = turnOf(reading.pass, time);
  // Someone who travels east lands in a zone whose pass is over. A schedule comes again tomorrow, and a send does not.
  return turn === "due" || (turn === "past" && reading.notification.kind === "send" && createdAt <= time);
}

function toTarget(reading: Reading, { id, userId, timezone }: Recipient): Target {
  return { userId, subscriptionId: typeof id === "number" ? id : null, message: 0, startAt: timeIn(reading, timezone) };
}

/** Up to here its own batches are few enough to read for each page. Beyond, the app's log near the page is less. */
const MANY_PLANNED = 200_000;

/** Leaves out the devices that an earlier pass has taken, in whichever zone they were then. */
async function withoutPlanned(core: Core, { notification, source }: Reading, targets: Target[]): Promise<Target[]> {
  const { localTime, earlierRuns = [] } = source;
  const ids = targets.flatMap(({ subscriptionId }) => subscriptionId ?? []);
  const runs = localTime && notification.planned > 0 ? [notification.id, ...earlierRuns] : earlierRuns;
  if (ids.length === 0 || runs.length === 0) return targets;
  const [low, high] = [Math.min(...ids), Math.max(...ids)];
  const searched = notification.planned > MANY_PLANNED ? overlapping(notification.appId, low, high) : batches;
  const rows = await core.db.all<{ deliveries: string }>(sql`SELECT ${batches.deliveries} FROM ${searched}
    WHERE ${among(batches.notificationId, runs)}
      AND ${batches.firstSubscriptionId} <= ${high} AND ${batches.lastSubscriptionId} >= ${low}`);
  const deliveries = rows.flatMap((row) => unpackDeliveries(JSON.parse(row.deliveries), 0));
  const planned = new Set<number | null>(deliveries.map(({ subscriptionId }) => subscriptionId));
  return targets.filter(({ subscriptionId }) => !planned.has(subscriptionId));
}

export async function readAudiencePage(
  core: Core,
  app: App,
  notification: NotificationRow,
  source: AudienceSource,
): Promise<SourcePage> {
  const { localTime, since = 0 } = source;
  const now = core.now();
  const cursor = (notification.cursor as Cursor | null) ?? { from: since };
  // Once canceled, everyone who is left is due, so that each gets an outcome.
  const until = notification.canceledAt === null ? now : Number.MAX_SAFE_INTEGER;
  const pass: Pass = isUnderWay(cursor) ? cursor : { from: cursor.from, until };
  const reading = { app, notification, source, pass };
  const page = { messages: [notification.message as Message], writes: [] };
  if (localTime && !isUnderWay(cursor) && !(await isAnyZoneDue(core, reading)))
    return { ...page, targets: [], next: nextPass(pass, localTime) };

  const { devices, users } = await readCandidates(core, reading);
  const wanted = [...devices, ...users].filter((recipient) => recipient.wanted);
  const taken = wanted
    .filter((recipient) => isTaken(reading, recipient))
    .map((recipient) => toTarget(reading, recipient));
  const targets = await withoutPlanned(core, reading, taken);

  const waiting = pass.waiting || wanted.some(({ timezone }) => turnOf(pass, timeIn(reading, timezone)) === "later");
  const [deviceIds, userIds] = [devices.map(({ id }) => id), users.map(({ id }) => id)];
  const rest = restOfPass({ ...pass, waiting }, deviceIds, userIds);
  if (rest) return { ...page, targets, next: { cursor: rest, dueAt: now } };
  // A schedule's day stays open for those who join, or move to, a zone whose time is still to come.
  const staysOpen = localTime && (waiting || notification.kind === "schedule");
  return { ...page, targets, next: staysOpen ? nextPass(pass, localTime) : null };
}
