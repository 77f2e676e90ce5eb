import { FINAL_OUTCOMES, type FinalOutcome } from "@shirase/contract/notifications";
import type { SQL } from "drizzle-orm";
import { and, eq, sql } from "drizzle-orm";
import type { SQLiteUpdateSetSource } from "drizzle-orm/sqlite-core";
import { addDailyCounts, type Count } from "../../apps/daily-counts.ts";
import { raise } from "../../apps/events.ts";
import type { Statement } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { rowsOf } from "../../platform/sql.ts";
import { utcDay } from "../../platform/time.ts";
import type { Delivery } from "./deliveries.ts";
import { notifications } from "./schema.ts";

export type DeliveryStatus = Pick<Delivery, "outcome" | "code">;

/** How the final outcomes differ between two states of some deliveries. */
export function difference(before: DeliveryStatus[], after: DeliveryStatus[]): Count<FinalOutcome>[] {
  const counts = new Map<string, Count<FinalOutcome>>();
  function add({ outcome, code }: DeliveryStatus, amount: number): void {
    if (outcome === "pending") return;
    const key = `${outcome} ${code}`;
    counts.set(key, { metric: outcome, reason: code, count: (counts.get(key)?.count ?? 0) + amount });
  }
  for (const status of before) add(status, -1);
  for (const status of after) add(status, 1);
  return [...counts.values()].filter(({ count }) => count !== 0);
}

export function total(counts: Count<FinalOutcome>[], ...outcomes: FinalOutcome[]): number {
  return counts.reduce((sum, { metric, count }) => sum + (outcomes.includes(metric) ? count : 0), 0);
}

/** New outcomes of one notification. A delivery counts on the day on which it was planned. */
export interface Tally {
  id: string;
  plannedAt: number;
  counts: Count<FinalOutcome>[];
}

const added = (field: FinalOutcome | "id" | "total" | "any"): SQL => sql.raw(`(added.value ->> '${field}')`);
const after = (outcome: FinalOutcome): SQL => sql`${notifications[outcome]} + ${added(outcome)}`;
const complete = (settled: SQL[]): SQL =>
  sql`(${notifications.dueAt} IS NULL AND ${notifications.planned} = ${sql.join(settled, sql` + `)})`;

const COMPLETE_NOW = complete(FINAL_OUTCOMES.map((outcome) => sql`${notifications[outcome]}`));
const FINISHING = sql`+${notifications.finishedAt} IS NULL AND ${complete(FINAL_OUTCOMES.map(after))}`;
const COUNTERS = Object.fromEntries(FINAL_OUTCOMES.map((outcome) => [outcome, after(outcome)]));
const DONE_EVENT = sql`json_object('id', ${notifications.id}, 'notificationId', ${notifications.id},
  'status', iif(${notifications.canceledAt} IS NULL, 'done', 'canceled'),
  'counts', json_object('targeted', ${notifications.planned}, 'pending', 0,
    ${sql.join(
      FINAL_OUTCOMES.map((outcome) => sql`${outcome}, ${after(outcome)}`),
      sql`, `,
    )}))`;

function dailyWrites(appId: string, tallies: Tally[]): Statement[] {
  return [...Map.groupBy(tallies, ({ plannedAt }) => utcDay(plannedAt)).values()].flatMap((ofDay) => {
    const byCause = Map.groupBy(
      ofDay.flatMap(({ counts }) => counts),
      ({ metric, reason }) => `${metric} ${reason}`,
    );
    const sums = [...byCause.values()].map((alike) => ({
      ...(alike[0] as Count),
      count: total(alike, ...FINAL_OUTCOMES),
    }));
    return addDailyCounts(appId, (ofDay[0] as Tally).plannedAt, sums);
  });
}

/**
 * Adds outcomes to the counters of an app and its notifications, and marks each finished or, after a replay, unfinished.
 * One that finishes is written once, with its counters; the others leave the index of `finishedAt` alone.
 */
export function tally(core: Core, appId: string, tallies: Tally[]): Statement[] {
  const rows = [...Map.groupBy(tallies, ({ id }) => id)].map(([id, own]) => {
    const counts = own.flatMap((each) => each.counts);
    const byOutcome = FINAL_OUTCOMES.map((outcome) => [outcome, total(counts, outcome)]);
    return { id, total: total(counts, ...FINAL_OUTCOMES), any: counts.length > 0, ...Object.fromEntries(byOutcome) };
  });
  const list = sql`${rowsOf(rows)} AS added`;
  const named = eq(notifications.id, added("id"));
  const update = (set: SQLiteUpdateSetSource<typeof notifications>, where: SQL): Statement =>
    core.db.update(notifications).set(set).from(list).where(and(named, where));
  // Only what the statement before has finished can be finished and gain outcomes.
  const notYetCounted = sql`${added("any")} AND (${notifications.finishedAt} IS NULL OR ${added("total")} <= 0)`;
  return [
    raise(
      core,
      appId,
      "notification.done",
      sql`SELECT ${DONE_EVENT} AS data FROM ${list} CROSS JOIN ${notifications} ON ${named}
      WHERE ${FINISHING} AND (${notifications.planned} > 0 OR ${notifications.occurrence} IS NULL)`,
    ),
    update({ ...COUNTERS, finishedAt: core.now() }, FINISHING),
    ...(rows.some((row) => row.any) ? [update(COUNTERS, notYetCounted)] : []),
    ...(rows.some((row) => row.total < 0) ? [update({ finishedAt: null }, sql`NOT ${COMPLETE_NOW}`)] : []),
    ...dailyWrites(appId, tallies),
  ];
}
