import { fieldError, type ShiraseError } from "@shirase/contract/errors";
import { LIMITS } from "@shirase/contract/limits";
import type { LabelledReminder } from "@shirase/contract/reminders";
import { and, eq, type SQL, sql } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import { audit } from "../../apps/audit.ts";
import { commitWithinStorage, ROOM_TO_STOP } from "../../apps/storage.ts";
import { ensureSegmentsExist } from "../../audience/expand-filter.ts";
import { nameUsers } from "../../audience/indexes.ts";
import { users } from "../../audience/schema.ts";
import { ensure, type Statement, transact, untilCommitted } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { timesOf } from "../../platform/local-time.ts";
import { among, chunked, rowsOf, upsert } from "../../platform/sql.ts";
import { utcDay } from "../../platform/time.ts";
import { joinGroups, upToDate, withGroup } from "./groups.ts";
import { createReminderRuns } from "./reminder-runs.ts";
import { timingAfterChange } from "./reminder-timing.ts";
import { type Rule, sameRule, toRule } from "./rule.ts";
import type { Whole } from "./rule-templates.ts";
import { type ReminderRow, reminders } from "./schema.ts";
import {
  ensureUnchanged,
  REMINDER_COLUMNS,
  type ReadReminder,
  reminderUser,
  USER_ZONE,
  zoneOf,
} from "./zone-changes.ts";

export type UserReminder = Whole<LabelledReminder> & {
  userId: string;
  /** Set for the user's own request, which can neither see `unless` nor give it. */
  keepsUnless?: boolean;
};
type NewRow = Omit<ReminderRow, "id" | "groupKey">;

interface SavedReminders {
  /** The users of whom a reminder changed, and those who would have too many. */
  changed: Set<string>;
  refused: Map<string, ShiraseError>;
}

/** Users whose reminders are written at once. Their other reminders are read too. */
const SAVE_STEP = 1000;

function ofUsers(app: App, userIds: string[]): SQL | undefined {
  return and(eq(reminders.appId, app.id), among(reminders.userId, userIds));
}

export function deletedToday(core: Core): SQL<number> {
  return sql`iif(${users.deletedRemindersDay} = ${utcDay(core.now())}, ${users.deletedReminders}, 0)`;
}

/** Why a user cannot have `added` more reminders, if they cannot. */
function refusalOf(held: number, added: number, deleted: number): ShiraseError | undefined {
  if (held + added > LIMITS.remindersPerUser) {
    const problem = `would be one too many: a user can have ${LIMITS.remindersPerUser} reminders`;
    return fieldError("INVALID_INPUT", "label", problem);
  }
  if (added === 0 || deleted < LIMITS.deletedReminders) return undefined;
  const problem = `cannot be added until 00:00 UTC: ${LIMITS.deletedReminders} of this user's reminders were deleted today`;
  return fieldError("INVALID_INPUT", "label", problem);
}

/** The columns that a changed rule sets. */
export function changedColumns(
  rule: Rule,
  zone: string,
  old: ReminderRow | undefined,
  now: number,
): Omit<NewRow, "appId" | "userId"> {
  const revision = (old?.revision ?? 0) + 1;
  const stopsPushes = !old || !rule.enabled || !timesOf(old).some((time) => timesOf(rule).includes(time));
  const minRevision = stopsPushes ? revision : old.minRevision;
  return { ...rule, ...timingAfterChange(rule, zone, old, now), revision, minRevision };
}

export function writeReminders(core: Core, app: App, rows: NewRow[], replaced: ReadReminder[]): Statement[] {
  if (rows.length === 0) return [];
  const userIds = [...new Set(rows.map(({ userId }) => userId))];
  const members = rows.map((row) => withGroup(core, row));
  const written = sql`${rowsOf(rows.map(({ userId, label }) => [userId, label]))}
    CROSS JOIN ${reminders} ON ${reminders.appId} = ${app.id}
    AND ${reminders.userId} = value ->> 0 AND ${reminders.label} = value ->> 1`;
  return [
    ensureUnchanged(replaced),
    ensure("remindersKnown", sql`(SELECT count(*) FROM ${written}) = ${replaced.length}`),
    ...ensureSegmentsExist(
      app.id,
      rows.flatMap(({ script }) => script.unless ?? []),
    ),
    ...nameUsers(app.id, userIds, core.now()),
    ...upsert(reminders, ["appId", "userId", "label"], members),
    ...joinGroups(app.id, members),
    // A change of zone that came since the read has not seen these rows, and so has not moved them.
    ensure(
      "zoneUnchanged",
      sql`NOT EXISTS (SELECT 1 FROM ${written} LEFT JOIN ${users} ON ${reminderUser}
        WHERE ${reminders.zone} <> ${zoneOf(app)})`,
    ),
    ensure(
      "reminderLimit",
      sql`NOT EXISTS (SELECT 1 FROM ${reminders} WHERE ${ofUsers(app, userIds)}
        GROUP BY ${reminders.userId} HAVING count(*) > ${LIMITS.remindersPerUser})`,
    ),
    ...createReminderRuns(core, rows),
  ];
}

async function saveStep(
  core: Core,
  app: App,
  wanted: Map<string, UserReminder[]>,
  saved: SavedReminders,
  dryRun: boolean,
): Promise<true | null> {
  const userIds = [...wanted.keys()];
  const stored = core.db.select(REMINDER_COLUMNS).from(reminders).where(ofUsers(app, userIds));
  const owners = core.db
    .select({ id: users.id, zone: USER_ZONE.as("zone"), deleted: deletedToday(core).as("deleted") })
    .from(users)
    .where(and(eq(users.appId, app.id), among(users.id, userIds)));
  const read = await transact(core, [stored, owners]);
  const storedByUser = Map.groupBy(read.rows(stored).map(upToDate), ({ userId }) => userId);
  const ownerById = new Map(read.rows(owners).map((owner) => [owner.id, owner]));

  const replaced: ReadReminder[] = [];
  const rows = [...wanted].flatMap(([userId, list]): NewRow[] => {
    const own = new Map(storedByUser.get(userId)?.map((row) => [row.label, row]));
    const inputs = new Map(list.map((input) => [input.label, input]));
    const owner = ownerById.get(userId);
    const added = [...inputs.keys()].filter((label) => !own.has(label));
    const refusal = refusalOf(own.size, added.length, owner?.deleted ?? 0);
    if (refusal) {
      saved.refused.set(userId, refusal);
      return [];
    }
    return [...inputs].flatMap(([label, input]) => {
      const old = own.get(label);
      const rule = toRule(label, input.keepsUnless ? { ...input, unless: old?.script.unless } : input, old);
      if (old && sameRule(old, rule)) return [];
      if (old) replaced.push(old);
      const zone = rule.timezone ?? owner?.zone ?? app.settings.timezone;
      return { appId: app.id, userId, ...changedColumns(rule, zone, old, core.now()) };
    });
  });
  const room = rows.length === replaced.length ? ROOM_TO_STOP : 1;
  const entry = rows.length > 0 ? audit(core, app.id, "reminders.changed") : [];
  if (
    !dryRun &&
    !(await commitWithinStorage(core, app, [...writeReminders(core, app, rows, replaced), ...entry], room)).ok
  )
    return null;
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
