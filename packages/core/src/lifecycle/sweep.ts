import { type SQL, sql } from "drizzle-orm";
import { webhookMessages } from "../apps/events-schema.ts";
import { BATCH_WAKE } from "../delivery/store/batches.ts";
import { batches, notifications } from "../delivery/store/schema.ts";
import { commit, type Statement } from "../platform/commit.ts";
import type { Core } from "../platform/core.ts";
import type { WorkTable } from "../platform/wakes.ts";
import { returningWakes } from "../platform/wakes.ts";

const ROWS_PER_RUN = 1000;
/** The wait between sweeps of one row doubles up to this many times, so that a long backlog is not multiplied. */
const MAX_DOUBLINGS = 4;

/** Wakes the rows of a work table whose `sweepAt` has come: distant work that is now near, and work that has stalled. */
function sweepTable(core: Core, table: WorkTable, kind: SQL, free: SQL = sql`true`): Statement {
  const now = core.now();
  return sql`UPDATE ${table} SET sweeps = sweeps + (dueAt <= ${now}),
      sweepAt = max(dueAt, ${now}) + ${core.settings.stallAfterMs} * (1 << min(sweeps + (dueAt <= ${now}), ${MAX_DOUBLINGS}))
    WHERE id IN (SELECT id FROM ${table} WHERE sweepAt <= ${now} AND ${free} ORDER BY sweepAt LIMIT ${ROWS_PER_RUN})
    ${returningWakes(table, kind)}`;
}

export async function sweep(core: Core): Promise<void> {
  const now = core.now();
  const { wakes } = await commit(core, [
    sweepTable(core, batches, BATCH_WAKE, sql`leaseUntil <= ${now}`),
    sweepTable(core, notifications, sql`'plan'`),
    sweepTable(core, webhookMessages, sql`'webhook'`, sql`leaseUntil <= ${now}`),
  ]);
  const stalled = wakes.filter(({ dueAt }) => Number(dueAt) <= now).length;
  if (stalled) core.log("warn", "sweep.woke", { stalled });
}
