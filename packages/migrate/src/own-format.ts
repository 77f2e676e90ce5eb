/// <reference path="./papaparse.d.ts" />
import Papa from "papaparse";
import { Rejection } from "./cells.ts";
import { plainName } from "./columns.ts";
import { parseJson } from "./json.ts";

/** An export is one table. This column says what each row is, and tells the file apart from other providers'. */
export const KIND_COLUMN = "shirase";

/** On each row that has no zone of its own, and so follows its app's. */
export const APP_ZONE_COLUMN = "appTimezone";

const PROFILE = ["userId", "timezone", "locale", "tags", "preferences", "createdAt"] as const;
const DEVICE = ["endpoint", "p256dh", "auth", "vapidPublicKey", "expoToken", "deviceId", "format"] as const;

const AUDIENCE = ["attributes", "country", "lastSeenAt", "lastClickedAt"] as const;

/** In the order in which they must be imported. */
const KINDS = {
  vapidKey: ["publicKey", "privateKey"],
  segment: ["segment"],
  template: ["template"],
  user: [...PROFILE, "deviceTimezone", "deviceLocale", "reminders", "attributes"],
  subscription: [...DEVICE, "status", "inactiveReason", ...PROFILE, "topics", "browserLocale", ...AUDIENCE],
  feed: ["feed"],
  schedule: ["schedule"],
  journey: ["journey"],
} as const;

export type Kind = keyof typeof KINDS;
export type Row = Record<string, unknown>;

const { subscription, user, schedule, vapidKey } = KINDS;
const COLUMNS = [
  ...new Set([
    KIND_COLUMN,
    ...subscription,
    ...user,
    ...schedule,
    ...vapidKey,
    APP_ZONE_COLUMN,
    ...KINDS.segment,
    ...KINDS.template,
    ...KINDS.journey,
    ...KINDS.feed,
  ]),
];
const PLAIN_NAMES = new Map(COLUMNS.map((column) => [column, plainName(column)]));
const JSON_COLUMNS = new Set([
  "tags",
  "topics",
  "journey",
  "attributes",
  "preferences",
  "reminders",
  "segment",
  "template",
  "feed",
  "schedule",
]);
const NULLABLE = new Set(["userId", "timezone", "locale", "browserLocale", "inactiveReason"]);

/** What a spreadsheet would run. It gets an apostrophe in front, and so does an apostrophe, so that it can be undone. */
const FORMULA = /^(\s*[=+\-@＝＋－＠]|['\t\r\n])/;

export const isOwnColumn = (plain: string): boolean => [...PLAIN_NAMES.values()].includes(plain);

export function toCsv(rows: unknown[][]): string {
  return rows.length > 0 ? `${Papa.unparse(rows, { quotes: true, escapeFormulae: FORMULA })}\r\n` : "";
}

export const WRITERS = {
  jsonl: {
    head: "",
    write: (kind: Kind, rows: Row[]): string =>
      rows.map((row) => `${JSON.stringify({ [KIND_COLUMN]: kind, ...row })}\n`).join(""),
  },
  csv: {
    // Without the byte-order mark, Excel reads the file in a local encoding.
    head: `\uFEFF${toCsv([COLUMNS])}`,
    write(kind: Kind, rows: Row[]): string {
      const cell = (row: Row, column: string): unknown =>
        column === KIND_COLUMN ? kind : JSON_COLUMNS.has(column) ? JSON.stringify(row[column]) : row[column];
      return toCsv(rows.map((row) => COLUMNS.map((column) => cell(row, column))));
    },
  },
};

export type ExportFormat = keyof typeof WRITERS;

function fromCsv(column: string, cell: string | undefined): unknown {
  if (cell === undefined) return undefined;
  if (cell === "") return NULLABLE.has(column) ? null : undefined;
  const text = cell.startsWith("'") && FORMULA.test(cell.slice(1)) ? cell.slice(1) : cell;
  if (!JSON_COLUMNS.has(column)) return text;
  const value = parseJson(text);
  if (value === undefined) throw new Rejection(`${column}: is not valid JSON`);
  return value;
}

/** Text is taken exactly, spaces and all. The server checks the values. */
export function readOwnRow(cell: (plain: string) => unknown, csv: boolean): { kind: Kind; row: Row } {
  const kind = cell(KIND_COLUMN) as Kind;
  if (!Object.hasOwn(KINDS, kind))
    throw new Rejection(`${KIND_COLUMN}: must be one of ${Object.keys(KINDS).join(", ")}`);
  const row: Row = {};
  for (const column of KINDS[kind]) {
    const given = cell(PLAIN_NAMES.get(column) as string);
    const value = csv ? fromCsv(column, given as string | undefined) : given;
    if (value !== undefined) row[column] = value;
  }
  return { kind, row };
}
