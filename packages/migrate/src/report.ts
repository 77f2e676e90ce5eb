import type { Position } from "./records.ts";
import type { Entry } from "./rows.ts";
import type { Survey } from "./survey.ts";

export interface RejectedRow extends Position {
  reason: string;
}

/** The rows of which the same thing is to be said, and the first of them. */
export interface RowGroup extends RejectedRow {
  rows: number;
}

/** `rows` = `created` + `updated` + `unchanged` + `skipped` + `rejected`. */
export interface ImportReport {
  source: Survey["source"];
  /** Nothing was stored. */
  dryRun: boolean;
  rows: number;
  created: number;
  updated: number;
  unchanged: number;
  skipped: number;
  rejected: number;
  /** The first thousand. */
  rejectedRows: RejectedRow[];
  skippedRows: RowGroup[];
  /** Rows that are imported, but not just as the file has them. */
  warnings: RowGroup[];
  unusedColumns: string[];
  /** The devices are another provider's, and the app has no imported VAPID key to reach them with. */
  needsKey: boolean;
  /** Why the file does not fit the plan. */
  overLimit: string | null;
}

const KEPT = 1000;

export function describePosition({ line, item }: Position): string {
  return item === undefined ? `line ${line}` : `line ${line}, item ${item}`;
}

export function newReport({ source, rows, unusedColumns }: Survey, dryRun: boolean): ImportReport {
  const counts = { rows, created: 0, updated: 0, unchanged: 0, skipped: 0, rejected: 0 };
  const lists = { rejectedRows: [], skippedRows: [], warnings: [], unusedColumns };
  return { source, dryRun, ...counts, ...lists, needsKey: false, overLimit: null };
}

export function reject(report: ImportReport, row: RejectedRow, onRejected?: (row: RejectedRow) => void): void {
  if (report.rejected++ < KEPT) report.rejectedRows.push(row);
  onRejected?.(row);
}

function addTo(groups: RowGroup[], at: Position, reason: string): void {
  const group = groups.find((each) => each.reason === reason);
  if (group) group.rows++;
  else if (groups.length < KEPT) groups.push({ ...at, reason, rows: 1 });
}

export function noteRow(report: ImportReport, entry: Entry): void {
  if (entry.kind === "skipped") {
    report.skipped++;
    addTo(report.skippedRows, entry.at, entry.reason);
  } else {
    for (const warning of entry.warnings) addTo(report.warnings, entry.at, warning);
  }
}
