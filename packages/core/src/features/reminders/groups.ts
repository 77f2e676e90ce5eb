import { and, eq, type SQL, sql } from "drizzle-orm";
import { ensure, type Statement } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { instantOf, localTimeOf, NEVER, nextOccurrence } from "../../platform/local-time.ts";
import { bare, excluded, rowsOf } from "../../platform/sql.ts";
import { CLOCK_SKEW } from "../../platform/wakes.ts";
import { nextTiming, type Timing } from "./reminder-timing.ts";
import { type GroupRow, type ReminderRow, reminderGroups, reminders } from "./schema.ts";

/*
 * An app's reminders with one zone and recurrence always fire together, so their group moves on and their rows stay
 * as they are. A row's own timing is then that of its last write, and `upToDate` gives the present one.
 */

export type TimedReminder = Timing & Pick<ReminderRow, "time" | "days" | "pattern" | "enabled">;
export type Member = TimedReminder & Pick<ReminderRow, "groupKey">;

const ownGroup = and(eq(reminderGroups.appId, reminders.appId), eq(reminderGroups.key, reminders.groupKey));
const groupsDate = sql`iif(${reminders.id} <= ${reminderGroups.cursor}, ${reminderGroups.nextDate}, ${reminderGroups.lastDate})`;

/** The last slot for which the reminder's group has planned it, if that was after the row was written. */
export const PLANNED_DATE: SQL<string | null> = sql`${sql`(SELECT ${groupsDate} FROM ${reminderGroups}
  WHERE ${ownGroup} AND ${groupsDate} >= ${reminders.nextDate})`}`;

/** Needs `PLANNED_DATE` as `plannedDate`. */
export function upToDate<Row extends TimedReminder & { plannedDate: string | null }>(row: Row): Row {
  const { plannedDate, zone } = row;
  if (plannedDate === null) return row;
  return { ...row, ...nextTiming(row, zone, instantOf(localTimeOf(row, plannedDate), zone), plannedDate) };
}

/** A reminder whose time has come stays out of its group, which may have passed it, and joins when it has fired. */
export function withGroup<Row extends TimedReminder>(core: Core, row: Row): Row & Member {
  const { nextAt, zone, time, days, pattern } = row;
  const joins = nextAt !== NEVER && nextAt > core.now() + CLOCK_SKEW;
  const rest = pattern ? [pattern.times, pattern.rrule, pattern.start, pattern.until] : [];
  return { ...row, groupKey: joins ? [zone, time, days.length === 7 ? "daily" : days, ...rest].join(" ") : null };
}

/** Follows the write of the members' rows. Makes their groups, each due no later than its earliest member. */
export function joinGroups(appId: string, members: Member[]): Statement[] {
  const earliestLast = members.filter(({ groupKey }) => groupKey !== null).sort((a, b) => b.nextAt - a.nextAt);
  const rows = [...new Map(earliestLast.map((member) => [member.groupKey, member])).values()].map(
    ({ groupKey, zone, time, days, nextAt, nextDate, pattern }) => [
      groupKey,
      zone,
      time,
      days,
      nextAt,
      nextDate,
      pattern,
    ],
  );
  if (rows.length === 0) return [];
  const { key, zone, time, days, pattern, nextAt, nextDate, lastDate, cursor, revision } = reminderGroups;
  return [
    ensure(
      "groupNotPast",
      sql`NOT EXISTS (SELECT 1 FROM ${rowsOf(rows)} AS joining CROSS JOIN ${reminderGroups}
        ON ${reminderGroups.appId} = ${appId} AND ${key} = joining.value ->> 0
        WHERE iif(${cursor} > 0, ${nextDate}, ${lastDate}) >= joining.value ->> 5)`,
    ),
    sql`INSERT INTO ${reminderGroups} (${bare(reminderGroups.appId, key, zone, time, days, nextAt, nextDate, pattern)})
      SELECT ${appId}, value ->> 0, value ->> 1, value ->> 2, value ->> 3, value ->> 4, value ->> 5, value ->> 6
      FROM ${rowsOf(rows)} WHERE true
      ON CONFLICT (${bare(reminderGroups.appId, key)})
      DO UPDATE SET (${bare(nextAt, nextDate, revision)}) = (${excluded(nextAt)}, ${excluded(nextDate)}, ${revision} + 1)
      WHERE ${excluded(nextDate)} <= ${nextDate}`,
  ];
}

/** The group once all its members are planned. Its next occurrence is the first one after `after`. */
export function pastOccurrence(group: GroupRow, after: number): GroupRow {
  const { at, date } = nextOccurrence(group, group.zone, after, group.nextDate);
  return { ...group, nextAt: at, nextDate: date, lastDate: group.nextDate, cursor: 0 };
}

/** Fails the transaction if one of the groups has been joined, or has moved on, since it was read. */
export function moveGroups(groups: GroupRow[]): Statement[] {
  if (groups.length === 0) return [];
  const { id, revision, nextAt, nextDate, lastDate, cursor } = reminderGroups;
  const rows = rowsOf(groups.map((to) => [to.id, to.revision, to.nextAt, to.nextDate, to.lastDate, to.cursor]));
  return [
    ensure(
      "groupsUnchanged",
      sql`(SELECT count(*) FROM ${rows} CROSS JOIN ${reminderGroups} ON ${id} = value ->> 0
        WHERE ${revision} = value ->> 1) = ${groups.length}`,
    ),
    sql`UPDATE ${reminderGroups} SET (${bare(revision, nextAt, nextDate, lastDate, cursor)})
        = (${revision} + 1, value ->> 2, value ->> 3, value ->> 4, value ->> 5)
      FROM ${rows} WHERE ${id} = value ->> 0`,
  ];
}
