import { LIMITS } from "@shirase/contract/limits";
import { snoozeSeconds } from "@shirase/contract/wire";
import { and, eq, gt, isNull, sql } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import { users } from "../../audience/schema.ts";
import type { Message } from "../../content/message.ts";
import { takeSends } from "../../delivery/plan/personal-source.ts";
import type { NotificationRow } from "../../delivery/store/schema.ts";
import type { SourcePage } from "../../delivery/store/source.ts";
import type { Core } from "../../platform/core.ts";
import { fallsOn, localTimeOf, timesOf } from "../../platform/local-time.ts";
import { rowsOf } from "../../platform/sql.ts";
import { DAY } from "../../platform/time.ts";
import { moveGroups, pastOccurrence, upToDate } from "./groups.ts";
import { createReminderRuns } from "./reminder-runs.ts";
import { isSkipped, nextTiming } from "./reminder-timing.ts";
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

export function reminderMessage(row: ReminderRow, localTime: string, snoozes?: number): Message {
  const { id, revision, timezone, script } = row;
  const snoozable = snoozeSeconds(script.payload) !== undefined && (snoozes ?? 0) < LIMITS.snoozes;
  const reminder = {
    ...{ id, revision, localTime, timezone: timezone ?? undefined, snoozes },
    conditional: script.unless && (true as const),
    snoozable: snoozable || undefined,
  };
  // The position sets its inbox entry apart from those of the minute's other reminders.
  const entry = script.inbox && { inbox: true, position: id };
  // The person has asked for a snooze, and the push that they snoozed may have taken their last slot.
  const asked = snoozes !== undefined && { bypassCaps: true };
  return { ...ruleMessage(row), ...entry, ...asked, personal: true, variant: id, reminder };
}

/** False once the reminder has been paused, or no longer has the time or the day of this occurrence. */
export function stillWanted(row: ReminderRow, { revision, localTime }: Required<Message>["reminder"]): boolean {
  if (revision === row.revision) return true;
  return revision >= row.minRevision && timesOf(row).includes(localTime.slice(11)) && fallsOn(row, localTime);
}

/** A reminder that is due by itself has no `group`, and a group with no member left to plan has no `reminder`. */
interface Due {
  group?: GroupRow;
  reminder: ReadReminder | null;
  currentZone: string;
}

/** The minute's reminders that have no group or, once those are done, its groups' members in the order of the cursor. */
async function readDue(core: Core, app: App, minute: number, limit: number): Promise<Due[]> {
  const columns = { reminder: REMINDER_COLUMNS, currentZone: zoneOf(app) };
  const ungrouped = await core.db
    .select(columns)
    .from(reminders)
    .leftJoin(users, reminderUser)
    .where(and(eq(reminders.nextAt, minute), eq(reminders.appId, app.id), isNull(reminders.groupKey)))
    .limit(limit);
  if (ungrouped.length > 0) return ungrouped;
  const { id, appId, key, nextAt, cursor } = reminderGroups;
  return core.db
    .select({ ...columns, group: reminderGroups })
    .from(reminderGroups)
    .leftJoin(reminders, and(eq(reminders.appId, appId), eq(reminders.groupKey, key), gt(reminders.id, cursor)))
    .leftJoin(users, reminderUser)
    .where(and(eq(nextAt, minute), eq(appId, app.id)))
    .orderBy(id, reminders.id)
    .limit(limit);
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

/** A member that has joined for a later day lets this one pass. */
function occurrenceOf({
  group,
  reminder,
  currentZone,
}: Due): (ReminderRow & Pick<ReadReminder, "version"> & { currentZone: string })[] {
  if (!reminder || (group && reminder.nextDate > group.nextDate)) return [];
  return [{ ...upToDate(reminder), nextDate: (group ?? reminder).nextDate, currentZone }];
}

/**
 * Each reminder, or its group, moves on in the transaction that makes its deliveries, so it fires once. The run's own
 * cursor is only how many to read, so that pages with room for a few do not each read a thousand.
 */
export async function readReminderPage(
  core: Core,
  app: App,
  { startAt, cursor }: NotificationRow,
): Promise<SourcePage> {
  const now = core.now();
  const limit = Number(cursor ?? REMINDERS_PER_PAGE);
  const read = await readDue(core, app, startAt, limit);
  const occurrences = read.map(occurrenceOf);
  const sends = occurrences.flatMap(([row], position) => {
    if (!row || row.zone !== row.currentZone) return [];
    return { userId: row.userId, at: startAt, message: reminderMessage(row, localTimeOf(row, row.nextDate)), position };
  });
  const { targets, taken } = await takeSends(core, app.id, sends);
  const page = read.slice(0, sends[taken]?.position);
  const isLast = taken === sends.length && read.length < limit && page.every(({ group }) => group);
  const after = Math.max(startAt, now - MISSED_LOGGED);

  const due = occurrences.slice(0, page.length).flat();
  const firing = due.filter((row) => row.zone === row.currentZone);
  const moved = due.flatMap((row) => {
    const fires = row.zone === row.currentZone;
    if (fires && row.groupKey !== null) return [];
    return { ...row, ...nextTiming(row, row.currentZone, after, fires ? row.nextDate : row.lastDate) };
  });
  const groups = groupsAfter(page, isLast, after);

  const skipped = firing.map((row) => isSkipped(row, localTimeOf(row, row.nextDate)));
  const nextLimit = taken < sends.length ? 2 * page.length : 2 * limit;
  return {
    targets: targets.map((target) => (skipped[target.message] ? { ...target, skip: "skipped_by_request" } : target)),
    messages: sends.slice(0, taken).map(({ message }) => message),
    writes: [
      ensureUnchanged(due),
      ...moveGroups(groups),
      ...moveReminders(core, app.id, moved),
      ...createReminderRuns(core, groups),
    ],
    next: isLast ? null : { cursor: Math.min(nextLimit, REMINDERS_PER_PAGE), dueAt: now },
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
    const { reminder } = message;
    const row = current.get(reminder?.id ?? 0);
    if (!reminder || row === undefined) return message;
    if (row === null || !stillWanted(row, reminder)) return null;
    // Whether it has an inbox entry was settled when it was planned.
    return { ...reminderMessage(row, reminder.localTime, reminder.snoozes), inbox: message.inbox };
  });
}
