import { and, between, eq, inArray, lte, type SQL, sql } from "drizzle-orm";
import type { SQLiteColumn } from "drizzle-orm/sqlite-core";
import { type App, appColumns, ofTeam, toApp } from "../../apps/app.ts";
import { apps } from "../../apps/schema.ts";
import { type SubscriptionRow, subscriptions, type UserRow, users } from "../../audience/schema.ts";
import type { Message } from "../../content/message.ts";
import { commit, commitOne, transact } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { teamStates } from "../../platform/schema.ts";
import { randomToken } from "../../platform/secrets.ts";
import { pickColumns } from "../../platform/sql.ts";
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
]);

const userColumns = pickColumns(users, ["id", "timezone", "deviceTimezone", "locale", "preferences"]);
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
}

/** Long enough for a batch at a push service's usual speed. Longer, and the queue scales up later. */
const MAX_SLICE = 20_000;
const MIN_SLICE = 1000;
/** For the claim's own round trip, and again for the record's. */
const MARGIN = 2500;

export function holdsLease({ id, leaseToken }: Pick<BatchRow, "id" | "leaseToken">): SQL {
  return sql`${batches.id} = ${id} AND ${batches.leaseToken} = ${leaseToken}`;
}

/** Takes the lease, if it is free and `condition` holds, and reads the recipients in the same round trip. */
export async function claimBatch(core: Core, batchId: number, condition: SQL): Promise<Claim | undefined> {
  const { db, settings } = core;
  const now = core.now();
  const slice = Math.min(MAX_SLICE, Math.max(MIN_SLICE, settings.stallAfterMs / 2));
  const lease = { leaseToken: randomToken(12), leaseUntil: now + slice + settings.sendTimeoutMs + 2 * MARGIN };
  const held = holdsLease({ id: batchId, ...lease });
  const ofBatch = (column: SQLiteColumn): SQL => sql`(SELECT ${column} FROM ${batches} WHERE ${held})`;
  const open = sql`SELECT ${STORED.subscriptionId} FROM ${batches}, ${STORED.rows}
    WHERE ${held} AND (${STORED.outcome} = 'pending' OR ${STORED.ticket} IS NOT NULL)`;
  const ofDevices = sql`${subscriptions.id} IN (${open})`;
  const owners = db.select({ userId: subscriptions.userId }).from(subscriptions).where(ofDevices);

  const queries = {
    batch: db
      .update(batches)
      .set(lease)
      .where(and(eq(batches.id, batchId), lte(batches.leaseUntil, now), condition))
      .returning(),
    notification: db
      .select(notificationColumns)
      .from(notifications)
      .where(eq(notifications.id, ofBatch(batches.notificationId))),
    app: db
      .select(appColumns)
      .from(apps)
      .innerJoin(teamStates, ofTeam)
      .where(eq(apps.id, ofBatch(batches.appId))),
    devices: db.select(deviceColumns).from(subscriptions).where(ofDevices),
    users: db
      .select(userColumns)
      .from(users)
      .where(and(eq(users.appId, ofBatch(batches.appId)), inArray(users.id, owners))),
    services: db
      .select()
      .from(serviceStates)
      .where(eq(serviceStates.appId, ofBatch(batches.appId))),
  };
  const { rows } = await transact(core, Object.values(queries));
  const [[batch], [notification], [app]] = [rows(queries.batch), rows(queries.notification), rows(queries.app)];
  if (!batch || !notification || !app) return undefined;

  const deliveries = unpackDeliveries(batch.deliveries, batch.createdAt);
  return {
    batch,
    notification,
    app: toApp(app),
    messages: batch.messages ?? [notification.message as Message],
    deliveries,
    recorded: deliveries.map(({ outcome, code }) => ({ outcome, code })),
    devices: new Map(rows(queries.devices).map((device) => [device.id, device])),
    users: new Map(rows(queries.users).map((user) => [user.id, user])),
    services: new Map(rows(queries.services).map((state) => [state.origin, state])),
    sliceEnd: Math.min(core.now() + slice, lease.leaseUntil - settings.sendTimeoutMs - MARGIN),
  };
}

/** Runs `work` under the batch's lease, if the batch is due. A wake-up call that came a moment early is made again. */
export async function whenDue(core: Core, batchId: number, work: (claim: Claim) => Promise<void>): Promise<void> {
  const now = core.now();
  const claim = await claimBatch(core, batchId, lte(batches.dueAt, now));
  if (!claim) {
    const early = and(eq(batches.id, batchId), between(batches.dueAt, now + 1, now + CLOCK_SKEW));
    return void (await commit(core, [core.db.select(waking(batches, BATCH_WAKE)).from(batches).where(early)]));
  }
  try {
    await work(claim);
  } catch (error) {
    core.log("warn", "batch.abandoned", { notificationId: claim.notification.id, batchId });
    await releaseLease(core, claim);
    throw error;
  }
}

/** Gives the batch up unchanged, so that the queue's own retry need not wait for the lease to lapse. */
async function releaseLease(core: Core, { batch }: Claim): Promise<void> {
  await commitOne(core, core.db.update(batches).set({ leaseToken: null, leaseUntil: 0 }).where(holdsLease(batch)));
}
