import { and, between, eq, inArray, lte, type SQL, sql } from "drizzle-orm";
import type { SQLiteColumn } from "drizzle-orm/sqlite-core";
import { type App, appColumns, ofTeam, toApp } from "../../apps/app.ts";
import { apps } from "../../apps/schema.ts";
import { type SubscriptionRow, subscriptions, type UserRow, users } from "../../audience/schema.ts";
import type { Message } from "../../content/message.ts";
import { messagesFor } from "../../content/variants.ts";
import { commit, commitOne, transact } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { teamStates } from "../../platform/schema.ts";
import { randomToken } from "../../platform/secrets.ts";
import { among, pickColumns } from "../../platform/sql.ts";
import { CLOCK_SKEW, waking } from "../../platform/wakes.ts";
import { BATCH_WAKE } from "../store/batches.ts";
import { type Delivery, STORED, unpackDeliveries } from "../store/deliveries.ts";
import {
  type BatchRow,
  batches,
  type NotificationRow,
  notifications,
  type ServiceState,
  serviceStates,
} from "../store/schema.ts";
import type { DeliveryStatus } from "../store/tally.ts";

const deviceColumns = pickColumns(subscriptions, [
  "id",
  "channel",
  "endpoint",
  "p256dh",
  "auth",
  "vapidKeyId",
  "format",
  "userId",
  "timezone",
  "locale",
  "browserLocale",
  "preferences",
  "inactiveReason",
  "failureStreak",
  "cappedPushes",
]);

const userColumns = pickColumns(users, ["id", "timezone", "deviceTimezone", "locale", "preferences", "cappedPushes"]);
const notificationColumns = pickColumns(notifications, [
  "id",
  "appId",
  "queue",
  "month",
  "createdAt",
  "canceledAt",
  "message",
]);

export type Device = Pick<SubscriptionRow, keyof typeof deviceColumns>;
export type ClaimedUser = Pick<UserRow, keyof typeof userColumns>;

/** A batch under lease, with its recipients as they are now. Its holder edits `deliveries`, then records them. */
export interface Claim {
  batch: BatchRow;
  notification: Pick<NotificationRow, "id" | "appId" | "queue" | "month" | "createdAt" | "canceledAt">;
  app: App;
  messages: Message[];
  deliveries: Delivery[];
  /** The deliveries as they were last recorded. */
  recorded: DeliveryStatus[];
  /** Those of the open deliveries. One that has been erased is missing. */
  devices: Map<number, Device>;
  users: Map<string | null, ClaimedUser>;
  services: Map<string, ServiceState>;
  /** No request may start after this, since it could outlast the lease. */
  sliceEnd: number;
  /** Set once a request has gone out under it. */
  pushed?: boolean;
}

/** Long enough for a batch at a push service's usual speed. Longer, and the queue scales up later. */
const MAX_SLICE = 20_000;
const MIN_SLICE = 1000;
/** For the claim's own round trip, and again for the record's. */
const MARGIN = 2500;

/** For batches that were claimed together, and so share their token. */
export function holdsLease(claims: { batch: Pick<BatchRow, "id" | "leaseToken"> }[]): SQL {
  const ids = claims.map(({ batch }) => batch.id);
  return sql`${among(batches.id, ids)} AND ${batches.leaseToken} = ${claims[0]?.batch.leaseToken}`;
}

/**
 * Takes the leases that are free and for which `condition` holds, and reads the recipients in the same round trip.
 * The batches are of one app, and their claims share what is known of its devices, users and push services.
 */
async function claimBatches(core: Core, batchIds: number[], condition: SQL): Promise<Claim[]> {
  const { db, settings } = core;
  const now = core.now();
  const slice = Math.min(MAX_SLICE, Math.max(MIN_SLICE, settings.stallAfterMs / 2));
  const lease = { leaseToken: randomToken(12), leaseUntil: now + slice + settings.sendTimeoutMs + 2 * MARGIN };
  const held = holdsLease(batchIds.map((id) => ({ batch: { id, ...lease } })));
  const ofBatches = (column: SQLiteColumn): SQL => sql`(SELECT ${column} FROM ${batches} WHERE ${held})`;
  const appId = ofBatches(batches.appId);
  const open = sql`SELECT ${STORED.subscriptionId} FROM ${batches}, ${STORED.rows}
    WHERE ${held} AND (${STORED.outcome} = 'pending' OR ${STORED.ticket} IS NOT NULL)`;
  const ofDevices = sql`${subscriptions.id} IN (${open})`;
  const owners = db.select({ userId: subscriptions.userId }).from(subscriptions).where(ofDevices);

  const queries = {
    batches: db
      .update(batches)
      .set({ ...lease, unrecorded: sql`${batches.unrecorded} + 1` })
      .where(and(among(batches.id, batchIds), lte(batches.leaseUntil, now), condition))
      .returning(),
    notifications: db
      .select(notificationColumns)
      .from(notifications)
      .where(sql`${notifications.id} IN ${ofBatches(batches.notificationId)}`),
    app: db.select(appColumns).from(apps).innerJoin(teamStates, ofTeam).where(eq(apps.id, appId)),
    devices: db.select(deviceColumns).from(subscriptions).where(ofDevices),
    users: db
      .select(userColumns)
      .from(users)
      .where(and(eq(users.appId, appId), inArray(users.id, owners))),
    services: db.select().from(serviceStates).where(eq(serviceStates.appId, appId)),
  };
  const { rows } = await transact(core, Object.values(queries));
  const [app] = rows(queries.app);
  if (!app) return [];

  const shared = {
    app: toApp(app),
    devices: new Map(rows(queries.devices).map((device) => [device.id, device])),
    users: new Map(rows(queries.users).map((user) => [user.id, user])),
    services: new Map(rows(queries.services).map((state) => [state.origin, state])),
    sliceEnd: Math.min(core.now() + slice, lease.leaseUntil - settings.sendTimeoutMs - MARGIN),
  };
  const byId = new Map(rows(queries.notifications).map((notification) => [notification.id, notification]));
  return rows(queries.batches).flatMap((batch) => {
    const notification = byId.get(batch.notificationId);
    if (!notification) return [];
    const deliveries = unpackDeliveries(batch.deliveries, batch.createdAt);
    const recorded = deliveries.map(({ outcome, code }) => ({ outcome, code }));
    return {
      ...shared,
      batch,
      notification,
      messages: batch.messages ?? messagesFor(notification.message as Message, deliveries),
      deliveries,
      recorded,
    };
  });
}

export async function claimBatch(core: Core, batchId: number, condition: SQL): Promise<Claim | undefined> {
  return (await claimBatches(core, [batchId], condition))[0];
}

/** Gives the batches up unchanged, so that the queue's own retry need not wait for the lease to lapse. */
async function releaseLeases(core: Core, claims: Claim[]): Promise<void> {
  const unpushed = claims.flatMap(({ batch, pushed }) => (pushed ? [] : batch.id));
  const unrecorded = sql`${batches.unrecorded} - (${among(batches.id, unpushed)})`;
  await commitOne(
    core,
    core.db.update(batches).set({ leaseToken: null, leaseUntil: 0, unrecorded }).where(holdsLease(claims)),
  );
}

/** Runs `work` under the leases of those batches that are due. A wake-up call that came a moment early is made again. */
export async function whenDue(core: Core, batchIds: number[], work: (claims: Claim[]) => Promise<void>): Promise<void> {
  const now = core.now();
  const claims = await claimBatches(core, batchIds, lte(batches.dueAt, now));
  try {
    if (claims.length > 0) await work(claims);
  } catch (error) {
    for (const { notification, batch } of claims)
      core.log("warn", "batch.abandoned", { notificationId: notification.id, batchId: batch.id });
    await releaseLeases(core, claims);
    throw error;
  }
  const unclaimed = batchIds.filter((id) => !claims.some(({ batch }) => batch.id === id));
  if (unclaimed.length === 0) return;
  const early = and(among(batches.id, unclaimed), between(batches.dueAt, now + 1, now + CLOCK_SKEW));
  await commit(core, [core.db.select(waking(batches, BATCH_WAKE)).from(batches).where(early)]);
}
