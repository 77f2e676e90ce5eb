import { createReadStream, createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";

/** D1 refuses a statement of more than 100,000 bytes, and yet exports a longer row as one. */
const LONGEST_STATEMENT = 90_000;
/** Up to four bytes each. */
const PIECE = /.{1,20000}/gsu;
const LITERAL = /'[^']*(?:''[^']*)*'/g;
const SHORT_LITERAL = 1000;

/** Callers may still hold ids such as `sub_17` from after the backup, and those must never name another device. */
const SKIP_IDS = "UPDATE sqlite_sequence SET seq = seq + 100000000 WHERE name <> 'd1_migrations';";

const TABLE = /^CREATE TABLE (?:IF NOT EXISTS )?[`"']?(\w+)/;
const PARENT = /\bREFERENCES [`"']?(\w+)/g;
const AFTER_THE_TABLES = /^(DELETE FROM sqlite_sequence;|CREATE (UNIQUE INDEX|INDEX|TRIGGER|VIEW) )/;
const ROW = "INSERT INTO ";

/**
 * Rewrites an export so that D1 takes it back. It lists tables as they were made, and a row cannot go in before the
 * table that it refers to. The file is read once for each level of parents, and never held in memory.
 */
export async function prepareBackup(source: string, target: string): Promise<void> {
  const levels = await tablesByLevel(source);
  await pipeline(async function* () {
    yield "CREATE TABLE restoredPieces (literal INTEGER, text TEXT);\n";
    // Triggers come last, so that the counters are taken as they were and not counted again.
    for (const tables of [...levels, [undefined]] as (string | undefined)[][]) {
      for await (const [table, line] of linesByTable(source)) {
        if (tables.includes(table)) yield `${Buffer.byteLength(line) > LONGEST_STATEMENT ? inPieces(line) : line}\n`;
      }
    }
    yield `DROP TABLE restoredPieces;\n${SKIP_IDS}\n`;
  }, createWriteStream(target));
}

/** Not `readline`, which in Node 24 also ends a line at U+2028, in the middle of a user's text. */
async function* linesOf(path: string): AsyncGenerator<string> {
  let pending = "";
  for await (const chunk of createReadStream(path, "utf8")) {
    const lines = (chunk as string).split("\n");
    lines[0] = pending + lines[0];
    pending = lines.pop() ?? "";
    yield* lines;
  }
  yield pending;
}

/** Each line with the table whose definition or rows it is part of. An export writes a row on one line. */
async function* linesByTable(path: string): AsyncGenerator<[table: string | undefined, line: string]> {
  let table: string | undefined;
  for await (const read of linesOf(path)) {
    const line = read.replace(/^\uFEFF|\r$/g, "");
    table = AFTER_THE_TABLES.test(line) ? undefined : (TABLE.exec(line)?.[1] ?? table);
    yield [table, line];
  }
}

async function tablesByLevel(path: string): Promise<string[][]> {
  const parents = new Map<string, string[]>();
  let last = "";
  let migrated = false;
  try {
    for await (const [table, line] of linesByTable(path)) {
      last = line.trim() || last;
      migrated ||= table === "d1_migrations" && line.startsWith(ROW);
      if (!table || line.startsWith(ROW)) continue;
      const named = [...line.matchAll(PARENT)].map(([, parent]) => parent as string);
      parents.set(table, [...(parents.get(table) ?? []), ...named.filter((parent) => parent !== table)]);
    }
  } catch (error) {
    throw new Error(`Cannot read the backup: ${(error as Error).message}`);
  }
  if (!migrated || !parents.has("apps")) {
    throw new Error(`${path} is not a whole export of a Shirase database. Make one with \`wrangler d1 export\`.`);
  }
  if (last !== "END;") throw new Error(`${path} is cut short: a whole export ends with the database's triggers.`);

  const levels: string[][] = [];
  while (parents.size > 0) {
    const level = [...parents].flatMap(([table, own]) => (own.some((parent) => parents.has(parent)) ? [] : table));
    if (level.length === 0) throw new Error(`The tables in ${path} refer to each other in a circle.`);
    for (const table of level) parents.delete(table);
    levels.push(level);
  }
  return levels;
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
