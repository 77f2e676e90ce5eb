import { JSONParser, TokenType } from "@streamparser/json";
import type { ColumnMap } from "./columns.ts";
import { checkEnvelope, flatten, isEnvelope, isList, isObject, isRow } from "./json-shapes.ts";
import type { FileRecord, Position } from "./records.ts";
import { LONGEST_ROW, tooLong } from "./text.ts";

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function toRecord(at: Position, value: unknown): FileRecord {
  return { ...at, ...(isObject(value) ? flatten(value) : { problem: "The row is not a whole JSON object" }) };
}

/** Either of the first two lines decides, so that one damaged line does not cost the file. */
export function isJsonLines(head: string, map: ColumnMap): boolean {
  const lines = head.trimStart().split(/\s*\n/, 2);
  if (lines[0]?.startsWith("[") || lines[0]?.endsWith("[")) return false;
  return lines.map(parseJson).some((value) => isObject(value) && !isEnvelope(value, map));
}

export async function* readJsonLines(chunks: AsyncIterable<string>): AsyncGenerator<FileRecord> {
  let [line, pending] = [0, ""];
  function* read(texts: string[]): Generator<FileRecord> {
    for (const text of texts) {
      line++;
      if (text.trim() !== "") yield toRecord({ line }, parseJson(text.trim().replace(/,$/, "")));
    }
  }
  for await (const chunk of chunks) {
    const texts = chunk.split("\n");
    texts[0] = pending + texts[0];
    pending = texts.pop() ?? "";
    yield* read(texts);
    if (pending.length > LONGEST_ROW) throw tooLong(line + 1);
  }
  yield* read([pending]);
}

/** A list of rows or of envelopes, an envelope, or several of these one after another, as pages of an API are. */
export async function* readJsonDocument(chunks: AsyncIterable<string>, map: ColumnMap): AsyncGenerator<FileRecord> {
  const parser = new JSONParser({ separator: "" });
  const records: FileRecord[] = [];
  const envelopes: [Record<string, unknown>, line: number][] = [];
  const openedAt: number[] = [];
  let [line, began, item, held] = [1, 1, 0, 0];
  let lastList: unknown;

  parser.onToken = ({ token }) => {
    if (token === TokenType.LEFT_BRACE) openedAt.push(line);
    began = token === TokenType.RIGHT_BRACE ? (openedAt.pop() ?? line) : line;
  };
  parser.onValue = ({ value, parent, stack }) => {
    const { length: depth, 1: root, [depth - 1]: holder } = stack;
    const outermost = depth === 0 ? !Array.isArray(value) : depth === 1 && Array.isArray(parent);
    const inEnvelope =
      Array.isArray(parent) &&
      (depth === 2 || (depth === 3 && Array.isArray(root?.value))) &&
      isList(holder?.key) &&
      (parent === lastList || !isRow(holder?.value, map));
    if (!outermost && !inEnvelope) return;
    if (inEnvelope) lastList = parent;
    if (outermost && isEnvelope(value, map)) envelopes.push([value, began]);
    else records.push(toRecord({ line: began, item: ++item }, value));
    held = 0;
    if (Array.isArray(parent)) parent.pop();
  };

  function* finished(): Generator<FileRecord> {
    for (const [envelope, at] of envelopes.splice(0)) checkEnvelope(envelope, at, map);
    yield* records.splice(0);
  }

  function feed(write: () => void, problem: string): void {
    try {
      write();
    } catch (cause) {
      throw new Error(`The file is not valid JSON: ${problem} line ${line}, after ${item} rows.`, { cause });
    }
  }

  for await (const chunk of chunks) {
    for (const [index, text] of chunk.split("\n").entries()) {
      if (index > 0) {
        feed(() => parser.write("\n"), "it breaks off at");
        line++;
      }
      held += text.length;
      feed(() => parser.write(text), "it has a mistake at");
    }
    if (held > LONGEST_ROW) throw tooLong(line);
    yield* finished();
  }
  feed(() => parser.end(), "it is cut off at");
  yield* finished();
}
