import { and, eq, isNotNull, ne, type SQL, sql } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import { audit } from "../../apps/audit.ts";
import { webhookMessages } from "../../apps/events-schema.ts";
import { deleteEventsOf } from "../../audience/events/history.ts";
import { unindexDevices } from "../../audience/indexes.ts";
import { erasedHashes, eventKeys, type SubscriptionRow, subscriptions } from "../../audience/schema.ts";
import { deactivate, findSubscription } from "../../audience/subscriptions.ts";
import { endpointRecipient } from "../../delivery/store/recipient-index.ts";
import { WROTE } from "../../platform/audit.ts";
import type { Statement } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { among, bare, rowsOf } from "../../platform/sql.ts";
import { deleteSome, firstRows } from "../../platform/steps.ts";
import { type ErasedUser, type Erasure, startErasure } from "./erasure.ts";
import { deleteDraftsTo } from "./scrub-drafts.ts";
import { scrubDelivered, scrubNamed, scrubUnplanned } from "./scrub-logs.ts";

export const DEVICES_PER_STEP = 50;

type Device = Pick<SubscriptionRow, "id" | "endpoint">;

/** The receiver still learns that a device is gone, by a number that no longer leads anywhere. */
function forgetWebhookMessages(appId: string, ids: number[]): Statement[] {
  const { data, type } = webhookMessages;
  const subscriptionIds = ids.map((id) => `sub_${id}`);
  const theirs = sql`${webhookMessages.appId} = ${appId} AND ${among(sql`${data} ->> 'subscriptionId'`, subscriptionIds)}
    AND ${data} ->> 'subscriptionId' IS NOT NULL`;
  return [
    deleteSome(webhookMessages, sql`${theirs} AND ${type} <> 'subscription.deactivated'`),
    forgetUserInWebhookMessages(sql`${theirs} AND +(${data} ->> 'userId') IS NOT NULL`),
  ];
}

/** One step. */
export function forgetUserInWebhookMessages(selected: SQL): Statement {
  const { data } = webhookMessages;
  return sql`UPDATE ${webhookMessages} SET ${bare(data)} = json_set(${data}, '$.userId', NULL)
    WHERE rowid IN (${firstRows(webhookMessages, selected)}) RETURNING 1`;
}

/** Nothing more is sent to them, and the event that says so leaves without their user. */
export async function silence(erasure: Erasure, ids: number[]): Promise<void> {
  const { core, appId } = erasure;
  await erasure.commit([...deactivate(core, appId, ids, "unsubscribed"), ...forgetWebhookMessages(appId, ids)]);
}

async function eraseStep(
  erasure: Erasure,
  devices: Device[],
  user: ErasedUser | undefined,
  entry: Statement[],
): Promise<void> {
  const { appId } = erasure;
  const [ids, endpoints] = [devices.map(({ id }) => id), devices.map(({ endpoint }) => endpoint)];
  await silence(erasure, ids);
  const names = { endpoints, subscriptionIds: ids.map((id) => `sub_${id}`) };
  await scrubUnplanned(erasure, names);
  await scrubNamed(erasure, [...endpoints.map(endpointRecipient), ...names.subscriptionIds], names);
  await scrubDelivered(erasure, ids, { user, ...names });

  const recipients = ids.map((id) => `device:${id}`);
  await erasure.repeat([
    ...forgetWebhookMessages(appId, ids),
    deleteEventsOf(appId, recipients),
    deleteSome(eventKeys, sql`${eventKeys.appId} = ${appId} AND ${among(eventKeys.recipient, recipients)}`),
  ]);
  const hashes = await Promise.all(endpoints.map((endpoint) => erasure.hash("endpoint", endpoint)));
  await erasure.commit([
    sql`INSERT OR IGNORE INTO ${erasedHashes} (${bare(erasedHashes.appId, erasedHashes.hash)})
      SELECT ${appId}, value FROM ${rowsOf(hashes)}`,
    deleteDraftsTo(appId, endpoints),
    unindexDevices(sql`SELECT value FROM ${rowsOf(ids)}`),
    sql`DELETE FROM ${subscriptions} WHERE ${among(subscriptions.id, ids)}`,
    ...entry,
  ]);
}

/** Erases the app's subscriptions that match. With `user`, also takes them out of the deliveries to those devices. */
export async function eraseDevices(
  erasure: Erasure,
  selected: SQL | undefined,
  user?: ErasedUser,
  entry: Statement[] = [],
): Promise<void> {
  const next = sql<Device>`SELECT ${subscriptions.id}, ${subscriptions.endpoint} FROM ${subscriptions}
    WHERE ${and(eq(subscriptions.appId, erasure.appId), selected)} LIMIT ${DEVICES_PER_STEP}`;
  for (let devices = await erasure.read(next); devices.length > 0; devices = await erasure.read(next))
    await eraseStep(erasure, devices, user, entry);
}

/** Erases a subscription, with the inactive ones that the same device had. Its user stays. */
export async function eraseSubscription(core: Core, app: App, subscriptionId: string): Promise<void> {
  const { id, deviceId } = await findSubscription(core, app, subscriptionId);
  const erasure = await startErasure(core, app);
  if (deviceId !== null) {
    const earlier = and(eq(subscriptions.deviceId, deviceId), isNotNull(subscriptions.inactiveReason));
    await eraseDevices(erasure, and(earlier, ne(subscriptions.id, id)));
  }
  await eraseDevices(
    erasure,
    eq(subscriptions.id, id),
    undefined,
    audit(core, app.id, "subscription.erased", { when: WROTE }),
  );
}
