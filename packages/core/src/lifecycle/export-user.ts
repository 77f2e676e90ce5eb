import { notFound } from "@shirase/contract/errors";
import type { UserExport } from "@shirase/contract/user-export";
import { and, eq, or, type SQL, sql } from "drizzle-orm";
import type { App } from "../apps/app.ts";
import { auditExport } from "../apps/audit.ts";
import { webhookMessages } from "../apps/events-schema.ts";
import { toTrackedEvent } from "../audience/events/history.ts";
import { userPerson } from "../audience/events/people.ts";
import { devicesOf, usersNamed } from "../audience/indexes.ts";
import { eventKeys, subscriptions, users } from "../audience/schema.ts";
import { toSubscription } from "../audience/subscriptions.ts";
import { trackedEvents } from "../audience/tracking-schema.ts";
import { toUser } from "../audience/users.ts";
import { traceUser } from "../delivery/log/delivery-log.ts";
import { userRecipient } from "../delivery/store/recipient-index.ts";
import { namedRecipients } from "../delivery/store/recipient-schema.ts";
import { notifications } from "../delivery/store/schema.ts";
import { feeds } from "../features/feeds/schema.ts";
import { withRenderedText } from "../features/inbox/liquid-entries.ts";
import { inboxContents, inboxEntries, resourceRules } from "../features/inbox/schema.ts";
import { exportRuns } from "../features/journeys/runs.ts";
import { ruleFields } from "../features/reminders/rule.ts";
import { reminders, schedules } from "../features/reminders/schema.ts";
import type { Core } from "../platform/core.ts";
import { badCursor } from "../platform/pages.ts";
import { among, bare } from "../platform/sql.ts";
import { iso } from "../platform/time.ts";
import { listHas } from "./erase/json-lists.ts";
import { type RestraintLists, readRestraintLists } from "./export-restraint.ts";

/** Of each list. A text can be 16 kB. */
const ROWS_PER_PAGE = 500;

type Lists = Omit<UserExport, keyof RestraintLists | "user" | "deliveries" | "notifications" | "nextCursor">;

/** The number of the page, and where the deliveries go on if they do. */
function readCursor(cursor: string | undefined): { page: number; deliveries?: string } {
  if (cursor === undefined) return { page: 0 };
  const [, page, deliveries] = /^([1-9]\d{0,5}):(.+)?$/.exec(cursor) ?? [];
  if (page === undefined) throw badCursor();
  return { page: Number(page), deliveries };
}

function withoutTranslations(content: SQL): SQL {
  return sql`json_remove(${content}, '$.locales')`;
}

async function readLists(core: Core, app: App, userId: string, offset: number): Promise<Lists> {
  const appId = app.id;
  const { db } = core;
  const page = <Query>(query: { limit(rows: number): { offset(rows: number): Query } }): Query =>
    query.limit(ROWS_PER_PAGE).offset(offset);
  const excepted = listHas(schedules.audience, "$.exceptUserIds", [userId]);
  const { notificationId, category, resources } = inboxContents;
  const { contentId, archived, createdAt, readAt } = inboxEntries;
  const content = sql<string>`${withoutTranslations(sql`${inboxContents.content}`)}`.as("content");

  const [devices, ownReminders, inbox, naming, namingFeeds, events, rules, messages] = await db.batch([
    page(
      db
        .select()
        .from(subscriptions)
        .where(sql`${subscriptions.id} IN (${devicesOf(appId, [userId])})`)
        .orderBy(subscriptions.id),
    ),
    page(
      db
        .select()
        .from(reminders)
        .where(and(eq(reminders.appId, appId), eq(reminders.userId, userId)))
        .orderBy(reminders.label),
    ),
    page(
      db
        .select({
          id: inboxEntries.id,
          notificationId,
          contentId,
          content,
          category,
          resources,
          archived,
          createdAt,
          readAt,
        })
        .from(inboxEntries)
        .innerJoin(inboxContents, eq(inboxContents.id, inboxEntries.contentId))
        .where(and(eq(inboxEntries.appId, appId), eq(inboxEntries.userId, userId)))
        .orderBy(sql`+${inboxEntries.id}`),
    ),
    page(
      db
        .select({ label: schedules.label, excepted: sql`${excepted}`.mapWith(Boolean).as("excepted") })
        .from(schedules)
        .where(and(eq(schedules.appId, appId), or(excepted, listHas(schedules.audience, "$.to.userIds", [userId]))))
        .orderBy(schedules.label),
    ),
    page(
      db
        .select({ label: feeds.label })
        .from(feeds)
        .where(and(eq(feeds.appId, appId), listHas(feeds.audience, "$.to.userIds", [userId])))
        .orderBy(feeds.label),
    ),
    page(
      db
        .select({
          eventKey: eventKeys.eventKey,
          notificationId: eventKeys.notificationId,
          createdAt: eventKeys.createdAt,
        })
        .from(eventKeys)
        .where(and(eq(eventKeys.appId, appId), eq(eventKeys.recipient, userRecipient(userId))))
        .orderBy(eventKeys.eventKey),
    ),
    page(
      db
        .select({ resource: resourceRules.resource, revoked: resourceRules.revoked })
        .from(resourceRules)
        .where(and(eq(resourceRules.appId, appId), eq(resourceRules.userId, userId)))
        .orderBy(resourceRules.id),
    ),
    page(
      db
        .select()
        .from(webhookMessages)
        .where(and(eq(webhookMessages.appId, appId), sql`${webhookMessages.data} ->> 'userId' = ${userId}`))
        .orderBy(sql`rowid`),
    ),
  ]);
  const stored = inbox.map((entry) => ({ ...entry, content: JSON.parse(entry.content) }));
  const entries = await withRenderedText(core, { app, userId }, stored, null);
  const people = sql`SELECT ${userPerson(userId)} UNION ALL SELECT 'device:' || ${bare(subscriptions.id)} FROM (${devicesOf(appId, [userId])})`;
  const tracked = await page(
    db
      .select()
      .from(trackedEvents)
      .where(and(eq(trackedEvents.appId, appId), sql`${trackedEvents.person} IN (${people})`))
      .orderBy(trackedEvents.person, trackedEvents.id),
  );
  return {
    subscriptions: devices.map(toSubscription),
    reminders: ownReminders.map(ruleFields),
    inbox: entries.map(({ contentId: _contentId, ...entry }) => ({
      ...entry,
      id: `inb_${entry.id}`,
      createdAt: iso(entry.createdAt),
      readAt: iso(entry.readAt),
    })),
    schedules: naming,
    events: tracked.map(toTrackedEvent),
    feeds: namingFeeds,
    journeys: await exportRuns(core, app, userPerson(userId), ROWS_PER_PAGE, offset),
    eventKeys: events.map((event) => ({ ...event, createdAt: iso(event.createdAt) })),
    resourceRules: rules,
    webhookMessages: messages.map(({ id, type, data, createdAt }) => ({ id, type, data, createdAt: iso(createdAt) })),
  };
}

/** Of a bulk, only the user's own messages. */
async function readNotifications(core: Core, userId: string, ids: string[]): Promise<UserExport["notifications"]> {
  const { id, source, message, createdAt } = notifications;
  const excepted = listHas(source, "$.audience.exceptUserIds", [userId]);
  const ownSends = sql`SELECT json_group_array(${withoutTranslations(sql`send.value -> '$.message.content'`)})
    FROM json_each(${source}, '$.sends') AS send WHERE send.value ->> 'userId' = ${userId}`;
  const rows = await core.db.all<{ id: string; excepted: number; contents: string; createdAt: number }>(sql`
    SELECT ${id}, ${createdAt}, ${excepted} AS excepted, CASE WHEN ${message} IS NULL THEN (${ownSends})
      ELSE json_array(${withoutTranslations(sql`${message} -> 'content'`)}) END AS contents
    FROM ${notifications} WHERE ${among(id, ids)} ORDER BY ${id}`);
  return rows.map((row) => ({
    id: row.id,
    excepted: row.excepted === 1,
    contents: row.excepted ? [] : JSON.parse(row.contents),
    createdAt: iso(row.createdAt),
  }));
}

export async function exportUser(core: Core, app: App, userId: string, cursor?: string): Promise<UserExport> {
  const from = readCursor(cursor);
  const offset = from.page * ROWS_PER_PAGE;
  const [row] = await core.db
    .select()
    .from(users)
    .where(usersNamed(app.id, [userId]));
  if (!row) throw notFound("user");
  await auditExport(core, app.id, "user.exported");

  const lists = await readLists(core, app, userId, offset);
  const restraint = await readRestraintLists(core, row, { limit: ROWS_PER_PAGE, offset });
  const deliveries =
    from.page === 0 || from.deliveries
      ? await traceUser(core, app, userId, { limit: ROWS_PER_PAGE, cursor: from.deliveries })
      : { data: [], nextCursor: null };
  const named = await core.db
    .select({ notificationId: namedRecipients.notificationId })
    .from(namedRecipients)
    .where(and(eq(namedRecipients.appId, app.id), eq(namedRecipients.recipient, userRecipient(userId))))
    .orderBy(namedRecipients.notificationId)
    .limit(ROWS_PER_PAGE)
    .offset(offset);
  const notificationIds = [...named, ...deliveries.data].map(({ notificationId }) => notificationId);
  const full = [named, ...Object.values(lists), ...Object.values(restraint)].some(
    (list) => list.length === ROWS_PER_PAGE,
  );
  return {
    user: {
      ...toUser(row),

      deviceLocale: row.deviceLocale ?? undefined,
    },
    ...lists,
    ...restraint,
    deliveries: deliveries.data,
    notifications: await readNotifications(core, userId, notificationIds),
    nextCursor: full || deliveries.nextCursor ? `${from.page + 1}:${deliveries.nextCursor ?? ""}` : null,
  };
}
