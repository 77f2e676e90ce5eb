import type { Pattern } from "@shirase/contract/recurrence";
import type { Reminder, Schedule, Weekday } from "@shirase/contract/reminders";
import { type SQL, sql } from "drizzle-orm";
import { index, integer, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";

/** What a reminder or a schedule says, as opposed to when. */
type RuleMessage = Pick<Reminder, "category" | "bypassQuietHours" | "grace" | "payload" | "inbox" | "unless">;

/** Null for a rule that `time` and `days` say all of. */
const pattern = text({ mode: "json" }).$type<Pattern>();

/** True of a reminder whose `unless` may name a segment. */
export const NAMES_SEGMENT: SQL = sql`instr(script -> '$.unless', '"segment"') > 0`;

const ruleColumns = {
  id: integer().primaryKey({ autoIncrement: true }),
  appId: text().notNull(),
  label: text().notNull(),
  time: text().notNull(),
  days: text({ mode: "json" }).$type<Weekday[]>().notNull(),
  pattern,
  /** Its own zone, if it has one. */
  timezone: text(),
  /** False while it is paused. Its `nextAt` is then `NEVER`, where cron does not look. */
  enabled: integer({ mode: "boolean" }).notNull().default(true),
  /** Raised whenever its owner changes it. */
  revision: integer().notNull().default(0),
  script: text({ mode: "json" }).$type<RuleMessage>().notNull(),
};

export const reminders = sqliteTable(
  "reminders",
  {
    ...ruleColumns,
    userId: text().notNull(),
    /** The zone in which `nextAt` was worked out. A row in a group is not written when it fires: see `upToDate`. */
    zone: text().notNull(),
    nextAt: integer().notNull(),
    /** The slots (see `Occurrence`) of the next occurrence and of the last one that was planned. */
    nextDate: text().notNull(),
    lastDate: text(),
    /** Local days or slots that are planned as skipped, in order. */
    skippedDates: text({ mode: "json" }).$type<string[]>().notNull().default([]),
    /** The time of the occurrence that was last skipped without a date. */
    skippedUntil: integer().notNull().default(0),
    /** The last slot after which a new time made it fire again, and how often. */
    repeatDate: text(),
    repeats: integer().notNull().default(0),
    /** The revision that last moved or paused it. Pushes planned before that are not sent. */
    minRevision: integer().notNull().default(0),
    /** The key of its group. With none, it is paused or is found by its own `nextAt`. */
    groupKey: text(),
  },
  (table) => [
    uniqueIndex("reminders_label").on(table.appId, table.userId, table.label),
    index("reminders_due").on(table.nextAt, table.appId).where(sql`groupKey IS NULL`),
    index("reminders_segments").on(table.appId).where(NAMES_SEGMENT),
    index("reminders_group").on(table.appId, table.groupKey).where(sql`groupKey IS NOT NULL`),
  ],
);

/** An app's reminders that always fire together. A trigger deletes it when its last member leaves. */
export const reminderGroups = sqliteTable(
  "reminderGroups",
  {
    id: integer().primaryKey({ autoIncrement: true }),
    appId: text().notNull(),
    /** Stands for all that decides when a member fires. */
    key: text().notNull(),
    zone: text().notNull(),
    time: text().notNull(),
    days: text({ mode: "json" }).$type<Weekday[]>().notNull(),
    pattern,
    nextAt: integer().notNull(),
    /** The slots of the next occurrence and of the last one that was planned in full. */
    nextDate: text().notNull(),
    lastDate: text(),
    /** The members up to this id have been planned for `nextDate`. */
    cursor: integer().notNull().default(0),
    revision: integer().notNull().default(0),
  },
  (table) => [
    uniqueIndex("reminderGroups_key").on(table.appId, table.key),
    index("reminderGroups_due").on(table.nextAt, table.appId),
  ],
);

export const schedules = sqliteTable(
  "schedules",
  {
    ...ruleColumns,
    audience: text({ mode: "json" }).$type<Pick<Schedule, "to" | "exceptUserIds" | "onlyLocales">>().notNull(),
    /** The hashes of erased users who were in `exceptUserIds`. A change of the schedule keeps them. */
    exceptErased: text({ mode: "json" }).$type<string[]>().notNull().default([]),
    /** The next slot that has no notification yet, and when its time first comes in any zone it can be in. */
    nextDate: text().notNull(),
    nextAt: integer().notNull(),
    /** When its time or days last changed. It does not reach back to zones where its time had passed by then. */
    updatedAt: integer().notNull(),
  },
  (table) => [uniqueIndex("schedules_label").on(table.appId, table.label), index("schedules_due").on(table.nextAt)],
);

export type ReminderRow = typeof reminders.$inferSelect;
export type GroupRow = typeof reminderGroups.$inferSelect;
export type ScheduleRow = typeof schedules.$inferSelect;
