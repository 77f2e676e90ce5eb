import type { Actor } from "@shirase/contract/audit";
import type { MoveStep } from "@shirase/contract/databases";
import type { PlanLimits } from "@shirase/contract/plans";
import { sql } from "drizzle-orm";
import { check, integer, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import type { QueueName } from "./messages.ts";

/** Always empty: an insert fails its check, which is how `ensure` rolls a transaction back. */
export const guards = sqliteTable("guards", { id: integer().primaryKey() }, () => [check("guard_failed", sql`0`)]);

/** One row. */
export const cronRuns = sqliteTable("cronRuns", {
  id: integer().primaryKey(),
  at: integer().notNull(),
  /** When the database's size was last told to the first database. */
  sizeReportedAt: integer().notNull().default(0),
  nearlyFull: integer({ mode: "boolean" }).notNull().default(false),
  /** When the operator is to be told that it is nearly full. Null once they have been. */
  warnAt: integer(),
  /** When cron last looked for trouble to tell the operator of. */
  watchedAt: integer().notNull().default(0),
});

/** What a team's own database knows of it, so that no query of its data needs the control tables. */
export const teamStates = sqliteTable(
  "teamStates",
  {
    id: text().primaryKey(),
    /** `number`, `plan`, `limits` and the suspension are copies, as of this `version` of the team. */
    number: integer().notNull().default(0),
    plan: text().notNull().default("free"),
    /** Null where they are those that a built-in plan comes with. */
    limits: text({ mode: "json" }).$type<PlanLimits>(),
    suspendedAt: integer(),
    suspensionReason: text(),
    version: integer().notNull().default(1),
    /** Set while the last of its rows are copied to another database, and for good once it has left. */
    fenced: integer({ mode: "boolean" }).notNull().default(false),
    movedTo: integer(),
  },
  (table) => [uniqueIndex("teamStates_number").on(table.number)],
);

/** One row while a team is being copied into this database, which says how far that has come. */
export const arrivals = sqliteTable("arrivals", {
  team: integer().primaryKey(),
  revision: integer().notNull().default(0),
  step: text().$type<MoveStep>().notNull().default("copying"),
  tableIndex: integer().notNull().default(0),
  afterRow: integer().notNull().default(0),
  rows: integer().notNull().default(0),
  /** The last entry of the source's change log that has been copied. */
  applied: integer().notNull().default(0),
});

/** The columns of a row that is work to be done. Index `sweepAt` where it is not null. */
export const workColumns = {
  queue: text().$type<QueueName>().notNull(),
  /** When the next step is due. Null when there is none. */
  dueAt: integer(),
  /** When cron enqueues it, should the row still be waiting then. */
  sweepAt: integer(),
  /** How often cron has done so since the last progress. */
  sweeps: integer().notNull().default(0),
};

/** The columns of an audit log, whose key is `teamId` and `serial`. */
export const auditColumns = {
  teamId: text().notNull(),
  /** Counts the team's entries in this table. */
  serial: integer().notNull(),
  action: text().notNull(),
  actorType: text().$type<Actor["type"]>().notNull(),
  actorId: text().notNull(),
  target: text().notNull(),
  detail: text(),
  /** The app may be gone. */
  ofApp: text(),
  createdAt: integer().notNull(),
};
