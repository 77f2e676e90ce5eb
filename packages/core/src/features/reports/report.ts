import { fieldError } from "@shirase/contract/errors";
import { LIMITS } from "@shirase/contract/limits";
import type { Report, ReportQuery, Results } from "@shirase/contract/reports";
import { and, between, eq, inArray, type SQL, sql } from "drizzle-orm";
import type { SQLiteColumn } from "drizzle-orm/sqlite-core";
import { dailyCounts } from "../../apps/daily-counts-schema.ts";
import { sumConversions } from "../../delivery/log/reactions.ts";
import { sumAmounts } from "../../delivery/store/amounts.ts";
import { dailyResults } from "../../delivery/store/result-schema.ts";
import type { Core } from "../../platform/core.ts";
import { DAY, utcDay } from "../../platform/time.ts";

const DEFAULT_DAYS = 30;

type Named = Results & { name: string };

function sumResults(all: Results[]): Results {
  const sum = (field: "sent" | "clicked"): number => all.reduce((total, each) => total + each[field], 0);
  return {
    sent: sum("sent"),
    clicked: sum("clicked"),
    conversions: sumConversions(all.map((each) => each.conversions)),
  };
}

async function sumBy(core: Core, name: SQLiteColumn, where: SQL | undefined): Promise<Named[]> {
  const { sent, clicked, conversions, value } = dailyResults;
  const rows = await core.db
    .select({
      name: sql<string>`${name}`,
      sent: sql<number>`sum(${sent})`,
      clicked: sql<number>`sum(${clicked})`,
      count: sql<number>`sum(${conversions})`,
      values: sql<string>`json_group_array(json(${value})) FILTER (WHERE ${value} <> '{}')`,
    })
    .from(dailyResults)
    .where(where)
    .groupBy(sql`+${name}`);
  return rows.map(({ count, values, ...row }) => ({
    ...row,
    conversions: { count, value: sumAmounts(JSON.parse(values)) },
  }));
}

/** Pushes and clicks of the whole app are in `dailyCounts`, so that a plain send writes nothing for reports. */
async function countsByDay(core: Core, appId: string, from: string, to: string): Promise<Named[]> {
  const { metric, day, count } = dailyCounts;
  const sum = (wanted: "sent" | "clicked"): SQL<number> => sql`sum(iif(${metric} = ${wanted}, ${count}, 0))`;
  const rows = await core.db
    .select({ name: day, sent: sum("sent"), clicked: sum("clicked") })
    .from(dailyCounts)
    .where(and(eq(dailyCounts.appId, appId), inArray(metric, ["sent", "clicked"]), between(day, from, to)))
    .groupBy(day);
  return rows.map((row) => ({ ...row, conversions: { count: 0, value: {} } }));
}

function ranked(rows: Named[]): Report["data"] {
  const named = rows.filter(({ name }) => name !== "").sort((a, b) => b.sent - a.sent || (a.name < b.name ? -1 : 1));
  const rest = [...named.splice(LIMITS.pageSize), ...rows.filter(({ name }) => name === "")];
  return [
    ...named.map(({ name, ...results }) => ({ key: name, ...results })),
    ...(rest.length > 0 ? [{ key: null, ...sumResults(rest) }] : []),
  ];
}

/** It reads daily totals only, so its cost follows the days and keys, and not what was sent. */
export async function readReport(core: Core, appId: string, query: ReportQuery): Promise<Report> {
  const { by, key, to = utcDay(core.now()) } = query;
  const from = query.from ?? utcDay(Math.max(0, Date.parse(to) - (DEFAULT_DAYS - 1) * DAY));
  if (from > to) throw fieldError("INVALID_INPUT", "from", `must not be after to, which is ${to}`);

  const within = (dimension: typeof by | "app"): SQL | undefined =>
    and(eq(dailyResults.appId, appId), eq(dailyResults.dimension, dimension), between(dailyResults.day, from, to));
  const [byKey, ...daily] = await Promise.all([
    sumBy(core, dailyResults.key, within(by)),
    ...(key === undefined
      ? [countsByDay(core, appId, from, to), sumBy(core, dailyResults.day, within("app"))]
      : [sumBy(core, dailyResults.day, and(within(by), eq(dailyResults.key, key)))]),
  ]);
  const days = [...Map.groupBy(daily.flat(), ({ name }) => name)]
    .map(([date, own]) => ({ date, ...sumResults(own) }))
    .sort((a, b) => (a.date < b.date ? -1 : 1));
  return { from, to, by, data: ranked(byKey), total: sumResults(days), days };
}
