import { and, eq, getTableColumns, ne, type SQL, sql } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import { recipientZoneSql } from "../../audience/recipient.ts";
import { users } from "../../audience/schema.ts";
import { commit, ensure, type Statement, untilCommitted } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { among, bare, rowsOf } from "../../platform/sql.ts";
import { joinGroups, PLANNED_DATE, type TimedReminder, upToDate, withGroup } from "./groups.ts";
import { createReminderRuns } from "./reminder-runs.ts";
import { nextTiming } from "./reminder-timing.ts";
import { type ReminderRow, reminders } from "./schema.ts";

/** A reminder as read with `REMINDER_COLUMNS`. */
export type ReadReminder = ReminderRow & { plannedDate: string | null; version: string };
type Moved = TimedReminder & Pick<ReminderRow, "id">;

const VERSION = sql<string>`json_array(${reminders.revision}, ${reminders.nextAt}, ${reminders.groupKey}, ${PLANNED_DATE})`;
const PROGRESS = { plannedDate: PLANNED_DATE.as("plannedDate"), version: VERSION.as("version") };
export const REMINDER_COLUMNS = { ...getTableColumns(reminders), ...PROGRESS };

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
export function ensureUnchanged(rows: Pick<ReadReminder, "id" | "version">[]): Statement {
  const versions = rowsOf(rows.map(({ id, version }) => [id, version]));
  return ensure(
    "remindersUnchanged",
    sql`(SELECT count(*) FROM ${versions} AS seen CROSS JOIN ${reminders} ON ${reminders.id} = seen.value ->> 0
      WHERE ${VERSION} = seen.value ->> 1) = ${rows.length}`,
  );
}

/** Gives the reminders these timings. It belongs behind `ensureUnchanged`. */
export function moveReminders(core: Core, appId: string, moved: Moved[]): Statement[] {
  if (moved.length === 0) return [];
  const { zone, nextAt, nextDate, lastDate, groupKey } = reminders;
  const members = moved.map((row) => ({ ...withGroup(core, row), appId }));
  const rows = members.map((to) => [to.id, to.zone, to.nextAt, to.nextDate, to.lastDate, to.groupKey]);
  return [
    sql`UPDATE ${reminders} SET (${bare(zone, nextAt, nextDate, lastDate, groupKey)})
        = (value ->> 1, value ->> 2, value ->> 3, value ->> 4, value ->> 5)
      FROM ${rowsOf(rows)} WHERE ${reminders.id} = value ->> 0`,
    ...joinGroups(appId, members),
    ...createReminderRuns(core, members),
  ];
}

/** Moves reminders whose zone has changed to their new local time: some users', or the whole app's. */
export async function rescheduleReminders(core: Core, app: App, userIds?: string[]): Promise<void> {
  if (userIds?.length === 0) return;
  const { id, time, days, pattern, enabled, zone, nextAt, nextDate, lastDate } = reminders;
  const theirs = and(eq(reminders.appId, app.id), userIds && among(reminders.userId, userIds));
  for (let step = 0, moved = STEP_SIZE; step < MAX_STEPS && moved === STEP_SIZE; step++) {
    moved = await untilCommitted(async () => {
      const stale = await core.db
        .select({
          id,
          time,
          days,
          pattern,
          enabled,
          zone,
          nextAt,
          nextDate,
          lastDate,
          ...PROGRESS,
          newZone: zoneOf(app),
        })
        .from(reminders)
        .leftJoin(users, reminderUser)
        .where(and(theirs, ne(reminders.zone, zoneOf(app))))
        .limit(STEP_SIZE);
      if (stale.length === 0) return 0;
      const moves = stale
        .map(upToDate)
        .map((row) => ({ ...row, ...nextTiming(row, row.newZone, core.now(), row.lastDate) }));
      const { ok } = await commit(core, [ensureUnchanged(stale), ...moveReminders(core, app.id, moves)]);
      return ok ? stale.length : null;
    });
  }
}
