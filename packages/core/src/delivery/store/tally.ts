import { FINAL_OUTCOMES, type FinalOutcome } from "@shirase/contract/notifications";
import { and, eq, sql } from "drizzle-orm";
import { addDailyCounts, type Count } from "../../apps/daily-counts.ts";
import { raise } from "../../apps/events.ts";
import type { Statement } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import type { Delivery } from "./deliveries.ts";
import type { NotificationRow } from "./schema.ts";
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

const OUTCOME_COUNTS = FINAL_OUTCOMES.map((outcome) => sql`${outcome}, ${notifications[outcome]}`);
const DONE_EVENT = sql`json_object('id', ${notifications.id}, 'notificationId', ${notifications.id},
  'status', iif(${notifications.canceledAt} IS NULL, 'done', 'canceled'),
  'counts', json_object('targeted', ${notifications.planned}, 'pending', 0, ${sql.join(OUTCOME_COUNTS, sql`, `)}))`;
const SETTLED = sql.join(
  FINAL_OUTCOMES.map((outcome) => notifications[outcome]),
  sql` + `,
);
const COMPLETE = sql`(${notifications.dueAt} IS NULL AND ${notifications.planned} = ${SETTLED})`;

/** Adds outcomes to the notification's counters and the app's, and marks it finished or, after a replay, unfinished. */
export function tally(
  core: Core,
  { id, appId }: Pick<NotificationRow, "id" | "appId">,
  plannedAt: number,
  counts: Count<FinalOutcome>[],
): Statement[] {
  const named = eq(notifications.id, id);
  const increments = Object.fromEntries(
    FINAL_OUTCOMES.map((outcome) => [outcome, sql`${notifications[outcome]} + ${total(counts, outcome)}`]),
  );
  return [
    ...(counts.length > 0 ? [core.db.update(notifications).set(increments).where(named)] : []),
    ...addDailyCounts(appId, plannedAt, counts),
    raise(
      core,
      appId,
      "notification.done",
      sql`SELECT ${DONE_EVENT} AS data FROM ${notifications} WHERE ${named} AND ${notifications.finishedAt} IS NULL
        AND ${COMPLETE} AND (${notifications.planned} > 0 OR ${notifications.occurrence} IS NULL)`,
    ),
    core.db
      .update(notifications)
      .set({ finishedAt: sql`iif(${COMPLETE}, ${core.now()}, NULL)` })
      .where(and(named, sql`(${notifications.finishedAt} IS NULL) = ${COMPLETE}`)),
  ];
}
