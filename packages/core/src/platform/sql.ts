import { getTableColumns, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import type { SQLiteColumn, SQLiteTable } from "drizzle-orm/sqlite-core";

/** A list as a table with the column `value`. It takes one bound parameter, of the hundred that D1 allows. */
export function rowsOf(list: readonly unknown[]): SQL {
  return sql`json_each(${JSON.stringify(list)})`;
}

export function among(column: SQLWrapper, list: readonly (string | number)[]): SQL {
  return sql`${column} IN (SELECT value FROM ${rowsOf(list)})`;
}

/** A range, which an index serves. D1 refuses LIKE patterns over 50 bytes, and a pattern would need escaping. */
export function startsWith(column: SQLWrapper, prefix: string): SQL {
  return sql`(${column} >= ${prefix} AND ${column} < ${`${prefix}\u{10FFFF}`})`;
}

/** Keeps a bound list or a stored row well under D1's 2,000,000 bytes, even at three bytes a character. */
const CHUNK_CHARACTERS = 600_000;

/** Splits a list into runs that each fit one bound parameter. */
export function chunked<Item>(
  items: Item[],
  maxItems = Number.POSITIVE_INFINITY,
  sizeOf: (item: Item) => number = jsonLength,
): Item[][] {
  const chunks: Item[][] = [];
  let room = 0;
  for (const item of items) {
    const size = sizeOf(item);
    if (size > room || chunks.at(-1)?.length === maxItems) {
      chunks.push([]);
      room = CHUNK_CHARACTERS;
    }
    chunks.at(-1)?.push(item);
    room -= size;
  }
  return chunks;
}

function jsonLength(value: unknown): number {
  return JSON.stringify(value).length;
}

/** Inserts rows that all have the same keys, as one statement. The caller keeps them within one parameter. */
export function insertAll<Table extends SQLiteTable>(table: Table, rows: Table["$inferInsert"][]): SQL {
  const names = Object.keys(rows[0] ?? {});
  const columns = sql.join(
    names.map((name) => sql.identifier(name)),
    sql`, `,
  );
  const fields = sql.raw(names.map((name) => `value ->> '${name}'`).join(", "));
  return sql`INSERT INTO ${table} (${columns}) SELECT ${fields} FROM ${rowsOf(rows)}`;
}

/** Inserts rows of any number, or updates them where `key` is taken. Lists and objects are stored as JSON. */
export function upsert<Row extends object>(table: SQLiteTable, key: (keyof Row & string)[], rows: Row[]): SQL[] {
  const columns = Object.keys(rows[0] ?? {});
  const target = sql.join(
    key.map((name) => sql.identifier(name)),
    sql`, `,
  );
  const changes = columns
    .filter((name) => !key.some((part) => part === name))
    .map((name) => `"${name}" = excluded."${name}"`);
  return chunked(rows).map(
    (chunk) => sql`${insertAll(table, chunk)} WHERE true
                   ON CONFLICT (${target}) DO UPDATE SET ${sql.raw(changes.join(", "))}`,
  );
}

/** Columns without their table's name, as the left side of a SET and the column list of an INSERT need them. */
export function bare(...columns: SQLiteColumn[]): SQL {
  return sql.join(
    columns.map(({ name }) => sql.identifier(name)),
    sql`, `,
  );
}

/** The value that an upsert's INSERT would have written to the column. */
export function excluded(column: SQLiteColumn): SQL {
  return sql`excluded.${bare(column)}`;
}

/** Some of a table's columns, as a selection. */
export function pickColumns<Table extends SQLiteTable, Name extends keyof Table["_"]["columns"]>(
  table: Table,
  names: Name[],
): Pick<Table["_"]["columns"], Name> {
  const columns = getTableColumns(table);
  return Object.fromEntries(names.map((name) => [name, columns[name]])) as Pick<Table["_"]["columns"], Name>;
}
