import { fieldError, type ShiraseError } from "@shirase/contract/errors";
import { LIMITS } from "@shirase/contract/limits";
import { type SQL, sql } from "drizzle-orm";
import type { App } from "../apps/app.ts";
import { historyAllowance } from "../apps/storage.ts";
import { storedBy } from "../apps/usage.ts";
import type { Statement } from "../platform/commit.ts";
import { bare, rowsOf } from "../platform/sql.ts";
import { device, unindexDevices } from "./indexes.ts";
import { LAPSED_VISITOR, subscriptions } from "./schema.ts";
import { isActive, isSmall, type SubscriptionState } from "./subscription-changes.ts";
import type { Snapshot } from "./subscription-snapshot.ts";

/** More than one, since the rows that go may be smaller than the one that comes. */
const EVICTED_PER_NEWCOMER = 20;
/** Bounds one request's work for a device that has thousands from before there was a limit. The rest go with age. */
const FORMER_PER_REQUEST = 100;

function deleteDevices(ids: SQL): Statement[] {
  return [unindexDevices(ids), sql`DELETE FROM ${subscriptions} WHERE ${subscriptions.id} IN (${ids})`];
}

/** Comes after the rows are written. A device keeps its latest former rows, and only its present one is in audiences. */
export function trimFormerRows(appId: string, rows: SubscriptionState[], { byDevice }: Snapshot): Statement[] {
  const renewed = [...Map.groupBy(rows, ({ deviceId }) => deviceId)].filter(
    ([deviceId, own]) =>
      deviceId !== null && own.some(({ endpoint }) => endpoint !== (byDevice.get(deviceId) ?? own[0])?.endpoint),
  );
  if (renewed.length === 0) return [];
  const former = (devices: typeof renewed, limit: number, offset: number): SQL => sql`SELECT ${device.id}
    FROM ${rowsOf(devices.map(([deviceId]) => deviceId))} AS named CROSS JOIN ${subscriptions} AS ${device}
    ON ${device.id} IN (SELECT ${subscriptions.id} FROM ${subscriptions} WHERE ${subscriptions.appId} = ${appId}
      AND ${subscriptions.deviceId} = named.value AND ${subscriptions.inactiveReason} IS NOT NULL
      ORDER BY ${subscriptions.id} DESC LIMIT ${limit} OFFSET ${offset})`;
  const succeeded = former(
    renewed.filter(([, own]) => own.some(isActive)),
    LIMITS.formerSubscriptions,
    0,
  );
  const { tags, topics, preferences, attributes } = subscriptions;
  return [
    ...deleteDevices(former(renewed, FORMER_PER_REQUEST, LIMITS.formerSubscriptions)),
    unindexDevices(succeeded),
    sql`UPDATE ${subscriptions} SET (${bare(tags, topics, preferences, attributes)}) = ('[]', '[]', '{}', NULL)
      WHERE ${subscriptions.id} IN (${succeeded}) AND ${subscriptions.inactiveReason} = 'replaced'
        AND (${tags}, ${topics}, ${preferences}, ${attributes}) IS NOT ('[]', '[]', '{}', NULL)`,
  ];
}

/** Comes before a self-registered device is added. Refusing it instead would let one visitor lock out all others. */
export function evictLapsedVisitors(app: App): Statement[] {
  const allowance = historyAllowance(app.limits);
  if (!Number.isFinite(allowance)) return [];
  return deleteDevices(sql`SELECT ${subscriptions.id} FROM ${subscriptions}
    WHERE ${subscriptions.appId} = ${app.id} AND ${LAPSED_VISITOR} ORDER BY ${subscriptions.updatedAt}
    LIMIT iif(${storedBy(app.teamId, "visitors")} > ${allowance}, ${EVICTED_PER_NEWCOMER}, 0)`);
}

/**
 * Whether the row counts against the team's storage. An active device can always renew, log out and change its choices:
 * what that adds is bounded by the plan's subscribers.
 */
export function needsStorage(row: SubscriptionState, { byEndpoint, byDevice }: Snapshot): boolean {
  const old = [byEndpoint.get(row.endpoint), byDevice.get(row.deviceId)].find(isActive);
  if (row.userId !== null && row.userId !== old?.userId) return true;
  if (row.selfRegistered) return false;
  return !(old && isActive(row) && isSmall(row) && JSON.stringify(row.tags) === JSON.stringify(old.tags));
}

export function tooManyDevices(): ShiraseError {
  const problem = `has ${LIMITS.devicesPerUser.toLocaleString("en")} active devices, which is the limit. Remove some, or use a tag for a group`;
  return fieldError("INVALID_INPUT", "userId", problem);
}
