import { formatBytes } from "@shirase/contract/bytes";
import type { DailyStats, Stats } from "@shirase/sdk";
import type { Command } from "commander";
import { connect } from "../client.ts";
import { command } from "../command.ts";
import { wholeNumber } from "../flags.ts";
import { aligned, show, table } from "../output.ts";

const figure = (count: number): string => count.toLocaleString("en");

/** For a service that is older than this command, which lacks some meters. */
export const NOT_METERED = { used: 0, limit: null };

export function used({ used, limit }: Stats["usage"]["sends"], format = figure): string {
  return limit === null ? format(used) : `${format(used)} of ${format(limit)}`;
}

export function statsCommand(): Command {
  return command("stats", "Show totals and the use of the plan", ["stats", "stats --days 7"])
    .option("--days <number>", "show each of the last days (UTC) instead, and why pushes were not sent", wholeNumber)
    .action(async (flags: { json?: boolean; days?: number }) => {
      const { stats } = connect();
      if (flags.days) show(flags, await stats.daily({ days: flags.days }), describeDays);
      else show(flags, await stats.get(), describeTotals);
    });
}

function describeTotals({ activeSubscribers, totalSent, totalFailed, services, usage }: Stats): string[] {
  return aligned([
    ["Active subscribers", figure(activeSubscribers)],
    ...services.flatMap(({ service, subscribers }) => (subscribers ? [[`  ${service}`, figure(subscribers)]] : [])),
    ["Sent", figure(totalSent)],
    ["Failed", figure(totalFailed)],
    ["", ""],
    ["The team's plan", usage.plan],
    ["  apps", used(usage.apps)],
    ["  subscribers", used(usage.subscribers)],
    [`  sends in ${usage.month}`, used(usage.sends)],
    ["  inbox entries", used(usage.inboxEntries)],
    ["  events", used(usage.events ?? NOT_METERED)],
    ["  storage", used(usage.storage ?? NOT_METERED, formatBytes)],
  ]);
}

function describeDays({ data, reasons }: DailyStats): string[] {
  const counts = ["subscribers", "sent", "failed", "gone", "skipped", "missed", "clicked"] as const;
  const days = aligned([
    ["DATE", ...counts.map((name) => name.toUpperCase())],
    ...data.map((day) => [day.date, ...counts.map((name) => figure(day[name]))]),
  ]);
  if (reasons.length === 0) return days;
  return [
    ...days,
    "",
    ...table(reasons, { count: (row) => figure(row.count), outcome: (row) => row.outcome, why: (row) => row.reason }),
  ];
}
