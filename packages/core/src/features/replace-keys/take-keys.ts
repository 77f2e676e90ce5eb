import type { CancelByKey, CanceledByKey } from "@shirase/contract/restraint";
import { and, eq, gt, isNotNull, type SQL, sql } from "drizzle-orm";
import { alias } from "drizzle-orm/sqlite-core";
import type { App } from "../../apps/app.ts";
import { audit } from "../../apps/audit.ts";
import { eventKeys } from "../../audience/schema.ts";
import type { Message } from "../../content/message.ts";
import type { Draft } from "../../delivery/accept/accept.ts";
import { BATCH_WAKE } from "../../delivery/store/batches.ts";
import { cancelWhere } from "../../delivery/store/cancel.ts";
import { STORED } from "../../delivery/store/deliveries.ts";
import { userRecipient } from "../../delivery/store/recipient-index.ts";
import { batches, notifications } from "../../delivery/store/schema.ts";
import { commit, type Statement } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { bare, chunked, excluded, rowsOf } from "../../platform/sql.ts";
import { ROWS_PER_STEP } from "../../platform/steps.ts";
import { DAY } from "../../platform/time.ts";
import { due, waking } from "../../platform/wakes.ts";
import { replaceKeys } from "./schema.ts";

interface UserKey {
  userId: string;
  key: string;
}

/** A local time takes 26 hours to go round the world. */
const MARGIN = 2 * DAY;
const CANCEL_STEPS = 100;

/** `keys` selects `userId` and `key`. This is a FROM clause for their rows. */
function rowsAt(appId: string, keys: SQL): SQL {
  return sql`(${keys}) AS wanted CROSS JOIN ${replaceKeys} ON ${replaceKeys.appId} = ${appId}
    AND ${replaceKeys.userId} = wanted.userId AND ${replaceKeys.key} = wanted.key`;
}

const holders = (appId: string, keys: SQL): SQL =>
  sql`SELECT ${replaceKeys.notificationId} FROM ${rowsAt(appId, keys)}`;

/** True of a send for an audience that holds its key for nobody but `keys`. */
function holdsNoOther(appId: string, keys: SQL): SQL {
  const other = alias(replaceKeys, "other");
  return sql`${notifications.message} IS NOT NULL AND NOT EXISTS (
    SELECT 1 FROM json_each(${notifications.source}, '$.audience.userIds') AS named
    CROSS JOIN ${replaceKeys} AS ${other} ON ${other.appId} = ${appId} AND ${other.userId} = named.value
      AND ${other.key} = ${notifications.message} ->> 'replaceKey' AND ${other.notificationId} = ${notifications.id}
    WHERE (${other.userId}, ${other.key}) NOT IN (SELECT userId, key FROM (${keys})))`;
}

/** Wakes what waits under the keys, so that it gets its outcome now. It comes before the keys change hands. */
function wakeHolders(core: Core, appId: string, keys: SQL): Statement[] {
  const now = core.now();
  const unplanned = and(sql`${notifications.id} IN (${holders(appId, keys)})`, isNotNull(notifications.dueAt));
  const allAtOnce = sql`${notifications.source} ->> 'localTime' IS NULL AND ${holdsNoOther(appId, keys)}`;
  const theirs = sql`EXISTS (SELECT 1 FROM ${STORED.rows}
    WHERE ${STORED.outcome} = 'pending' AND ${STORED.userId} IN (SELECT userId FROM (${keys})))`;
  return [
    core.db
      .update(notifications)
      .set(due(core, now))
      .where(and(unplanned, gt(notifications.dueAt, now), allAtOnce)),
    // The revision stops a planner that has read the keys from storing an inbox entry after the newer send's.
    core.db
      .update(notifications)
      .set({ revision: sql`${notifications.revision} + 1` })
      .where(unplanned)
      .returning(waking(notifications, "plan")),
    core.db
      .update(batches)
      .set(due(core, now))
      .where(and(sql`${batches.notificationId} IN (${holders(appId, keys)})`, gt(batches.dueAt, now), theirs))
      .returning(waking(batches, BATCH_WAKE)),
  ];
}

function sendsOf({ source, message, userIds, startAt }: Draft): { userId: string; at: number; message: Message }[] {
  if (source.kind === "personal")
    return source.sends.toSorted((a, b) => (a.message.position ?? 0) - (b.message.position ?? 0));
  if (source.kind !== "audience" || message?.replaceKey === undefined) return [];
  const excepted = new Set(source.audience.exceptUserIds);
  return userIds.flatMap((userId) => (excepted.has(userId) ? [] : { userId, at: startAt, message }));
}

/** Makes a send that is being accepted the holder of its keys. Of a bulk's messages under one key, the last wins. */
export function takeKeys(core: Core, { id: appId }: App, notificationId: string, draft: Draft): Statement[] {
  const rows = sendsOf(draft).flatMap(({ userId, at, message: { replaceKey: key, eventKey, position = 0, ttl } }) =>
    key === undefined ? [] : { userId, key, eventKey, position, keepUntil: at + ttl * 1000 + MARGIN },
  );
  const { userId, key, notificationId: holder, position, keepUntil } = replaceKeys;
  return chunked(rows).flatMap((chunk) => {
    // A repeat of an event is not sent, so it must not stop the push that it repeats.
    const keys = sql`SELECT value ->> 'userId' AS userId, value ->> 'key' AS key, value AS row FROM ${rowsOf(chunk)}
      WHERE NOT EXISTS (SELECT 1 FROM ${eventKeys} WHERE ${eventKeys.appId} = ${appId}
        AND ${eventKeys.recipient} = ${userRecipient("")} || (value ->> 'userId')
        AND ${eventKeys.eventKey} = value ->> 'eventKey')`;
    return [
      ...wakeHolders(core, appId, keys),
      sql`INSERT INTO ${replaceKeys} (${bare(replaceKeys.appId, userId, key, holder, position, keepUntil)})
        SELECT ${appId}, userId, key, ${notificationId}, row ->> 'position', row ->> 'keepUntil' FROM (${keys}) WHERE true
        ON CONFLICT DO UPDATE SET (${bare(holder, position, keepUntil)})
          = (${excluded(holder)}, ${excluded(position)}, max(${keepUntil}, ${excluded(keepUntil)}))`,
    ];
  });
}

/** Gives how many of the keys' sends had not finished. */
async function dropKeys(core: Core, appId: string, named: UserKey[]): Promise<number> {
  const keys = sql`SELECT value ->> 'userId' AS userId, value ->> 'key' AS key FROM ${rowsOf(named)}`;
  const unfinished = sql<{ count: number }>`SELECT count(*) AS count FROM ${rowsAt(appId, keys)}
    CROSS JOIN ${notifications} ON ${notifications.id} = ${replaceKeys.notificationId}
    WHERE +${notifications.finishedAt} IS NULL`;
  const { rows } = await commit(core, [
    unfinished,
    ...audit(core, appId, "notifications.canceled", { when: sql`(${unfinished}) > 0`, once: true }),
    ...cancelWhere(core, sql`${notifications.id} IN (${holders(appId, keys)}) AND ${holdsNoOther(appId, keys)}`),
    ...wakeHolders(core, appId, keys),
    sql`DELETE FROM ${replaceKeys} WHERE rowid IN (SELECT ${replaceKeys}.rowid FROM ${rowsAt(appId, keys)})`,
  ]);
  return rows(unfinished)[0]?.count ?? 0;
}

/** Stops whatever waits under the key. A send that is left with nobody is canceled as a whole. */
export async function cancelByKey(
  core: Core,
  app: App,
  { replaceKey: key, userIds }: CancelByKey,
): Promise<CanceledByKey> {
  let canceled = 0;
  if (userIds) {
    const named = [...new Set(userIds)].map((userId) => ({ userId, key }));
    for (const chunk of chunked(named, ROWS_PER_STEP)) canceled += await dropKeys(core, app.id, chunk);
    return { canceled, more: false };
  }
  for (let step = 0; step < CANCEL_STEPS; step++) {
    const named = await core.db
      .select({ userId: replaceKeys.userId, key: replaceKeys.key })
      .from(replaceKeys)
      .where(and(eq(replaceKeys.appId, app.id), eq(replaceKeys.key, key)))
      .limit(ROWS_PER_STEP);
    if (named.length > 0) canceled += await dropKeys(core, app.id, named);
    if (named.length < ROWS_PER_STEP) return { canceled, more: false };
  }
  return { canceled, more: true };
}
