import { type SQL, sql } from "drizzle-orm";
import { dailyResults } from "../../delivery/store/result-schema.ts";
import { reminders } from "../../features/reminders/schema.ts";
import { deleteSome } from "../../platform/steps.ts";

/**
 * One step. A reminder's label can be personal, so one that no other user has leaves the reports with its user. It must
 * come before their reminders are deleted.
 */
export function deleteOwnLabels(appId: string, userId: string): SQL {
  const { label } = reminders;
  const ofApp = sql`${reminders.appId} = ${appId}`;
  const own = sql`SELECT theirs.name FROM (SELECT ${label} AS name FROM ${reminders} WHERE ${ofApp} AND ${reminders.userId} = ${userId}) AS theirs
    WHERE NOT EXISTS (SELECT 1 FROM ${reminders} WHERE ${ofApp} AND ${label} = theirs.name AND ${reminders.userId} <> ${userId})`;
  const hasReminders = sql`EXISTS (SELECT 1 FROM ${reminders} WHERE ${ofApp} AND ${reminders.userId} = ${userId})`;
  return deleteSome(
    dailyResults,
    sql`${hasReminders} AND ${dailyResults.appId} = ${appId} AND ${dailyResults.dimension} = 'label' AND ${dailyResults.key} IN (${own})`,
  );
}
