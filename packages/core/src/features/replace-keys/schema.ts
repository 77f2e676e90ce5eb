import { index, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";

/** Names the one message that may still go to a user under a key. With no row, none may. */
export const replaceKeys = sqliteTable(
  "replaceKeys",
  {
    appId: text().notNull(),
    userId: text().notNull(),
    key: text().notNull(),
    notificationId: text().notNull(),
    /** The message's index in a bulk. Otherwise 0. */
    position: integer().notNull(),
    /** By then this message and those that it replaced have expired. */
    keepUntil: integer().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.appId, table.userId, table.key] }),
    index("replaceKeys_key").on(table.appId, table.key),
    index("replaceKeys_age").on(table.keepUntil),
  ],
);
