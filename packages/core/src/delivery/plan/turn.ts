import { eq, sql } from "drizzle-orm";
import type { Core } from "../../platform/core.ts";
import { workingIn } from "../../platform/shares.ts";
import { enqueueUncounted, type WakeRow } from "../../platform/wakes.ts";
import { BATCH_SIZE } from "../store/batches.ts";
import { notifications, PART_PLANNED } from "../store/schema.ts";
import { PAGE_SIZE } from "../store/source.ts";
import { planPage } from "./plan.ts";

/**
 * The batches that a team's broadcasts together keep waiting. Queues adds consumers by backlog, so with fewer a broadcast
 * is slow. With more, another team's waits longer.
 */
const TEAM_BACKLOG = 200;
/** A queue starts with one consumer. So a first turn is short, and each later one grows with what has been planned. */
const FIRST_TURN = 16;
const GROWTH = 2;
/** With more of a team's notifications under way, even one page for each would be over half its backlog. */
const MAX_UNDER_WAY = 25;
const BATCHES_PER_PAGE = PAGE_SIZE / BATCH_SIZE;

async function readTurn(core: Core, id: string): Promise<{ batches: number; crowded: boolean }> {
  const team = core.db.select({ teamId: notifications.teamId }).from(notifications).where(eq(notifications.id, id));
  const { planned, underWay } = await core.db.get<{ planned: number; underWay: number }>(sql`SELECT
    (SELECT ${notifications.planned} FROM ${notifications} WHERE ${notifications.id} = ${id}) AS planned,
    (SELECT count(*) FROM (SELECT 1 FROM ${notifications} INDEXED BY notifications_part_planned
      WHERE ${notifications.teamId} = ${team} AND ${PART_PLANNED} AND ${notifications.dueAt} <= ${core.now()}
      LIMIT ${MAX_UNDER_WAY + 1})) AS underWay`);
  const grown = Math.max(FIRST_TURN, (GROWTH * planned) / BATCH_SIZE);
  return { batches: Math.min(grown, TEAM_BACKLOG) / Math.max(1, underWay), crowded: underWay > MAX_UNDER_WAY };
}

/**
 * Goes on from a notification's planned page, whose work is `first`, for as many pages as its turn allows. The call for
 * its next turn is enqueued behind their batches, so it comes when they have been taken up and others have had theirs.
 */
export async function finishTurn(core: Core, id: string, first: WakeRow[]): Promise<void> {
  const isNextPage = (row: WakeRow): boolean => row.id === id && Number(row.dueAt) <= core.now();
  const batchesOf = (rows: WakeRow[]): WakeRow[] => rows.filter((row) => !isNextPage(row));
  let rows = first;
  if (!rows.some(isNextPage)) return enqueueUncounted(core, rows);

  // Each page's batches are on their way while the next is read, and whatever comes of that.
  let sending = enqueueUncounted(core, batchesOf(rows));
  try {
    const turn = await readTurn(core, id);
    const cost = (): number => Math.max(BATCHES_PER_PAGE, batchesOf(rows).length);
    for (let used = cost(); used < turn.batches && rows.some(isNextPage); used += cost()) {
      rows = await planPage(core, id);
      await sending;
      sending = enqueueUncounted(core, batchesOf(rows));
    }
    await sending;
    await enqueueUncounted(turn.crowded ? workingIn(core, "backlog") : core, rows.filter(isNextPage));
  } finally {
    await sending;
  }
}
