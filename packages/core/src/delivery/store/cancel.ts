import { and, gt, inArray, isNull, type SQL, sql } from "drizzle-orm";
import type { Statement } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { due, waking } from "../../platform/wakes.ts";
import { BATCH_WAKE } from "./batches.ts";
import { batches, notifications } from "./schema.ts";

/** Makes the selected batches due now if their notification is canceled, so that their deliveries get their outcome. */
export function hurryCanceled(core: Core, selected: SQL): Statement {
  const now = core.now();
  const canceled = sql`(SELECT ${notifications.canceledAt} FROM ${notifications}
    WHERE ${notifications.id} = ${batches.notificationId}) IS NOT NULL`;
  return core.db
    .update(batches)
    .set(due(core, now))
    .where(and(selected, gt(batches.dueAt, now), canceled))
    .returning(waking(batches, BATCH_WAKE));
}

/** Cancels the unfinished ones among the selected notifications. The planner and the senders then skip what is left. */
export function cancelWhere(core: Core, selected: SQL): Statement[] {
  const now = core.now();
  const { sweepAt } = due(core, now);
  // The plus keeps SQLite from walking every tenant's unfinished notifications.
  const unfinished = and(selected, sql`+${notifications.finishedAt} IS NULL`);
  const ifPlanning = (time: number | null): SQL => sql`iif(${notifications.dueAt} IS NULL, NULL, ${time})`;
  const revision = sql`${notifications.revision} + 1`;
  return [
    core.db
      .update(notifications)
      .set({ canceledAt: now, revision, sweeps: 0, dueAt: ifPlanning(now), sweepAt: ifPlanning(sweepAt) })
      .where(and(unfinished, isNull(notifications.canceledAt)))
      .returning(waking(notifications, "plan")),
    hurryCanceled(
      core,
      inArray(batches.notificationId, core.db.select({ id: notifications.id }).from(notifications).where(unfinished)),
    ),
  ];
}

export const HAS_TICKETS: SQL = sql`EXISTS (SELECT 1 FROM ${batches}
  WHERE ${batches.notificationId} = ${notifications.id} AND ${batches.dueAt} IS NOT NULL)`;

/** Also cancels those that look done but have tickets out: their receipts could have them sent again. */
export function cancelWithTickets(core: Core, selected: SQL): Statement[] {
  return [
    ...cancelWhere(core, selected),
    core.db
      .update(notifications)
      .set({ canceledAt: core.now() })
      .where(and(selected, isNull(notifications.canceledAt), HAS_TICKETS)),
  ];
}
