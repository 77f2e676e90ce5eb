import { and, eq, ne, type SQL, sql } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import { recipientZoneSql } from "../../audience/recipient.ts";
import { users } from "../../audience/schema.ts";
import { commit, ensure, type Statement, untilCommitted } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { among, bare, rowsOf } from "../../platform/sql.ts";
import { createReminderRuns } from "./reminder-runs.ts";
import { nextTiming, type Timing } from "./reminder-timing.ts";
import { type ReminderRow, reminders } from "./schema.ts";

type Version = Pick<ReminderRow, "id" | "revision" | "nextAt">;
export type Move = [from: Version, to: Timing];

const STEP_SIZE = 1000;
/** Past this, as when a large app changes its zone, each reminder is put right when it comes due. */
const MAX_STEPS = 50;

export const USER_ZONE = recipientZoneSql(null, users);
export const reminderUser = and(eq(users.appId, reminders.appId), eq(users.id, reminders.userId));

/** The reminder's zone, else the user's, else the device's, else the app's. Needs `reminderUser`. */
export function zoneOf(app: App): SQL<string> {
  return sql`coalesce(${reminders.timezone}, ${USER_ZONE}, ${app.settings.timezone})`;
}

/** Fails the transaction if any of the reminders has been changed, or has fired, since it was read. */
export function ensureUnchanged(rows: Version[]): Statement {
  const versions = rowsOf(rows.map(({ id, revision, nextAt }) => [id, revision, nextAt]));
  return ensure(
    "remindersUnchanged",
    sql`(SELECT count(*) FROM ${versions} CROSS JOIN ${reminders} ON ${reminders.id} = value ->> 0
      WHERE ${reminders.revision} = value ->> 1 AND +${reminders.nextAt} = value ->> 2) = ${rows.length}`,
  );
}

export function moveReminders(core: Core, appId: string, moves: Move[]): Statement[] {
  if (moves.length === 0) return [];
  const { zone, nextAt, nextDate, lastDate } = reminders;
  const rows = moves.map(([{ id }, to]) => [id, to.zone, to.nextAt, to.nextDate, to.lastDate]);
  const times = moves.map(([, to]) => ({ appId, nextAt: to.nextAt }));
  return [
    ensureUnchanged(moves.map(([from]) => from)),
    sql`UPDATE ${reminders}
      SET (${bare(zone, nextAt, nextDate, lastDate)}) = (value ->> 1, value ->> 2, value ->> 3, value ->> 4)
      FROM ${rowsOf(rows)} WHERE ${reminders.id} = value ->> 0`,
    ...createReminderRuns(core, times),
  ];
}

/** Moves reminders whose zone has changed to their new local time: some users', or the whole app's. */
export async function rescheduleReminders(core: Core, app: App, userIds?: string[]): Promise<void> {
  if (userIds?.length === 0) return;
  const { id, revision, nextAt, time, days, enabled, lastDate } = reminders;
  const theirs = and(eq(reminders.appId, app.id), userIds && among(reminders.userId, userIds));
  for (let step = 0, moved = STEP_SIZE; step < MAX_STEPS && moved === STEP_SIZE; step++) {
    moved = await untilCommitted(async () => {
      const stale = await core.db
        .select({ id, revision, nextAt, time, days, enabled, lastDate, zone: zoneOf(app) })
        .from(reminders)
        .leftJoin(users, reminderUser)
        .where(and(theirs, ne(reminders.zone, zoneOf(app))))
        .limit(STEP_SIZE);
      const moves = stale.map((row): Move => [row, nextTiming(row, row.zone, core.now(), row.lastDate)]);
      return (await commit(core, moveReminders(core, app.id, moves))).ok ? stale.length : null;
    });
  }
}
