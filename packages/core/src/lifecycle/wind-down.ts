import { and, desc, inArray, isNotNull, isNull, type SQL, sql } from "drizzle-orm";
import { apps } from "../apps/schema.ts";
import { appIsUnfenced } from "../apps/team-state.ts";
import { cancelWhere } from "../delivery/store/cancel.ts";
import { notifications } from "../delivery/store/schema.ts";
import { commit, type Statement } from "../platform/commit.ts";
import type { Core } from "../platform/core.ts";
import { among } from "../platform/sql.ts";

/** Every tenant waits while a step runs. */
const NOTIFICATIONS_PER_STEP = 200;
const STEPS_PER_ROUND = 10;

/**
 * Cancels the newest of a deleted app's unfinished notifications, which gives the team its unused sends back at once.
 * No more goes out from the others either, since planners and senders see that the app is deleted.
 */
export function cancelNewest(core: Core, ofApps: SQL): Statement[] {
  const newest = core.db
    .select({ id: notifications.id })
    .from(notifications)
    .where(and(isNull(notifications.finishedAt), ofApps))
    .orderBy(desc(notifications.appId), desc(notifications.id))
    .limit(NOTIFICATIONS_PER_STEP);
  return cancelWhere(core, inArray(notifications.id, newest));
}

/**
 * Ends the others, and says whether some may be left. One that has not fired holds no sends and has no batches, so it
 * is simply deleted.
 */
export async function windDownDeletedApps(core: Core): Promise<boolean> {
  const deleted = core.db.select({ id: apps.id }).from(apps).where(isNotNull(apps.deletedAt));
  const next = sql`SELECT ${notifications.id} FROM ${notifications} INDEXED BY notifications_finished
    WHERE ${notifications.finishedAt} IS NULL AND ${inArray(notifications.appId, deleted)}
      AND ${notifications.canceledAt} IS NULL AND ${appIsUnfenced(notifications.appId)} LIMIT ${NOTIFICATIONS_PER_STEP}`;
  for (let step = 0; step < STEPS_PER_ROUND; step++) {
    const ids = (await core.db.all<{ id: string }>(next)).map(({ id }) => id);
    if (ids.length === 0) return false;
    const selected = among(notifications.id, ids);
    await commit(core, [
      core.db.delete(notifications).where(and(selected, isNull(notifications.firedAt))),
      ...cancelWhere(core, selected),
    ]);
  }
  return true;
}
