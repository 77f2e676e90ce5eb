/// <reference path="./papaparse.d.ts" />
import Papa from "papaparse";
import { type ColumnMap, hasAddress, locate, noAddress, plainName, statusColumns } from "./columns.ts";
import type { FileRecord } from "./records.ts";
import { LONGEST_ROW, tooLong } from "./text.ts";

interface Header {
  names: string[];
  delimiter: string;
  /** The lines above it, such as a title. */
  above: string[];
}

const DELIMITERS = [",", ";", "\t", "|"];
const TITLE_LINES = 50;
const ENDPOINT = /https?:\/\/\S{60}/;

/** The line, and the separator, that give the most known columns. */
function findHeader(lines: string[], map: ColumnMap): Header {
  if (lines.some((line) => /^(CREATE TABLE|INSERT INTO) /.test(line)))
    throw new Error("The file is an SQL dump. Export the table as CSV with its column names, or as JSON.");
  const readings = lines.flatMap((line, index) =>
    DELIMITERS.map((delimiter) => {
      const names = Papa.parse(line.trimEnd(), { delimiter }).data[0] ?? [];
      const found = locate(names.map(plainName), map);
      return { names, delimiter, index, known: hasAddress(found) ? Object.keys(found).length : 0 };
    }),
  );
  const best = readings.reduce((a, b) => (b.known > a.known ? b : a));
  if (best.known > 0) return { ...best, above: lines.slice(0, best.index) };
  const json = lines.findIndex((line) => /^\s*(\[?\s*\{\s*("|$)|\[\s*$)/.test(line));
  if (json > 0) throw new Error(`The file has JSON from line ${json + 1}, and other text above it. Remove that text.`);
  throw new Error(`${noAddress(readings.reduce((a, b) => (b.names.length > a.names.length ? b : a)).names)}.`);
}

function count(text: string, character: string): number {
  let found = 0;
  for (let at = text.indexOf(character); at >= 0; at = text.indexOf(character, at + 1)) found++;
  return found;
}

async function* readCells(
  chunks: AsyncIterable<string>,
  { delimiter, above }: Header,
  newline: "\n" | "\r",
): AsyncGenerator<[line: number, cells: string[]]> {
  const parser = new Papa.Parser({ delimiter, newline });
  let line = above.length + 1;
  let skip = above.reduce((length, text) => length + text.length + 1, 0);
  let pending = "";

  function* parse(last: boolean): Generator<[number, string[]]> {
    const { data, errors, meta } = parser.parse(pending, 0, !last);
    pending = pending.slice(meta.cursor);
    for (const [row, cells] of data.entries()) {
      // Nobody can tell which of the lines after it are rows of their own.
      if (errors[0]?.row === row)
        throw new Error(`The row at line ${line} has a quote that is not closed, or not doubled.`);
      yield [line, cells];
      line += cells.reduce((lines, cell) => lines + count(cell, newline), 1);
    }
    if (pending.length > LONGEST_ROW) throw tooLong(line);
  }

  for await (const chunk of chunks) {
    pending += chunk.slice(skip);
    skip = 0;
    yield* parse(false);
  }
  pending += newline;
  yield* parse(true);
}

/** `head` is the first of `chunks`. */
export async function* readCsv(
  head: string,
  chunks: AsyncIterable<string>,
  map: ColumnMap,
): AsyncGenerator<FileRecord> {
  const newline = /\r[^\n]/.test(head.slice(0, head.search(/\n|$/) + 1)) ? "\r" : "\n";
  const header = findHeader(head.split(newline, TITLE_LINES), map);
  const { names } = header;
  const plainNames = names.map(plainName);
  const lastStatus = statusColumns(plainNames, map).at(-1)?.[1] ?? -1;
  const isHeader = (cells: string[]): boolean => plainNames.every((name, at) => name === plainName(cells[at] ?? ""));

  for (const [index, text] of header.above.entries())
    if (ENDPOINT.test(text)) yield { line: index + 1, problem: "The row stands above the header" };
  for await (const [line, cells] of readCells(chunks, header, newline)) {
    cells.push((cells.pop() ?? "").replace(/\r$/, ""));
    const filled = cells.findLastIndex((cell) => cell.trim() !== "") + 1;
    // Files that were joined have a header each.
    if (filled === 0 || isHeader(cells)) continue;
    if (filled <= names.length && cells.length > lastStatus) yield { line, names, values: cells, csv: true };
    else yield { line, problem: `The row has ${cells.length} cells, and the header has ${names.length}` };
  }
}
