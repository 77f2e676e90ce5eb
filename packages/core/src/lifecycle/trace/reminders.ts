import { and, eq, type SQL, sql } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import { notifications } from "../../delivery/store/schema.ts";
import { PLANNED_DATE, upToDate } from "../../features/reminders/groups.ts";
import { type ReminderRow, reminders } from "../../features/reminders/schema.ts";
import type { Core } from "../../platform/core.ts";
import { instantOf, isUpTo, localTimeOf, nextOccurrence } from "../../platform/local-time.ts";
import { among } from "../../platform/sql.ts";

/* A reminder that finds no device leaves no row. What it would have left is worked out from its rule. */

export interface ReminderFacts
  extends Pick<ReminderRow, "id" | "time" | "days" | "pattern" | "zone" | "nextAt" | "lastDate"> {
  title: string;
}

export async function readReminders(core: Core, app: App, userId: string): Promise<ReminderFacts[]> {
  const { id, time, days, pattern, enabled, zone, nextAt, nextDate, lastDate } = reminders;
  const title = sql<string>`${reminders.script} ->> '$.payload.title'`;
  const rows = await core.db
    .select({ id, time, days, pattern, enabled, zone, nextAt, nextDate, lastDate, plannedDate: PLANNED_DATE, title })
    .from(reminders)
    .where(and(eq(reminders.appId, app.id), eq(reminders.userId, userId)));
  return rows.map(upToDate);
}

/** A condition for the notifications that carry each reminder's last occurrence and its next. */
export function nearestRuns(own: ReminderFacts[]): SQL {
  const times = own.flatMap(({ zone, nextAt, lastDate, ...rule }) =>
    lastDate === null ? nextAt : [nextAt, instantOf(localTimeOf(rule, lastDate), zone)],
  );
  return among(
    notifications.occurrence,
    times.map((at) => `reminders:${at}`),
  );
}

export function isDueAt(reminder: ReminderFacts, minute: number): boolean {
  if (reminder.nextAt === minute) return true;
  const { at, date } = nextOccurrence(reminder, reminder.zone, minute - 1);
  return at === minute && isUpTo(date, reminder.lastDate);
}
