import type { Page } from "@shirase/contract/fields";
import { type Api, pagesOf } from "./api.ts";
import { type ExportFormat, type Kind, type Row, WRITERS } from "./own-format.ts";

export type ExportCounts = Record<Kind, number>;

export interface ExportOptions {
  format: ExportFormat;
  /** Whether to write the private VAPID keys, without which no device in the file can be reached. */
  keys: boolean;
  onProgress?(counts: ExportCounts): void;
}

export const NOTHING_EXPORTED: ExportCounts = { subscription: 0, user: 0, schedule: 0, vapidKey: 0 };

export function describeCounts(counts: ExportCounts): string {
  const parts = Object.entries(counts).map(
    ([kind, count]) =>
      `${count.toLocaleString("en")} ${kind === "vapidKey" ? "VAPID key" : kind}${count === 1 ? "" : "s"}`,
  );
  return new Intl.ListFormat("en-GB").format(parts);
}

/** The text of an export, a page at a time. */
export async function* exportApp(api: Api, { format, keys, onProgress }: ExportOptions): AsyncGenerator<string> {
  const writer = WRITERS[format];
  const counts = { ...NOTHING_EXPORTED };
  function write(kind: Kind, rows: Row[]): string {
    counts[kind] += rows.length;
    onProgress?.({ ...counts });
    return writer.write(kind, rows);
  }

  yield writer.head + write("vapidKey", keys ? (await api<Page<Row>>("GET", "/export/vapid-keys")).data : []);
  for await (const rows of pagesOf<Row>(api, "/export/users")) yield write("user", rows);
  for await (const rows of pagesOf<Row>(api, "/export/subscriptions")) yield write("subscription", rows);
  for await (const rows of pagesOf<Row>(api, "/schedules")) {
    yield write(
      "schedule",
      rows.map(({ nextAt: _, ...schedule }) => ({ schedule })),
    );
  }
}
