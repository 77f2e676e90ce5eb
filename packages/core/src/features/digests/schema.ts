import { sql } from "drizzle-orm";
import { index, integer, primaryKey, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import type { Message } from "../../content/message.ts";
import { workColumns } from "../../platform/schema.ts";

/** One user's sends under one key. As work, it is due when it closes. The notification that it then becomes has its id. */
export const digests = sqliteTable(
  "digests",
  {
    id: text().primaryKey(),
    appId: text().notNull(),
    userId: text().notNull(),
    /** Null once it takes no more events, which frees the key for the next digest. */
    key: text(),
    events: integer().notNull(),
    /** The event that went out at once, if one did. */
    leader: text(),
    ...workColumns,
  },
  (table) => [
    uniqueIndex("digests_key").on(table.appId, table.userId, table.key),
    index("digests_sweep").on(table.sweepAt).where(sql`sweepAt IS NOT NULL`),
  ],
);

/** A message that some digest holds. Its notification's log may be pruned before that closes. */
export const digestEvents = sqliteTable(
  "digestEvents",
  {
    appId: text().notNull(),
    /** Its notification's id, a dot, and its position there. */
    id: text().notNull(),
    notificationId: text().notNull(),
    startAt: integer().notNull(),
    acceptedAt: integer().notNull(),
    message: text({ mode: "json" }).$type<Message>().notNull(),
  },
  (table) => [primaryKey({ columns: [table.appId, table.id] })],
);

/** Puts an event into one of a user's digests. */
export const digestItems = sqliteTable(
  "digestItems",
  { appId: text().notNull(), eventId: text().notNull(), userId: text().notNull(), digestId: text().notNull() },
  (table) => [
    primaryKey({ columns: [table.appId, table.eventId, table.userId] }),
    index("digestItems_digest").on(table.appId, table.userId, table.digestId),
  ],
);

export type DigestRow = typeof digests.$inferSelect;
