import { and, eq, getTableColumns, sql } from "drizzle-orm";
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
import { nextTiming } from "./reminder-timing.ts";
import { ruleMessage } from "./rule.ts";
import { type ReminderRow, reminders } from "./schema.ts";
import { type Move, moveReminders, reminderUser, zoneOf } from "./zone-changes.ts";

/** With texts of up to 16 kB each, this bounds the planner's memory. */
const REMINDERS_PER_PAGE = 1000;
/** After an outage, the occurrences of this long are logged as missed. Each holds up the one that can still go out. */
const MISSED_LOGGED = 7 * DAY;

function reminderMessage(row: ReminderRow, localTime: string): Message {
  const { id, revision, timezone } = row;
  const reminder = { id, revision, localTime, timezone: timezone ?? undefined };
  return { ...ruleMessage(row), personal: true, variant: id, reminder };
}

/** Each reminder leaves its minute in the transaction that makes its deliveries, so it needs no cursor and fires once. */
export async function readReminderPage(core: Core, app: App, { startAt }: NotificationRow): Promise<SourcePage> {
  const now = core.now();
  const rows = await core.db
    .select({ ...getTableColumns(reminders), currentZone: zoneOf(app) })
    .from(reminders)
    .leftJoin(users, reminderUser)
    .where(and(eq(reminders.nextAt, startAt), eq(reminders.appId, app.id)))
    .limit(REMINDERS_PER_PAGE);

  const firing = rows.filter((row) => row.zone === row.currentZone);
  const moves = rows.map((row): Move => {
    const after = Math.max(startAt, now - MISSED_LOGGED);
    return [row, nextTiming(row, row.currentZone, after, row.zone === row.currentZone ? row.nextDate : row.lastDate)];
  });
  const sends = firing.map(({ userId }) => ({ userId, at: startAt }));
  const skipped = firing.map(({ skippedDates, nextDate }) => skippedDates.includes(nextDate));
  const targets = await targetsOfUsers(core, app.id, sends);
  return {
    targets: targets.map((target) => (skipped[target.message] ? { ...target, skip: "skipped_by_request" } : target)),
    messages: firing.map((row) => reminderMessage(row, `${row.nextDate}T${row.time}`)),
    writes: moveReminders(core, app.id, moves),
    next: rows.length < REMINDERS_PER_PAGE ? null : { cursor: null, dueAt: now },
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
