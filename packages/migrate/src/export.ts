import type { App } from "@shirase/contract/apps";
import type { Page } from "@shirase/contract/fields";
import { type Api, pagesOf } from "./api.ts";
import { feedRows } from "./feeds.ts";
import { journeyRows } from "./journeys.ts";
import { APP_ZONE_COLUMN, type ExportFormat, type Kind, type Row, WRITERS } from "./own-format.ts";
import { segmentRows } from "./segments.ts";
import { templateRows } from "./templates.ts";

export type ExportCounts = Record<Kind, number>;

export interface ExportOptions {
  format: ExportFormat;
  /** Whether to write the private VAPID keys, without which no device in the file can be reached. */
  keys: boolean;
  onProgress?(counts: ExportCounts): void;
}

export const NOTHING_EXPORTED: ExportCounts = {
  subscription: 0,
  user: 0,
  segment: 0,
  journey: 0,
  template: 0,
  feed: 0,
  schedule: 0,
  vapidKey: 0,
};

/** Other kinds are named only where there are some. */
const ALWAYS_COUNTED = ["subscription", "user", "schedule", "vapidKey"];

export function describeCounts(counts: ExportCounts): string {
  const shown = Object.entries(counts).filter(([kind, count]) => count > 0 || ALWAYS_COUNTED.includes(kind));
  const parts = shown.map(
    ([kind, count]) =>
      `${count.toLocaleString("en")} ${kind === "vapidKey" ? "VAPID key" : kind}${count === 1 ? "" : "s"}`,
  );
  return new Intl.ListFormat("en-GB").format(parts);
}

/** A device with a user is left to that user's row. */
const FOLLOWS_APP_ZONE: Record<Kind, (row: Row) => boolean> = {
  vapidKey: () => false,
  segment: () => false,
  journey: () => false,
  template: () => false,
  feed: () => false,
  user: (row) => !row.timezone && !row.deviceTimezone,
  subscription: (row) => !row.timezone && !row.userId,
  schedule: (row) => !(row.schedule as Row).timezone,
};

/** The text of an export, a page at a time. */
export async function* exportApp(api: Api, { format, keys, onProgress }: ExportOptions): AsyncGenerator<string> {
  const writer = WRITERS[format];
  const { timezone } = await api<App>("GET", "/app");
  const counts = { ...NOTHING_EXPORTED };
  function write(kind: Kind, rows: Row[]): string {
    counts[kind] += rows.length;
    onProgress?.({ ...counts });
    const zoned = rows.map((row) => (FOLLOWS_APP_ZONE[kind](row) ? { ...row, [APP_ZONE_COLUMN]: timezone } : row));
    return writer.write(kind, zoned);
  }

  yield writer.head + write("vapidKey", keys ? (await api<Page<Row>>("GET", "/export/vapid-keys")).data : []);
  yield write("segment", await segmentRows(api));
  yield write("template", await templateRows(api));
  for await (const rows of pagesOf<Row>(api, "/export/users")) yield write("user", rows);
  for await (const rows of pagesOf<Row>(api, "/export/subscriptions")) yield write("subscription", rows);
  yield write("journey", await journeyRows(api));
  yield write("feed", await feedRows(api));
  for await (const rows of pagesOf<Row>(api, "/schedules")) {
    yield write(
      "schedule",
      rows.map(({ nextAt: _, ...schedule }) => ({ schedule })),
    );
  }
}
