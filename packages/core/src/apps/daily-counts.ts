import type { ReasonCode } from "@shirase/contract/reasons";
import { sql } from "drizzle-orm";
import type { Statement } from "../platform/commit.ts";
import { bare, excluded, rowsOf } from "../platform/sql.ts";
import { utcDay } from "../platform/time.ts";
import type { Metric } from "./daily-counts-schema.ts";
import { dailyCounts } from "./daily-counts-schema.ts";

export interface Count<Of extends Metric = Metric> {
  metric: Of;
  reason: ReasonCode | "";
  count: number;
}

export function addDailyCounts(appId: string, time: number, counts: Count[]): Statement[] {
  if (counts.length === 0) return [];
  const { metric, day, reason, count } = dailyCounts;
  return [
    sql`INSERT INTO ${dailyCounts} (${bare(dailyCounts.appId, metric, day, reason, count)})
        SELECT ${appId}, value ->> 'metric', ${utcDay(time)}, value ->> 'reason', value ->> 'count' FROM ${rowsOf(counts)} WHERE true
        ON CONFLICT DO UPDATE SET ${bare(count)} = ${count} + ${excluded(count)}`,
  ];
}
