import type { Content } from "@shirase/contract/content";
import { sql } from "drizzle-orm";
import { index, integer, primaryKey, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";

/** The text that entries share. It is kept apart from its notification, whose log is pruned sooner. */
export const inboxContents = sqliteTable(
  "inboxContents",
  {
    id: text().primaryKey(),
    appId: text().notNull(),
    notificationId: text().notNull(),
    category: text(),
    resources: text({ mode: "json" }).$type<string[]>().notNull(),
    createdAt: integer().notNull(),
    content: text({ mode: "json" }).$type<Content>().notNull(),
  },
  (table) => [index("inboxContents_age").on(table.appId, table.createdAt)],
);

export const inboxEntries = sqliteTable(
  "inboxEntries",
  {
    id: integer().primaryKey({ autoIncrement: true }),
    appId: text().notNull(),
    userId: text().notNull(),
    contentId: text().notNull(),
    /** Whether one of its resources is revoked, as of the user's `appliedRule`. */
    hidden: integer({ mode: "boolean" }).notNull().default(false),
    archived: integer({ mode: "boolean" }).notNull().default(false),
    createdAt: integer().notNull(),
    readAt: integer(),
    /** That of its send. The user's next entry under it takes its place. */
    replaceKey: text(),
  },
  (table) => [
    index("inboxEntries_user").on(table.appId, table.userId, table.hidden, table.archived),
    index("inboxEntries_replace").on(table.appId, table.userId, table.replaceKey).where(sql`replaceKey IS NOT NULL`),
    uniqueIndex("inboxEntries_content").on(table.contentId, table.userId),
  ],
);

export const entryResources = sqliteTable(
  "entryResources",
  { appId: text().notNull(), userId: text().notNull(), resource: text().notNull(), entryId: integer().notNull() },
  (table) => [
    primaryKey({ columns: [table.appId, table.userId, table.resource, table.entryId] }),
    index("entryResources_entry").on(table.entryId),
  ],
);

/** Revokes and restores. An empty `userId` is everyone; of that rule and a user's own, the later one holds. */
export const resourceRules = sqliteTable(
  "resourceRules",
  {
    id: integer().primaryKey({ autoIncrement: true }),
    appId: text().notNull(),
    resource: text().notNull(),
    userId: text().notNull(),
    revoked: integer({ mode: "boolean" }).notNull(),
  },
  (table) => [
    uniqueIndex("resourceRules_resource").on(table.appId, table.resource, table.userId),
    index("resourceRules_user").on(table.appId, table.userId),
  ],
);

export const resourceResolutions = sqliteTable(
  "resourceResolutions",
  { appId: text().notNull(), resource: text().notNull(), resolvedAt: integer().notNull() },
  (table) => [
    primaryKey({ columns: [table.appId, table.resource] }),
    index("resourceResolutions_age").on(table.resolvedAt),
  ],
);
