import { type SQL, type SQLWrapper, sql } from "drizzle-orm";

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
