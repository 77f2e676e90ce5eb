import { FINAL_OUTCOMES, type FinalOutcome } from "@shirase/contract/notifications";
import { sql } from "drizzle-orm";
import { addDailyCounts, type Count } from "../../apps/daily-counts.ts";
import { raise } from "../../apps/events.ts";
import type { Statement } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import type { Delivery } from "./deliveries.ts";
import type { NotificationRow } from "./schema.ts";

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

const DONE_EVENT = sql`json_object('id', id, 'notificationId', id, 'status', iif(canceledAt IS NULL, 'done', 'canceled'),
  'counts', json_object('targeted', planned, 'pending', 0, 'sent', sent, 'failed', failed, 'gone', gone, 'skipped', skipped, 'missed', missed))`;
const COMPLETE = sql`(dueAt IS NULL AND planned = sent + failed + gone + skipped + missed)`;

/** Adds outcomes to the notification's counters and the app's, and marks it finished or, after a replay, unfinished. */
export function tally(
  core: Core,
  { id, appId }: Pick<NotificationRow, "id" | "appId">,
  plannedAt: number,
  counts: Count<FinalOutcome>[],
): Statement[] {
  const increments = FINAL_OUTCOMES.map(
    (outcome) => sql`${sql.identifier(outcome)} = ${sql.identifier(outcome)} + ${total(counts, outcome)}`,
  );
  return [
    ...(counts.length > 0 ? [sql`UPDATE notifications SET ${sql.join(increments, sql`, `)} WHERE id = ${id}`] : []),
    ...addDailyCounts(appId, plannedAt, counts),
    raise(
      core,
      appId,
      "notification.done",
      sql`SELECT ${DONE_EVENT} AS data FROM notifications WHERE id = ${id} AND finishedAt IS NULL AND ${COMPLETE} AND (planned > 0 OR occurrence IS NULL)`,
    ),
    sql`UPDATE notifications SET finishedAt = iif(${COMPLETE}, ${core.now()}, NULL) WHERE id = ${id} AND (finishedAt IS NULL) = ${COMPLETE}`,
  ];
}
