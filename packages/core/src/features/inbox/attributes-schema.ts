import type { Attributes } from "@shirase/contract/attributes";
import { primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";

/** The attributes that a Liquid entry's text reads, as they were when it was stored. A trigger deletes it with its entry. */
export const entryAttributes = sqliteTable(
  "entryAttributes",
  {
    appId: text().notNull(),
    userId: text().notNull(),
    contentId: text().notNull(),
    attributes: text({ mode: "json" }).$type<Attributes>().notNull(),
  },
  (table) => [primaryKey({ columns: [table.appId, table.userId, table.contentId] })],
);
