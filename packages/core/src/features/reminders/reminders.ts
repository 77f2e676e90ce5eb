import { fieldError, notFound, type ShiraseError } from "@shirase/contract/errors";
import type { Page, PageQuery } from "@shirase/contract/fields";
import { LIMITS } from "@shirase/contract/limits";
import { type LabelledReminder, type Reminder, type ReminderInput, WEEKDAYS } from "@shirase/contract/reminders";
import { and, eq, gt, type SQL, sql } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import { nameUsers } from "../../audience/indexes.ts";
import { users } from "../../audience/schema.ts";
import { checkSize } from "../../content/message.ts";
import { commit, commitOne, ensure, type Statement, untilCommitted } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { toPage } from "../../platform/pages.ts";
import { among, chunked, rowsOf, upsert } from "../../platform/sql.ts";
import { iso } from "../../platform/time.ts";
import { createReminderRuns } from "./reminder-runs.ts";
import { ensureUnmoved, moveReminders, reminderUser, type Timing, timing, zoneOf } from "./zone-changes.ts";
import { type ReminderRow, reminders } from "./schema.ts";
import { toScript } from "./rule.ts";

export type UserReminder = LabelledReminder & { userId: string };
type Rule = Pick<ReminderRow, "label" | "time" | "days" | "timezone" | "script">;
type ReminderState = Omit<ReminderRow, "id">;

/** Of the reminders written at once. Their users' other reminders are read too. */
const SAVE_STEP = 1000;

export function toReminder({ label, time, days, timezone, script, nextAt }: Rule & { nextAt: number }): Reminder {
  return { label, time, days, timezone, ...script, nextAt: iso(nextAt) };
}

export function toRule(label: string, input: ReminderInput): Rule {
  return {
    label,
    time: input.time,
    days: input.days ?? [...WEEKDAYS],
    timezone: input.timezone ?? null,
    script: toScript(input),
  };
}

export function sameRule(a: Rule, b: Rule): boolean {
  const serialize = ({ time, days, timezone, script }: Rule): string => JSON.stringify([time, days, timezone, script]);
  return serialize(a) === serialize(b);
}

export function checkReminder(app: App, { payload }: ReminderInput, path = ""): void {
  checkSize(payload, app.siteUrl, `${path}payload.`);
  if (new TextEncoder().encode(JSON.stringify(payload)).length > LIMITS.reminderBytes) {
    throw fieldError(
      "PAYLOAD_TOO_LARGE",
      `${path}payload`,
      `must be at most ${LIMITS.reminderBytes} bytes, all languages together`,
    );
  }
}

function timingAfterChange(
  rule: Rule,
  zone: string,
  old: ReminderRow | undefined,
  now: number,
): Timing & Pick<ReminderRow, "skippedUntil"> {
  const fresh = timing(rule, zone, now, null);
  if (!old) return { ...fresh, skippedUntil: 0 };
  const { nextAt, nextDate, lastDate, skippedUntil } = old;
  const [moved, newDays] = [old.time !== rule.time, String(old.days) !== String(rule.days)];
  if (old.zone === zone && !moved && !newDays) return { zone, nextAt, nextDate, lastDate, skippedUntil };

  // Someone who moves today's reminder to a later hour expects it then, unless they have skipped it. A new zone brings no second one.
  const again = skippedUntil <= now && moved && fresh.nextDate <= (lastDate ?? "");
  // A skip of next Monday must not silence the days that have been added before it.
  const overtaken = skippedUntil > now && newDays && fresh.nextDate < (lastDate ?? "");
  if (old.zone === zone && (again || overtaken)) return { ...fresh, skippedUntil: 0 };
  return { ...timing(rule, zone, now, lastDate), skippedUntil };
}

function write(core: Core, app: App, rows: ReminderState[], replaced: ReminderRow[]): Statement[] {
  if (rows.length === 0) return [];
  const userIds = [...new Set(rows.map(({ userId }) => userId))];
  const written = sql`${rowsOf(rows.map(({ userId, label }) => [userId, label]))} CROSS JOIN reminders
    ON reminders.appId = ${app.id} AND reminders.userId = value ->> 0 AND label = value ->> 1`;
  return [
    ensureUnmoved(replaced),
    ensure("remindersKnown", sql`(SELECT count(*) FROM ${written}) = ${replaced.length}`),
    ...nameUsers(app.id, userIds, core.now()),
    ...upsert(reminders, ["appId", "userId", "label"], rows),
    // A change of zone that came since the read has not seen these rows, and so has not moved them.
    ensure(
      "zoneUnchanged",
      sql`NOT EXISTS (SELECT 1 FROM ${written} LEFT JOIN users ON ${reminderUser} WHERE zone <> ${zoneOf(app)})`,
    ),
    ensure(
      "reminderLimit",
      sql`NOT EXISTS (SELECT 1 FROM reminders WHERE appId = ${app.id} AND ${among(sql`userId`, userIds)}
      GROUP BY userId HAVING count(*) > ${LIMITS.remindersPerUser})`,
    ),
    ...createReminderRuns(core, rows),
  ];
}

interface SavedReminders {
  /** The users of whom a reminder changed, and those who would have too many. */
  changed: Set<string>;
  refused: Map<string, ShiraseError>;
}

async function saveStep(
  core: Core,
  app: App,
  wanted: Map<string, UserReminder[]>,
  saved: SavedReminders,
  dryRun: boolean,
): Promise<true | null> {
  const userIds = [...wanted.keys()];
  const [stored, zones] = await core.db.batch([
    core.db
      .select()
      .from(reminders)
      .where(and(eq(reminders.appId, app.id), among(reminders.userId, userIds))),
    core.db
      .select({ id: users.id, zone: sql<string | null>`coalesce(timezone, deviceTimezone)`.as("zone") })
      .from(users)
      .where(and(eq(users.appId, app.id), among(users.id, userIds))),
  ]);
  const storedByUser = Map.groupBy(stored, ({ userId }) => userId);
  const userZones = new Map(zones.map(({ id, zone }) => [id, zone]));

  const replaced: ReminderRow[] = [];
  const rows = [...wanted].flatMap(([userId, inputs]): ReminderState[] => {
    const own = new Map(storedByUser.get(userId)?.map((row) => [row.label, row]));
    const rules = new Map(inputs.map((input) => [input.label, toRule(input.label, input)]));
    if (new Set([...own.keys(), ...rules.keys()]).size > LIMITS.remindersPerUser) {
      saved.refused.set(
        userId,
        fieldError(
          "INVALID_INPUT",
          "label",
          `would be one too many: a user can have ${LIMITS.remindersPerUser} reminders`,
        ),
      );
      return [];
    }
    return [...rules.values()].flatMap((rule) => {
      const old = own.get(rule.label);
      if (old && sameRule(old, rule)) return [];
      const zone = rule.timezone ?? userZones.get(userId) ?? app.settings.timezone;
      const revision = (old?.revision ?? 0) + 1;
      if (old) replaced.push(old);
      return { appId: app.id, userId, ...rule, ...timingAfterChange(rule, zone, old, core.now()), revision };
    });
  });
  if (!dryRun && !(await commit(core, write(core, app, rows, replaced))).ok) return null;
  for (const { userId } of rows) saved.changed.add(userId);
  return true;
}

export async function saveReminders(
  core: Core,
  app: App,
  wanted: UserReminder[],
  dryRun = false,
): Promise<SavedReminders> {
  const saved: SavedReminders = { changed: new Set(), refused: new Map() };
  for (const step of chunked([...Map.groupBy(wanted, ({ userId }) => userId)], SAVE_STEP)) {
    await untilCommitted(() => saveStep(core, app, new Map(step), saved, dryRun));
  }
  return saved;
}

function named(app: App, userId: string, label?: string): SQL | undefined {
  return and(
    eq(reminders.appId, app.id),
    eq(reminders.userId, userId),
    label === undefined ? undefined : eq(reminders.label, label),
  );
}

async function findReminder(core: Core, app: App, userId: string, label: string): Promise<ReminderRow> {
  const [row] = await core.db
    .select()
    .from(reminders)
    .where(named(app, userId, label));
  if (!row) throw notFound("reminder");
  return row;
}

export async function putReminder(core: Core, app: App, reminder: UserReminder): Promise<Reminder> {
  checkReminder(app, reminder);
  const refusal = (await saveReminders(core, app, [reminder])).refused.get(reminder.userId);
  if (refusal) throw refusal;
  return toReminder(await findReminder(core, app, reminder.userId, reminder.label));
}

export async function listReminders(
  core: Core,
  app: App,
  userId: string,
  { limit, cursor = "" }: PageQuery,
): Promise<Page<Reminder>> {
  const rows = await core.db
    .select()
    .from(reminders)
    .where(and(named(app, userId), gt(reminders.label, cursor)))
    .orderBy(reminders.label)
    .limit(limit + 1);
  return toPage(rows.map(toReminder), limit);
}

export async function deleteReminder(core: Core, app: App, userId: string, label: string): Promise<void> {
  await commitOne(core, core.db.delete(reminders).where(named(app, userId, label)));
}

/** Skipping again before the skipped time has come changes nothing, so a double tap does not cost tomorrow's too. */
export function skipReminder(core: Core, app: App, userId: string, label: string): Promise<Reminder> {
  return untilCommitted(async () => {
    const row = await findReminder(core, app, userId, label);
    if (row.skippedUntil > core.now()) return toReminder(row);
    const next = timing(row, row.zone, core.now(), row.nextDate);
    const { ok } = await commit(core, [
      ...moveReminders(core, app.id, [[row, next]]),
      core.db.update(reminders).set({ skippedUntil: row.nextAt }).where(eq(reminders.id, row.id)),
    ]);
    return ok ? toReminder({ ...row, ...next }) : null;
  });
}
