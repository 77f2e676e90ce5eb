import type { PayloadFormat } from "@shirase/contract/subscriptions";
import { readAttributes, readCountry } from "./attributes.ts";
import * as cells from "./cells.ts";
import { Rejection, type Warn } from "./cells.ts";
import {
  type ColumnMap,
  type Field,
  hasAddress,
  listNames,
  locate,
  locateAttributes,
  noAddress,
  plainName,
  statusColumns,
} from "./columns.ts";
import { parseJson } from "./json.ts";
import { isObject } from "./json-shapes.ts";
import { APP_ZONE_COLUMN, isOwnColumn, KIND_COLUMN, type Kind, type Row, readOwnRow } from "./own-format.ts";
import { type Position, readRecords } from "./records.ts";
import { type Cell, type Source, type SourceName, sourceOf } from "./sources.ts";
import type { InputFile } from "./text.ts";

export interface ReadOptions {
  map?: ColumnMap;
  /** For another provider's devices, in place of what its service worker is known to read. */
  format?: PayloadFormat;
  /** The key that the file's devices subscribed with, where a row does not say. */
  vapidPublicKey?: string;
  /** The zone of the app that the file goes into. */
  appTimezone?: string;
}

/** What a set of column names means. */
export interface Layout {
  source: SourceName | "Shirase";
  unusedColumns: string[];
  /** The mapped columns that it has. */
  mapped: string[];
  read(values: unknown[], warn: Warn): Reading;
}

/** A row to send, or the reason why not. An unsubscribed row that cannot be sent still names its `endpoint`. */
type Reading =
  { kind: Kind; row: Row; ownerType?: string } | { kind: "skipped" | "rejected"; reason: string; endpoint?: string };

export type Entry = Reading & { at: Position; warnings: string[]; layout?: Layout };

/** JSON rows differ in their members, but not in many ways. */
const LAYOUTS_KEPT = 1000;

function checkColumns(source: Source, names: string[], found: Partial<Record<Field, number>>, csv: boolean): void {
  const plain = names.map(plainName);
  const twice = Object.values(found).find((index) => plain.lastIndexOf(plain[index] as string) !== index);
  if (csv && twice !== undefined) throw new Error(`Two columns are named ${names[twice]}. Remove or rename one.`);
  if (("p256dh" in found && "auth" in found) || "subscription" in found || "expoToken" in found) return;
  if (source.withoutKeys) throw new Error(source.withoutKeys);
  if (csv) {
    throw new Error(
      `No columns hold the keys p256dh and auth (found: ${listNames(names)}). Map them, as in p256dh=COLUMN,auth=COLUMN.`,
    );
  }
}

function foreignLayout(names: string[], csv: boolean, options: ReadOptions): Layout {
  const map = options.map ?? {};
  const plain = names.map(plainName);
  const [source, found, statuses] = [sourceOf(plain), locate(plain, map), statusColumns(plain, map)];
  checkColumns(source, names, found, csv);
  // OneSignal's `timezone` is an offset, which many zones share.
  if (source.name === "OneSignal" && !map.timezone && plain[found.timezone ?? -1] === "timezone") delete found.timezone;
  const attributes = locateAttributes(plain, map);
  const used = [
    ...Object.values(found),
    ...attributes.map(({ index }) => index),
    ...statuses.map(([, index]) => index),
  ];

  const cellsOf =
    (values: unknown[]): Cell =>
    (name) =>
      cells.readText(values[plain.indexOf(name)]);

  function hasLeft(values: unknown[]): boolean {
    return statuses.some(([field, index]) => {
      const [text, column] = [cells.readText(values[index]), names[index] as string];
      if (text === undefined || field === "unsubscribedAt") return text !== undefined;
      if (field !== "notificationTypes") return cells.readFlag(text, column) === (field === "unsubscribed");
      if (Number.isNaN(Number(text))) throw new Rejection(`${column}: must be a number`);
      return Number(text) <= 0;
    });
  }

  function read(values: unknown[], warn: Warn): Reading {
    if (!hasAddress(found)) throw new Rejection(noAddress(names));
    const at = (field: Field): unknown => values[found[field] ?? -1];
    const cell = cellsOf(values);
    const enclosed = parseJson(cells.readText(at("subscription")) ?? "null");
    const whole = isObject(enclosed) ? enclosed : {};
    const keys = isObject(whole.keys) ? whole.keys : whole;

    const given = cells.readText(at("endpoint")) ?? cells.readText(whole.endpoint);
    if (source.isOtherChannel?.(cell, given))
      return { kind: "skipped", reason: "not a browser: mobile, e-mail or SMS" };
    const endpoint = given && !given.includes("://") ? (source.endpointOf?.(cell, given) ?? given) : given;
    const left = hasLeft(values);
    try {
      return readDevice(values, endpoint, keys, left, warn);
    } catch (error) {
      if (!left || !(error instanceof Rejection)) throw error;
      return { kind: "rejected", reason: error.message, endpoint };
    }
  }

  function readDevice(values: unknown[], endpoint: string | undefined, keys: Row, left: boolean, warn: Warn): Reading {
    const at = (field: Field): unknown => values[found[field] ?? -1];
    const p256dh = cells.readKey(at("p256dh") ?? keys.p256dh, "p256dh");
    const auth = cells.readKey(at("auth") ?? keys.auth, "auth");
    const expoToken = endpoint ? undefined : cells.readText(at("expoToken"));
    if (!expoToken && !(endpoint && p256dh && auth)) {
      if (left) return { kind: "skipped", reason: "unsubscribed, and without an endpoint or its keys", endpoint };
      if (!endpoint) throw new Rejection("endpoint: is missing");
      throw new Rejection(`${p256dh ? "auth" : "p256dh"}: is missing, and no push can be encrypted without it`);
    }

    const vapidPublicKey = cells.readText(at("vapidPublicKey")) ?? options.vapidPublicKey;
    const row = {
      ...(expoToken
        ? { expoToken }
        : { endpoint, p256dh, auth, vapidPublicKey, format: options.format ?? source.format }),
      status: left ? "inactive" : "active",
      userId: cells.readUserId(at("userId"), warn),
      tags: cells.readLabels(at("tags"), "tags", warn),
      topics: cells.readLabels(at("topics"), "topics", warn),
      locale: cells.readLocale(at("locale"), warn),
      timezone: cells.readZone(at("timezone"), warn),
      createdAt: cells.readInstant(at("createdAt"), warn),
      lastSeenAt: cells.readInstant(at("lastSeenAt"), warn, "last visit"),
      country: readCountry(at("country"), warn),
      attributes: readAttributes(
        attributes.map(({ name, index }) => [name, values[index]]),
        at("tags"),
        warn,
      ),
    };
    return { kind: "subscription", row, ownerType: row.userId && source.ownerType?.(cellsOf(values)) };
  }

  return {
    source: source.name,
    unusedColumns: names.filter((_, index) => !used.includes(index) && !source.reads?.includes(plain[index] as string)),
    mapped: [...Object.keys(map).filter((field) => field in found), ...attributes.map(({ key }) => key)],
    read,
  };
}

function layoutOf(names: string[], csv: boolean, options: ReadOptions): Layout {
  const indexes = new Map(names.map((name, index) => [plainName(name), index]));
  if (!indexes.has(KIND_COLUMN)) return foreignLayout(names, csv, options);
  return {
    source: "Shirase",
    unusedColumns: names.filter((name) => !isOwnColumn(plainName(name))),
    mapped: [],
    read(values, warn) {
      const cell = (name: string): unknown => values[indexes.get(name) ?? -1];
      const [from, to] = [cells.readZone(cell(plainName(APP_ZONE_COLUMN)), warn), options.appTimezone];
      if (from && to && from !== to) {
        warn(
          `reminders, schedules and quiet hours move from ${from} to this app's zone, ${to}. To keep their times, set the app's zone to ${from}`,
        );
      }
      return readOwnRow(cell, csv);
    },
  };
}

/** Gives one entry for each row of the file. It throws only where the file as a whole cannot be read. */
export async function* readEntries(
  file: InputFile,
  options: ReadOptions = {},
  onRead?: (bytes: number) => void,
): AsyncGenerator<Entry> {
  const layouts = new Map<unknown, Layout>();
  for await (const record of readRecords(file, options.map ?? {}, onRead)) {
    const at = record.item === undefined ? { line: record.line } : { line: record.line, item: record.item };
    if ("problem" in record) {
      yield { kind: "rejected", reason: record.problem, at, warnings: [] };
      continue;
    }
    const { names, values, csv = false } = record;
    const key = csv ? names : names.join("\0");
    const layout = layouts.get(key) ?? layoutOf(names, csv, options);
    if (layouts.size < LAYOUTS_KEPT) layouts.set(key, layout);

    const warnings: string[] = [];
    let reading: Reading;
    try {
      reading = layout.read(values, (message) => warnings.push(message));
    } catch (error) {
      if (!(error instanceof Rejection)) throw error;
      reading = { kind: "rejected", reason: error.message };
    }
    yield { ...reading, at, warnings, layout };
  }
}
