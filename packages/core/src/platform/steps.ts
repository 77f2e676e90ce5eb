import { type SQL, sql } from "drizzle-orm";
import type { SQLiteTable } from "drizzle-orm/sqlite-core";
import { transact } from "./commit.ts";
import type { Core } from "./core.ts";

/** D1 has one thread, and every tenant waits while a statement runs. */
export const ROWS_PER_STEP = 1000;

export function firstRows(table: SQLiteTable, where: SQL, limit = ROWS_PER_STEP): SQL {
  return sql`SELECT rowid FROM ${table} WHERE ${where} LIMIT ${limit}`;
}

/** Asking first spares an idle cron run a transaction, and the rows that each of its statements reads to find nothing. */
export async function anyRows({ db }: Core, queries: SQL[]): Promise<boolean> {
  const found = queries.map((query) => sql`EXISTS (${query})`);
  return (await db.all(sql`SELECT 1 WHERE ${sql.join(found, sql` OR `)}`)).length > 0;
}

/** Deletes one step's worth of the matching rows, and returns a row for each. */
export function deleteSome(table: SQLiteTable, where: SQL, limit = ROWS_PER_STEP): SQL {
  return sql`DELETE FROM ${table} WHERE rowid IN (${firstRows(table, where, limit)}) RETURNING 1`;
}

/**
 * Repeats a transaction until it returns no rows. Gives the steps that are left, so 0 means that there is more for the
 * next round: an invocation may make only 1,000 queries.
 */
export async function inSteps(core: Core, steps: number, statements: SQL[]): Promise<number> {
  for (let left = steps; left > 0; left--) {
    const { rows } = await transact(core, statements);
    if (statements.every((statement) => rows(statement).length === 0)) return left;
  }
  return 0;
}
