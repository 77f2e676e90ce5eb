import { OTHER_KEYS } from "@shirase/contract/report-words";
import type { Report } from "@shirase/contract/reports";
import { toCsv } from "./own-format.ts";

/** Each currency has a column, so that a spreadsheet's sum never mixes two. */
export function reportCsv({ by, data }: Report): string {
  const currencies = [...new Set(data.flatMap(({ conversions }) => Object.keys(conversions.value)))].sort();
  const rows = data.map(({ key, sent, clicked, conversions: { count, value } }) => [
    key ?? OTHER_KEYS,
    sent,
    clicked,
    count,
    ...currencies.map((currency) => value[currency] ?? 0),
  ]);
  return `\uFEFF${toCsv([[by, "sent", "clicked", "conversions", ...currencies], ...rows])}`;
}
