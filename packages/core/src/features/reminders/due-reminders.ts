import { and, eq, gt, isNull, sql } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import { users } from "../../audience/schema.ts";
import type { Message } from "../../content/message.ts";
import { targetsOfUsers } from "../../delivery/plan/personal-source.ts";
import type { NotificationRow } from "../../delivery/store/schema.ts";
import type { SourcePage } from "../../delivery/store/source.ts";
import type { Core } from "../../platform/core.ts";
import { fallsOn } from "../../platform/local-time.ts";
import { rowsOf } from "../../platform/sql.ts";
import { DAY } from "../../platform/time.ts";
import { moveGroups, pastOccurrence, upToDate } from "./groups.ts";
import { createReminderRuns } from "./reminder-runs.ts";
import { nextTiming } from "./reminder-timing.ts";
import { ruleMessage } from "./rule.ts";
import { type GroupRow, type ReminderRow, reminderGroups, reminders } from "./schema.ts";
import {
  ensureUnchanged,
  moveReminders,
  REMINDER_COLUMNS,
  type ReadReminder,
  reminderUser,
  zoneOf,
} from "./zone-changes.ts";

/** With texts of up to 16 kB each, this bounds the planner's memory. */
const REMINDERS_PER_PAGE = 1000;
/** After an outage, the occurrences of this long are logged as missed. Each holds up the one that can still go out. */
const MISSED_LOGGED = 7 * DAY;

function reminderMessage(row: ReminderRow, localTime: string): Message {
  const { id, revision, timezone } = row;
  const reminder = { id, revision, localTime, timezone: timezone ?? undefined };
  return { ...ruleMessage(row), personal: true, variant: id, reminder };
}

/** A reminder that is due by itself has no `group`, and a group with no member left to plan has no `reminder`. */
interface Due {
  group?: GroupRow;
  reminder: ReadReminder | null;
  currentZone: string;
}

/** The minute's reminders that have no group or, once those are done, its groups' members in the order of the cursor. */
async function readDue(core: Core, app: App, minute: number): Promise<Due[]> {
  const columns = { reminder: REMINDER_COLUMNS, currentZone: zoneOf(app) };
  const ungrouped = await core.db
    .select(columns)
    .from(reminders)
    .leftJoin(users, reminderUser)
    .where(and(eq(reminders.nextAt, minute), eq(reminders.appId, app.id), isNull(reminders.groupKey)))
    .limit(REMINDERS_PER_PAGE);
  if (ungrouped.length > 0) return ungrouped;
  const { id, appId, key, nextAt, cursor } = reminderGroups;
  return core.db
    .select({ ...columns, group: reminderGroups })
    .from(reminderGroups)
    .leftJoin(reminders, and(eq(reminders.appId, appId), eq(reminders.groupKey, key), gt(reminders.id, cursor)))
    .leftJoin(users, reminderUser)
    .where(and(eq(nextAt, minute), eq(appId, app.id)))
    .orderBy(id, reminders.id)
    .limit(REMINDERS_PER_PAGE);
}

/** The page's groups as it leaves them. Unless it is the last page, its last group may have more members. */
function groupsAfter(page: Due[], isLast: boolean, after: number): GroupRow[] {
  const lastOfEach = new Map(page.map((due) => [due.group?.id, due]));
  return [...lastOfEach.values()].flatMap((due) => {
    const { group, reminder } = due;
    if (!group) return [];
    return !isLast && due === page.at(-1) && reminder
      ? { ...group, cursor: reminder.id }
      : pastOccurrence(group, after);
  });
}

/** Each reminder, or its group, moves on in the transaction that makes its deliveries, so it fires once. */
export async function readReminderPage(core: Core, app: App, { startAt }: NotificationRow): Promise<SourcePage> {
  const now = core.now();
  const page = await readDue(core, app, startAt);
  const isLast = page.length < REMINDERS_PER_PAGE && page.every(({ group }) => group);
  const after = Math.max(startAt, now - MISSED_LOGGED);

  // A member that has joined for a later day lets this one pass.
  const due = page.flatMap(({ group, reminder, currentZone }) => {
    if (!reminder || (group && reminder.nextDate > group.nextDate)) return [];
    return { ...upToDate(reminder), nextDate: (group ?? reminder).nextDate, currentZone };
  });
  const firing = due.filter((row) => row.zone === row.currentZone);
  const moved = due.flatMap((row) => {
    const fires = row.zone === row.currentZone;
    if (fires && row.groupKey !== null) return [];
    return { ...row, ...nextTiming(row, row.currentZone, after, fires ? row.nextDate : row.lastDate) };
  });
  const groups = groupsAfter(page, isLast, after);

  const sends = firing.map(({ userId }) => ({ userId, at: startAt }));
  const skipped = firing.map(({ skippedDates, nextDate }) => skippedDates.includes(nextDate));
  const targets = await targetsOfUsers(core, app.id, sends);
  return {
    targets: targets.map((target) => (skipped[target.message] ? { ...target, skip: "skipped_by_request" } : target)),
    messages: firing.map((row) => reminderMessage(row, `${row.nextDate}T${row.time}`)),
    writes: [
      ensureUnchanged(due),
      ...moveGroups(groups),
      ...moveReminders(core, app.id, moved),
      ...createReminderRuns(core, groups),
    ],
    next: isLast ? null : { cursor: null, dueAt: now },
  };
}

/** The messages as their reminders now stand: with any new text, and null if moved, paused or deleted. */
export async function refreshReminders(core: Core, messages: Message[]): Promise<(Message | null)[]> {
  const planned = messages.flatMap(({ reminder }) => (reminder ? [[reminder.id, reminder.revision]] : []));
  if (planned.length === 0) return messages.map((message) => (message.stopped ? null : message));
  const changed = await core.db
    .select({ id: sql<number>`value ->> 0`, row: reminders })
    .from(rowsOf(planned))
    .leftJoin(reminders, sql`${reminders.id} = value ->> 0`)
    .where(sql`${reminders.revision} IS NOT value ->> 1`);
  const current = new Map(changed.map(({ id, row }) => [id, row]));

  return messages.map((message) => {
    const { id = 0, revision = 0, localTime = "" } = message.reminder ?? {};
    const row = current.get(id);
    if (row === undefined) return message;
    const [date = "", time] = localTime.split("T");
    if (row === null || revision < row.minRevision) return null;
    return row.time === time && fallsOn(row, date) ? reminderMessage(row, localTime) : null;
  });
}
