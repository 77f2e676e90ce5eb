import { and, eq, gt, isNotNull, isNull, type SQL, sql } from "drizzle-orm";
import type { Audience } from "../../audience/audience.ts";
import { leadWithRarestTag } from "../../audience/walk.ts";
import { cancelWhere } from "../../delivery/store/cancel.ts";
import { ensureRevision } from "../../delivery/store/revision.ts";
import { notifications } from "../../delivery/store/schema.ts";
import { tally } from "../../delivery/store/tally.ts";
import type { Statement } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { among } from "../../platform/sql.ts";
import { due, waking } from "../../platform/wakes.ts";

import { audienceOf, insertRun, isRecent, type Run, runContent, runMessage, runsOf } from "./schedule-runs.ts";
import { runAfterChange, slotOfRun } from "./schedule-timing.ts";
import type { ScheduleRow } from "./schema.ts";

const notCanceled = isNull(notifications.canceledAt);
// The unary plus keeps SQLite from walking all unfinished notifications by their index.
const unfinished = sql`+${notifications.finishedAt} IS NULL`;

function withIds(runs: Run[]): SQL {
  const ids = runs.map(({ id }) => id);
  return among(notifications.id, ids);
}

/** The selected runs take in nobody more. One with no waiting push is done, or dropped if it had none. */
function closeRuns(core: Core, selected: SQL | undefined, runs: Run[]): Statement[] {
  const open = and(selected, notCanceled, isNotNull(notifications.dueAt));
  return [
    core.db.delete(notifications).where(and(open, eq(notifications.planned, 0))),
    core.db
      .update(notifications)
      .set({ ...due(core, null), cursor: null, revision: sql`${notifications.revision} + 1` })
      .where(open),
    ...runs
      .filter((run) => run.open)
      .flatMap((run) => tally(core, run.appId, [{ id: run.id, plannedAt: core.now(), counts: [] }])),
  ];
}

/**
 * Only a run that is cut short is canceled. The flag also stops what a late Expo receipt, or a replay,
 * would send of a finished one.
 */
function stopRuns(core: Core, selected: SQL, runs: Run[]): Statement[] {
  const waitsForNextZone = and(withIds(runs), gt(notifications.dueAt, core.now()));
  return [
    core.db.delete(notifications).where(and(selected, notCanceled, unfinished, eq(notifications.planned, 0))),
    core.db
      .update(notifications)
      .set({ message: sql`json_set(${notifications.message}, '$.stopped', json('true'))` })
      .where(and(selected, notCanceled)),
    ...closeRuns(core, waitsForNextZone, runs),
    ...cancelWhere(core, selected),
  ];
}

/** It has no guard, so it succeeds however busy the planner is, and covers a run made since the read. */
export function stopAllRuns(core: Core, { id, appId }: ScheduleRow, runs: Run[]): Statement[] {
  return stopRuns(core, sql`${runsOf(appId, id)} AND ${isRecent(core)}`, runs);
}

/** A run that has started keeps what it sent in the log, and a new one goes on from its cursor. */
function continueRun(core: Core, schedule: ScheduleRow, audience: Audience, old: Run, runs: Run[]): Statement {
  const run = { ...old, date: (slotOfRun(schedule, old) ?? old).date };
  if (run.started) return insertRun(core, schedule, audience, run, runs);
  return core.db
    .update(notifications)
    .set({ ...runContent(schedule, audience, run, runs), ...due(core, run.dueAt), revision: run.revision + 1 })
    .where(eq(notifications.id, run.id))
    .returning(waking(notifications, "plan"));
}

/** Gives waiting pushes the new text. Once the audience has changed, each is checked against it when sent. */
function updateWaiting(core: Core, schedule: ScheduleRow, old: ScheduleRow, runs: Run[]): Statement {
  const { message } = notifications;
  const sameAudience = JSON.stringify(old.audience) === JSON.stringify(schedule.audience);
  const recheck = sameAudience ? sql`${message} ->> '$.recheckSchedule'` : schedule.id;
  const patch = sql`json_object('recheckSchedule', CAST(${recheck} AS INTEGER))`;
  return core.db
    .update(notifications)
    .set({ message: sql`json_patch(${JSON.stringify(runMessage(schedule))}, ${patch})` })
    .where(and(withIds(runs), notCanceled, unfinished, sql`${message} ->> '$.stopped' IS NULL`));
}

/** Brings a schedule's recent runs in line with its change. */
export async function changeRuns(
  core: Core,
  schedule: ScheduleRow,
  old: ScheduleRow,
  runs: Run[],
): Promise<Statement[]> {
  if (!schedule.enabled) return stopAllRuns(core, schedule, runs);
  const byEffect = Map.groupBy(runs, (run) => runAfterChange(run, schedule, old, core.now()));
  const stopped = byEffect.get("stop") ?? [];
  const continued = byEffect.get("continue") ?? [];
  const closed = [...(byEffect.get("close") ?? []), ...continued.filter((run) => run.started)];
  const audience = await leadWithRarestTag(core, schedule.appId, audienceOf(schedule));
  return [
    ...runs.filter((run) => run.open).map(ensureRevision),
    ...stopRuns(core, withIds(stopped), stopped),
    ...closeRuns(core, withIds(closed), closed),
    updateWaiting(core, schedule, old, closed),
    ...continued.map((run) => continueRun(core, schedule, audience, run, runs)),
  ];
}
