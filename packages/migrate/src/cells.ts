import { Locale, Name, TimeZone } from "@shirase/contract/fields";
import { LIMITS } from "@shirase/contract/limits";
import { millisecondsOf } from "./dates.ts";
import { parseJson } from "./json.ts";
import { isObject } from "./json-shapes.ts";

/** Thrown for a row that cannot be imported. */
export class Rejection extends Error {}

/** Says that a row is imported without one of its details. The text is the same for each such row, so they add up. */
export type Warn = (message: string) => void;

const YES = /^(t|true|y|yes|on|1|1\.0|active|enabled|subscribed)$/i;
const NO = /^(f|false|n|no|off|0|0\.0|inactive|disabled|unsubscribed|expired|deleted|revoked)$/i;
/** What databases write for no value. */
const NULL = /^(|NULL|null|\\N)$/;

export function readText(cell: unknown): string | undefined {
  const text = typeof cell === "object" ? JSON.stringify(cell) : String(cell ?? "").trim();
  return NULL.test(text) ? undefined : text;
}

/** A guess could send to someone who has left, so an unknown word rejects the row. */
export function readFlag(cell: unknown, column: string): boolean | undefined {
  const text = readText(cell);
  if (text === undefined) return undefined;
  if (YES.test(text) || NO.test(text)) return YES.test(text);
  throw new Rejection(`${column}: "${text.slice(0, 40)}" must be true or false`);
}

export function readKey(cell: unknown, field: string): string | undefined {
  const text = readText(cell);
  if (!text || !/^[#=]/.test(text)) return text;
  throw new Rejection(`${field}: a spreadsheet took this key for a formula. Import the file as it was exported`);
}

export function readUserId(cell: unknown, warn: Warn): string | undefined {
  const text = readText(cell);
  if (text === undefined) return undefined;
  if (typeof cell === "object") throw new Rejection("userId: must be text or a number");
  if (typeof cell === "number" && !Number.isSafeInteger(cell))
    throw new Rejection("userId: is too large a number to be read exactly. Put it in quotes");
  if (/^\d([.,]\d+)?E\+\d+$/i.test(text))
    throw new Rejection(`userId: a spreadsheet rounded it to ${text}. Import the file as it was exported`);
  // pandas writes a column of whole numbers so, once one of its cells is empty.
  if (!/^[1-9]\d*\.0$/.test(text)) return text;
  warn("user id such as 7.0 read as 7");
  return text.slice(0, -2);
}

/** What a cell holds as JSON, if it is that. Ruby prints a hash with arrows, and Python quotes with apostrophes. */
export function structureOf(cell: unknown): unknown {
  const text = typeof cell === "string" ? cell.trim() : undefined;
  if (text === undefined || !/^[[{]/.test(text)) return cell;
  return parseJson(text) ?? parseJson(text.replace(/" ?=> ?/g, '":').replaceAll("'", '"'));
}

function labelsIn(cell: unknown): (string | undefined)[] | undefined {
  if (Array.isArray(cell)) return cell.map(readText);
  if (isObject(cell)) {
    return Object.entries(cell).map(([key, value]) => (readText(value) ? `${key}:${readText(value)}` : key));
  }
  const text = readText(cell) ?? "";
  if (!/^[[{]/.test(text)) return text.split(/[,;|]/).map(readText);
  const parsed = structureOf(text);
  if (parsed) return labelsIn(parsed);
  const [, postgresArray] = /^\{([^:{}=]*)\}$/.exec(text) ?? [];
  return postgresArray?.split(",").map((label) => readText(label.replaceAll('"', "")));
}

/** A list in any common spelling. Keys with values, as OneSignal has them, become `key:value`. */
export function readLabels(cell: unknown, field: "tags" | "topics", warn: Warn): string[] | undefined {
  const given = labelsIn(cell)?.filter((label) => label !== undefined);
  if (!given) return void warn(`${field} left out: they are neither a list nor keys with values`);
  const labels = given.filter((label) => Name.safeParse(label).success);
  if (labels.length < given.length)
    warn(`some ${field} left out: one can have ${LIMITS.nameLength} characters, and no control character`);
  if (labels.length > LIMITS.labels) warn(`${field} after the first ${LIMITS.labels} left out`);
  return labels.length > 0 ? labels.slice(0, LIMITS.labels) : undefined;
}

export function readLocale(cell: unknown, warn: Warn): string | undefined {
  const text = readText(cell);
  return text && (Locale.safeParse(text).data ?? void warn("language left out: it is no tag such as en or pt-BR"));
}

export function readZone(cell: unknown, warn: Warn): string | undefined {
  const text = readText(cell);
  return text && (TimeZone.safeParse(text).data ?? void warn("zone left out: it is no name such as Asia/Tokyo"));
}

export function readInstant(cell: unknown, warn: Warn, what = "date of subscribing"): string | undefined {
  const text = readText(cell);
  if (text === undefined) return undefined;
  const time = millisecondsOf(text);
  if (!Number.isNaN(time)) return new Date(time).toISOString();
  return void warn(`${what} left out: it has no reading, or two. Write its year first, as in 2024-02-01 09:00`);
}
