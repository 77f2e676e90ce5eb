import { index, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";

/** A notification's counters, for each of its variants. */
export const variantCounts = sqliteTable(
  "variantCounts",
  {
    notificationId: text().notNull(),
    /** Its index among the variants, which is also its deliveries' `message`. */
    variant: integer().notNull(),
    appId: text().notNull(),
    pending: integer().notNull().default(0),
    sent: integer().notNull().default(0),
    failed: integer().notNull().default(0),
    gone: integer().notNull().default(0),
    skipped: integer().notNull().default(0),
    missed: integer().notNull().default(0),
    displayed: integer().notNull().default(0),
    clicked: integer().notNull().default(0),
  },
  (table) => [
    primaryKey({ columns: [table.notificationId, table.variant] }),
    index("variantCounts_app").on(table.appId),
  ],
);
