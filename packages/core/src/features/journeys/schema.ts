import type { JourneyDefinition, RunEnding } from "@shirase/contract/journeys";
import { sql } from "drizzle-orm";
import { index, integer, primaryKey, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import type { Message } from "../../content/message.ts";
import { workColumns } from "../../platform/schema.ts";

/** What a step's text sees as `event`. */
export interface RunEvent {
  name: string;
  data?: Record<string, unknown> | null;
  value?: number | null;
}

/** As work, a journey is due while it has a signal, or a run whose wait is over or that has been stopped. */
export const journeys = sqliteTable(
  "journeys",
  {
    id: integer().primaryKey({ autoIncrement: true }),
    appId: text().notNull(),
    label: text().notNull(),
    enabled: integer({ mode: "boolean" }).notNull(),
    /** The one that new runs get. */
    version: integer().notNull(),
    /** That version's event. Null for a first subscription. */
    triggerEvent: text(),
    /** The events that any of its versions waits for or exits on. */
    listensTo: text({ mode: "json" }).$type<string[]>().notNull(),
    /** Raised to stop everyone at once: a run of an earlier epoch is over, whatever its row says. */
    epoch: integer().notNull().default(0),
    /** Raised by every change to it or its runs, so that of two writers only one commits. A signal leaves it alone. */
    revision: integer().notNull().default(0),
    lastRun: integer().notNull().default(0),
    ...workColumns,
    /** The time for which a delayed wake-up call has been enqueued. Without it, each event would add another. */
    wokenFor: integer(),
    entered: integer().notNull().default(0),
    active: integer().notNull().default(0),
    exited: integer().notNull().default(0),
    overLimit: integer().notNull().default(0),
    /** When cron next prunes its ended runs and its earlier versions. */
    tidyAt: integer(),
    createdAt: integer().notNull(),
    updatedAt: integer().notNull(),
    /** The row stays until its last run has finished. */
    deletedAt: integer(),
  },
  (table) => [
    index("journeys_app").on(table.appId, table.label),
    uniqueIndex("journeys_label").on(table.appId, table.label).where(sql`deletedAt IS NULL`),
    index("journeys_sweep").on(table.sweepAt).where(sql`sweepAt IS NOT NULL`),
    index("journeys_tidy").on(table.tidyAt).where(sql`tidyAt IS NOT NULL`),
  ],
);

/** Never changed. The short columns repeat parts of the definition, which can be large. */
export const journeyVersions = sqliteTable(
  "journeyVersions",
  {
    appId: text().notNull(),
    journeyId: integer().notNull(),
    version: integer().notNull(),
    keyField: text(),
    exitOn: text({ mode: "json" }).$type<string[]>().notNull(),
    listensTo: text({ mode: "json" }).$type<string[]>().notNull(),
    definition: text({ mode: "json" }).$type<JourneyDefinition>().notNull(),
    /** By step, with the templates as they were. */
    messages: text({ mode: "json" }).$type<Record<string, Message>>().notNull(),
  },
  (table) => [primaryKey({ columns: [table.appId, table.journeyId, table.version] })],
);

/** Triggers keep `sent` and `clicked`, and count off a waiting run that is deleted. */
export const journeyCounts = sqliteTable(
  "journeyCounts",
  {
    appId: text().notNull(),
    journeyId: integer().notNull(),
    version: integer().notNull(),
    step: text().notNull(),
    entered: integer().notNull().default(0),
    waiting: integer().notNull().default(0),
    exited: integer().notNull().default(0),
    sent: integer().notNull().default(0),
    clicked: integer().notNull().default(0),
    /** When the last of its pushes expires. */
    pushesUntil: integer().notNull().default(0),
  },
  (table) => [primaryKey({ columns: [table.appId, table.journeyId, table.version, table.step] })],
);

/** Triggers delete a person's runs and signals with their user or subscription. */
export const journeyRuns = sqliteTable(
  "journeyRuns",
  {
    appId: text().notNull(),
    journeyId: integer().notNull(),
    /** Counts up within its journey, so that a page knows its new runs' numbers before it commits. */
    number: integer().notNull(),
    /** `user:…` or `device:…`. */
    person: text().notNull(),
    key: text(),
    version: integer().notNull(),
    epoch: integer().notNull(),
    test: integer({ mode: "boolean" }).notNull().default(false),
    step: text().notNull(),
    /** When its wait ends. Null once the run has ended. */
    dueAt: integer(),
    /** The event that it waits for, or that made it exit. */
    eventName: text(),
    ending: text().$type<RunEnding>(),
    /** Set when its pushes that still wait are not to go, which can come after its last step. */
    withdrawn: integer({ mode: "boolean" }).notNull().default(false),
    pushesUntil: integer().notNull().default(0),
    notificationId: text(),
    startedAt: integer().notNull(),
    endedAt: integer(),
    /** Null while it waits, and for good where it keeps its person from entering again. */
    pruneAt: integer(),
    event: text({ mode: "json" }).$type<RunEvent>(),
  },
  (table) => [
    primaryKey({ columns: [table.journeyId, table.number] }),
    index("journeyRuns_person").on(table.appId, table.person, table.journeyId, table.endedAt),
    index("journeyRuns_due").on(table.journeyId, table.epoch, table.dueAt).where(sql`dueAt IS NOT NULL`),
    index("journeyRuns_prune").on(table.journeyId, table.pruneAt).where(sql`pruneAt IS NOT NULL`),
  ],
);

/** An event or a first subscription that a journey has yet to act on. It is written in the same transaction. */
export const journeySignals = sqliteTable(
  "journeySignals",
  {
    id: integer().primaryKey(),
    appId: text().notNull(),
    journeyId: integer().notNull(),
    person: text().notNull(),
    /** The version of which it may start a run. */
    version: integer(),
    epoch: integer().notNull(),
    createdAt: integer().notNull(),
    /** Null for a first subscription. */
    event: text({ mode: "json" }).$type<RunEvent>(),
  },
  (table) => [
    index("journeySignals_journey").on(table.journeyId),
    index("journeySignals_person").on(table.appId, table.person),
  ],
);

export type JourneyRow = typeof journeys.$inferSelect;
export type VersionRow = typeof journeyVersions.$inferSelect;
export type RunRow = typeof journeyRuns.$inferSelect;
export type SignalRow = typeof journeySignals.$inferSelect;
