import type { TemplatePayload } from "@shirase/contract/templates";
import { integer, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";

export const templates = sqliteTable(
  "templates",
  {
    appId: text().notNull(),
    label: text().notNull(),
    updatedAt: integer().notNull(),
    payload: text({ mode: "json" }).$type<TemplatePayload>().notNull(),
  },
  (table) => [uniqueIndex("templates_label").on(table.appId, table.label)],
);

/** Unfinished sends. Nothing reads them but whoever goes on writing. */
export const drafts = sqliteTable(
  "drafts",
  {
    appId: text().notNull(),
    label: text().notNull(),
    revision: integer().notNull(),
    updatedAt: integer().notNull(),
    send: text({ mode: "json" }).$type<Record<string, unknown>>().notNull(),
  },
  (table) => [uniqueIndex("drafts_label").on(table.appId, table.label)],
);
