import { explain, type ReasonCode } from "@shirase/contract/reasons";
import type { DailyStats, Stats } from "@shirase/contract/stats";
import { and, desc, eq, gt, gte, inArray, type SQL, sql } from "drizzle-orm";
import type { Core } from "../platform/core.ts";
import { DAY, utcDay } from "../platform/time.ts";
import type { App } from "./app.ts";
import { dailyCounts, type Metric } from "./daily-counts-schema.ts";
import { audienceCounts } from "./schema.ts";
import { readUsage } from "./usage.ts";

const METRICS: Metric[] = ["subscribers", "sent", "failed", "gone", "skipped", "missed", "displayed", "clicked"];
const UNSENT: Metric[] = ["failed", "gone", "skipped", "missed"];

const sum = (rows: { count: number }[]): number => rows.reduce((all, { count }) => all + count, 0);

async function subscribersByService(core: Core, app: App): Promise<{ services: Stats["services"]; active: number }> {
  const subscribers = sql<number>`sum(${audienceCounts.active})`;
  const services = await core.db
    .select({ service: audienceCounts.service, subscribers })
    .from(audienceCounts)
    .where(and(eq(audienceCounts.appId, app.id), gt(audienceCounts.active, 0)))
    .groupBy(audienceCounts.service)
    .orderBy(desc(subscribers));
  return { services, active: services.reduce((all, row) => all + row.subscribers, 0) };
}

export async function readStats(core: Core, app: App): Promise<Stats> {
  const totalOf = (metric: Metric): SQL =>
    sql`(SELECT coalesce(sum(${dailyCounts.count}), 0) FROM ${dailyCounts}
      WHERE ${dailyCounts.appId} = ${app.id} AND ${dailyCounts.metric} = ${metric})`;
  const [{ services, active }, usage, totals] = await Promise.all([
    subscribersByService(core, app),
    readUsage(core, app),
    core.db.get<Pick<Stats, "totalSent" | "totalFailed">>(
      sql`SELECT ${totalOf("sent")} AS totalSent, ${totalOf("failed")} AS totalFailed`,
    ),
  ]);
  return { activeSubscribers: active, ...totals, monthlySent: usage.sends.used, services, usage };
}

/** Oldest day first, ending today (UTC). */
export async function readDailyStats(core: Core, app: App, days: number): Promise<DailyStats> {
  const dates = Array.from({ length: days }, (_, index) => utcDay(core.now() - (days - 1 - index) * DAY));
  const [{ active }, rows] = await Promise.all([
    subscribersByService(core, app),
    core.db
      .select()
      .from(dailyCounts)
      .where(
        and(eq(dailyCounts.appId, app.id), inArray(dailyCounts.metric, METRICS), gte(dailyCounts.day, dates[0] ?? "")),
      ),
  ]);
  const cells = Map.groupBy(rows, ({ day, metric }) => `${day} ${metric}`);

  let subscribers = active - sum(rows.filter(({ metric }) => metric === "subscribers"));
  const data = dates.map((date) => {
    const of = (metric: Metric): number => sum(cells.get(`${date} ${metric}`) ?? []);
    subscribers += of("subscribers");
    return {
      date,
      subscribers,
      sent: of("sent"),
      failed: of("failed"),
      gone: of("gone"),
      skipped: of("skipped"),
      missed: of("missed"),
      displayed: of("displayed"),
      clicked: of("clicked"),
    };
  });

  const causes = Map.groupBy(
    rows.filter(({ metric }) => UNSENT.includes(metric)),
    ({ metric, reason }) => `${metric} ${reason}`,
  );
  const reasons = [...causes].map(([cause, counts]) => {
    const [outcome, code] = cause.split(" ") as [Metric, ReasonCode];
    return { outcome, code, ...explain(code), count: sum(counts) };
  });
  return {
    data,
    nextCursor: null,
    reasons: reasons.filter(({ count }) => count > 0).sort((a, b) => b.count - a.count),
  };
}
