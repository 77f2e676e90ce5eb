import { formatRate, formatValue, OTHER_KEYS } from "@shirase/contract/report-words";
import { DIMENSIONS, type Report, type Results } from "@shirase/contract/reports";
import type { App } from "../../apps/app.ts";
import type { OutgoingEmail } from "../../control/mailer.ts";
import type { Core } from "../../platform/core.ts";
import { DAY, utcDay } from "../../platform/time.ts";
import { readReport } from "./report.ts";

const ROWS_SHOWN = 5;

function describe({ sent, clicked, conversions: { count, value } }: Results): string {
  const worth = formatValue(value);
  const [pushes, clicks, converted] = [sent, clicked, count].map((number) => number.toLocaleString("en"));
  return `${pushes} sent, ${clicks} clicked (${formatRate(clicked, sent)}), ${converted} converted${worth && ` for ${worth}`}`;
}

function table({ by, data }: Report): string[] {
  const rows = data.slice(0, ROWS_SHOWN).map((row) => `- ${row.key ?? OTHER_KEYS}: ${describe(row)}`);
  return rows.length > 0 ? [[`By ${by}, most sent first:`, ...rows].join("\n")] : [];
}

/** For the seven days that end at `weekEnd`, which is a midnight (UTC). */
export async function weeklyEmail(core: Core, app: App, weekEnd: number): Promise<OutgoingEmail> {
  const week = (end: number): { from: string; to: string } => ({ from: utcDay(end - 7 * DAY), to: utcDay(end - DAY) });
  const { from, to } = week(weekEnd);
  const before = await readReport(core, app.id, { ...week(weekEnd - 7 * DAY), by: "campaign" });
  const reports: Report[] = [];
  for (const by of DIMENSIONS) reports.push(await readReport(core, app.id, { from, to, by }));
  const page = `${core.settings.publicUrl}/apps/${app.id}/reports`;
  const paragraphs = [
    `From ${from} to ${to}: ${describe((reports[0] as Report).total)}.\nThe week before: ${describe(before.total)}.`,
    ...reports.flatMap(table),
    `See the whole report:\n${page}?from=${from}&to=${to}`,
    "You get this message because you asked for it. To stop it, turn off the weekly report on that page.",
  ];
  return {
    kind: "report",
    subject: `${app.name}: your pushes from ${from} to ${to}`,
    text: `${paragraphs.join("\n\n")}\n`,
  };
}
