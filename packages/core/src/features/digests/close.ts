import { and, eq, isNotNull, type SQL, sql } from "drizzle-orm";
import { alias } from "drizzle-orm/sqlite-core";
import { type App, appColumns, ofTeam, toApp } from "../../apps/app.ts";
import { apps } from "../../apps/schema.ts";
import { type Audience, describeAudience } from "../../audience/audience.ts";
import { digestScope } from "../../content/digest-scope.ts";
import type { Message } from "../../content/message.ts";
import { notifications } from "../../delivery/store/schema.ts";
import { commit, ensure, type Statement } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { teamStates } from "../../platform/schema.ts";
import { CLOCK_SKEW, due, enqueue, waking } from "../../platform/wakes.ts";
import { ignoresQuietHours, readQuietUsers } from "./quiet-hours.ts";
import { type DigestRow, digestEvents, digestItems, digests } from "./schema.ts";
import { shownWording } from "./wording.ts";

interface Item {
  eventId: string;
  acceptedAt: number;
  actor: string | null;
  resources: string[];
}

declare module "../../platform/core.ts" {
  interface Plugins {
    /** Those of a user's items with no resource that is revoked, or that was resolved after the item was accepted. */
    withOpenResources<Of extends { acceptedAt: number; resources: string[] }>(
      core: Core,
      appId: string,
      userId: string,
      items: Of[],
    ): Promise<Of[]>;
  }
}

function itemsOf({ id, appId, userId }: DigestRow): SQL {
  return sql`${digestItems.appId} = ${appId} AND ${digestItems.userId} = ${userId} AND ${digestItems.digestId} = ${id}`;
}

const ITS_EVENT = sql`${digestEvents.appId} = ${digestItems.appId} AND ${digestEvents.id} = ${digestItems.eventId}`;

/** When the user's quiet hours end, if the digest has to wait for that. */
async function heldUntil(core: Core, app: App, digest: DigestRow): Promise<number | undefined> {
  const end = (await readQuietUsers(core, app, [digest.userId])).get(digest.userId);
  if (end === undefined) return undefined;
  const [last] = await core.db.all<{ message: string }>(sql`
    SELECT ${digestEvents.message} FROM ${digestItems} CROSS JOIN ${digestEvents}
    ON ${ITS_EVENT} WHERE ${itemsOf(digest)} ORDER BY ${digestItems}.rowid DESC LIMIT 1`);
  return last && ignoresQuietHours(JSON.parse(last.message)) ? undefined : end;
}

/** In the order of their times, which the queue need not have kept. */
async function readItems(core: Core, digest: DigestRow): Promise<Item[]> {
  const { message, startAt, acceptedAt } = digestEvents;
  const rows = await core.db.all<Omit<Item, "resources"> & { resources: string | null }>(sql`
    SELECT ${digestItems.eventId}, ${acceptedAt}, ${message} ->> '$.digest.actor' AS actor, ${message} -> 'resources' AS resources
    FROM ${digestItems} CROSS JOIN ${digestEvents} ON ${ITS_EVENT}
    WHERE ${itemsOf(digest)} ORDER BY ${startAt}, ${acceptedAt}, ${digestItems}.rowid`);
  return rows.map((row) => ({ ...row, resources: JSON.parse(row.resources ?? "[]") }));
}

/** The notification that the digest becomes. There is none if nothing came after a first event that went out at once. */
async function toNotification(core: Core, app: App, digest: DigestRow): Promise<Statement[]> {
  const { id, userId, leader, queue } = digest;
  const items = await readItems(core, digest);
  const counted = await core.plugins.withOpenResources(core, app.id, userId, items);
  const isNews = ({ eventId }: Item): boolean => eventId !== leader;
  // With no news left in the count it is still made, so that its deliveries say which resource stopped it.
  const last = counted.findLast(isNews) ?? items.findLast(isNews);
  if (!last) return [];
  const [event] = await core.db
    .select({ message: digestEvents.message })
    .from(digestEvents)
    .where(and(eq(digestEvents.appId, app.id), eq(digestEvents.id, last.eventId)));
  if (!event) return [];

  // Its events have claimed their keys, and it must not be taken for a repeat of the last.
  const { eventKey, position, variant, ...wording } = event.message;
  const scopes = { ...wording.scopes, digest: digestScope(counted.map(({ actor }) => actor)) };
  const shown = shownWording({ content: wording.content, scopes }, app.siteUrl);
  const message: Message = { ...wording, scopes, shown, collected: true, replacesEntry: leader ?? undefined };
  const audience: Audience = { kind: "users", userIds: [userId] };
  const now = core.now();
  return [
    core.db
      .insert(notifications)
      .values({
        ...{ id, appId: app.id, teamId: app.teamId, kind: "send", queue, message },
        ...{ audience: describeAudience(audience), source: { kind: "audience", audience } },
        // A resolve stops what was accepted before it, so this is as old as the event that words it.
        ...{ createdAt: last.acceptedAt, startAt: now, ...due(core, now) },
      })
      .returning(waking(notifications, "plan")),
  ];
}

/** An item stays while its event has pages to plan, which may come by the same user again. */
function deleteDigest(core: Core, digest: DigestRow): Statement[] {
  const other = alias(digestItems, "other");
  const beingPlanned = sql`EXISTS (SELECT 1 FROM ${notifications} WHERE ${notifications.id} = ${digestEvents.notificationId}
    AND ${notifications.dueAt} IS NOT NULL AND ${notifications.kind} = 'send')`;
  const own = sql`FROM ${digestItems} CROSS JOIN ${digestEvents} ON ${ITS_EVENT} WHERE ${itemsOf(digest)}`;
  const shared = sql`EXISTS (SELECT 1 FROM ${digestItems} AS ${other} WHERE ${other.appId} = ${digest.appId}
    AND ${other.eventId} = ${digestEvents.id} AND ${other.userId} <> ${digest.userId})`;
  return [
    sql`DELETE FROM ${digestEvents} WHERE rowid IN (SELECT ${digestEvents}.rowid ${own} AND NOT ${beingPlanned} AND NOT ${shared})`,
    sql`DELETE FROM ${digestItems} WHERE ${itemsOf(digest)}
      AND NOT EXISTS (SELECT 1 FROM ${digestEvents} WHERE ${ITS_EVENT} AND ${beingPlanned})`,
    core.db.delete(digests).where(eq(digests.id, digest.id)),
  ];
}

/**
 * Turns a digest whose window has ended into a notification. It first stops taking events, so that a steady stream of
 * them cannot keep it from being counted. Each step can be repeated.
 */
export async function closeDigest(core: Core, id: string): Promise<void> {
  const [row] = await core.db
    .select({ digest: digests, app: appColumns })
    .from(digests)
    .innerJoin(apps, eq(apps.id, digests.appId))
    .innerJoin(teamStates, ofTeam)
    .where(eq(digests.id, id));
  if (!row || row.app.movedTo !== null) return;
  const [{ digest }, app] = [row, toApp(row.app)];
  const early = Number(digest.dueAt) - core.now();
  if (early > 0) return early > CLOCK_SKEW ? undefined : enqueue(core, [{ ...digest, wake: "digest" }]);

  if (digest.key !== null) {
    const until = await heldUntil(core, app, digest);
    const change = core.db
      .update(digests)
      .set(until === undefined ? { key: null } : due(core, until))
      .where(and(eq(digests.id, id), isNotNull(digests.key)));
    await commit(core, [until === undefined ? change : change.returning(waking(digests, "digest"))]);
    if (until !== undefined) return;
  }
  await commit(core, [
    ensure("digestUnsent", sql`EXISTS (SELECT 1 FROM ${digests} WHERE ${digests.id} = ${id})`),
    ...(await toNotification(core, app, digest)),
    ...deleteDigest(core, digest),
  ]);
}
