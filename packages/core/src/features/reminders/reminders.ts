import { fieldError, notFound } from "@shirase/contract/errors";
import type { Page, PageQuery } from "@shirase/contract/fields";
import { LIMITS } from "@shirase/contract/limits";
import type { LabelledReminder, Reminder, Snoozed } from "@shirase/contract/reminders";
import { and, eq, gt, type SQL, sql } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import { audit } from "../../apps/audit.ts";
import { checkFilter } from "../../audience/expand-filter.ts";
import { users } from "../../audience/schema.ts";
import { findTemplates } from "../../content/resolve.ts";
import { WROTE } from "../../platform/audit.ts";
import { commit, type Statement, untilCommitted } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { dateIn, dayOf } from "../../platform/local-time.ts";
import { toPage } from "../../platform/pages.ts";
import { iso, utcDay } from "../../platform/time.ts";
import { joinGroups, PLANNED_DATE, upToDate, withGroup } from "./groups.ts";
import { type QuietHours, quietHoursWarnings, readQuietHours } from "./quiet-hours.ts";
import { createReminderRuns } from "./reminder-runs.ts";
import { comingSkips, nextSend, type TimingState, timingAfterSkip, timingAfterUndo } from "./reminder-timing.ts";
import { checkReminder, ruleFields, toRule } from "./rule.ts";
import { withRuleTemplate } from "./rule-templates.ts";
import { changedColumns, deletedToday, saveReminders, type UserReminder, writeReminders } from "./save-reminders.ts";
import { type ReminderRow, reminders } from "./schema.ts";
import { snoozeWrites } from "./snooze.ts";
import { ensureUnchanged, REMINDER_COLUMNS, type ReadReminder, reminderUser, zoneOf } from "./zone-changes.ts";

type ReminderKey = Pick<ReminderRow, "userId" | "label">;

function toReminder(core: Core, app: App, row: ReminderRow, quietHours: QuietHours[]): Reminder {
  const next = nextSend(row);
  return {
    ...ruleFields(row),
    nextAt: next && iso(next.at),
    nextDate: next && dayOf(next.date),
    skippedDates: comingSkips(row, core.now()),
    warnings: next ? quietHoursWarnings(row, dayOf(next.date), quietHours, app.settings.timezone) : [],
  };
}

function ofUser(app: App, userId: string): SQL | undefined {
  return and(eq(reminders.appId, app.id), eq(reminders.userId, userId));
}

function named(app: App, { userId, label }: ReminderKey): SQL | undefined {
  return and(ofUser(app, userId), eq(reminders.label, label));
}

async function findReminder(core: Core, app: App, key: ReminderKey): Promise<{ row: ReadReminder; zone: string }> {
  const [found] = await core.db
    .select({ row: REMINDER_COLUMNS, zone: zoneOf(app) })
    .from(reminders)
    .leftJoin(users, reminderUser)
    .where(named(app, key));
  if (!found) throw notFound("reminder");
  return { ...found, row: upToDate(found.row) };
}

export async function getReminder(core: Core, app: App, key: ReminderKey): Promise<Reminder> {
  const { row } = await findReminder(core, app, key);
  return toReminder(core, app, row, await readQuietHours(core, app, key.userId));
}

export async function listReminders(
  core: Core,
  app: App,
  userId: string,
  { limit, cursor = "" }: PageQuery,
): Promise<Page<Reminder>> {
  const rows = await core.db
    .select(REMINDER_COLUMNS)
    .from(reminders)
    .where(and(ofUser(app, userId), gt(reminders.label, cursor)))
    .orderBy(reminders.label)
    .limit(limit + 1);
  const quietHours = rows.length > 0 ? await readQuietHours(core, app, userId) : [];
  const shown = rows.map((row) => toReminder(core, app, upToDate(row), quietHours));
  return toPage(shown, limit);
}

export async function putReminder(
  core: Core,
  app: App,
  input: LabelledReminder & ReminderKey & Pick<UserReminder, "keepsUnless">,
): Promise<Reminder> {
  const reminder = withRuleTemplate(input, await findTemplates(core, app, [input.payload]));
  checkReminder(app, reminder);
  if (reminder.unless) await checkFilter(core, app.id, reminder.unless, "unless");
  const refusal = (await saveReminders(core, app, [reminder])).refused.get(reminder.userId);
  if (refusal) throw refusal;
  return getReminder(core, app, reminder);
}

export async function deleteReminder(core: Core, app: App, key: ReminderKey): Promise<void> {
  const hasFired = sql`EXISTS (SELECT 1 FROM ${reminders} WHERE ${named(app, key)} 
    AND coalesce(${reminders.lastDate}, ${PLANNED_DATE}) IS NOT NULL)`;
  await commit(core, [
    core.db
      .update(users)
      .set({ deletedReminders: sql`${deletedToday(core)} + 1`, deletedRemindersDay: utcDay(core.now()) })
      .where(and(eq(users.appId, app.id), eq(users.id, key.userId), hasFired)),
    core.db.delete(reminders).where(named(app, key)),
    ...audit(core, app.id, "reminders.changed", { when: WROTE }),
  ]);
}

async function changeReminder(
  core: Core,
  app: App,
  key: ReminderKey,
  writes: (row: ReadReminder, zone: string) => Statement[] | Promise<Statement[]>,
): Promise<Reminder> {
  await untilCommitted(async () => {
    const { row, zone } = await findReminder(core, app, key);
    const statements = await writes(row, zone);
    const entry = statements.length > 0 ? audit(core, app.id, "reminders.changed") : [];
    return (await commit(core, [...statements, ...entry])).ok || null;
  });
  return getReminder(core, app, key);
}

export function enableReminder(core: Core, app: App, key: ReminderKey, enabled: boolean): Promise<Reminder> {
  return changeReminder(core, app, key, (row, zone) => {
    if (row.enabled === enabled) return [];
    const rule = toRule(row.label, { ...ruleFields(row), enabled });
    const changed = { appId: app.id, userId: row.userId, ...changedColumns(rule, zone, row, core.now()) };
    return writeReminders(core, app, [changed], [row]);
  });
}

/** The new revision makes a planner that has already read the reminder read it again. */
function writeSkips(core: Core, row: ReadReminder, state: TimingState | null): Statement[] {
  if (!state) return [];
  const member = withGroup(core, { ...row, ...state });
  return [
    ensureUnchanged([row]),
    core.db
      .update(reminders)
      .set({ ...state, groupKey: member.groupKey, revision: row.revision + 1 })
      .where(eq(reminders.id, row.id)),
    ...joinGroups(row.appId, [member]),
    ...createReminderRuns(core, [member]),
  ];
}

/** `date` is a local date or "today". Without it, the next occurrence is skipped. */
export function skipReminder(core: Core, app: App, key: ReminderKey, date?: string): Promise<Reminder> {
  return changeReminder(core, app, key, (row, zone) => {
    const now = core.now();
    const state = timingAfterSkip(row, date === "today" ? dateIn(zone, now) : date, now);
    if (state && date && state.skippedDates.length > LIMITS.skippedDates) {
      const problem = `would be one too many: ${LIMITS.skippedDates} days can be skipped. Pause the reminder instead`;
      throw fieldError("INVALID_INPUT", "date", problem);
    }
    return writeSkips(core, row, state);
  });
}

export function undoSkips(core: Core, app: App, key: ReminderKey): Promise<Reminder> {
  return changeReminder(core, app, key, (row) => writeSkips(core, row, timingAfterUndo(row, core.now())));
}

export async function snoozeReminder(core: Core, app: App, key: ReminderKey, seconds: number): Promise<Snoozed> {
  const at = core.now() + seconds * 1000;
  return { ...(await changeReminder(core, app, key, (row) => snoozeWrites(core, row, at))), snoozedUntil: iso(at) };
}
