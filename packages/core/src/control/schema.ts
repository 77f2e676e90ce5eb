import type { Role } from "@shirase/contract/accounts";
import type { LimitOverrides, Price } from "@shirase/contract/billing";
import type { MoveStep } from "@shirase/contract/databases";
import type { PlanLimits } from "@shirase/contract/plans";
import type { Site } from "@shirase/contract/site";
import { isNotNull, lt } from "drizzle-orm";
import { index, integer, primaryKey, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import { auditColumns } from "../platform/schema.ts";

// Better Auth writes members, credentials, logins, oneTimeTokens and twoFactors, and hands over its times as dates.
const asDate = { mode: "timestamp_ms" } as const;
const stamps = { createdAt: integer(asDate).notNull(), updatedAt: integer(asDate).notNull() };

export const members = sqliteTable(
  "members",
  {
    id: text().primaryKey(),
    name: text().notNull(),
    email: text().notNull(),
    emailVerified: integer({ mode: "boolean" }).notNull().default(false),
    image: text(),
    /** Unknown to Better Auth, so that none of its routes can set it. */
    operator: integer({ mode: "boolean" }).notNull().default(false),
    twoFactorEnabled: integer({ mode: "boolean" }).notNull().default(false),
    ...stamps,
  },
  (table) => [uniqueIndex("members_email").on(table.email)],
);

export const teams = sqliteTable(
  "teams",
  {
    /** Short, for queue messages and receipts, and never used twice. */
    number: integer().primaryKey({ autoIncrement: true }),
    id: text().notNull(),
    name: text().notNull(),
    plan: text().notNull().default("free"),
    planSetByOperator: integer({ mode: "boolean" }).notNull().default(false),
    limitOverrides: text({ mode: "json" }).$type<LimitOverrides>(),
    suspendedAt: integer(),
    suspensionReason: text(),
    /** Raised by a change of plan, limits or suspension. The copy in the team's database is as of `syncedVersion`. */
    version: integer().notNull().default(1),
    syncedVersion: integer().notNull().default(0),
    database: integer().notNull().default(1),
    movingTo: integer(),
    /** A deleted team has no members and no name. Its row stays until its data is gone. */
    deletedAt: integer(),
    createdAt: integer().notNull(),
  },
  (table) => [
    uniqueIndex("teams_id").on(table.id),
    index("teams_database").on(table.database),
    index("teams_deleted").on(table.deletedAt).where(isNotNull(table.deletedAt)),
    index("teams_unsynced").on(table.number).where(lt(table.syncedVersion, table.version)),
  ],
);

export const plans = sqliteTable("plans", {
  label: text().primaryKey(),
  name: text().notNull(),
  limits: text({ mode: "json" }).$type<PlanLimits>().notNull(),
  public: integer({ mode: "boolean" }).notNull(),
  price: text({ mode: "json" }).$type<Price>(),
  stripePriceId: text(),
});

/** What Stripe last said of a team. The row outlasts a deleted team until its subscriptions are canceled. */
export const stripeCustomers = sqliteTable(
  "stripeCustomers",
  {
    teamId: text().primaryKey(),
    customerId: text().notNull(),
    status: text(),
    renewsAt: integer(),
    endsAt: integer(),
    /** An owner has been to the checkout since the operator last set the plan, so what they pay for takes over. */
    checkedOut: integer({ mode: "boolean" }).notNull().default(true),
    /** Of two readings of Stripe at once, the one that commits second is made again. */
    revision: integer().notNull().default(0),
    reconcileAt: integer().notNull(),
  },
  (table) => [
    uniqueIndex("stripeCustomers_customer").on(table.customerId),
    index("stripeCustomers_reconcile").on(table.reconcileAt),
  ],
);

const memberColumn = {
  memberId: text()
    .notNull()
    .references(() => members.id),
};
const teamColumn = {
  teamId: text()
    .notNull()
    .references(() => teams.id),
};

/** Leads from an app's id, or a key's SHA-256, to its team. What it does not name is in the first database. */
export const directory = sqliteTable("directory", { entry: text().primaryKey(), ...teamColumn }, (table) => [
  index("directory_team").on(table.teamId),
]);

/** What was done to a team itself. What was done in its apps is in `appAudit`, beside them. */
export const teamAudit = sqliteTable("teamAudit", auditColumns, (table) => [
  primaryKey({ columns: [table.teamId, table.serial] }),
]);

/** One row for each kind of trouble that the service has had. */
export const operatorAlerts = sqliteTable("operatorAlerts", {
  kind: text().primaryKey(),
  seenAt: integer().notNull(),
  /** Null once the operators have been told of this spell of it. */
  mailAt: integer(),
});

/** A database with no row here has never held a team, but for the first. */
export const usedDatabases = sqliteTable("usedDatabases", {
  id: integer().primaryKey(),
  /** It was given to one team by a move, and takes no others. */
  dedicated: integer({ mode: "boolean" }).notNull(),
});

/** A move under way, until its source is purged. No two moves ever have the same target. */
export const moves = sqliteTable("moves", {
  target: integer().primaryKey(),
  source: integer().notNull(),
  teamId: text().notNull(),
  /** Its number. */
  team: integer().notNull(),
  revision: integer().notNull().default(0),
  step: text().$type<MoveStep>().notNull().default("copying"),
  rows: integer().notNull().default(0),
  wakeCursor: text({ mode: "json" }).$type<{ work: number; sweepAt: number; row: number }>(),
  error: text(),
  startedAt: integer().notNull(),
  resumeAt: integer().notNull(),
  purgeAt: integer(),
});

/** Each database's last known size on each recent day (UTC). */
export const databaseSizes = sqliteTable(
  "databaseSizes",
  {
    database: integer().notNull(),
    day: text().notNull(),
    bytes: integer().notNull(),
    nearlyFull: integer({ mode: "boolean" }).notNull().default(false),
  },
  (table) => [primaryKey({ columns: [table.database, table.day] })],
);

/** A member's ways to log in: a password, a GitHub account. */
export const credentials = sqliteTable(
  "credentials",
  {
    id: text().primaryKey(),
    ...memberColumn,
    providerId: text().notNull(),
    accountId: text().notNull(),
    password: text(),
    /** Better Auth needs these columns. GitHub's tokens are dropped before they reach them. */
    accessToken: text(),
    refreshToken: text(),
    idToken: text(),
    accessTokenExpiresAt: integer(asDate),
    refreshTokenExpiresAt: integer(asDate),
    scope: text(),
    ...stamps,
  },
  (table) => [
    uniqueIndex("credentials_account").on(table.providerId, table.accountId),
    index("credentials_member").on(table.memberId),
  ],
);

/** `secret` and `backupCodes` are encrypted: see `twoFactorKey`. */
export const twoFactors = sqliteTable(
  "twoFactors",
  {
    id: text().primaryKey(),
    ...memberColumn,
    secret: text().notNull(),
    backupCodes: text().notNull(),
    verified: integer({ mode: "boolean" }),
    failedVerificationCount: integer(),
    lockedUntil: integer(asDate),
  },
  (table) => [uniqueIndex("twoFactors_member").on(table.memberId)],
);

export const serviceKeys = sqliteTable("serviceKeys", { name: text().primaryKey(), sealedKey: text().notNull() });

/** KV holds the logins too, but may be a minute behind. A login counts only while its row is here. */
export const logins = sqliteTable(
  "logins",
  {
    id: text().primaryKey(),
    ...memberColumn,
    token: text().notNull(),
    ipAddress: text(),
    userAgent: text(),
    expiresAt: integer(asDate).notNull(),
    ...stamps,
  },
  (table) => [
    uniqueIndex("logins_token").on(table.token),
    index("logins_member").on(table.memberId),
    index("logins_expiry").on(table.expiresAt),
  ],
);

/**
 * Links that reset a password or change an address, and OAuth state. KV alone could not make them single-use.
 * One row holds the operator's latest probe.
 */
export const oneTimeTokens = sqliteTable(
  "oneTimeTokens",
  {
    id: text().primaryKey(),
    identifier: text().notNull(),
    value: text().notNull(),
    expiresAt: integer(asDate).notNull(),
    ...stamps,
  },
  (table) => [
    index("oneTimeTokens_identifier").on(table.identifier),
    index("oneTimeTokens_expiry").on(table.expiresAt),
  ],
);

export const memberships = sqliteTable(
  "memberships",
  { ...teamColumn, ...memberColumn, role: text().$type<Role>().notNull(), joinedAt: integer().notNull() },
  (table) => [primaryKey({ columns: [table.teamId, table.memberId] }), index("memberships_member").on(table.memberId)],
);

export const invitations = sqliteTable(
  "invitations",
  {
    id: text().primaryKey(),
    ...teamColumn,
    email: text().notNull(),
    role: text().$type<Role>().notNull(),
    /** An owner who leaves, or stops being one, takes their open invitations along. */
    invitedBy: text().notNull(),
    /** A plain SHA-256, so that a link outlives a change of the master key. */
    tokenHash: text().notNull(),
    createdAt: integer().notNull(),
    expiresAt: integer().notNull(),
  },
  (table) => [
    uniqueIndex("invitations_token").on(table.tokenHash),
    uniqueIndex("invitations_team").on(table.teamId, table.email),
    index("invitations_email").on(table.email),
    index("invitations_expiry").on(table.expiresAt),
  ],
);

/** At most one row. Without it, the defaults hold. */
export const operatorSettings = sqliteTable("operatorSettings", {
  id: integer().primaryKey(),
  signUpOpen: integer({ mode: "boolean" }).notNull(),
  requireVerifiedEmail: integer({ mode: "boolean" }).notNull(),
  site: text({ mode: "json" }).$type<Partial<Site>>(),
});

/** How many e-mails an address or a team has caused in its current period, and how many passwords it has tried. */
export const mailCounts = sqliteTable(
  "mailCounts",
  { key: text().primaryKey(), count: integer().notNull(), expiresAt: integer().notNull() },
  (table) => [index("mailCounts_expiry").on(table.expiresAt)],
);
