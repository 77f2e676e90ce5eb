import { type SQL, sql } from "drizzle-orm";
import type { SQLiteColumn } from "drizzle-orm/sqlite-core";
import type { App } from "../apps/app.ts";
import { watchLimit } from "../apps/limit-levels.ts";
import { subscribersOf } from "../apps/usage.ts";
import { ensure, type Statement } from "../platform/commit.ts";
import type { Core } from "../platform/core.ts";
import { bare, rowsOf, upsert } from "../platform/sql.ts";
import { utcMonth } from "../platform/time.ts";
import { carryOverEvents } from "./carry-over-events.ts";
import { evictLapsedVisitors, trimFormerRows } from "./device-bounds.ts";
import { device, devicesAt, nameUsers, noteZones, reindexDevices } from "./indexes.ts";
import { noteAttributes } from "./known-names.ts";
import { eventKeys, subscriptions, users } from "./schema.ts";
import { type Author, isActive, type SubscriptionState } from "./subscription-changes.ts";
import type { Snapshot } from "./subscription-snapshot.ts";
import { announceCreated, deactivate, type Newcomer } from "./subscriptions.ts";

declare module "../platform/core.ts" {
  interface Plugins {
    /** What else is written when rows become active. `first` is true of a device that was not known in any way. */
    devicesJoined(core: Core, app: App, newcomers: (Newcomer & { first: boolean })[]): Statement[];
  }
}

function ensureUnchanged(appId: string, rows: SubscriptionState[], { byEndpoint }: Snapshot): Statement {
  const expected = rows.map(({ endpoint }) => [endpoint, byEndpoint.get(endpoint)?.revision ?? null]);
  const stored = sql`SELECT ${subscriptions.revision} FROM ${subscriptions}
    WHERE ${subscriptions.appId} = ${appId} AND ${subscriptions.endpoint} = value ->> 0`;
  return ensure(
    "subscriptionsUnchanged",
    sql`NOT EXISTS (SELECT 1 FROM ${rowsOf(expected)} WHERE (${stored}) IS NOT value ->> 1)`,
  );
}

/** A row that replaces its device's active one takes no more room. */
function ensureFitsPlan(app: App, rows: SubscriptionState[]): Statement[] {
  const limit = app.limits.subscribers;
  if (limit === null) return [];
  const wanted = rows.filter(isActive).map(({ endpoint, deviceId }) => [endpoint, deviceId]);
  const active = sql`SELECT 1 FROM ${subscriptions}
    WHERE ${subscriptions.appId} = ${app.id} AND ${subscriptions.inactiveReason} IS NULL`;
  const fits = sql`SELECT count(*) = 0 OR count(*) + ${subscribersOf(app.teamId)} <= ${limit} FROM ${rowsOf(wanted)}
    WHERE NOT EXISTS (${active} AND ${subscriptions.endpoint} = value ->> 0)
      AND NOT EXISTS (${active} AND ${subscriptions.deviceId} = value ->> 1)`;
  return [ensure("subscriberLimit", sql`(${fits})`)];
}

/** Deactivates the rows that these devices had under another endpoint. */
function replaceEarlier(core: Core, appId: string, rows: SubscriptionState[]): Statement[] {
  const devices = rows.filter((row) => isActive(row) && row.deviceId !== null);
  const earlier = sql`SELECT ${device.id} FROM ${rowsOf(devices.map((row) => [row.deviceId, row.endpoint]))}
    CROSS JOIN ${subscriptions} AS ${device}
      ON ${device.appId} = ${appId} AND ${device.deviceId} = value ->> 0 AND ${device.inactiveReason} IS NULL
    WHERE ${device.endpoint} <> value ->> 1`;
  return devices.length > 0 ? deactivate(core, appId, earlier, "replaced") : [];
}

/** A device's zone and language stand in for its user's. An import's only fill in. */
function updateUsers(appId: string, author: Author, rows: SubscriptionState[], now: number): Statement[] {
  const owned = rows.flatMap(({ userId, timezone, locale, browserLocale }) =>
    userId === null ? [] : { userId, timezone, locale: locale ?? browserLocale },
  );
  if (owned.length === 0 || author === "edit") return [];
  const take = (column: SQLiteColumn, field: "timezone" | "locale"): SQL =>
    author === "import"
      ? sql`${bare(column)} = coalesce(${column}, value ->> ${field})`
      : sql`${bare(column)} = coalesce(value ->> ${field}, ${column})`;
  const userIds = owned.map(({ userId }) => userId);
  return [
    ...nameUsers(appId, userIds, now),
    sql`UPDATE ${users} SET ${take(users.deviceTimezone, "timezone")}, ${take(users.deviceLocale, "locale")}
      FROM ${rowsOf(owned.filter(({ timezone, locale }) => timezone ?? locale))} AS reported
      WHERE ${users}.rowid = (SELECT rowid FROM ${users}
        WHERE ${users.appId} = ${appId} AND ${users.id} = reported.value ->> 'userId')`,
  ];
}

/** The rows that become active, each with the row that its device had before. */
function newcomers(rows: SubscriptionState[], { byEndpoint, byDevice }: Snapshot): Newcomer[] {
  return rows
    .filter((row) => isActive(row) && !isActive(byEndpoint.get(row.endpoint)))
    .map(({ endpoint, deviceId }) => {
      const previous = byDevice.get(deviceId);
      return { endpoint, renews: previous && previous.endpoint !== endpoint ? previous.id : null };
    });
}

/** They move, since a copy would let one device fill the database by renewing again and again. */
function carryOverEventKeys(appId: string, joining: Newcomer[]): Statement[] {
  return joining
    .filter(({ renews }) => renews !== null)
    .map(
      ({ endpoint, renews }) => sql`UPDATE OR IGNORE ${eventKeys}
        SET ${bare(eventKeys.recipient)} = 'device:' || (${devicesAt(appId, [endpoint])})
        WHERE ${eventKeys.appId} = ${appId} AND ${eventKeys.recipient} = ${`device:${renews}`}`,
    );
}

/** Stores the rows, unless one has changed since the snapshot or they no longer fit the plan. */
export function writeSubscriptions(
  core: Core,
  app: App,
  author: Author,
  states: SubscriptionState[],
  snapshot: Snapshot,
): Statement[] {
  const now = core.now();
  const rows = states.map((state) => ({ ...state, revision: state.revision + 1, updatedAt: now }));
  const endpoints = rows.map(({ endpoint }) => endpoint);
  // An import would bury the receiver under a million events for people that it knows already.
  const joining = author === "import" ? [] : newcomers(rows, snapshot);
  return [
    ensureUnchanged(app.id, rows, snapshot),
    ...ensureFitsPlan(app, rows),
    ...(rows.some((row) => row.selfRegistered && !snapshot.byEndpoint.has(row.endpoint))
      ? evictLapsedVisitors(app)
      : []),
    ...replaceEarlier(core, app.id, rows),
    ...upsert(subscriptions, ["appId", "endpoint"], rows),
    ...updateUsers(app.id, author, rows, now),
    ...carryOverEventKeys(app.id, joining),
    ...joining.flatMap(({ endpoint, renews }) =>
      renews === null ? [] : carryOverEvents(app.id, renews, devicesAt(app.id, [endpoint])),
    ),
    ...core.plugins.devicesJoined(
      core,
      app,
      joining.map((row) => ({ ...row, first: row.renews === null && snapshot.unknown.has(row.endpoint) })),
    ),
    ...reindexDevices(devicesAt(app.id, endpoints)),
    ...trimFormerRows(app.id, rows, snapshot),
    ...noteZones(app.id, rows),
    ...noteAttributes(app.id, "device", rows),
    ...announceCreated(core, app.id, joining),
    ...watchLimit(app, "subscribers", subscribersOf(app.teamId), utcMonth(now)),
  ];
}
