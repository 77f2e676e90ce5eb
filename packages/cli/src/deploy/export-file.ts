import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";

/** One database as `wrangler d1 export` writes it. Only the rows are too many to hold in memory. */
export interface ExportFile {
  path: string;
  /** Tells this export from any other, whatever its line ends. */
  digest: string;
  /** The tables and their indexes. */
  schema: string;
  /** The tables, grouped so that each comes after those that it refers to. */
  levels: string[][];
  rowCount: number;
  /** The sequences, and the triggers, which would count the rows again if they came before them. */
  ending: string;
}

type Section = "schema" | "rows" | "ending";

const TABLE = /^CREATE TABLE (?:IF NOT EXISTS )?[`"']?(\w+)/;
const INDEX = /^CREATE (UNIQUE )?INDEX /;
const ENDING = /^(DELETE FROM sqlite_sequence;|ANALYZE |CREATE (TRIGGER|VIEW) )/;
const ROW = /^INSERT INTO [`"']?(\w+)/;
const PARENT = /\bREFERENCES [`"']?(\w+)/g;

/** Reads the whole file once, and refuses one that is not a whole export. */
export async function surveyExport(path: string, leftOut: string[]): Promise<ExportFile> {
  const hash = createHash("sha256");
  const parents = new Map<string, string[]>();
  const kept = { schema: "", ending: "" };
  let rowCount = 0;
  let last = "";
  let migrated = false;
  try {
    for await (const [section, table, line] of sectionsOf(path)) {
      if (line.trim()) last = line.trim();
      hash.update(`${line}\n`);
      if (!section || (table && leftOut.includes(table))) continue;
      if (section === "rows") {
        rowCount++;
        migrated ||= table === "d1_migrations";
        continue;
      }
      kept[section] += `${line}\n`;
      if (!table) continue;
      const named = [...line.matchAll(PARENT)].map(([, parent]) => parent as string);
      parents.set(table, [...(parents.get(table) ?? []), ...named.filter((parent) => parent !== table)]);
    }
  } catch (error) {
    throw new Error(`Cannot read the backup: ${(error as Error).message}`);
  }
  if (!migrated || !parents.has("apps")) {
    throw new Error(`${path} is not a whole export of a Shirase database. Make one with \`shirase backup\`.`);
  }
  if (last !== "END;") throw new Error(`${path} is cut short: a whole export ends with the database's triggers.`);
  return { path, digest: hash.digest("hex"), ...kept, levels: levelsOf(path, parents), rowCount };
}

/** A statement for each row, parents first. The export lists tables as they were made, so it is read once a level. */
export async function* rowsOf({ path, levels }: ExportFile): AsyncGenerator<string> {
  for (const tables of levels) {
    for await (const [section, table, line] of sectionsOf(path)) {
      if (section === "rows" && tables.includes(table as string)) yield line;
    }
  }
}

/** Each line with its section, and the table that it defines or fills. An export writes a row on one line. */
async function* sectionsOf(path: string): AsyncGenerator<[Section | undefined, string | undefined, string]> {
  let section: Section | undefined;
  let table: string | undefined;
  let pending = "";

  function classify(read: string): [Section | undefined, string | undefined, string] {
    const line = read.replace(/^\uFEFF/, "").replace(/\r$/, "");
    const filled = section && section !== "ending" && ROW.exec(line);
    if (filled) return ["rows", filled[1], line];
    if (TABLE.test(line) || INDEX.test(line)) [section, table] = ["schema", TABLE.exec(line)?.[1]];
    else if (ENDING.test(line)) [section, table] = ["ending", undefined];
    return [section, table, line];
  }

  // Not `readline`, which in Node 24 also ends a line at U+2028, in the middle of a user's text.
  for await (const chunk of createReadStream(path, "utf8")) {
    const lines = (chunk as string).split("\n");
    lines[0] = pending + lines[0];
    pending = lines.pop() ?? "";
    yield* lines.map(classify);
  }
  if (pending) yield classify(pending);
}

function levelsOf(path: string, parents: Map<string, string[]>): string[][] {
  const levels: string[][] = [];
  while (parents.size > 0) {
    const level = [...parents].flatMap(([table, own]) => (own.some((parent) => parents.has(parent)) ? [] : table));
    if (level.length === 0) throw new Error(`The tables in ${path} refer to each other in a circle.`);
    for (const table of level) parents.delete(table);
    levels.push(level);
  }
  return levels;
}
