import type { Conversions, Dimension } from "@shirase/contract/reports";
import { index, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";

/** What a notification's clicks have led to. */
export const conversions = sqliteTable(
  "conversions",
  {
    notificationId: text().notNull(),
    /** As in `variantCounts`. 0 where it has none. */
    variant: integer().notNull(),
    appId: text().notNull(),
    count: integer().notNull(),
    /** The clicks that led to its goal, however often each did. */
    reachedGoal: integer().notNull(),
    value: text({ mode: "json" }).$type<Conversions["value"]>().notNull(),
  },
  (table) => [primaryKey({ columns: [table.notificationId, table.variant] }), index("conversions_app").on(table.appId)],
);

/** The clicks on each of a notification's buttons, and the devices that unsubscribed after it. */
export const reactions = sqliteTable(
  "reactions",
  {
    notificationId: text().notNull(),
    /** A button's. Empty for unsubscribing. */
    action: text().notNull(),
    appId: text().notNull(),
    count: integer().notNull(),
  },
  (table) => [primaryKey({ columns: [table.notificationId, table.action] }), index("reactions_app").on(table.appId)],
);

/** All that a report reads, with `dailyCounts`. Everything counts on the day (UTC) on which its push was planned. */
export const dailyResults = sqliteTable(
  "dailyResults",
  {
    appId: text().notNull(),
    /** `app` has only conversions, under the empty key. */
    dimension: text().$type<Dimension | "app">().notNull(),
    day: text().notNull(),
    /** Empty for those that came after the day had its limit of keys. */
    key: text().notNull(),
    sent: integer().notNull(),
    clicked: integer().notNull(),
    conversions: integer().notNull(),
    value: text({ mode: "json" }).$type<Conversions["value"]>().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.appId, table.dimension, table.day, table.key] }),
    index("dailyResults_age").on(table.day),
  ],
);
