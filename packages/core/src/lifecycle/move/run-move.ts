import { and, eq, lte, type SQL, sql } from "drizzle-orm";
import { syncTeam } from "../../apps/team-state.ts";
import { moves, teams } from "../../control/schema.ts";
import { commitOne, ensure, type Statement, transact } from "../../platform/commit.ts";
import type { Control } from "../../platform/core.ts";
import { describeError } from "../../platform/log.ts";
import { teamStates } from "../../platform/schema.ts";
import { DAY, MINUTE } from "../../platform/time.ts";
import { type Arrival, beginArrival, endArrival, readArrival } from "./arrival.ts";
import { startLogging, stopLogging } from "./change-log.ts";
import { catchUp, copyPage } from "./copy.ts";
import { FIRST_WAKE, wakePage } from "./hand-over.ts";
import { type Move, type MoveRow, Overtaken, openMove, wakeMove } from "./move.ts";
import { purgeSource } from "./purge.ts";
import { setFence, switchOver } from "./switch-over.ts";
import { tablesInUse } from "./tables.ts";

/** A page takes up to six of an invocation's 1,000 calls. The operator sees progress once for each slice. */
const PAGES_PER_SLICE = 40;
/** Between pages. The local stack has one thread, and would answer no request until the slice had ended. */
const PAUSE = 10;
/** Cron wakes a move that has reported nothing for this long. */
const RESUME_AFTER = MINUTE;
/** In units of STALL_AFTER. By default that is 16 minutes, and no invocation that read the source lasts over 15. */
const STALLS_BEFORE_PURGE = 8;

/** Records a slice and wakes the next, unless another runner has recorded one meanwhile. So two runners become one. */
async function advance(move: Move, made: Partial<MoveRow>, alongside: Statement[] = []): Promise<void> {
  const { control, target, revision } = move;
  const delay = Math.max(0, (made.purgeAt ?? 0) - control.now());
  const same: SQL | undefined = and(eq(moves.target, target), eq(moves.revision, revision));
  const { ok } = await transact(control, [
    ensure("sameRevision", sql`EXISTS (SELECT 1 FROM ${moves} WHERE ${same})`),
    control.db
      .update(moves)
      .set({ ...made, revision: revision + 1, resumeAt: control.now() + delay + RESUME_AFTER, error: null })
      .where(same),
    ...alongside,
  ]);
  if (ok) await wakeMove(control, target, Math.min(delay, DAY));
}

async function openArrival(move: Move): Promise<Arrival> {
  const begun = await readArrival(move);
  if (begun) return begun;
  // A team that has never had an app has no row in its database yet.
  const team = await move.control.db.select().from(teams).where(eq(teams.id, move.teamId)).get();
  if (team) await syncTeam(move.control, team);
  await startLogging(move);
  await beginArrival(move);
  const arrival = await readArrival(move);
  if (!arrival) throw new Overtaken();
  return arrival;
}

async function finishSwitch(move: Move): Promise<void> {
  const { control, teamId, target } = move;
  await endArrival(move);
  await advance(move, { step: "waking", rows: 0, wakeCursor: FIRST_WAKE }, [
    control.db.update(teams).set({ database: target }).where(eq(teams.id, teamId)),
  ]);
}

async function copySlice(move: Move): Promise<void> {
  const { control, from, teamId } = move;
  const state = await from.db.select().from(teamStates).where(eq(teamStates.id, teamId)).get();
  if (state?.movedTo) return finishSwitch(move);
  // Before the target is asked anything, since it may be what held the last runner up.
  if (state?.fenced) await setFence(move, false);

  const arrival = await openArrival(move);
  const inUse = await tablesInUse(from, teamId);
  for (let page = 0; page < PAGES_PER_SLICE; page++) {
    await control.sleep(PAUSE);
    if (arrival.progress.step !== "catching_up") await copyPage(move, arrival, inUse);
    else if (await catchUp(move, arrival)) {
      const fencedAt = control.now();
      if (!(await switchOver(move, arrival))) break;
      await endArrival(move);
      control.log("info", "move.switched", { teamId, database: move.target, fencedMs: control.now() - fencedAt });
      return finishSwitch(move);
    }
  }
  await advance(move, { step: arrival.progress.step, rows: arrival.progress.rows });
}

async function wakeSlice(move: Move): Promise<void> {
  const { control } = move;
  let cursor = move.wakeCursor;
  for (let page = 0; cursor && page < PAGES_PER_SLICE; page++) cursor = await wakePage(move, cursor);
  if (cursor) return advance(move, { wakeCursor: cursor });
  await stopLogging(move);
  const purgeAt = control.now() + STALLS_BEFORE_PURGE * control.settings.stallAfterMs;
  await advance(move, { step: "purging", wakeCursor: null, purgeAt });
}

async function purgeSlice(move: Move): Promise<void> {
  const { control, teamId, target, purgeAt } = move;
  if (control.now() < Number(purgeAt)) return;
  if (!(await purgeSource(move))) return advance(move, {});
  await transact(control, [
    control.db.delete(moves).where(eq(moves.target, target)),
    control.db
      .update(teams)
      .set({ movingTo: null })
      .where(and(eq(teams.id, teamId), eq(teams.movingTo, target))),
  ]);
  control.log("info", "move.finished", { teamId, database: target });
}

const SLICES: Record<MoveRow["step"], (move: Move) => Promise<void>> = {
  copying: copySlice,
  comparing: copySlice,
  catching_up: copySlice,
  waking: wakeSlice,
  purging: purgeSlice,
};

/** Takes the move to this database one slice further. It is safe to stop anywhere, and to run beside itself. */
export async function runMove(control: Control, target: number): Promise<void> {
  const move = await openMove(control, target);
  try {
    if (move) await SLICES[move.step](move);
  } catch (error) {
    if (error instanceof Overtaken) return;
    const [message] = describeError(error).split("\n");
    await commitOne(control, control.db.update(moves).set({ error: message }).where(eq(moves.target, target)));
    throw error;
  }
}

/** A cron duty, for moves whose runner failed or whose message was lost. */
export async function resumeMoves(control: Control): Promise<void> {
  if (control.databases.size === 1) return;
  const stopped = await control.db.select().from(moves).where(lte(moves.resumeAt, control.now()));
  for (const { target } of stopped) await wakeMove(control, target);
}
