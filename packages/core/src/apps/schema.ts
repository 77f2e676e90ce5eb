import type { Meter } from "@shirase/contract/accounts";
import type { AppSettings, Scope } from "@shirase/contract/apps";
import type { PushService } from "@shirase/contract/subscriptions";
import { type SQL, sql } from "drizzle-orm";
import { index, integer, primaryKey, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import { auditColumns, teamStates } from "../platform/schema.ts";

export const usage = sqliteTable(
  "usage",
  {
    teamId: text()
      .notNull()
      .references(() => teamStates.id),
    month: text().notNull(),
    sends: integer().notNull().default(0),
    inboxEntries: integer().notNull().default(0),
    eventKeys: integer().notNull().default(0),
    events: integer().notNull().default(0),
  },
  (table) => [primaryKey({ columns: [table.teamId, table.month] })],
);

/** What was done in a team's apps. It belongs to the team, and so outlasts an app. */
export const appAudit = sqliteTable("appAudit", auditColumns, (table) => [
  primaryKey({ columns: [table.teamId, table.serial] }),
]);

export const apps = sqliteTable(
  "apps",
  {
    id: text().primaryKey(),
    teamId: text()
      .notNull()
      .references(() => teamStates.id),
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
    /** No socket of the app's inboxes is open after this. Null if it has never had one. */
    listenedUntil: integer(),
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
    expiresAt: integer(),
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

/** Active subscriptions, kept by triggers. `vapidKeyId` is empty for those that have none. */
export const audienceCounts = sqliteTable(
  "audienceCounts",
  {
    appId: text().notNull(),
    vapidKeyId: text().notNull(),
    service: text().$type<PushService>().notNull(),
    active: integer().notNull(),
  },
  (table) => [primaryKey({ columns: [table.appId, table.vapidKeyId, table.service] })],
);

/**
 * `data` and `events` each count against the plan, and more is refused. In the other pools the oldest rows make room: the logs that no
 * send paid for, finished webhook messages, and the inactive devices that registered themselves.
 */
export type Pool = "data" | "events" | "runs" | "signals" | "logs" | "webhooks" | "outbox" | "visitors";

/** Cron looks at a team only once a pool of one of its apps has passed this. No plan's share may be lower. */
export const LARGE_HISTORY: SQL = sql`pool IN ('logs', 'webhooks', 'outbox') AND bytes > 8000000`;

/** An estimate of the bytes on disk, indexes included. Triggers keep it, each row's weight being a function of that row. */
export const storedBytes = sqliteTable(
  "storedBytes",
  { appId: text().notNull(), pool: text().$type<Pool>().notNull(), bytes: integer().notNull() },
  (table) => [
    primaryKey({ columns: [table.appId, table.pool] }),
    index("storedBytes_large").on(table.pool).where(LARGE_HISTORY),
  ],
);

/** The outbox of limit warnings. The primary key is what makes each one go out once. */
export const limitWarnings = sqliteTable(
  "limitWarnings",
  {
    teamId: text()
      .notNull()
      .references(() => teamStates.id),
    meter: text().$type<Meter>().notNull(),
    /** Empty for apps, whose warning is given once for each plan. */
    month: text().notNull(),
    allowance: integer().notNull(),
    level: integer().$type<80 | 100>().notNull(),
    used: integer().notNull(),
    attempts: integer().notNull().default(0),
    /** Null once it is dealt with. */
    dueAt: integer(),
  },
  (table) => [
    primaryKey({ columns: [table.teamId, table.meter, table.month, table.allowance, table.level] }),
    index("limitWarnings_due").on(table.dueAt).where(sql`dueAt IS NOT NULL`),
  ],
);
