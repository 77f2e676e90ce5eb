import { integer, sqliteTable, text } from "drizzle-orm/sqlite-core";

/** Shares Expo's rate among all of an app's senders, in whichever isolates they run. */
export const expoPace = sqliteTable("expoPace", {
  appId: text().primaryKey(),
  /** The requests that have been granted use up the rate until then. */
  bookedUntil: integer().notNull(),
  /** Those that were sent away have been told to come back, one after another, until then. */
  queuedUntil: integer().notNull(),
});
