import { type SQL, type SQLWrapper, sql } from "drizzle-orm";
import type { SQLiteColumn, SQLiteTable } from "drizzle-orm/sqlite-core";
import { apps } from "./schema.ts";

/**
 * A duty's first round takes the oldest rows, which costs nothing when there are none. If it was full, the next one
 * shares out the backlog. Later ones go by age again: looking through the backlog in each would cost its square.
 */
export const SHARED_ROUND = 1;
/** How far into a backlog that round looks for other teams. Every tenant waits while it does. */
const ROWS_LOOKED_AT = 30_000;

type AppTable = SQLiteTable & { appId: SQLiteColumn };

function teamOfApp(appId: SQLWrapper): SQL {
  return sql`(SELECT ${apps.teamId} FROM ${apps} WHERE ${apps.id} = ${appId})`;
}

/**
 * A round's rows, of those that `due` selects in the order of `at` and with their `team`. The shared round takes each
 * team's oldest, then each one's second, and so on.
 */
export function inTurns<Row>(due: SQL, limit: number, round: number): SQL<Row> {
  if (round !== SHARED_ROUND) return sql`${due} LIMIT ${limit}`;
  return sql`SELECT * FROM (${due} LIMIT ${ROWS_LOOKED_AT})
    ORDER BY row_number() OVER (PARTITION BY team ORDER BY at), at LIMIT ${limit}`;
}

export interface DueRows {
  where: SQL | undefined;
  /** Leads an index, and its table is the one that is read. */
  at: SQLiteColumn;
  /** By default, that of the row's `appId`. */
  team?: SQLWrapper;
}

/** The rowids of a round's share of a table's due rows. */
export function rowsInTurns({ where, at, team }: DueRows, limit: number, round: number): SQL<{ row: number }> {
  const owner = team ?? teamOfApp((at.table as AppTable).appId);
  const due = sql`SELECT rowid AS row, ${at} AS at, ${owner} AS team FROM ${at.table} WHERE ${where} ORDER BY ${at}`;
  return sql`SELECT row FROM (${inTurns(due, limit, round)})`;
}
