import { JSONParser, TokenType } from "@streamparser/json";
import { plainName } from "./columns.ts";
import type { FileRecord, Position } from "./records.ts";
import { LONGEST_ROW, tooLong } from "./text.ts";

/** The members under which an API answers with a list. */
const LISTS = new Set(["subscriptions", "subscribers", "players", "devices", "data", "results", "rows", "items"]);
/** These are one value each. Any other object is more columns, such as `keys.auth`. */
const WHOLE = new Set(["tags", "preferences", "schedule"]);
const DEEPEST = 4;

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

const isList = (key: unknown): boolean => typeof key === "string" && LISTS.has(plainName(key));

function holdsList(value: unknown): boolean {
  return isObject(value) && Object.keys(value).some((key) => Array.isArray(value[key]) && isList(key));
}

function toRecord(at: Position, value: unknown): FileRecord {
  if (!isObject(value)) return { ...at, problem: "The row is not a whole JSON object" };
  const [names, values]: [string[], unknown[]] = [[], []];
  function flatten(object: Record<string, unknown>, prefix: string, depth: number): void {
    for (const [key, inner] of Object.entries(object)) {
      if (isObject(inner) && depth < DEEPEST && !WHOLE.has(plainName(key)))
        flatten(inner, `${prefix}${key}.`, depth + 1);
      else values[names.push(prefix + key) - 1] = inner;
    }
  }
  flatten(value, "", 1);
  return { ...at, names, values };
}

/** Either of the first two lines decides, so that one damaged line does not cost the file. */
export function isJsonLines(head: string): boolean {
  const lines = head.trimStart().split(/\s*\n/, 2);
  if (lines[0]?.startsWith("[") || lines[0]?.endsWith("[")) return false;
  return lines.map(parseJson).some((value) => isObject(value) && !holdsList(value));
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

/** A list, an object that holds one, or several of either one after another, as pages of an API are. */
export async function* readJsonDocument(chunks: AsyncIterable<string>): AsyncGenerator<FileRecord> {
  const parser = new JSONParser({ separator: "" });
  const records: FileRecord[] = [];
  const openedAt: number[] = [];
  let [line, began, item, held] = [1, 1, 0, 0];

  parser.onToken = ({ token }) => {
    if (token === TokenType.LEFT_BRACE) openedAt.push(line);
    began = token === TokenType.RIGHT_BRACE ? (openedAt.pop() ?? line) : line;
  };
  parser.onValue = ({ value, parent, stack }) => {
    const listed = Array.isArray(parent) && (stack.length === 1 || (stack.length === 2 && isList(stack[1]?.key)));
    if (!listed && (stack.length > 0 || Array.isArray(value) || holdsList(value))) return;
    records.push(toRecord({ line: began, item: ++item }, value));
    held = 0;
    if (listed) parent.pop();
  };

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
    yield* records.splice(0);
  }
  feed(() => parser.end(), "it is cut off at");
  yield* records;
}
