import type { Filter } from "@shirase/contract/filters";
import { integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";

/** A saved filter. Who is in it is never stored, so it cannot lag. */
export const segments = sqliteTable(
  "segments",
  {
    appId: text().notNull(),
    label: text().notNull(),
    /** New with each write, so that a segment that is deleted and made again is not taken for the same. */
    version: text().notNull(),
    createdAt: integer().notNull(),
    updatedAt: integer().notNull(),
    /** The labels that `definition` names, so that one query can follow them. */
    uses: text({ mode: "json" }).$type<string[]>().notNull(),
    definition: text({ mode: "json" }).$type<Filter>().notNull(),
  },
  (table) => [primaryKey({ columns: [table.appId, table.label] })],
);

export type SegmentRow = typeof segments.$inferSelect;
