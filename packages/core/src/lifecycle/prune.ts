import { DEFAULT_APP_SETTINGS } from "@shirase/contract/apps";
import { LIMITS } from "@shirase/contract/limits";
import { and, eq, getTableColumns, lt, lte, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { alias, type SQLiteTable } from "drizzle-orm/sqlite-core";
import { limitsOf, ofTeam } from "../apps/app.ts";
import { webhookMessages, webhooks } from "../apps/events-schema.ts";
import { apps, LARGE_HISTORY, type Pool, storedBytes } from "../apps/schema.ts";
import { historyAllowance } from "../apps/storage.ts";
import { type DueRows, rowsInTurns, SHARED_ROUND } from "../apps/turns.ts";
import { storedBy } from "../apps/usage.ts";
import { DISPOSABLE, eventKeys, subscriptionLabels, subscriptions } from "../audience/schema.ts";
import { trackedEvents } from "../audience/tracking-schema.ts";
import { pruneFormerDevices } from "../delivery/store/recipient-index.ts";
import { namedRecipients } from "../delivery/store/recipient-schema.ts";
import { conversions, dailyResults, reactions } from "../delivery/store/result-schema.ts";
import {
  batches,
  deadLetters,
  notifications,
  serviceStates,
  taggedBatches,
  vapidTokens,
} from "../delivery/store/schema.ts";
import { UNPAID_LOG } from "../delivery/store/unpaid.ts";
import { variantCounts } from "../delivery/store/variant-schema.ts";
import { entryResources, inboxContents, inboxEntries, resourceResolutions } from "../features/inbox/schema.ts";
import { commitOne } from "../platform/commit.ts";
import type { Core } from "../platform/core.ts";
import { teamStates } from "../platform/schema.ts";
import { among, bare } from "../platform/sql.ts";
import { anyRows, deleteSome, firstRows, inSteps, ROWS_PER_STEP } from "../platform/steps.ts";
import { DAY, HOUR, utcDay } from "../platform/time.ts";

const STEPS = 25;
/** A batch row is hundreds of deliveries wide. */
const BATCHES_PER_STEP = 200;
const INBOXES_PER_ROUND = 5;
/** Longer than a year, so that a yearly event is still known when it is sent again by mistake. */
const EVENT_KEY_RETENTION = 400 * DAY;
const BRIEF_EVENT_KEY_RETENTION = 30 * DAY;
/** What is known of a push service is about its last minutes, so nothing is lost by starting afresh. */
const SERVICE_STATE_RETENTION = 7 * DAY;
/** By then nothing that was accepted before the resolve can still be waiting. */
const RESOLUTION_RETENTION = (LIMITS.scheduleAhead + LIMITS.ttl) * 1000 + 2 * DAY;
const TEAMS_TRIMMED_PER_ROUND = 3;
/** A webhook with no more waiting messages than this loses none for the sake of another's backlog. */
const SHORT_BACKLOG = 1000;

/** A condition and an order for the rows that a round prunes: the oldest or, in the shared round, each team's oldest. */
async function expired(core: Core, round: number, due: DueRows): Promise<SQL> {
  if (round !== SHARED_ROUND) return sql`${due.where} ORDER BY ${due.at}`;
  const rowids = (await core.db.all<{ row: number }>(rowsInTurns(due, ROWS_PER_STEP, round))).map(({ row }) => row);
  // The condition is asked again, since a rowid can pass to a new row. The plus keeps SQLite off its index.
  return sql`${among(sql`rowid`, rowids)} AND +(${due.where})`;
}

/** True if there may be more. The shared round has seen only its share. */
async function pruneRound(core: Core, round: number, statements: SQL[]): Promise<boolean> {
  return (await inSteps(core, STEPS, statements)) === 0 || round === SHARED_ROUND;
}

/** One step. A notification goes last, with its idempotency key, once its batches have gone. Its counts live on in `dailyCounts`. */
function deleteLogs(old: SQL): SQL[] {
  const ofOld = sql`${batches.notificationId} IN (${old})`;
  return [
    sql`DELETE FROM ${deadLetters} WHERE ${deadLetters.notificationId} IN (${old})`,
    sql`DELETE FROM ${taggedBatches} WHERE ${taggedBatches.batchId} IN (${firstRows(batches, ofOld, BATCHES_PER_STEP)})`,
    ...[variantCounts, conversions, reactions].map(
      (table) => sql`DELETE FROM ${table} WHERE ${table.notificationId} IN (${old})`,
    ),
    deleteSome(batches, ofOld, BATCHES_PER_STEP),
    deleteSome(namedRecipients, sql`${namedRecipients.notificationId} IN (${old})`),
    deleteSome(
      notifications,
      sql`${notifications.id} IN (${old})
        AND NOT EXISTS (SELECT 1 FROM ${batches} WHERE ${batches.notificationId} = ${notifications.id})
        AND NOT EXISTS (SELECT 1 FROM ${namedRecipients} WHERE ${namedRecipients.notificationId} = ${notifications.id})`,
    ),
  ];
}

/** Anyone can make up hosts under a push service's domain, and each gets a token and a state. */
function pruneOrigins(now: number): SQL[] {
  const { seenAt, holdUntil } = serviceStates;
  return [
    deleteSome(vapidTokens, lt(vapidTokens.expiresAt, now)),
    sql`UPDATE ${serviceStates} SET ${bare(seenAt)} = ${now}
      WHERE rowid IN (${firstRows(serviceStates, eq(seenAt, 0))}) RETURNING 1`,
    deleteSome(serviceStates, sql`${seenAt} BETWEEN 1 AND ${now - SERVICE_STATE_RETENTION} AND ${holdUntil} < ${now}`),
  ];
}

export async function pruneLogs(core: Core, round: number): Promise<boolean> {
  const cutoff = core.now() - core.settings.retentionMs;
  const { createdAt, dueAt } = webhookMessages;
  const messages = await expired(core, round, {
    where: sql`${createdAt} < ${cutoff} AND ${dueAt} IS NULL`,
    at: createdAt,
  });
  const logs = await expired(core, round, {
    where: lt(notifications.finishedAt, cutoff),
    at: notifications.finishedAt,
  });
  const old = (limit: number): SQL =>
    sql`SELECT ${notifications.id} FROM ${notifications} WHERE ${logs} LIMIT ${limit}`;
  const anyOld = await anyRows(core, [old(1)]);
  const more = await pruneRound(core, round, [
    deleteSome(webhookMessages, messages),
    ...(anyOld ? deleteLogs(old(BATCHES_PER_STEP)) : []),
    ...pruneFormerDevices(cutoff, core.now(), BATCHES_PER_STEP),
    ...pruneOrigins(core.now()),
    deleteSome(dailyResults, lt(dailyResults.day, utcDay(core.now() - LIMITS.reportRetention * 1000))),
  ]);
  return (await trimHistory(core)) || more;
}

function deleteOldest(appId: string, pool: Pool, limit: SQL): SQL[] {
  if (pool === "logs") {
    return deleteLogs(sql`SELECT ${notifications.id} FROM ${notifications} INDEXED BY notifications_unpaid
      WHERE ${notifications.appId} = ${appId} AND ${UNPAID_LOG} ORDER BY ${notifications.finishedAt} LIMIT ${limit}`);
  }
  const { id, webhookId, dueAt } = webhookMessages;
  const own = sql`FROM ${webhookMessages} WHERE ${webhookId} = ${webhooks.id}`;
  const waiting = sql`SELECT rowid ${own} AND ${dueAt} IS NOT NULL ORDER BY ${dueAt}`;
  const [oldest, behind] =
    pool === "outbox"
      ? [waiting, sql`(${waiting} LIMIT 1 OFFSET ${SHORT_BACKLOG}) IS NOT NULL`]
      : [
          sql`SELECT rowid ${own} AND ${webhookMessages.appId} = ${appId} AND ${dueAt} IS NULL ORDER BY ${id}`,
          sql`true`,
        ];
  const message = alias(webhookMessages, "message");
  return [
    sql`DELETE FROM ${webhookMessages} WHERE rowid IN (SELECT ${message}.rowid FROM ${webhooks}
      CROSS JOIN ${webhookMessages} AS ${message} ON ${message}.rowid IN (${oldest} LIMIT ${limit})
      WHERE ${webhooks.appId} = ${appId} AND ${behind}) RETURNING 1`,
  ];
}

/** Prunes the oldest history before its time, where a team has more than its plan keeps. */
async function trimHistory(core: Core): Promise<boolean> {
  const large = await core.db
    .select({ ...getTableColumns(storedBytes), teamId: apps.teamId, plan: teamStates.plan, limits: teamStates.limits })
    .from(storedBytes)
    .innerJoin(apps, eq(apps.id, storedBytes.appId))
    .innerJoin(teamStates, ofTeam)
    .where(LARGE_HISTORY)
    // In a fixed order, a team that keeps adding would keep the others from their turn.
    .orderBy(sql`random()`);
  const over = [...Map.groupBy(large, ({ teamId, pool }) => `${teamId} ${pool}`).values()].flatMap((own) => {
    const largest = own.reduce((most, next) => (next.bytes > most.bytes ? next : most));
    const allowance = historyAllowance(limitsOf(largest));
    return own.reduce((sum, { bytes }) => sum + bytes, 0) > allowance ? { ...largest, allowance } : [];
  });
  let more = false;
  for (const { appId, pool, teamId, allowance } of over.slice(0, TEAMS_TRIMMED_PER_ROUND)) {
    const limit = sql`iif(${storedBy(teamId, pool)} > ${allowance}, ${BATCHES_PER_STEP}, 0)`;
    if (pool === "outbox") core.log("warn", "webhook.backlog_full", { appId });
    const left = await inSteps(core, STEPS, deleteOldest(appId, pool, limit));
    more ||= left === 0 || (left < STEPS && over.length > TEAMS_TRIMMED_PER_ROUND);
  }
  return more;
}

export async function pruneAudience(core: Core, round: number): Promise<boolean> {
  const now = core.now();
  const olderThan = (at: DueRows["at"], age: number, kind?: SQLWrapper): Promise<SQL> =>
    expired(core, round, { where: and(kind, lt(at, now - age)), at });
  const dead = await olderThan(subscriptions.updatedAt, core.settings.retentionMs, DISPOSABLE);
  const old: [SQLiteTable, SQL][] = [
    [subscriptions, dead],
    [eventKeys, await olderThan(eventKeys.createdAt, EVENT_KEY_RETENTION)],
    [eventKeys, await olderThan(eventKeys.createdAt, BRIEF_EVENT_KEY_RETENTION, eventKeys.brief)],
    [trackedEvents, await olderThan(trackedEvents.createdAt, LIMITS.eventRetention * 1000)],
    [resourceResolutions, await olderThan(resourceResolutions.resolvedAt, RESOLUTION_RETENTION)],
  ];
  const oldest = old.map(([table, where]) => firstRows(table, where, 1));
  if (!(await anyRows(core, oldest))) return false;
  return pruneRound(core, round, [
    sql`DELETE FROM ${subscriptionLabels} WHERE ${subscriptionLabels.subscriptionId} IN (${firstRows(subscriptions, dead)})`,
    ...old.map(([table, where]) => deleteSome(table, where)),
  ]);
}

export async function pruneInboxes(core: Core, round: number): Promise<boolean> {
  const now = core.now();
  const due = { where: lte(apps.inboxPruneAt, now), at: apps.inboxPruneAt, team: apps.teamId };
  const dueApps = await core.db
    .select({ id: apps.id, settings: apps.settings })
    .from(apps)
    .where(sql`rowid IN (${rowsInTurns(due, INBOXES_PER_ROUND, round)})`);
  let more = dueApps.length === INBOXES_PER_ROUND;
  for (const { id, settings } of dueApps) {
    const retention = (settings.inboxRetentionDays ?? DEFAULT_APP_SETTINGS.inboxRetentionDays) * DAY;
    const ofApp = eq(inboxContents.appId, id);
    const old = firstRows(
      inboxContents,
      sql`${ofApp} AND ${inboxContents.createdAt} <= ${now - retention} ORDER BY ${inboxContents.createdAt}`,
    );
    const entries = sql`${inboxEntries.contentId} IN (SELECT ${inboxContents.id} FROM ${inboxContents} WHERE rowid IN (${old}))`;
    const left = await inSteps(core, Math.floor(STEPS / dueApps.length), [
      sql`DELETE FROM ${entryResources} WHERE ${entryResources.entryId} IN (${firstRows(inboxEntries, entries)})`,
      deleteSome(inboxEntries, entries),
      deleteSome(
        inboxContents,
        sql`rowid IN (${old}) AND NOT EXISTS (SELECT 1 FROM ${inboxEntries} WHERE ${inboxEntries.contentId} = ${inboxContents.id})`,
      ),
    ]);
    // An app with more to prune goes to the back of the line, and a busy one is visited once an hour, not every run.
    const oldest = sql`coalesce((SELECT min(${inboxContents.createdAt}) FROM ${inboxContents} WHERE ${ofApp}), ${now}) + ${retention}`;
    const inboxPruneAt = sql`iif(${oldest} <= ${now}, ${now}, max(${oldest}, ${now + HOUR}))`;
    await commitOne(core, core.db.update(apps).set({ inboxPruneAt }).where(eq(apps.id, id)));
    more ||= left === 0;
  }
  return more;
}
