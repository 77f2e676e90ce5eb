import { type LimitWarning, METERS, type Meter, WARNING_LEVELS } from "@shirase/contract/accounts";
import { formatBytes } from "@shirase/contract/bytes";
import type { PlanLimits } from "@shirase/contract/plans";
import type { Usage } from "@shirase/contract/stats";
import { type SQL, sql } from "drizzle-orm";
import type { Statement } from "../platform/commit.ts";
import { bare } from "../platform/sql.ts";
import { limitWarnings } from "./schema.ts";

export const METER_RULES: Record<Meter, { limit: keyof PlanLimits; name: string; beyond: string }> = {
  apps: { limit: "apps", name: "apps", beyond: "no further app can be created" },
  subscribers: { limit: "subscribers", name: "active subscribers", beyond: "new subscribers are turned away" },
  sends: { limit: "monthlySends", name: "monthly sends", beyond: "a notification that does not fit is refused" },
  inboxEntries: { limit: "monthlySends", name: "monthly inbox entries", beyond: "no further entry is stored" },
  events: { limit: "monthlySends", name: "monthly events", beyond: "further events are refused" },
  storage: {
    limit: "storageBytes",
    name: "storage",
    beyond: "new users, reminders, imports and scheduled sends are refused",
  },
};

/** A limit of one is reached by the first use, and a warning would stand on every page from then on. */
function watched(limit: number | null): number | null {
  return limit === 0 || limit === 1 ? null : limit;
}

export function toWarning(reading: Omit<LimitWarning, "message">): LimitWarning {
  const { name, beyond } = METER_RULES[reading.meter];
  const [used, limit] = [reading.used, reading.limit].map((count) =>
    reading.meter === "storage" ? formatBytes(count) : count.toLocaleString("en"),
  );
  const when = reading.level === 100 ? "The limit is reached:" : "At the limit,";
  return { ...reading, message: `Your team has used ${used} of its ${limit} ${name}. ${when} ${beyond}.` };
}

/** The highest level that each meter stands at now. */
export function warningsOf(usage: Usage): LimitWarning[] {
  return METERS.flatMap((meter) => {
    const limit = watched(usage[meter].limit);
    if (limit === null) return [];
    const { used } = usage[meter];
    const level = WARNING_LEVELS.findLast((percent) => used * 100 >= limit * percent);
    return level ? toWarning({ meter, level, used, limit }) : [];
  });
}

/**
 * Belongs in every transaction that raises a meter, after the statements that do. It writes only when `used` first
 * stands at a level, and cron sends the warning from that row. With `month`, that is once a month.
 */
export function watchLimit(
  { teamId, limits }: { teamId: string; limits: PlanLimits },
  meter: Meter,
  used: SQL<number>,
  month = "",
): Statement[] {
  const limit = watched(limits[METER_RULES[meter].limit]);
  if (limit === null) return [];
  const row = limitWarnings;
  return [
    sql`INSERT INTO ${limitWarnings} (${bare(row.teamId, row.meter, row.month, row.allowance, row.level, row.used, row.dueAt)})
        SELECT ${teamId}, ${meter}, ${month}, ${limit}, levels.value, reading.value, 0
        FROM (SELECT ${used} AS value) AS reading, json_each(${JSON.stringify(WARNING_LEVELS)}) AS levels
        WHERE reading.value * 100 >= ${limit} * levels.value
        ON CONFLICT DO NOTHING`,
  ];
}

export function toUsage(
  { plan, limits }: { plan: string; limits: PlanLimits },
  month: string,
  used: Record<Meter, number>,
): Usage {
  const meters = METERS.map((meter) => [meter, { used: used[meter], limit: limits[METER_RULES[meter].limit] }]);
  return { plan, month, ...Object.fromEntries(meters) };
}
