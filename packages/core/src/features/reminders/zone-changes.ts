import { and, eq, ne, type SQL, sql } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import { users } from "../../audience/schema.ts";
import { commit, ensure, type Statement, untilCommitted } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { nextOccurrence } from "../../platform/local-time.ts";
import { among, rowsOf } from "../../platform/sql.ts";
import { createReminderRuns } from "./reminder-runs.ts";
import { type ReminderRow, reminders } from "./schema.ts";

export type Timing = Pick<ReminderRow, "zone" | "nextAt" | "nextDate" | "lastDate">;
type Version = Pick<ReminderRow, "id" | "revision" | "nextAt">;

const REZONE_STEP = 1000;
/** Past this, as when a large app changes its own zone, each reminder is put right when it next comes due. */
const REZONE_STEPS = 50;

/** The reminder's zone, else the user's, else the device's, else the app's. For `reminders` joined to `users`. */
export function zoneOf(app: App): SQL<string> {
  return sql`coalesce(reminders.timezone, users.timezone, users.deviceTimezone, ${app.settings.timezone})`;
}

export const reminderUser = and(eq(users.appId, reminders.appId), eq(users.id, reminders.userId));

/** The timing of the next occurrence after `after`, on a later local day than `lastDate`. */
export function timing(
  rule: Pick<ReminderRow, "time" | "days">,
  zone: string,
  after: number,
  lastDate: string | null,
): Timing {
  const { at, date } = nextOccurrence(rule, zone, after, lastDate);
  return { zone, nextAt: at, nextDate: date, lastDate };
}

/** Fails the transaction if any of the reminders has been changed, or has fired, since it was read. */
export function ensureUnmoved(rows: Version[]): Statement {
  return ensure(
    "remindersUnchanged",
    sql`(SELECT count(*) FROM ${rowsOf(rows.map(({ id, revision, nextAt }) => [id, revision, nextAt]))} CROSS JOIN reminders
    ON reminders.id = value ->> 0 WHERE revision = value ->> 1 AND +nextAt = value ->> 2) = ${rows.length}`,
  );
}

export function moveReminders(core: Core, appId: string, moves: [from: Version, to: Timing][]): Statement[] {
  if (moves.length === 0) return [];
  const rows = moves.map(([{ id }, to]) => [id, to.zone, to.nextAt, to.nextDate, to.lastDate]);
  return [
    ensureUnmoved(moves.map(([from]) => from)),
    sql`UPDATE reminders SET zone = value ->> 1, nextAt = value ->> 2, nextDate = value ->> 3, lastDate = value ->> 4
        FROM ${rowsOf(rows)} WHERE reminders.id = value ->> 0`,
    ...createReminderRuns(
      core,
      moves.map(([, { nextAt }]) => ({ appId, nextAt })),
    ),
  ];
}

/** Moves reminders whose zone has changed to their new local time: those of some users, or the whole app's. */
export async function rescheduleReminders(core: Core, app: App, userIds?: string[]): Promise<void> {
  if (userIds?.length === 0) return;
  const { id, revision, nextAt, time, days, lastDate } = reminders;
  for (let step = 0, moved = REZONE_STEP; step < REZONE_STEPS && moved === REZONE_STEP; step++) {
    moved = await untilCommitted(async () => {
      const stale = await core.db
        .select({ id, revision, nextAt, time, days, lastDate, zone: zoneOf(app) })
        .from(reminders)
        .leftJoin(users, reminderUser)
        .where(
          and(
            eq(reminders.appId, app.id),
            userIds && among(reminders.userId, userIds),
            ne(reminders.zone, zoneOf(app)),
          ),
        )
        .limit(REZONE_STEP);
      const moves = stale.map((row): [Version, Timing] => [row, timing(row, row.zone, core.now(), row.lastDate)]);
      return (await commit(core, moveReminders(core, app.id, moves))).ok ? stale.length : null;
    });
  }
}
