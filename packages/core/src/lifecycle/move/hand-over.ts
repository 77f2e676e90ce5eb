import { isNotNull, sql } from "drizzle-orm";
import { openTeam } from "../../platform/core.ts";
import { enqueue, LOOK_AHEAD, type WakeRow } from "../../platform/wakes.ts";
import { WORK } from "../work.ts";
import type { Move, MoveRow } from "./move.ts";

type Cursor = NonNullable<MoveRow["wakeCursor"]>;

const ROWS_PER_PAGE = 2000;

export const FIRST_WAKE: Cursor = { work: 0, sweepAt: 0, row: 0 };

/**
 * Enqueues one page of the team's pending work for the target, since a message that names the source may be dropped.
 * Distant work is left to cron, and a batch under lease refuses the call. Gives where to go on, or null at the end.
 */
export async function wakePage({ control, team, target }: Move, cursor: Cursor): Promise<Cursor | null> {
  const work = WORK[cursor.work];
  if (!work) return null;
  const { table, wake } = work;
  const core = openTeam(control, { team, database: target });
  const rows = await core.db.all<WakeRow & Omit<Cursor, "work">>(sql`
    SELECT ${wake} AS wake, ${table.id}, ${table.appId}, ${table.queue}, ${table.dueAt}, ${table.sweepAt}, rowid AS row
    FROM ${table} WHERE ${isNotNull(table.sweepAt)} AND (${table.sweepAt}, rowid) > (${cursor.sweepAt}, ${cursor.row})
    ORDER BY ${table.sweepAt}, rowid LIMIT ${ROWS_PER_PAGE}`);
  const near = core.now() + LOOK_AHEAD;
  await enqueue(
    core,
    rows.filter(({ dueAt }) => Number(dueAt) <= near),
  );
  const last = rows[ROWS_PER_PAGE - 1];
  return last ? { ...cursor, sweepAt: last.sweepAt, row: last.row } : { ...FIRST_WAKE, work: cursor.work + 1 };
}
