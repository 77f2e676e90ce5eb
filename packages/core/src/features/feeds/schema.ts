import type { Feed, FeedPost } from "@shirase/contract/feeds";
import { sql } from "drizzle-orm";
import { index, integer, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import { workColumns } from "../../platform/schema.ts";

/** As work, a feed is due when it is to be read next. A paused one is never due. */
export const feeds = sqliteTable(
  "feeds",
  {
    id: integer().primaryKey({ autoIncrement: true }),
    appId: text().notNull(),
    label: text().notNull(),
    /** As its owner gave it, which may be a page of the site. */
    url: text().notNull(),
    audience: text({ mode: "json" }).$type<Pick<Feed, "to">>().notNull(),
    settings: text({ mode: "json" }).$type<Pick<Feed, "payload" | "maxPerDay">>().notNull(),
    ...workColumns,
    /** Raised by every change and every recorded read, so that of two readers only one sends. */
    revision: integer().notNull().default(0),
    feedUrl: text(),
    title: text(),
    items: integer().notNull().default(0),
    etag: text(),
    lastModified: text(),
    lastReadAt: integer(),
    /** Reads that have failed in a row. */
    failures: integer().notNull().default(0),
    failingSince: integer(),
    error: text(),
    /** When the team's owners are to be told that it is failing. Null once they have been. */
    warnAt: integer(),
    /** When each post of the last 24 hours was sent. */
    sentAt: text({ mode: "json" }).$type<number[]>().notNull().default([]),
    posts: text({ mode: "json" }).$type<FeedPost[]>().notNull().default([]),
    /** The fingerprints of the items that it has held. Null until the first read, which sends nothing. */
    seen: text({ mode: "json" }).$type<string[]>(),
  },
  (table) => [
    uniqueIndex("feeds_label").on(table.appId, table.label),
    index("feeds_sweep").on(table.sweepAt).where(sql`sweepAt IS NOT NULL`),
    index("feeds_warn").on(table.warnAt).where(sql`warnAt IS NOT NULL`),
  ],
);

export type FeedRow = typeof feeds.$inferSelect;
