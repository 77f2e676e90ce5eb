import type { AttributeType } from "@shirase/contract/attributes";
import { sql } from "drizzle-orm";
import { index, integer, primaryKey, real, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";

/** What people did, as the customer's server or pages reported it. */
export const trackedEvents = sqliteTable(
  "trackedEvents",
  {
    id: integer().primaryKey(),
    appId: text().notNull(),
    /** `user:…`, or `device:…` for a subscription that had no user then. */
    person: text().notNull(),
    name: text().notNull(),
    /** The caller's `id`. A page's follows its person and a line break, so that it can take nobody else's. */
    callerId: text(),
    data: text({ mode: "json" }).$type<Record<string, unknown>>(),
    value: real(),
    currency: text(),
    createdAt: integer().notNull(),
  },
  (table) => [
    index("trackedEvents_name").on(table.appId, table.person, table.name, table.createdAt),
    index("trackedEvents_person").on(table.appId, table.person),
    uniqueIndex("trackedEvents_caller").on(table.appId, table.callerId).where(sql`callerId IS NOT NULL`),
    index("trackedEvents_age").on(table.createdAt),
  ],
);

/** The first names of each kind that an app has used, to offer in forms. Nothing depends on its being complete. */
export const knownNames = sqliteTable(
  "knownNames",
  {
    appId: text().notNull(),
    kind: text().$type<"user" | "device" | "event">().notNull(),
    name: text().notNull(),
    /** Null for an event. */
    type: text().$type<AttributeType>(),
  },
  (table) => [primaryKey({ columns: [table.appId, table.kind, table.name] })],
);
