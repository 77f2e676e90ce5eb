import { type ColumnMap, hasAddress, locate, plainName, statusColumns } from "./columns.ts";

type JsonObject = Record<string, unknown>;

/** The members under which an API answers with a list, or a database tool puts a table, such as `push_subscriptions`. */
const LIST = /^(data|results|rows|items|records|players)$|(subscription|subscriber|device)s?$/;
/** These are one value each. Any other object is more columns, such as `keys.auth`. */
const WHOLE = new Set(["tags", "attributes", "preferences", "segment", "template", "journey", "feed", "schedule"]);
const DEEPEST = 4;
/** A `status` that speaks of an API's answer, and not of a person. */
const ANSWERED = /^(ok|success|true|2\d\d)$/i;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** MongoDB's exports wrap a value in its type, as in `{"$oid": "…"}`. */
function unwrapped(value: unknown): unknown {
  const inner = isObject(value) ? (value.$oid ?? value.$date ?? value.$numberLong ?? value.$numberInt) : undefined;
  return inner === undefined ? value : unwrapped(inner);
}

export function flatten(row: JsonObject): { names: string[]; values: unknown[] } {
  const [names, values]: [string[], unknown[]] = [[], []];
  function add(object: JsonObject, prefix: string, depth: number): void {
    for (const [key, given] of Object.entries(object)) {
      const inner = unwrapped(given);
      if (isObject(inner) && depth < DEEPEST && !WHOLE.has(plainName(key))) add(inner, `${prefix}${key}.`, depth + 1);
      else values[names.push(prefix + key) - 1] = inner;
    }
  }
  add(row, "", 1);
  return { names, values };
}

export const isList = (key: unknown): boolean => typeof key === "string" && LIST.test(plainName(key));

/** A row may have a list of its own, under a name such as `data`. */
export function isRow(value: unknown, map: ColumnMap): boolean {
  if (!isObject(value)) return false;
  const { names, values } = flatten(value);
  return hasAddress(locate(names.filter((_, at) => !Array.isArray(values[at])).map(plainName), map));
}

/** An object around a list of rows, or one of the two with which phpMyAdmin begins a file. */
export function isEnvelope(value: unknown, map: ColumnMap): value is JsonObject {
  if (!isObject(value)) return false;
  const holdsList = Object.keys(value).some((key) => Array.isArray(value[key]) && isList(key));
  return (holdsList || value.type === "header" || value.type === "database") && !isRow(value, map);
}

/** Rows are taken out of their list as they come, so what a user's document says around them would be lost. */
export function checkEnvelope(envelope: JsonObject, line: number, map: ColumnMap): void {
  const { names, values } = flatten(envelope);
  const plain = names.map((name, at) => (name === "status" && ANSWERED.test(`${values[at]}`) ? "" : plainName(name)));
  const lost = locate(plain, map).userId ?? statusColumns(plain, map)[0]?.[1];
  if (lost === undefined) return;
  throw new Error(
    `The object at line ${line} has ${names[lost]} beside its list of subscriptions, where it would be lost. Put it in each of them.`,
  );
}
