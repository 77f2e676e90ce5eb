import { type SQL, sql } from "drizzle-orm";
import type { App } from "../apps/app.ts";
import { devicesOf, unindexUsers } from "../audience/indexes.ts";
import { deactivate } from "../audience/subscriptions.ts";
import type { Message } from "../content/message.ts";
import { userRecipient } from "../delivery/log/recipient-index.ts";
import { namedRecipients } from "../delivery/log/schema.ts";
import { overlapping } from "../delivery/store/batches.ts";
import { STORED } from "../delivery/store/deliveries.ts";
import { commit, type Statement, transact } from "../platform/commit.ts";
import type { Core } from "../platform/core.ts";
import { among, chunked } from "../platform/sql.ts";

const ERASED = JSON.stringify({ content: { title: "(erased)", body: "(erased)" }, ttl: 1 } satisfies Message);
/** A batch row is hundreds of deliveries wide, and every tenant waits while a statement runs. */
const BATCHES_PER_STEP = 100;

/** The outcomes stay, so that the counts still add up. Where a batch has messages of its own, each is for one user. */
function scrubBatches(ids: number[], userId: string): Statement {
  const theirs = sql`${STORED.userId} = ${userId}`;
  return sql`UPDATE batches SET
      messages = iif(messages IS NULL, NULL, (
        SELECT json_group_array(json(iif(own.key IN (SELECT ${STORED.message} FROM ${STORED.rows} WHERE ${theirs}), ${ERASED}, own.value)))
        FROM json_each(batches.messages) AS own)),
      deliveries = json_set(deliveries, '$.rows', json((
        SELECT json_group_array(json(iif(${theirs}, json_set(delivery.value, '$[1]', NULL), delivery.value))) FROM ${STORED.rows})))
    WHERE ${among(sql`id`, ids)}`;
}

/** Takes the user out of the selected notifications' audiences, with any text that was for them alone. */
function scrubNotifications(selected: SQL, userId: string): Statement[] {
  const naming = sql`${selected} AND instr(source, ${JSON.stringify(userId)})`;
  const others = sql`FROM json_each(source, '$.audience.userIds') WHERE value <> ${userId}`;
  return [
    sql`UPDATE notifications SET message = iif(EXISTS (SELECT 1 ${others}), message, ${ERASED}),
          source = json_set(source, '$.audience.userIds', json((SELECT json_group_array(value) ${others})))
        WHERE ${naming} AND source ->> '$.audience.kind' = 'users'`,
    // Each send keeps its place, which the planner's cursor counts.
    sql`UPDATE notifications SET source = json_set(source, '$.sends', json((
          SELECT json_group_array(json(iif(value ->> 'userId' = ${userId}, json_set(value, '$.userId', '', '$.message', json(${ERASED})), value)))
          FROM json_each(source, '$.sends'))))
        WHERE ${naming} AND kind = 'bulk'`,
  ];
}

/** Covers what reached the user's present devices or their inbox, and what is still to be sent. No index leads to the rest. */
async function scrubLogs(core: Core, appId: string, userId: string): Promise<void> {
  const found = await core.db.all<{ id: number }>(sql`
    SELECT DISTINCT batches.id FROM (${devicesOf(appId, [userId])}) AS device CROSS JOIN ${overlapping(appId, sql`device.id`, sql`device.id`)}
    WHERE instr(batches.deliveries, ${JSON.stringify(userId)})`);
  for (const step of chunked(found, BATCHES_PER_STEP)) {
    const ids = step.map(({ id }) => id);
    await transact(core, [
      ...scrubNotifications(sql`id IN (SELECT notificationId FROM batches WHERE ${among(sql`id`, ids)})`, userId),
      scrubBatches(ids, userId),
    ]);
  }
  await transact(core, [
    ...scrubNotifications(sql`finishedAt IS NULL AND appId = ${appId}`, userId),
    ...scrubNotifications(
      sql`id IN (SELECT notificationId FROM inboxEntries CROSS JOIN inboxContents ON inboxContents.id = contentId
        WHERE inboxEntries.appId = ${appId} AND userId = ${userId})`,
      userId,
    ),
  ]);
}

/** Removes the profile, devices, reminders, inbox and event keys, and takes the user's id and texts out of the logs. */
export async function eraseUser(core: Core, app: App, trusted: boolean, userId: string): Promise<void> {
  const theirs = sql`appId = ${app.id} AND userId = ${userId}`;
  const devices = devicesOf(app.id, [userId]);
  // The devices go quiet first and are deleted last, since they are what finds the user in the logs if this is repeated.
  await commit(core, deactivate(core, app.id, devices, "unsubscribed"));
  await scrubLogs(core, app.id, userId);
  await commit(core, [
    ...deactivate(core, app.id, devices, "unsubscribed"),
    sql`DELETE FROM subscriptionLabels WHERE subscriptionId IN (${devices})`,
    sql`DELETE FROM inboxContents WHERE id IN (SELECT contentId FROM inboxEntries WHERE ${theirs})
        AND NOT EXISTS (SELECT 1 FROM inboxEntries WHERE contentId = inboxContents.id AND userId <> ${userId})`,
    unindexUsers(app.id, [userId]),
    sql`DELETE FROM users WHERE appId = ${app.id} AND id = ${userId}`,
    sql`DELETE FROM eventKeys WHERE appId = ${app.id} AND recipient = ${`user:${userId}`}`,
    sql`DELETE FROM ${namedRecipients} WHERE ${namedRecipients.appId} = ${app.id} AND ${namedRecipients.recipient} = ${userRecipient(userId)}`,
    // Users who erase themselves do not thereby lift what their server has revoked.
    ...[
      "subscriptions",
      "reminders",
      "inboxEntries",
      "entryResources",
      "formerDevices",
      ...(trusted ? ["resourceRules"] : []),
    ].map((table) => sql`DELETE FROM ${sql.identifier(table)} WHERE ${theirs}`),
  ]);
}
