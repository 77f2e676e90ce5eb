import { ShiraseError } from "@shirase/contract/errors";
import { type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { SQLiteAsyncDialect } from "drizzle-orm/sqlite-core";
import type { Core } from "./core.ts";
import { enqueue, type WakeRow } from "./wakes.ts";

/** A Drizzle query that has not been awaited, or raw SQL. */
export type Statement = SQLWrapper;
export type Row = Record<string, unknown>;

const dialect = new SQLiteAsyncDialect();
const CONTENTION_TRIES = 20;

/** Rolls the whole transaction back unless `condition` holds at this point in it. D1 has no interactive transactions. */
export function ensure(condition: SQL): Statement {
  return sql`INSERT INTO guards (id) SELECT NULL WHERE (${condition}) IS NOT TRUE`;
}

/** Runs the statements as one transaction. Gives all the rows that they return, or null if an `ensure` failed. */
export async function transact(core: Core, statements: Statement[]): Promise<Row[] | null> {
  if (statements.length === 0) return [];
  const d1 = core.db.$client;
  const prepared = statements.map((statement) => {
    const query = dialect.sqlToQuery(statement.getSQL());
    return d1.prepare(query.sql).bind(...query.params);
  });
  try {
    return (await d1.batch<Row>(prepared)).flatMap(({ results }) => results);
  } catch (error) {
    if (error instanceof Error && error.message.includes("guard_failed")) return null;
    throw error;
  }
}

/** The work among a transaction's rows. Where it wrote a row twice, the later write counts. */
export function wakesIn(rows: Row[]): WakeRow[] {
  const wakes = rows.filter((row): row is Row & WakeRow => "wake" in row);
  return [...new Map(wakes.map((row) => [`${row.wake} ${row.id}`, row])).values()];
}

/** The outbox: `transact`, then enqueue each row of work that a statement returned through `waking`. */
export async function commit(core: Core, statements: Statement[]): Promise<Row[] | null> {
  const rows = await transact(core, statements);
  if (rows) await enqueue(core, wakesIn(rows));
  return rows;
}

/** Repeats a read-then-commit for as long as it gives null, which says that another writer came first. */
export async function untilCommitted<Result>(attempt: () => Promise<Result | null>): Promise<Result> {
  for (let tries = 0; tries < CONTENTION_TRIES; tries++) {
    const result = await attempt();
    if (result !== null) return result;
  }
  throw new ShiraseError("RATE_LIMITED", "Too many requests are changing the same thing at once. Try again.", {
    retryAfter: 1,
  });
}
