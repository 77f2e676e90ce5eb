import { ShiraseError } from "@shirase/contract/errors";
import { PLANS } from "@shirase/contract/plans";
import { and, eq, isNull, ne, type SQL, sql } from "drizzle-orm";
import type { App } from "../apps/app.ts";
import { watchLimit } from "../apps/limit-levels.ts";
import { vapidKeys } from "../apps/schema.ts";
import { planLimitExceeded, subscribersOf } from "../apps/usage.ts";

import { commit, ensure, type Statement, untilCommitted } from "../platform/commit.ts";
import type { Core } from "../platform/core.ts";
import { among, chunked, rowsOf, upsert } from "../platform/sql.ts";
import { utcMonth } from "../platform/time.ts";
import { devicesAt, nameUsers, noteZones, reindexDevices } from "./indexes.ts";
import { type SubscriptionRow, subscriptions } from "./schema.ts";
import {
  type Author,
  applyChange,
  type ChangeContext,
  differs,
  type SubscriptionChange,
  type SubscriptionState,
} from "./subscription-changes.ts";
import { announce, deactivate } from "./subscriptions.ts";

export type Effect = "created" | "changed" | "unchanged";

export interface Saved {
  /** One for each change, in order. */
  effects: (Effect | ShiraseError)[];
  /** By endpoint. A dry run's new rows have the id 0. */
  rows: Map<string, SubscriptionRow>;
}

interface Snapshot {
  byEndpoint: Map<string, SubscriptionRow>;
  byDevice: Map<string | null, SubscriptionState>;
  vapidKeyIds: Map<string, string>;
  lastImportedKeyId: string | undefined;
  subscribers: number;
}

async function readSnapshot(core: Core, app: App, changes: SubscriptionChange[]): Promise<Snapshot> {
  const { db } = core;
  const ofDevices = and(
    eq(subscriptions.appId, app.id),
    among(
      subscriptions.deviceId,
      changes.flatMap(({ deviceId }) => deviceId ?? []),
    ),
  );
  const [keys, lapsed, active, ...known] = await db.batch([
    db
      .select({
        id: vapidKeys.id,
        publicKey: vapidKeys.publicKey,
        importedAt: vapidKeys.importedAt,
        subscribers: subscribersOf(app.teamId).as("subscribers"),
      })
      .from(vapidKeys)
      .where(eq(vapidKeys.appId, app.id))
      .orderBy(vapidKeys.importedAt),
    db
      .select()
      .from(subscriptions)
      .where(and(ofDevices, sql`inactiveReason IS NOT NULL`, ne(subscriptions.inactiveReason, "replaced"))),
    db
      .select()
      .from(subscriptions)
      .where(and(ofDevices, isNull(subscriptions.inactiveReason))),
    ...chunked(changes.map(({ endpoint }) => endpoint)).map((endpoints) =>
      db
        .select()
        .from(subscriptions)
        .where(sql`id IN (${devicesAt(app.id, endpoints)})`),
    ),
  ]);
  return {
    byEndpoint: new Map(known.flat().map((row) => [row.endpoint, row])),
    byDevice: new Map([...lapsed.sort((a, b) => a.id - b.id), ...active].map((row) => [row.deviceId, row])),
    vapidKeyIds: new Map(keys.map(({ publicKey, id }) => [publicKey, id])),
    lastImportedKeyId: keys.findLast(({ importedAt }) => importedAt !== null)?.id,
    subscribers: keys[0]?.subscribers ?? 0,
  };
}

const isActive = (row: SubscriptionState | undefined): row is SubscriptionState => row?.inactiveReason === null;

/** A file is older than anything that a device has said for itself, and must not hand it back to an earlier user. */
function applyImport(change: SubscriptionChange, context: ChangeContext, snapshot: Snapshot): SubscriptionState {
  const synced = context.known?.deviceId && change.deviceId === undefined;
  // Another provider's worker subscribed with that provider's key, even if the app has moved on to a new one.
  const foreign = change.format !== undefined && change.format !== "declarative";
  const next = applyChange(synced ? { ...change, userId: undefined } : change, {
    ...context,
    currentVapidKeyId: (foreign && snapshot.lastImportedKeyId) || context.currentVapidKeyId,
    // A row says all that there is to say of itself, whatever else its device has had.
    previous: undefined,
  });
  // A retired device would come back with its next sync.
  const optedOut = (change.inactiveReason ?? (change.status === "inactive" && "unsubscribed")) === "unsubscribed";
  return optedOut && next.inactiveReason === "retired" ? { ...next, inactiveReason: "unsubscribed" } : next;
}

/** Plays the changes in order on the snapshot. Gives each one's effect, and the rows to write by endpoint. */
function playChanges(
  core: Core,
  app: App,
  author: Author,
  changes: SubscriptionChange[],
  snapshot: Snapshot,
): [Saved["effects"], Map<string, SubscriptionState>] {
  const { byEndpoint, byDevice, vapidKeyIds } = snapshot;
  const context = {
    author,
    appId: app.id,
    now: core.now(),
    currentVapidKeyId: app.vapidKeyId,
    defaultFormat: app.settings.defaultFormat,
    vapidKeyIds,
  };
  const written = new Map<string, SubscriptionState>();
  let room = (PLANS[app.plan].subscribers ?? Number.POSITIVE_INFINITY) - snapshot.subscribers;

  function play(change: SubscriptionChange): Effect {
    const known = written.get(change.endpoint) ?? byEndpoint.get(change.endpoint);
    const previous = byDevice.get(change.deviceId ?? known?.deviceId ?? null);
    const next = (author === "import" ? applyImport : applyChange)(change, { ...context, known, previous }, snapshot);
    if (known && !differs(known, next)) return "unchanged";

    if (isActive(next) && !isActive(known) && !isActive(previous)) {
      if (room < 1) throw planLimitExceeded(app, "subscribers");
      room--;
    }
    if (isActive(next) && next.deviceId !== null) {
      const rival = previous && written.get(previous.endpoint);
      if (isActive(rival) && rival.deviceId === next.deviceId)
        written.set(rival.endpoint, { ...rival, inactiveReason: "replaced" });
      byDevice.set(next.deviceId, next);
    }
    written.set(next.endpoint, next);
    return known ? "changed" : "created";
  }

  const effects = changes.map((change) => {
    try {
      return play(change);
    } catch (error) {
      if (error instanceof ShiraseError) return error;
      throw error;
    }
  });
  return [effects, written];
}

/** Holds if the active rows among these fit the plan. A row that replaces its device's active one takes no more room. */
function fitsPlan(app: App, rows: SubscriptionState[]): SQL {
  const limit = PLANS[app.plan].subscribers;
  if (limit === null) return sql`true`;
  const active = sql`SELECT 1 FROM subscriptions WHERE appId = ${app.id} AND inactiveReason IS NULL`;
  return sql`(
    SELECT count(*) = 0 OR count(*) + ${subscribersOf(app.teamId)} <= ${limit}
    FROM ${rowsOf(rows.filter(isActive).map(({ endpoint, deviceId }) => [endpoint, deviceId]))}
    WHERE NOT EXISTS (${active} AND endpoint = value ->> 0) AND NOT EXISTS (${active} AND deviceId = value ->> 1))`;
}

function write(core: Core, app: App, author: Author, states: SubscriptionState[], snapshot: Snapshot): Statement[] {
  const now = core.now();
  const rows = states.map((state) => ({ ...state, revision: state.revision + 1, updatedAt: now }));
  const expected = rows.map(({ endpoint }) => [endpoint, snapshot.byEndpoint.get(endpoint)?.revision ?? null]);
  const devices = rows.flatMap((row) => (isActive(row) && row.deviceId !== null ? [[row.deviceId, row.endpoint]] : []));
  const owned = rows.flatMap(({ userId, timezone, locale, browserLocale }) =>
    userId === null ? [] : [{ userId, timezone, locale: locale ?? browserLocale }],
  );
  const joining = rows
    .map(({ endpoint }) => endpoint)
    .filter((endpoint) => !isActive(snapshot.byEndpoint.get(endpoint)));
  const ids = devicesAt(
    app.id,
    rows.map(({ endpoint }) => endpoint),
  );
  const newer = (stored: SQL, field: string): SQL =>
    author === "import" ? sql`coalesce(${stored}, value ->> ${field})` : sql`coalesce(value ->> ${field}, ${stored})`;
  return [
    ensure(
      "subscriptionsUnchanged",
      sql`NOT EXISTS (SELECT 1 FROM ${rowsOf(expected)}
      WHERE (SELECT revision FROM subscriptions WHERE appId = ${app.id} AND endpoint = value ->> 0) IS NOT value ->> 1)`,
    ),
    ensure("subscriberLimit", fitsPlan(app, rows)),
    ...deactivate(
      core,
      app.id,
      sql`SELECT s.id FROM ${rowsOf(devices)} CROSS JOIN subscriptions AS s
          ON s.appId = ${app.id} AND s.deviceId = value ->> 0 AND s.inactiveReason IS NULL WHERE s.endpoint <> value ->> 1`,
      "replaced",
    ),
    ...upsert(subscriptions, ["appId", "endpoint"], rows),
    ...nameUsers(
      app.id,
      owned.map(({ userId }) => userId),
      now,
    ),
    sql`UPDATE users SET deviceTimezone = ${newer(sql`deviceTimezone`, "timezone")}, deviceLocale = ${newer(sql`deviceLocale`, "locale")}
        FROM ${rowsOf(owned.filter(({ timezone, locale }) => timezone ?? locale))}
        WHERE users.rowid = (SELECT rowid FROM users WHERE appId = ${app.id} AND id = value ->> 'userId')`,
    ...reindexDevices(ids),
    ...noteZones(app.id, rows),
    // An import would bury the receiver under a million events for people that it knows already.
    ...(author === "import" ? [] : [announce(core, app.id, "subscription.created", devicesAt(app.id, joining))]),
    ...watchLimit(app, "subscribers", subscribersOf(app.teamId), utcMonth(now)),
  ];
}

/** Stores the changes that are allowed and fit, all in one transaction. */
export function saveSubscriptions(
  core: Core,
  app: App,
  author: Author,
  changes: SubscriptionChange[],
  dryRun = false,
): Promise<Saved> {
  return untilCommitted(async () => {
    const snapshot = await readSnapshot(core, app, changes);
    const [effects, written] = playChanges(core, app, author, changes, snapshot);
    const states = dryRun ? [] : [...written.values()];
    const chunks = chunked(states);
    const reads = chunks.map((chunk) =>
      core.db
        .select({ id: subscriptions.id, endpoint: subscriptions.endpoint })
        .from(subscriptions)
        .where(
          sql`${subscriptions.id} IN (${devicesAt(
            app.id,
            chunk.map(({ endpoint }) => endpoint),
          )})`,
        ),
    );
    const transaction = await commit(core, [
      ...chunks.flatMap((chunk) => write(core, app, author, chunk, snapshot)),
      ...reads,
    ]);
    if (!transaction.ok) return null;

    await core.plugins.zonesChanged(
      core,
      app,
      states.flatMap(({ userId, timezone }) => (userId && timezone ? userId : [])),
    );
    const ids = new Map(reads.flatMap(transaction.rows).map((row) => [row.endpoint, row.id]));
    const rows = new Map(snapshot.byEndpoint);
    for (const [endpoint, state] of written) rows.set(endpoint, { ...state, id: ids.get(endpoint) ?? 0 });
    return { effects, rows };
  });
}
