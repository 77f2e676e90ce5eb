import type { ColumnMap } from "./columns.ts";
import { readCsv } from "./csv.ts";
import { isJsonLines, readJsonDocument, readJsonLines } from "./json.ts";
import { type InputFile, readText } from "./text.ts";

export interface Position {
  /** Where the row begins, from 1. */
  line: number;
  /** Its place in a JSON list, which may be all on one line. */
  item?: number;
}

/** One row of a file of any format. The rows of a CSV file share one `names`. */
export type FileRecord = Position & ({ names: string[]; values: unknown[]; csv?: true } | { problem: string });

/** Enough to hold a title and a header, or the first of JSON Lines. */
const HEAD_LENGTH = 65_536;

/** The format is told from the content, since a download's name often says nothing. */
export async function* readRecords(
  file: InputFile,
  map: ColumnMap,
  onRead?: (bytes: number) => void,
): AsyncGenerator<FileRecord> {
  const rest = readText(file, onRead);
  try {
    let head = "";
    while (head.length < HEAD_LENGTH) {
      const next = await rest.next();
      if (next.done) break;
      head += next.value;
    }
    async function* all(): AsyncGenerator<string> {
      yield head;
      yield* rest;
    }

    if (head.trim() === "") throw new Error("The file is empty.");
    if (!/^\s*(\{|\[\s*[{\]])/.test(head)) yield* readCsv(head, all(), map);
    else yield* isJsonLines(head, map) ? readJsonLines(all()) : readJsonDocument(all(), map);
  } finally {
    await rest.return(undefined);
  }
}
