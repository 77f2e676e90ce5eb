import { type ExportFile, rowsOf } from "./export-file.ts";

/**
 * Each part writes its row here in its own transaction, so the database itself tells where to go on, and the key
 * refuses a part that comes twice.
 */
export const PROGRESS_TABLE = "restoredParts";

export interface Progress {
  digest: string;
  /** How many of the export's rows are in. */
  rows: number;
  finished: boolean;
}

export interface Part extends Progress {
  sql: string;
}

/** D1 imports up to 5 GB, but is reported to fail on a few hundred thousand statements. This holds a few thousand. */
const PART_BYTES = 16_000_000;
/** D1 refuses a statement of more than 100,000 bytes, and yet exports a longer row as one. */
const STATEMENT_BYTES = 90_000;
/** D1 also refuses one of more than 25,000 instructions, and a value can take several. */
const STATEMENT_VALUES = 3000;
/** Up to four bytes each. */
const PIECE = /.{1,20000}/gsu;
const LITERAL = /'[^']*(?:''[^']*)*'/g;
const SHORT_LITERAL = 1000;

const OWN_TABLES = `CREATE TABLE ${PROGRESS_TABLE} (start INTEGER PRIMARY KEY, digest TEXT, rowCount INTEGER, finished INTEGER);
CREATE TABLE restoredPieces (literal INTEGER, text TEXT);
`;

/**
 * Callers may still hold ids such as `sub_17` from after the backup, and those must never name another device. A team's
 * number skips fewer, since a receipt has only 28 bits for it.
 */
const SKIP_IDS =
  "UPDATE sqlite_sequence SET seq = seq + iif(name = 'teams', 1000000, 100000000) WHERE name <> 'd1_migrations';";

/** The export from the row `start` on, as files that D1 takes. Only one is in memory at a time. */
export async function* partsOf(file: ExportFile, start = 0, partBytes = PART_BYTES): AsyncGenerator<Part> {
  // Indexes precede the rows, since building one over a whole table could outlast D1's 30 seconds.
  let sql = start === 0 ? OWN_TABLES + file.schema : "";
  let bytes = 0;
  let rows = start;

  function cut(finished: boolean): Part {
    const values = [start, `'${file.digest}'`, rows, Number(finished)];
    const whole = `${sql}INSERT INTO ${PROGRESS_TABLE} VALUES (${values});\n`;
    [sql, bytes, start] = ["", 0, rows];
    return { digest: file.digest, rows, finished, sql: whole };
  }

  for await (const [statement, count] of statementsOf(file, start)) {
    sql += `${statement}\n`;
    bytes += Buffer.byteLength(statement);
    rows += count;
    if (bytes >= partBytes) yield cut(false);
  }
  sql += `${file.ending}DROP TABLE restoredPieces;\n${SKIP_IDS}\n`;
  yield cut(true);
}

/** Joins neighbouring rows of a table into one statement, and gives each with its number of rows. */
async function* statementsOf(file: ExportFile, skipped: number): AsyncGenerator<[sql: string, rows: number]> {
  let group = { head: "", tuples: [] as string[], bytes: 0, values: 0 };
  const joined = (): [string, number] => [`${group.head}${group.tuples.join(",")};`, group.tuples.length];

  for await (const row of rowsOf(file)) {
    if (skipped-- > 0) continue;
    const head = row.slice(0, row.indexOf("VALUES") + "VALUES".length);
    const bytes = Buffer.byteLength(row);
    // Commas within texts are counted too, which errs on the safe side.
    const values = row.split(",", STATEMENT_VALUES).length;
    if (head !== group.head || group.bytes + bytes > STATEMENT_BYTES || group.values + values > STATEMENT_VALUES) {
      if (group.tuples.length > 0) yield joined();
      group = { head, tuples: [], bytes: 0, values: 0 };
    }
    if (bytes > STATEMENT_BYTES) {
      yield [inPieces(row), 1];
      continue;
    }
    group.tuples.push(row.slice(head.length, row.lastIndexOf(";")));
    group.bytes += bytes;
    group.values += values;
  }
  if (group.tuples.length > 0) yield joined();
}

/** Sends a row's long texts ahead in pieces, and has the database join them. */
function inPieces(row: string): string {
  const statements: string[] = [];
  const short = row.replace(LITERAL, (literal, at: number) => {
    if (literal.length < SHORT_LITERAL) return literal;
    for (const [piece] of literal.slice(1, -1).replaceAll("''", "'").matchAll(PIECE)) {
      statements.push(`INSERT INTO restoredPieces VALUES (${at}, '${piece.replaceAll("'", "''")}');`);
    }
    return `(SELECT group_concat(text, '' ORDER BY rowid) FROM restoredPieces WHERE literal = ${at})`;
  });
  return [...statements, short, "DELETE FROM restoredPieces;"].join("\n");
}
