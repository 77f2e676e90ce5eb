import { formatRate, formatValue, OTHER_KEYS } from "@shirase/contract/report-words";
import type { AudienceHealth, Report, ReportQuery } from "@shirase/sdk";
import { type Command, Option } from "commander";
import { connect } from "../client.ts";
import { command, group } from "../command.ts";
import { once } from "../flags.ts";
import { clipped, show, table, time } from "../output.ts";

function describeReport({ from, to, by, data, total }: Report): string[] {
  const rows = [...data, { ...total, key: "(all pushes)" }];
  return [
    `From ${from} to ${to} (UTC)`,
    ...table(rows, {
      [by]: (row) => clipped(row.key ?? OTHER_KEYS),
      sent: (row) => row.sent,
      clicked: (row) => row.clicked,
      rate: (row) => formatRate(row.clicked, row.sent),
      conversions: (row) => row.conversions.count,
      worth: (row) => formatValue(row.conversions.value) || null,
    }),
  ];
}

function describeHealth({ sends, weeks, throttled }: AudienceHealth): string[] {
  return [
    ...throttled.map(({ service, until }) => `Warning: ${service} has asked this app to wait, until ${time(until)}.`),
    ...table(sends, {
      "sent at": (row) => time(row.sentAt),
      title: (row) => clipped(row.title),
      sent: (row) => row.sent,
      rate: (row) => formatRate(row.clicked, row.sent),
      unsubscribed: (row) => row.unsubscribed,
      "found gone": (row) => row.gone,
    }),
    "",
    ...table(weeks, {
      "week from": (row) => row.from,
      subscribers: (row) => row.subscribers,
      sent: (row) => row.sent,
      rate: (row) => formatRate(row.clicked, row.sent),
    }),
  ];
}

export function reportsCommand(): Command {
  const examples = ["reports --by label", "reports --from 2027-01-01 --to 2027-03-31 --csv > campaigns.csv"];
  const results = command("results", "Show pushes, clicks and conversions", examples)
    .option("--by <group>", "campaign (the default), category or label", once)
    .option("--from <date>", "the first day (UTC); 29 days before the last by default", once)
    .option("--to <date>", "the last day; today by default", once)
    .addOption(new Option("--csv", "print CSV, for a spreadsheet").conflicts("json"))
    .action(async (flags: Partial<ReportQuery> & { json?: boolean; csv?: boolean }) => {
      const report = await connect().reports.get({ by: flags.by, from: flags.from, to: flags.to });
      if (!flags.csv) return show(flags, report, describeReport);
      const { reportCsv } = await import("@shirase/migrate/report-csv");
      process.stdout.write(reportCsv(report));
    });

  const health = command("health", "Show what recent sends cost in devices", ["reports health"]).action(
    async (flags: { json?: boolean }) => show(flags, await connect().reports.audienceHealth(), describeHealth),
  );
  return group("reports", "Show what pushes earned, and what they cost the audience", [results, health]);
}
