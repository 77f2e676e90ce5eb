import type { AppSettings, Scope } from "@shirase/contract/apps";
import type { PlanName } from "@shirase/contract/plans";
import { sql } from "drizzle-orm";
import { index, integer, primaryKey, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";

export const teams = sqliteTable("teams", {
  id: text().primaryKey(),
  name: text().notNull(),
  plan: text().$type<PlanName>().notNull().default("free"),
  suspendedAt: integer(),
  createdAt: integer().notNull(),
});

export const usage = sqliteTable(
  "usage",
  {
    teamId: text()
      .notNull()
      .references(() => teams.id),
    month: text().notNull(),
    sends: integer().notNull().default(0),
    inboxEntries: integer().notNull().default(0),
  },
  (table) => [primaryKey({ columns: [table.teamId, table.month] })],
);

export const apps = sqliteTable(
  "apps",
  {
    id: text().primaryKey(),
    teamId: text()
      .notNull()
      .references(() => teams.id),
    name: text().notNull(),
    siteUrl: text().notNull(),
    /** Only what was changed from the defaults. */
    settings: text({ mode: "json" }).$type<Partial<AppSettings>>().notNull().default({}),
    sealedIdentitySecret: text().notNull(),
    sealedExpoAccessToken: text(),
    /** The key that new subscriptions are made with. */
    vapidKeyId: text().notNull(),
    /** Kept by triggers. */
    userCount: integer().notNull().default(0),
    /** No inbox entry of the app passes its retention before this. */
    inboxPruneAt: integer().notNull(),
    createdAt: integer().notNull(),
    /** A deleted app is out of reach at once, and its rows are removed in steps. */
    deletedAt: integer(),
  },
  (table) => [
    index("apps_team").on(table.teamId),
    index("apps_inbox_prune").on(table.inboxPruneAt),
    index("apps_deleted").on(table.deletedAt).where(sql`deletedAt IS NOT NULL`),
  ],
);

export const apiKeys = sqliteTable(
  "apiKeys",
  {
    id: text().primaryKey(),
    appId: text()
      .notNull()
      .references(() => apps.id),
    name: text().notNull(),
    scope: text().$type<Scope>().notNull(),
    /** The HMAC of the key's SHA-256. */
    hash: text().notNull(),
    /** That SHA-256, from which `hash` is made anew when the master key changes. */
    sealedDigest: text().notNull(),
    hint: text().notNull(),
    createdAt: integer().notNull(),
    lastUsedAt: integer(),
  },
  (table) => [uniqueIndex("apiKeys_hash").on(table.hash), index("apiKeys_app").on(table.appId)],
);

export const vapidKeys = sqliteTable(
  "vapidKeys",
  {
    id: text().primaryKey(),
    appId: text()
      .notNull()
      .references(() => apps.id),
    publicKey: text().notNull(),
    sealedPrivateKey: text().notNull(),
    /** When it was last imported. Null for a pair that was made here. */
    importedAt: integer(),
    createdAt: integer().notNull(),
  },
  (table) => [uniqueIndex("vapidKeys_app").on(table.appId, table.publicKey)],
);
