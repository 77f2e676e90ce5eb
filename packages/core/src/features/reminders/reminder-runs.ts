import { sql } from "drizzle-orm";
import { notifications } from "../../delivery/store/schema.ts";
import { commit, type Statement } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { newId } from "../../platform/ids.ts";
import { rowsOf } from "../../platform/sql.ts";
import { due, LOOK_AHEAD, returningWakes } from "../../platform/wakes.ts";

interface Minute {
  appId: string;
  nextAt: number;
}

const MINUTES_PER_RUN = 2000;

/**
 * Makes the notification that carries an app's reminders of one minute, for those minutes that are within the
 * look-ahead. A unique index allows only one. If it has already been planned, it is woken to plan what came late.
 */
export function createReminderRuns(core: Core, minutes: Minute[]): Statement[] {
  const now = core.now();
  const near = new Map(
    minutes
      .filter(({ nextAt }) => nextAt <= now + LOOK_AHEAD)
      .map((minute) => [`${minute.appId} ${minute.nextAt}`, minute]),
  );
  if (near.size === 0) return [];
  const rows = [...near.values()].map(({ appId, nextAt }) => ({
    id: newId("ntf", now),
    appId,
    occurrence: `reminders:${nextAt}`,
    ...due(core, nextAt),
  }));
  return [
    sql`INSERT INTO notifications (id, appId, teamId, kind, audience, occurrence, startAt, queue, dueAt, sweepAt, createdAt, source)
        SELECT value ->> 'id', apps.id, apps.teamId, 'reminder', 'Users with a reminder due', value ->> 'occurrence',
          value ->> 'dueAt', 'bulk', value ->> 'dueAt', value ->> 'sweepAt', ${now}, '{"kind":"reminders"}'
        FROM ${rowsOf(rows)} CROSS JOIN apps ON apps.id = value ->> 'appId' WHERE apps.deletedAt IS NULL
        ON CONFLICT (appId, occurrence) WHERE occurrence IS NOT NULL
        DO UPDATE SET dueAt = excluded.dueAt, sweepAt = excluded.sweepAt, finishedAt = NULL, revision = revision + 1 WHERE dueAt IS NULL
        ${returningWakes(notifications, "plan")}`,
  ];
}

export async function createDueReminderRuns(core: Core): Promise<void> {
  const minutes = await core.db.all<Minute>(sql`
    SELECT appId, nextAt FROM (SELECT DISTINCT nextAt, appId FROM reminders WHERE nextAt <= ${core.now() + LOOK_AHEAD}) AS minute
    WHERE NOT EXISTS (SELECT 1 FROM notifications
      WHERE appId = minute.appId AND occurrence = 'reminders:' || minute.nextAt AND dueAt IS NOT NULL)
    LIMIT ${MINUTES_PER_RUN}`);
  await commit(core, createReminderRuns(core, minutes));
}
