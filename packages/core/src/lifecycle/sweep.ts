import { and, lte, type SQL, sql } from "drizzle-orm";
import { appIsUnfenced } from "../apps/team-state.ts";
import { rowsInTurns, SHARED_ROUND } from "../apps/turns.ts";
import { commit } from "../platform/commit.ts";
import type { Core } from "../platform/core.ts";
import { bare } from "../platform/sql.ts";
import { anyRows, firstRows } from "../platform/steps.ts";
import { returningWakes } from "../platform/wakes.ts";
import type { WorkKind } from "./work.ts";
import { WORK } from "./work.ts";

const ROWS_PER_ROUND = 1000;
/** The wait between sweeps of one row doubles up to this many times, so that a long backlog is not multiplied. */
const MAX_DOUBLINGS = 4;

/** Wakes the rows of a work table whose `sweepAt` has come: distant work that is now near, and work that has stalled. */
function sweepTable(core: Core, { table, wake, leaseUntil }: WorkKind, round: number): SQL<{ sweeps: number }> {
  const now = core.now();
  const sweeps = sql`${table.sweeps} + (${table.dueAt} <= ${now})`;
  const waiting = and(lte(table.sweepAt, now), leaseUntil && lte(leaseUntil, now), appIsUnfenced(table.appId));
  return sql`UPDATE ${table} SET ${bare(table.sweeps)} = ${sweeps},
      ${bare(table.sweepAt)} = max(${table.dueAt}, ${now}) + ${core.settings.stallAfterMs} * (1 << min(${sweeps}, ${MAX_DOUBLINGS}))
    WHERE rowid IN (${rowsInTurns({ where: waiting, at: table.sweepAt }, ROWS_PER_ROUND, round)})
    ${returningWakes(table, wake)}, ${table.sweeps}`;
}

export async function sweep(core: Core, round: number): Promise<boolean> {
  const now = core.now();
  const waiting = WORK.map(({ table }) => firstRows(table, lte(table.sweepAt, now), 1));
  if (!(await anyRows(core, waiting))) return false;
  const statements = WORK.map((work) => sweepTable(core, work, round));
  const { wakes, rows } = await commit(core, statements);
  const stalled = wakes.filter(({ dueAt }) => Number(dueAt) <= now).length;
  if (stalled) core.log("warn", "sweep.woke", { stalled });
  const full = statements.map(rows).filter((swept) => swept.length === ROWS_PER_ROUND);
  // Rows that were all woken before are waiting in a long queue, which waking them faster would only make longer.
  return full.some((swept) => round < SHARED_ROUND || swept.some(({ sweeps }) => sweeps <= 1));
}
