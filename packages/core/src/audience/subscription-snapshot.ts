import { and, eq, isNotNull, isNull, ne, sql } from "drizzle-orm";
import type { App } from "../apps/app.ts";
import { vapidKeys } from "../apps/schema.ts";
import { subscribersOf } from "../apps/usage.ts";
import type { Core } from "../platform/core.ts";
import { among, chunked, rowsOf } from "../platform/sql.ts";
import { erasedEndpoints, erasedUsers } from "./erased.ts";
import { devicesAt } from "./indexes.ts";
import { type SubscriptionRow, subscriptions } from "./schema.ts";
import type { Author, SubscriptionChange } from "./subscription-changes.ts";

/** What is stored about the devices that some changes name. */
export interface Snapshot {
  byEndpoint: Map<string, SubscriptionRow>;
  /** Each device's active row, or else its latest. */
  byDevice: Map<string | null, SubscriptionRow>;
  vapidKeyIds: Map<string, string>;
  lastImportedKeyId: string | undefined;
  /** Of the whole team. */
  subscribers: number;
  /** The active devices of each user that a change names. */
  deviceCounts: Map<string, number>;
  /** The endpoints that have no row, less those that a resync brings: these were subscribed before we knew them. */
  unknown: Set<string>;
  /** Looked up only for changes that nobody has just asked for: an import's, and a resync's. */
  erasedEndpoints: Set<string>;
  /** Looked up only for an import. */
  erasedUsers: Set<string>;
}

export async function readSnapshot(
  core: Core,
  app: App,
  author: Author,
  changes: SubscriptionChange[],
): Promise<Snapshot> {
  const { db } = core;
  const { id, publicKey, importedAt } = vapidKeys;
  const { inactiveReason } = subscriptions;
  const deviceIds = changes.flatMap(({ deviceId }) => deviceId ?? []);
  const ofDevices = and(eq(subscriptions.appId, app.id), among(subscriptions.deviceId, deviceIds));
  const named = [...new Set(changes.flatMap(({ userId }) => userId ?? []))];
  const devices = sql<number>`(SELECT count(*) FROM ${subscriptions} WHERE ${subscriptions.appId} = ${app.id}
    AND ${subscriptions.userId} = named.value AND +${inactiveReason} IS NULL)`;
  const [counts, keys, lapsed, active, ...known] = await db.batch([
    db
      .select({ userId: sql<string>`named.value`, devices: sql<number>`${devices}`.as("devices") })
      .from(sql`${rowsOf(named)} AS named`),
    db
      .select({ id, publicKey, importedAt, subscribers: subscribersOf(app.teamId).as("subscribers") })
      .from(vapidKeys)
      .where(eq(vapidKeys.appId, app.id))
      .orderBy(importedAt),
    db
      .select()
      .from(subscriptions)
      .where(and(ofDevices, isNotNull(inactiveReason), ne(inactiveReason, "replaced"))),
    db
      .select()
      .from(subscriptions)
      .where(and(ofDevices, isNull(inactiveReason))),
    ...chunked(changes.map(({ endpoint }) => endpoint)).map((endpoints) =>
      db
        .select()
        .from(subscriptions)
        .where(sql`${subscriptions.id} IN (${devicesAt(app.id, endpoints)})`),
    ),
  ]);

  const byEndpoint = new Map(known.flat().map((row) => [row.endpoint, row]));
  const imported = author === "import";
  const unasked = changes.flatMap(({ endpoint, resync }) =>
    (imported || resync) && !byEndpoint.has(endpoint) ? endpoint : [],
  );
  return {
    byEndpoint,
    byDevice: new Map([...lapsed.sort((a, b) => a.id - b.id), ...active].map((row) => [row.deviceId, row])),
    vapidKeyIds: new Map(keys.map((key) => [key.publicKey, key.id])),
    lastImportedKeyId: keys.findLast((key) => key.importedAt !== null)?.id,
    subscribers: keys[0]?.subscribers ?? 0,
    deviceCounts: new Map(counts.map(({ userId, devices }) => [userId, devices])),
    unknown: new Set(changes.flatMap(({ endpoint, resync }) => (resync || byEndpoint.has(endpoint) ? [] : endpoint))),
    erasedEndpoints: await erasedEndpoints(core, app.id, unasked),
    erasedUsers: await erasedUsers(core, app.id, imported ? named : []),
  };
}
