import { and, eq, isNotNull, sql } from "drizzle-orm";
import { apps } from "../../apps/schema.ts";
import { appIsUnfenced } from "../../apps/team-state.ts";
import { inTurns } from "../../apps/turns.ts";
import { notifications } from "../../delivery/store/schema.ts";
import { commit, type Statement } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { newId } from "../../platform/ids.ts";
import { bare, excluded, rowsOf } from "../../platform/sql.ts";
import { due, LOOK_AHEAD, returningWakes } from "../../platform/wakes.ts";
import { type ReminderRow, reminderGroups, reminders } from "./schema.ts";

type DueTime = Pick<ReminderRow, "appId" | "nextAt">;

const RUNS_PER_ROUND = 1000;

/**
 * A run is the notification that carries an app's reminders of one minute. This makes those that are
 * within the look-ahead. One that has already been planned is woken, to plan what came late.
 */
export function createReminderRuns(core: Core, times: DueTime[]): Statement[] {
  const now = core.now();
  const near = times.filter(({ nextAt }) => nextAt <= now + LOOK_AHEAD);
  if (near.length === 0) return [];
  const distinct = new Map(near.map((time) => [`${time.appId} ${time.nextAt}`, time]));
  const rows = [...distinct.values()].map((time) => ({
    id: newId("ntf", now),
    appId: time.appId,
    occurrence: `reminders:${time.nextAt}`,
    ...due(core, time.nextAt),
  }));
  const { id, appId, teamId, kind, audience, occurrence, startAt, queue } = notifications;
  const { dueAt, sweepAt, createdAt, source, finishedAt, revision } = notifications;
  return [
    sql`INSERT INTO ${notifications}
        (${bare(id, appId, teamId, kind, audience, occurrence, startAt, queue, dueAt, sweepAt, createdAt, source)})
      SELECT value ->> 'id', ${apps.id}, ${apps.teamId}, 'reminder', 'Users with a reminder due',
        value ->> 'occurrence', value ->> 'dueAt', 'reminders', value ->> 'dueAt', value ->> 'sweepAt',
        ${now}, '{"kind":"reminders"}'
      FROM ${rowsOf(rows)} CROSS JOIN ${apps} ON ${apps.id} = value ->> 'appId'
      WHERE ${apps.deletedAt} IS NULL
      ON CONFLICT (${bare(appId, occurrence)}) WHERE ${bare(occurrence)} IS NOT NULL
      DO UPDATE SET (${bare(dueAt, sweepAt, finishedAt, revision)})
        = (${excluded(dueAt)}, ${excluded(sweepAt)}, NULL, ${revision} + 1) WHERE ${dueAt} IS NULL
      ${returningWakes(notifications, "plan")}`,
  ];
}

export async function createDueReminderRuns(core: Core, round: number): Promise<boolean> {
  const { appId, nextAt } = reminders;
  const near = core.now() + LOOK_AHEAD;
  const waitingRun = and(
    eq(notifications.appId, appId),
    eq(notifications.occurrence, sql`'reminders:' || ${nextAt}`),
    isNotNull(notifications.dueAt),
  );
  const due = sql`SELECT ${appId}, ${nextAt}, ${nextAt} AS at, ${apps.teamId} AS team FROM (
      SELECT ${nextAt}, ${appId} FROM ${reminders} WHERE ${nextAt} <= ${near} AND ${reminders.groupKey} IS NULL
      UNION SELECT ${reminderGroups.nextAt}, ${reminderGroups.appId} FROM ${reminderGroups}
        WHERE ${reminderGroups.nextAt} <= ${near}
    ) AS ${reminders} CROSS JOIN ${apps} ON ${apps.id} = ${appId} AND ${apps.deletedAt} IS NULL
    WHERE NOT EXISTS (SELECT 1 FROM ${notifications} WHERE ${waitingRun}) AND ${appIsUnfenced(appId)} ORDER BY at`;
  const times = await core.db.all<DueTime>(inTurns(due, RUNS_PER_ROUND, round));
  await commit(core, createReminderRuns(core, times));
  return times.length === RUNS_PER_ROUND;
}
