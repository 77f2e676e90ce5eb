import { index, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";

/** The owners who have asked for an app's weekly report. Their address and role are looked up as each is sent. */
export const weeklyReports = sqliteTable(
  "weeklyReports",
  { appId: text().notNull(), memberId: text().notNull(), dueAt: integer().notNull() },
  (table) => [primaryKey({ columns: [table.appId, table.memberId] }), index("weeklyReports_due").on(table.dueAt)],
);
