import { and, eq, inArray, isNotNull, isNull, type SQL, sql } from "drizzle-orm";
import type { SQLiteColumn } from "drizzle-orm/sqlite-core";
import type { App } from "../../apps/app.ts";
import { audit } from "../../apps/audit.ts";
import { webhookMessages } from "../../apps/events-schema.ts";
import { deleteEventsOf } from "../../audience/events/history.ts";
import { userPerson } from "../../audience/events/people.ts";
import { device, devicesOf, unindexUsers, usersNamed } from "../../audience/indexes.ts";
import { erasedHashes, eventKeys, subscriptions, users } from "../../audience/schema.ts";
import { deactivate } from "../../audience/subscriptions.ts";
import { endpointRecipient, userRecipient } from "../../delivery/store/recipient-index.ts";
import { formerDevices } from "../../delivery/store/recipient-schema.ts";
import { notifications } from "../../delivery/store/schema.ts";
import { deleteDigestsOf } from "../../features/digests/erase.ts";
import { erasedRuleOwner } from "../../features/inbox/erased-rules.ts";
import { entryResources, inboxContents, inboxEntries, resourceRules } from "../../features/inbox/schema.ts";
import { deleteRunsOf } from "../../features/journeys/runs.ts";
import { reminders } from "../../features/reminders/schema.ts";
import { replaceKeys } from "../../features/replace-keys/schema.ts";
import { WROTE } from "../../platform/audit.ts";
import type { Statement } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { among, bare } from "../../platform/sql.ts";
import { deleteSome, firstRows } from "../../platform/steps.ts";
import { DEVICES_PER_STEP, eraseDevices, forgetUserInWebhookMessages, silence } from "./erase-devices.ts";
import { type ErasedUser, type Erasure, startErasure } from "./erasure.ts";
import { scrubUserFromDrafts } from "./scrub-drafts.ts";
import { scrubFeeds } from "./scrub-feeds.ts";
import { scrubDelivered, scrubNamed, scrubUnplanned } from "./scrub-logs.ts";
import { deleteOwnLabels } from "./scrub-reports.ts";
import { scrubSchedules } from "./scrub-schedules.ts";

function rowsOfUser(table: Record<"appId" | "userId", SQLiteColumn>, appId: string, userId: string): SQL {
  return sql`${table.appId} = ${appId} AND ${table.userId} = ${userId}`;
}

/** One step of deleting what belongs to the user alone. */
function deleteOwnRows(appId: string, userId: string): Statement[] {
  const entries = rowsOfUser(inboxEntries, appId, userId);
  const contents = sql`${inboxContents.id} IN (SELECT ${inboxEntries.contentId} FROM ${inboxEntries}
    WHERE rowid IN (${firstRows(inboxEntries, entries)}))`;
  const shared = sql`EXISTS (SELECT 1 FROM ${inboxEntries}
    WHERE ${inboxEntries.contentId} = ${inboxContents.id} AND ${inboxEntries.userId} <> ${userId})`;
  return [
    ...deleteDigestsOf(appId, userId),
    deleteSome(replaceKeys, rowsOfUser(replaceKeys, appId, userId)),
    deleteSome(reminders, rowsOfUser(reminders, appId, userId)),
    deleteSome(inboxContents, sql`${contents} AND NOT ${shared}`),
    deleteSome(inboxEntries, entries),
    deleteRunsOf(appId, userRecipient(userId)),
    deleteSome(entryResources, rowsOfUser(entryResources, appId, userId)),
    deleteEventsOf(appId, [userPerson(userId)]),
    deleteSome(eventKeys, sql`${eventKeys.appId} = ${appId} AND ${eventKeys.recipient} = ${userRecipient(userId)}`),
  ];
}

/** After this no planner finds the user, so nothing new about them is written while the logs are searched. */
async function removeProfile(erasure: Erasure, { id, hash }: ErasedUser, trusted: boolean): Promise<void> {
  const { appId } = erasure;
  const active = sql<{ id: number }>`SELECT ${subscriptions.id} FROM ${subscriptions}
    WHERE ${rowsOfUser(subscriptions, appId, id)} AND +${subscriptions.inactiveReason} IS NULL LIMIT ${DEVICES_PER_STEP}`;
  for (let rows = await erasure.read(active); rows.length > 0; rows = await erasure.read(active)) {
    const ids = rows.map((row) => row.id);
    await silence(erasure, ids);
  }
  await erasure.repeat([deleteOwnLabels(appId, id)]);
  await erasure.repeat(deleteOwnRows(appId, id));
  await erasure.commit([
    // For what has come since: planners rely on the user of an active device being there.
    ...deactivate(erasure.core, appId, devicesOf(appId, [id]), "unsubscribed"),
    ...deleteOwnRows(appId, id),
    sql`INSERT OR IGNORE INTO ${erasedHashes} (${bare(erasedHashes.appId, erasedHashes.hash)})
      SELECT ${appId}, ${hash} FROM ${users} WHERE ${usersNamed(appId, [id])}`,
    unindexUsers(appId, [id]),
    sql`DELETE FROM ${users} WHERE ${usersNamed(appId, [id])}`,
    // Users who erase themselves are not the team's doing, and could push all else out of its log.
    ...(trusted ? audit(erasure.core, appId, "user.erased", { when: WROTE }) : []),
    erasure.core.plugins.endSockets(appId, [id]),
  ]);
}

/** The dead endpoints that the user's devices had before they logged in. */
function earlierEndpoints(appId: string, userId: string): SQL | undefined {
  return and(
    sql`${subscriptions.deviceId} IN (SELECT ${device.deviceId} FROM ${subscriptions} AS ${device}
      WHERE ${rowsOfUser(device, appId, userId)})`,
    isNotNull(subscriptions.deviceId),
    isNotNull(subscriptions.inactiveReason),
    inArray(subscriptions.inactiveReason, ["replaced", "gone"]),
    isNull(subscriptions.userId),
  );
}

/** Those devices stay, since they are someone else's now, or nobody's. */
async function scrubFormerDevices(erasure: Erasure, user: ErasedUser): Promise<void> {
  const theirs = rowsOfUser(formerDevices, erasure.appId, user.id);
  const next = sql<{ id: number; leftAt: number; endpoint: string | null }>`
    SELECT ${formerDevices.subscriptionId} AS id, ${formerDevices.leftAt}, ${subscriptions.endpoint}
    FROM ${formerDevices} LEFT JOIN ${subscriptions} ON ${subscriptions.id} = ${formerDevices.subscriptionId}
    WHERE ${theirs} LIMIT ${DEVICES_PER_STEP}`;
  for (let rows = await erasure.read(next); rows.length > 0; rows = await erasure.read(next)) {
    for (const { id, endpoint, leftAt } of rows) {
      const scheduledForThem = sql`${notifications.createdAt} <= ${leftAt} AND ${notifications.planned} = 0`;
      const names = { endpoints: endpoint ? [endpoint] : [], subscriptionIds: [`sub_${id}`] };
      const recipients = [...names.endpoints.map(endpointRecipient), ...names.subscriptionIds];
      await scrubNamed(erasure, recipients, names, scheduledForThem);
    }
    const ids = rows.map(({ id }) => id);
    await scrubDelivered(erasure, ids, { user, endpoints: [] });
    await erasure.commit([
      sql`DELETE FROM ${formerDevices} WHERE ${theirs} AND ${among(formerDevices.subscriptionId, ids)}`,
    ]);
  }
}

/** One step. Users who erase themselves do not thereby lift what their server has revoked: it stays, under their hash. */
function forgetResourceRules(appId: string, { id, hash }: ErasedUser, trusted: boolean): Statement[] {
  const owner = erasedRuleOwner(hash);
  if (trusted) return [id, owner].map((name) => deleteSome(resourceRules, rowsOfUser(resourceRules, appId, name)));
  const step = sql`rowid IN (${firstRows(resourceRules, rowsOfUser(resourceRules, appId, id))})`;
  return [
    // OR REPLACE would not run the trigger that counts the replaced rules off.
    sql`DELETE FROM ${resourceRules} WHERE ${rowsOfUser(resourceRules, appId, owner)}
      AND ${resourceRules.resource} IN (SELECT ${resourceRules.resource} FROM ${resourceRules} WHERE ${step})`,
    sql`UPDATE ${resourceRules} SET ${bare(resourceRules.userId)} = ${owner} WHERE ${step} RETURNING 1`,
  ];
}

/** Removes the user with all that is theirs, and takes their id, endpoints and texts out of what they share with others. */
export async function eraseUser(core: Core, app: App, trusted: boolean, userId: string): Promise<void> {
  const erasure = await startErasure(core, app);
  const user = { id: userId, hash: await erasure.hash("user", userId) };
  const erased = { user, endpoints: [] };
  await removeProfile(erasure, user, trusted);
  await scrubSchedules(erasure, user);
  await erasure.commit(scrubUserFromDrafts(app.id, userId));
  await scrubFeeds(erasure, user);
  await scrubUnplanned(erasure, erased);
  await scrubNamed(erasure, [userRecipient(userId)], erased);
  await scrubFormerDevices(erasure, user);
  await eraseDevices(erasure, earlierEndpoints(app.id, userId));
  await eraseDevices(erasure, eq(subscriptions.userId, userId), user);
  await erasure.repeat([
    ...forgetResourceRules(app.id, user, trusted),
    forgetUserInWebhookMessages(
      sql`${webhookMessages.appId} = ${app.id} AND ${webhookMessages.data} ->> 'userId' = ${userId}`,
    ),
    // Deleting a device writes one of these if the user has come back meanwhile.
    deleteSome(formerDevices, rowsOfUser(formerDevices, app.id, userId)),
  ]);
}
