import { and, lte, sql } from "drizzle-orm";
import { appIsUnfenced } from "../apps/team-state.ts";
import { commit, type Statement } from "../platform/commit.ts";
import type { Core } from "../platform/core.ts";
import { bare } from "../platform/sql.ts";
import { returningWakes } from "../platform/wakes.ts";
import type { WorkKind } from "./work.ts";
import { WORK } from "./work.ts";

const ROWS_PER_RUN = 1000;
/** The wait between sweeps of one row doubles up to this many times, so that a long backlog is not multiplied. */
const MAX_DOUBLINGS = 4;

/** Wakes the rows of a work table whose `sweepAt` has come: distant work that is now near, and work that has stalled. */
function sweepTable(core: Core, { table, wake, leaseUntil }: WorkKind): Statement {
  const now = core.now();
  const sweeps = sql`${table.sweeps} + (${table.dueAt} <= ${now})`;
  const waiting = and(lte(table.sweepAt, now), leaseUntil && lte(leaseUntil, now), appIsUnfenced(table.appId));
  return sql`UPDATE ${table} SET ${bare(table.sweeps)} = ${sweeps},
      ${bare(table.sweepAt)} = max(${table.dueAt}, ${now}) + ${core.settings.stallAfterMs} * (1 << min(${sweeps}, ${MAX_DOUBLINGS}))
    WHERE ${table.id} IN (SELECT ${table.id} FROM ${table} WHERE ${waiting} ORDER BY ${table.sweepAt} LIMIT ${ROWS_PER_RUN})
    ${returningWakes(table, wake)}`;
}

export async function sweep(core: Core): Promise<void> {
  const now = core.now();
  const { wakes } = await commit(
    core,
    WORK.map((work) => sweepTable(core, work)),
  );
  const stalled = wakes.filter(({ dueAt }) => Number(dueAt) <= now).length;
  if (stalled) core.log("warn", "sweep.woke", { stalled });
}
