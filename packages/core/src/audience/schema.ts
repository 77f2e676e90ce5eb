import type { Attributes } from "@shirase/contract/attributes";
import type { Preferences } from "@shirase/contract/preferences";
import type { ChannelName, InactiveReason, PayloadFormat, PushService } from "@shirase/contract/subscriptions";
import { type SQL, sql } from "drizzle-orm";
import { index, integer, primaryKey, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";

/** An opt-out at another provider can leave the browser subscribed. Without its row, the snippet would take it in. */
export const DISPOSABLE: SQL = sql`inactiveReason IS NOT NULL AND (inactiveReason <> 'unsubscribed' OR format = 'declarative')`;

export const LAPSED_VISITOR: SQL = sql`selfRegistered AND inactiveReason IS NOT NULL`;

/** The push that was last clicked on a device, with what a conversion is counted under. */
export interface LastClick {
  notificationId: string;
  variant: number;
  at: number;
  goal?: string;
  /** When it first led to that goal. */
  goalAt?: number;
  under: { day: string; campaign?: string; category?: string; label?: string };
}

/** A push that counts toward a frequency cap: when it left, and short hashes of which message it was and of its category. */
export type CappedPush = [at: number, message: string, category: string];

/** They are kept in the person's own row, so that counting a push writes one row and no index. */
export interface CappedPushes {
  revision: number;
  pushes: CappedPush[];
}

export const subscriptions = sqliteTable(
  "subscriptions",
  {
    id: integer().primaryKey({ autoIncrement: true }),
    appId: text().notNull(),
    channel: text().$type<ChannelName>().notNull(),
    service: text().$type<PushService>().notNull(),
    /** The push URL, or the Expo token. */
    endpoint: text().notNull(),
    p256dh: text(),
    auth: text(),
    vapidKeyId: text(),
    /** It came from a file that did not name its key, so a key that is imported later may be the right one. */
    vapidKeyAssumed: integer({ mode: "boolean" }),
    format: text().$type<PayloadFormat>().notNull().default("declarative"),
    deviceId: text(),
    userId: text(),
    timezone: text(),
    locale: text(),
    browserLocale: text(),
    tags: text({ mode: "json" }).$type<string[]>().notNull().default([]),
    topics: text({ mode: "json" }).$type<string[]>().notNull().default([]),
    preferences: text({ mode: "json" }).$type<Preferences>().notNull().default({}),
    /** Null while there are none. */
    attributes: text({ mode: "json" }).$type<Attributes>(),
    /** ISO 3166-1 alpha-2, in upper case. */
    country: text(),
    /** A visit that changes nothing else moves it once in 24 hours. */
    lastSeenAt: integer(),
    lastClickedAt: integer(),
    lastClick: text({ mode: "json" }).$type<LastClick>(),
    /** Null while it is active. */
    inactiveReason: text().$type<InactiveReason>(),
    /** Made with the public key, small, and given no tags. Anyone can make one, so it does not count against the plan's storage. */
    selfRegistered: integer({ mode: "boolean" }),
    /** Only while it has no user. */
    cappedPushes: text({ mode: "json" }).$type<CappedPushes>(),
    failureStreak: integer().notNull().default(0),
    revision: integer().notNull().default(0),
    createdAt: integer().notNull(),
    updatedAt: integer().notNull(),
  },
  (table) => [
    index("subscriptions_app").on(table.appId),
    uniqueIndex("subscriptions_endpoint").on(table.appId, table.endpoint),
    uniqueIndex("subscriptions_device")
      .on(table.appId, table.deviceId)
      .where(sql`deviceId IS NOT NULL AND inactiveReason IS NULL`),
    index("subscriptions_former_device")
      .on(table.appId, table.deviceId)
      .where(sql`deviceId IS NOT NULL AND inactiveReason IS NOT NULL`),
    index("subscriptions_user").on(table.appId, table.userId).where(sql`userId IS NOT NULL`),
    index("subscriptions_inactive").on(table.updatedAt).where(DISPOSABLE),
    index("subscriptions_lapsed_visitor").on(table.appId, table.updatedAt).where(LAPSED_VISITOR),
  ],
);

/** The index of audiences: `topic:…` for a subscription's topics, `tag:…` for its own tags and its user's. */
export const subscriptionLabels = sqliteTable(
  "subscriptionLabels",
  { appId: text().notNull(), label: text().notNull(), subscriptionId: integer().notNull() },
  (table) => [
    primaryKey({ columns: [table.appId, table.label, table.subscriptionId] }),
    index("subscriptionLabels_subscription").on(table.subscriptionId),
  ],
);

export const users = sqliteTable(
  "users",
  {
    appId: text().notNull(),
    id: text().notNull(),
    timezone: text(),
    locale: text(),
    /** What the user's devices last reported, for use where the user has none of their own. */
    deviceTimezone: text(),
    deviceLocale: text(),
    tags: text({ mode: "json" }).$type<string[]>().notNull().default([]),
    preferences: text({ mode: "json" }).$type<Preferences>().notNull().default({}),
    /** Null while there are none. */
    attributes: text({ mode: "json" }).$type<Attributes>(),
    cappedPushes: text({ mode: "json" }).$type<CappedPushes>(),
    /** Kept by triggers. */
    unread: integer().notNull().default(0),
    /** The last of `resourceRules` that the user's inbox entries reflect. */
    appliedRule: integer().notNull().default(0),
    /** How many reminders that had fired were deleted on that UTC day. */
    deletedReminders: integer().notNull().default(0),
    deletedRemindersDay: text(),
    revision: integer().notNull().default(0),
    createdAt: integer().notNull(),
  },
  (table) => [primaryKey({ columns: [table.appId, table.id] })],
);

export const userTags = sqliteTable(
  "userTags",
  { appId: text().notNull(), tag: text().notNull(), userId: text().notNull() },
  (table) => [primaryKey({ columns: [table.appId, table.tag, table.userId] })],
);

/** Every zone that an app's people have named. A send in local time walks its audience only when one of them is due. */
export const appZones = sqliteTable("appZones", { appId: text().notNull(), timezone: text().notNull() }, (table) => [
  primaryKey({ columns: [table.appId, table.timezone] }),
]);

/** Who has had an event. `recipient` is `user:…`, or `device:…` for a subscription with no user. */
export const eventKeys = sqliteTable(
  "eventKeys",
  {
    appId: text().notNull(),
    recipient: text().notNull(),
    eventKey: text().notNull(),
    notificationId: text().notNull(),
    /** It came after the team's `longEventKeys` of that month. */
    brief: integer({ mode: "boolean" }),
    createdAt: integer().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.appId, table.recipient, table.eventKey] }),
    index("eventKeys_age").on(table.createdAt),
    index("eventKeys_brief").on(table.createdAt).where(sql`brief`),
  ],
);

/** The key of an app's `erasedHashes`. It is made by the first erasure, and never changes. */
export const erasureSecrets = sqliteTable("erasureSecrets", {
  appId: text().primaryKey(),
  sealedSecret: text().notNull(),
  lastErasedAt: integer().notNull(),
});

/** All that is left of an erased user id or endpoint: enough to leave it out of an import. */
export const erasedHashes = sqliteTable(
  "erasedHashes",
  { appId: text().notNull(), hash: text().notNull() },
  (table) => [primaryKey({ columns: [table.appId, table.hash] })],
);

export type SubscriptionRow = typeof subscriptions.$inferSelect;
export type UserRow = typeof users.$inferSelect;
