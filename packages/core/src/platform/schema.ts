import { sql } from "drizzle-orm";
import { check, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { QueueName } from "./wakes.ts";

/** Always empty: an insert fails its check, which is how `ensure` rolls a transaction back. */
export const guards = sqliteTable("guards", { id: integer().primaryKey() }, () => [check("guard_failed", sql`0`)]);

/** One row. */
export const cronRuns = sqliteTable("cronRuns", { id: integer().primaryKey(), at: integer().notNull() });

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
