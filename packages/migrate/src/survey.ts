import { findRepeats } from "./repeats.ts";
import { type Entry, type Layout, type ReadOptions, readEntries } from "./rows.ts";
import type { InputFile } from "./text.ts";

/** What must be known of the whole file before its first row is stored. */
export interface Survey {
  source: Layout["source"];
  rows: number;
  /** No more rows than these can count toward the plan. */
  active: number;
  /** By row, from 0. */
  overruled: Uint8Array;
  /** Whether user ids come from several models, so that `User` 1 and `Admin` 1 must be told apart. */
  severalOwnerTypes: boolean;
  unusedColumns: string[];
}

const COLUMNS_LISTED = 100;

export function isActive(entry: Entry): boolean {
  return entry.kind === "subscription" && entry.row.status !== "inactive" && !entry.row.inactiveReason;
}

function identityOf(entry: Entry): string | undefined {
  if (!("row" in entry)) return entry.endpoint;
  if (entry.kind === "user") return `user ${entry.row.userId}`;
  const address = entry.row.endpoint ?? entry.row.expoToken;
  return typeof address === "string" ? address : undefined;
}

/** Reads the file to its end, so that one that is damaged anywhere is refused before anything is stored. */
export async function surveyFile(
  file: InputFile,
  options: ReadOptions,
  onRead: (bytes: number, rows: number) => void,
): Promise<Survey> {
  const repeats = findRepeats();
  const [unused, mapped] = [new Set<string>(), new Set<string>()];
  let [rows, active, severalOwnerTypes] = [0, 0, false];
  let [source, layout, ownerType]: [Survey["source"]?, Layout?, string?] = [];

  for await (const entry of readEntries(file, options, (bytes) => onRead(bytes, rows))) {
    rows++;
    if (isActive(entry)) active++;
    repeats.add(identityOf(entry), !isActive(entry));
    if ("row" in entry && entry.ownerType) {
      ownerType ??= entry.ownerType;
      severalOwnerTypes ||= entry.ownerType !== ownerType;
    }
    if (!entry.layout || entry.layout === layout) continue;
    layout = entry.layout;
    if (source === undefined || source === "Web Push") source = layout.source;
    for (const field of layout.mapped) mapped.add(field);
    for (const name of layout.unusedColumns) if (name.trim() && unused.size < COLUMNS_LISTED) unused.add(name.trim());
  }

  if (rows === 0) throw new Error("The file has no rows.");
  for (const [field, column] of Object.entries(options.map ?? {})) {
    if (!mapped.has(field)) throw new Error(`${field} is mapped to "${column}", but the file has no such column.`);
  }
  const overruled = repeats.overruled();
  return { source: source ?? "Web Push", rows, active, overruled, severalOwnerTypes, unusedColumns: [...unused] };
}
