import { getTableColumns, type SQL, sql } from "drizzle-orm";
import { among, chunked, rowsOf } from "../../platform/sql.ts";
import { belongsToTeam, type TeamTable } from "./tables.ts";

/** A row as SQLite holds it, with its rowid first. */
export type Row = { _rowid_: number } & Record<string, string | number | null>;

export interface Sized {
  row: number;
  bytes: number;
}

/** A page is held in memory several times over, and is one request to D1. */
const BYTES_PER_PAGE = 2_000_000;

const ROWID = sql`rowid`;

/** SQLite knows a value's length without reading it. */
export function bytesOf({ table }: TeamTable): SQL {
  const lengths = Object.values(getTableColumns(table)).map((column) => sql`coalesce(octet_length(${column}), 0)`);
  return sql.join(lengths, sql` + `);
}

/** The first of them, as many as fit a page, and at least one. */
export function onePage<Item extends Pick<Sized, "bytes">>(items: Item[]): Item[] {
  let total = 0;
  return items.filter(({ bytes }, index) => {
    total += bytes;
    return index === 0 || total <= BYTES_PER_PAGE;
  });
}

export function selectWhere(table: TeamTable, teamId: string, where: SQL): SQL<Row> {
  return sql`SELECT rowid AS _rowid_, * FROM ${table.table} WHERE ${where} AND ${belongsToTeam(table, teamId)}`;
}

export function selectSizes(table: TeamTable, teamId: string, rowids: number[]): SQL<Sized> {
  return sql`SELECT rowid AS row, ${bytesOf(table)} AS bytes FROM ${table.table}
    WHERE ${among(ROWID, rowids)} AND ${belongsToTeam(table, teamId)}`;
}

export function selectRows(table: TeamTable, teamId: string, rowids: number[]): SQL<Row> {
  return selectWhere(table, teamId, among(ROWID, rowids));
}

export function deleteRows({ table }: TeamTable, rowids: number[]): SQL[] {
  return rowids.length > 0 ? [sql`DELETE FROM ${table} WHERE ${among(ROWID, rowids)}`] : [];
}

/** A row that one of these displaces from a unique index has changed in the source too, so it will come again. */
export function replaceRows({ table }: TeamTable, rows: Row[]): SQL[] {
  const columns = Object.keys(rows[0] ?? {});
  const list = (items: SQL[]): SQL => sql.join(items, sql`, `);
  const into = sql`INSERT OR REPLACE INTO ${table} (${list(columns.map((name) => sql`${sql.identifier(name)}`))})`;
  const fields = sql.raw(columns.map((_, index) => `value ->> ${index}`).join(", "));
  return chunked(rows.map(Object.values)).map(([first = [], ...rest]) =>
    // As JSON, a row that is near D1's limit would pass it.
    rest.length === 0
      ? sql`${into} VALUES (${list(first.map((value) => sql`${value}`))})`
      : sql`${into} SELECT ${fields} FROM ${rowsOf([first, ...rest])}`,
  );
}
