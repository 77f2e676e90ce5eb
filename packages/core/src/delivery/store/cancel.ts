import { type SQL, sql } from "drizzle-orm";
import type { Statement } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { due, returningWakes } from "../../platform/wakes.ts";
import { BATCH_WAKE } from "./batches.ts";
import { batches, notifications } from "./schema.ts";

/** Makes the selected batches due now if their notification is canceled, so that their deliveries get their outcome. */
export function hurryCanceled(core: Core, selected: SQL): Statement {
  const { dueAt, sweepAt } = due(core, core.now());
  return sql`UPDATE batches SET dueAt = ${dueAt}, sweepAt = ${sweepAt}, sweeps = 0
    WHERE ${selected} AND dueAt > ${dueAt} AND (SELECT canceledAt FROM notifications WHERE id = batches.notificationId) IS NOT NULL
    ${returningWakes(batches, BATCH_WAKE)}`;
}

/** Cancels the unfinished ones among the selected notifications. The planner and the senders then skip what is left. */
export function cancelWhere(core: Core, selected: SQL): Statement[] {
  const now = core.now();
  const { sweepAt } = due(core, now);
  const unfinished = sql`${selected} AND finishedAt IS NULL`;
  return [
    sql`UPDATE notifications SET canceledAt = ${now}, revision = revision + 1, sweeps = 0,
          dueAt = iif(dueAt IS NULL, NULL, ${now}), sweepAt = iif(dueAt IS NULL, NULL, ${sweepAt})
        WHERE ${unfinished} AND canceledAt IS NULL ${returningWakes(notifications, "plan")}`,
    hurryCanceled(core, sql`notificationId IN (SELECT id FROM notifications WHERE ${unfinished})`),
  ];
}

/** Also cancels those that look done but have tickets out: their receipts could have them sent again. */
export function cancelWithTickets(core: Core, selected: SQL): Statement[] {
  return [
    ...cancelWhere(core, selected),
    sql`UPDATE notifications SET canceledAt = ${core.now()} WHERE ${selected} AND canceledAt IS NULL
        AND EXISTS (SELECT 1 FROM batches WHERE notificationId = notifications.id AND dueAt IS NOT NULL)`,
  ];
}
