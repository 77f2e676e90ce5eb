import type { DeadLetter, Notification } from "@shirase/contract/notifications";
import type { Accepted } from "@shirase/contract/notify";
import type { ReasonCode } from "@shirase/contract/reasons";
import { type SQL, sql } from "drizzle-orm";
import { index, integer, primaryKey, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import type { Message } from "../../content/message.ts";
import { workColumns } from "../../platform/schema.ts";

import type { Source } from "./source.ts";
import { UNPAID_LOG } from "./unpaid.ts";

/** False of a send to one user or one endpoint. Those are most rows, and are found from their recipient instead. */
export const FOR_MANY: SQL = sql`(kind <> 'send' OR coalesce(json_array_length(source, '$.audience.userIds'), json_array_length(source, '$.audience.endpoints'), 2) > 1)`;

/** True of a notification between two of its pages. */
export const PART_PLANNED: SQL = sql`planned > 0 AND dueAt IS NOT NULL`;

/** As its index spells it. Null for a bulk, whose messages each have their own. */
export const CAMPAIGN: SQL<string | null> = sql`message ->> '$.campaign'`;

/** True of a notification that is still to be planned, and may name a segment. */
export const AWAITS_SEGMENT: SQL = sql`dueAt IS NOT NULL AND instr(source, '"segment"')`;

/** Only `deliveries.ts` knows what a row holds. */
export interface StoredDeliveries {
  version: number;
  rows: unknown[][];
}

/** As work, a notification is due while some of it is still to be planned. */
export const notifications = sqliteTable(
  "notifications",
  {
    id: text().primaryKey(),
    appId: text().notNull(),
    teamId: text().notNull(),
    kind: text().$type<Notification["kind"]>().notNull(),
    /** Who it is for, in words. */
    audience: text().notNull(),
    idempotencyKey: text(),
    requestHash: text(),
    /** The first answer, which a repeated request gets again. */
    answer: text({ mode: "json" }).$type<Accepted>(),
    /** Names the minute of reminders, or the day of a schedule, that it carries. */
    occurrence: text(),
    /** When it may first go out. */
    startAt: integer().notNull(),
    ...workColumns,
    /** Where planning stands, in its source's own terms. Null before the first page. */
    cursor: text({ mode: "json" }),
    /** Raised by every change to the plan, so that of two planners only one commits. */
    revision: integer().notNull().default(0),
    /** When it began to go out. Null while it is scheduled. */
    firedAt: integer(),
    /** The month it is charged to, which is that of `firedAt`. */
    month: text(),
    /** Charged at acceptance and not yet used by the plan. */
    sendCredit: integer().notNull().default(0),
    entryCredit: integer().notNull().default(0),
    /** The size of the audience at acceptance, which stands in for `planned` until planning ends. */
    expected: integer().notNull().default(0),
    planned: integer().notNull().default(0),
    sent: integer().notNull().default(0),
    failed: integer().notNull().default(0),
    gone: integer().notNull().default(0),
    skipped: integer().notNull().default(0),
    missed: integer().notNull().default(0),
    displayed: integer().notNull().default(0),
    clicked: integer().notNull().default(0),
    entries: integer().notNull().default(0),
    entriesOverLimit: integer().notNull().default(0),
    createdAt: integer().notNull(),
    canceledAt: integer(),
    finishedAt: integer(),
    /** Null where each batch carries its own messages. */
    message: text({ mode: "json" }).$type<Message>(),
    source: text({ mode: "json" }).$type<Source>().notNull(),
  },
  (table) => [
    index("notifications_app").on(table.appId, table.id),
    index("notifications_for_many").on(table.appId, table.id).where(FOR_MANY),
    index("notifications_finished").on(table.finishedAt, table.appId, table.id),
    index("notifications_unpaid").on(table.appId, table.finishedAt).where(UNPAID_LOG),
    index("notifications_part_planned").on(table.teamId, table.dueAt).where(PART_PLANNED),
    index("notifications_segment").on(table.appId).where(AWAITS_SEGMENT),
    index("notifications_canceled").on(table.appId, table.id).where(sql`canceledAt IS NOT NULL`),
    index("notifications_campaign").on(table.appId, CAMPAIGN, table.id).where(sql`${CAMPAIGN} IS NOT NULL`),
    index("notifications_sweep").on(table.sweepAt).where(sql`sweepAt IS NOT NULL`),
    uniqueIndex("notifications_idempotency")
      .on(table.appId, table.idempotencyKey)
      .where(sql`idempotencyKey IS NOT NULL`),
    uniqueIndex("notifications_occurrence").on(table.appId, table.occurrence).where(sql`occurrence IS NOT NULL`),
  ],
);

export const batches = sqliteTable(
  "batches",
  {
    id: integer().primaryKey({ autoIncrement: true }),
    notificationId: text().notNull(),
    appId: text().notNull(),
    firstSubscriptionId: integer().notNull(),
    lastSubscriptionId: integer().notNull(),
    /** How it is found from a device: see `batch-ranges.ts`. */
    span: integer().notNull(),
    ...workColumns,
    leaseToken: text(),
    leaseUntil: integer().notNull().default(0),
    /** How often the platform has dead-lettered its wake-up call since the last progress. */
    rescues: integer().notNull().default(0),
    /** Claims since the last record, each of which may have pushed. */
    unrecorded: integer().notNull().default(0),
    createdAt: integer().notNull(),
    /** Set while a push service throttles it: when it could go on. If `dueAt` is later, it waits to be called. */
    heldUntil: integer(),
    /** Slots. They are kept apart from the deliveries because receipts arrive while a sender holds the lease. */
    displayed: text({ mode: "json" }).$type<number[]>().notNull().default([]),
    clicked: text({ mode: "json" }).$type<number[]>().notNull().default([]),
    deliveries: text({ mode: "json" }).$type<StoredDeliveries>().notNull(),
    /** Null where all deliveries share the notification's message. */
    messages: text({ mode: "json" }).$type<Message[]>(),
  },
  (table) => [
    index("batches_notification").on(table.notificationId),
    index("batches_range").on(table.appId, table.span, table.firstSubscriptionId),
    index("batches_held").on(table.notificationId, table.dueAt).where(sql`heldUntil IS NOT NULL`),
    index("batches_scattered").on(table.appId).where(sql`span = 0`),
    index("batches_scattered_last").on(table.appId, table.lastSubscriptionId).where(sql`span = 0`),
    index("batches_sweep").on(table.sweepAt).where(sql`sweepAt IS NOT NULL`),
  ],
);

/** Leads from a tag or a collapse key to the batches that carry it, so that a push can learn of a later one. */
export const taggedBatches = sqliteTable(
  "taggedBatches",
  {
    appId: text().notNull(),
    tagHash: text().notNull(),
    /** 0 where the row stands for many of the batch's devices. */
    subscriptionId: integer().notNull(),
    startAt: integer().notNull(),
    batchId: integer().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.appId, table.tagHash, table.subscriptionId, table.startAt, table.batchId] }),
    index("taggedBatches_batch").on(table.batchId),
  ],
);

export const deadLetters = sqliteTable(
  "deadLetters",
  {
    id: text().primaryKey(),
    appId: text().notNull(),
    notificationId: text().notNull(),
    batchId: integer().notNull(),
    slots: text({ mode: "json" }).$type<number[]>().notNull(),
    reason: text().notNull(),
    /** Null where only the first cause was kept, as `reason`. */
    causes: text({ mode: "json" }).$type<DeadLetter["causes"]>(),
    createdAt: integer().notNull(),
    replayedAt: integer(),
  },
  (table) => [
    index("deadLetters_app").on(table.appId, table.replayedAt, table.id),
    index("deadLetters_notification").on(table.notificationId),
  ],
);

/** How one push service is treating one app. */
export const serviceStates = sqliteTable(
  "serviceStates",
  {
    appId: text().notNull(),
    origin: text().notNull(),
    holdUntil: integer().notNull().default(0),
    holdReason: text().$type<ReasonCode>(),
    /** A few of the devices that were told to wait, and until when. */
    throttled: text({ mode: "json" }).$type<number[]>().notNull().default([]),
    throttledUntil: integer().notNull().default(0),
    /** A few of the devices whose pushes failed since the service last accepted one. */
    failing: text({ mode: "json" }).$type<number[]>().notNull().default([]),
    /** When cron first saw the row, or 0. */
    seenAt: integer().notNull().default(0),
  },
  (table) => [primaryKey({ columns: [table.appId, table.origin] }), index("serviceStates_age").on(table.seenAt)],
);

/** Stored so that all isolates share one: Apple asks that a token is not renewed more than once an hour. */
export const vapidTokens = sqliteTable(
  "vapidTokens",
  {
    appId: text().notNull(),
    vapidKeyId: text().notNull(),
    origin: text().notNull(),
    subject: text().notNull(),
    sealedAuthorization: text().notNull(),
    expiresAt: integer().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.appId, table.vapidKeyId, table.origin] }),
    index("vapidTokens_expiry").on(table.expiresAt),
  ],
);

export type NotificationRow = typeof notifications.$inferSelect;
export type BatchRow = typeof batches.$inferSelect;
export type ServiceState = Omit<typeof serviceStates.$inferSelect, "seenAt">;

/** A text of a stored message, as the log shows it. */
export function shownText(part: "title" | "body", message: SQL = sql`${notifications.message}`): SQL<string | null> {
  const field = (holder: string): SQL => sql`${message} ->> ${sql.raw(`'$.${holder}.${part}'`)}`;
  return sql`coalesce(${field("shown")}, ${field("content")})`;
}

export const TITLE: SQL<string | null> = shownText("title");
