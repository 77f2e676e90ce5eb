import { ShiraseError } from "@shirase/contract/errors";
import { type Query, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { SQLiteAsyncDialect } from "drizzle-orm/sqlite-core";
import type { Control, Core } from "./core.ts";
import { fenceOf, followMove, TeamFenced } from "./fence.ts";
import { guards } from "./schema.ts";
import { enqueue, type WakeRow } from "./wakes.ts";

/** A Drizzle query that has not been awaited, or raw SQL. Give raw SQL the type of its rows: `sql<Row>`. */
export type Statement = SQLWrapper;

type RowsOf<Of> = Of extends SQL<infer Row> ? Row[] : Awaited<Of>;

export interface Transaction {
  /** False if a guard rolled it back. */
  ok: boolean;
  /** The name of that guard. */
  failedGuard?: string;
  /** What one of its statements returned. A transaction that was rolled back has no rows. */
  rows<Of extends Statement>(statement: Of): RowsOf<Of>;
  /** The work that its statements returned through `waking`. Of a row written twice, the later write counts. */
  wakes: WakeRow[];
}

/** How Drizzle's own `batch` decodes a query's result. That one cannot bind the parameters of raw SQL. */
interface Decodable {
  _prepare(): Prepared;
}

interface Prepared {
  getQuery(): Query;
  mapResult(result: D1Result, isFromBatch: true): unknown;
}

const dialect = new SQLiteAsyncDialect();
const CONTENTION_TRIES = 20;
const FENCE = "teamUnfenced";
const READ = /^\s*select\b/i;

/**
 * A guard: it rolls the whole transaction back unless `condition` holds at this point in it, since D1 has no
 * interactive transactions. The name is used as a malformed JSON path, the one error of SQLite's that quotes a value.
 */
export function ensure(name: string, condition: SQL): Statement {
  const path = `guard_failed:${name}`;
  return sql`INSERT INTO ${guards} SELECT json_extract('{}', ${path})
    WHERE (${condition}) IS NOT TRUE`;
}

type Effect<Row> = (core: Core, rows: Row[]) => Promise<void>;

const effects = new WeakMap<Statement, Effect<unknown>>();

/** Has `effect` run with the query's rows once a team's transaction that holds it has committed. It must not throw. */
export function onCommit<Row>(query: SQL<Row>, effect: Effect<Row>): Statement {
  effects.set(query, effect as Effect<unknown>);
  return query;
}

function rolledBack(failedGuard: string): Transaction {
  const rows = (): never => {
    throw new Error(`The guard ${failedGuard} rolled the transaction back.`);
  };
  return { ok: false, failedGuard, rows, wakes: [] };
}

function prepare(statement: Statement): Prepared {
  if ("_prepare" in statement) return (statement as Decodable)._prepare();
  const query = dialect.sqlToQuery(statement.getSQL());
  return { getQuery: () => query, mapResult: ({ results }) => results };
}

function committed(statements: Statement[], prepared: Prepared[], results: D1Result<object>[]): Transaction {
  const wakes = results.flatMap((result) => result.results).filter((row): row is WakeRow => "wake" in row);
  function rows<Of extends Statement>(statement: Of): RowsOf<Of> {
    const index = statements.indexOf(statement);
    return prepared[index]?.mapResult(results[index] as D1Result, true) as RowsOf<Of>;
  }
  return { ok: true, rows, wakes: [...new Map(wakes.map((row) => [`${row.wake} ${row.id}`, row])).values()] };
}

async function run(handle: Control | Core, statements: Statement[]): Promise<Transaction> {
  const prepared = statements.map(prepare);
  const queries = prepared.map((each) => each.getQuery());
  const fence = handle.side === "team" ? fenceOf(handle) : undefined;
  const fenced = fence !== undefined && queries.some((query) => !READ.test(query.sql));
  // It comes first: in a database that the team has left, any other guard may fail for want of rows.
  if (fenced) queries.unshift(prepare(ensure(FENCE, fence)).getQuery());
  const d1 = handle.db.$client;
  try {
    const results = await d1.batch<object>(queries.map((query) => d1.prepare(query.sql).bind(...query.params)));
    return committed(statements, prepared, fenced ? results.slice(1) : results);
  } catch (error) {
    const [, guard] = /guard_failed:(\w+)/.exec(error instanceof Error ? error.message : "") ?? [];
    if (guard === undefined) throw error;
    return rolledBack(guard);
  }
}

/**
 * Runs the statements as one transaction. Every write goes through here, so every write has its handle's actor and
 * meets its team's fence. A team that has moved took its ids and revisions along, so the statements follow it unchanged.
 */
export async function transact(handle: Control | Core, statements: Statement[]): Promise<Transaction> {
  if (statements.length === 0) return committed([], [], []);
  const transaction = await run(handle, statements);
  if (handle.side === "control") return transaction;
  for (const statement of transaction.ok ? statements.filter((each) => effects.has(each)) : [])
    await effects.get(statement)?.(handle, transaction.rows(statement as SQL));
  if (transaction.failedGuard !== FENCE) return transaction;
  if (!(await followMove(handle))) throw new TeamFenced();
  return transact(handle, statements);
}

/** The outbox: `transact`, then enqueue each row of work that a statement returned through `waking`. */
export async function commit(handle: Control | Core, statements: Statement[]): Promise<Transaction> {
  const transaction = await transact(handle, statements);
  if (handle.side === "team") await enqueue(handle, transaction.wakes);
  return transaction;
}

/** Commits one statement, and gives what it returned. */
export async function commitOne<Of extends Statement>(handle: Control | Core, statement: Of): Promise<RowsOf<Of>> {
  return (await commit(handle, [statement])).rows(statement);
}

/** The rows of several queries of one shape, in one round trip. */
export async function selectAll<Row>(core: Core, queries: SQL<Row>[]): Promise<Row[]> {
  const { rows } = await transact(core, queries);
  return queries.flatMap((query) => rows(query) as Row[]);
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
