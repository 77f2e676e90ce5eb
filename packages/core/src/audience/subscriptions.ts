import { notFound } from "@shirase/contract/errors";
import type { InactiveReason, Subscription } from "@shirase/contract/subscriptions";
import { and, eq, type SQL, sql } from "drizzle-orm";
import type { App } from "../apps/app.ts";
import { audit } from "../apps/audit.ts";
import { raise } from "../apps/events.ts";
import { WROTE } from "../platform/audit.ts";
import { commit, type Statement } from "../platform/commit.ts";
import type { Core } from "../platform/core.ts";
import { serialOf } from "../platform/ids.ts";
import { rowsOf } from "../platform/sql.ts";
import { iso } from "../platform/time.ts";
import { type SubscriptionRow, subscriptions } from "./schema.ts";

export function toSubscription(row: SubscriptionRow): Subscription {
  const {
    channel,
    service,
    endpoint,
    inactiveReason,
    userId,
    tags,
    topics,
    timezone,
    locale,
    preferences,
    format,
    vapidKeyId,
  } = row;
  return {
    id: `sub_${row.id}`,
    channel,
    service,
    endpoint,
    status: inactiveReason ? "inactive" : "active",
    inactiveReason,
    userId,
    tags,
    topics,
    timezone,
    locale,
    browserLocale: row.browserLocale,
    preferences,
    format,
    vapidKeyId,
    attributes: row.attributes ?? {},
    country: row.country,
    lastSeenAt: iso(row.lastSeenAt),
    lastClickedAt: iso(row.lastClickedAt),
    createdAt: iso(row.createdAt),
    updatedAt: iso(row.updatedAt),
  };
}

/** A row that has just become active. `renews` is the id of the row that its device had before. */
export interface Newcomer {
  endpoint: string;
  renews: number | null;
}

function eventData(reason: InactiveReason | null): SQL {
  const id = sql`'sub_' || ${subscriptions.id}`;
  return sql`json_object('id', ${id}, 'subscriptionId', ${id}, 'userId', ${subscriptions.userId},
    'service', ${subscriptions.service}, 'inactiveReason', ${reason})`;
}

export function announceCreated(core: Core, appId: string, newcomers: Newcomer[]): Statement[] {
  if (newcomers.length === 0) return [];
  const renews = sql`(value ->> 'renews')`;
  const events = sql`SELECT json_set(${eventData(null)},
      '$.renewal', json(iif(${renews} IS NULL, 'false', 'true')), '$.previousSubscriptionId', 'sub_' || ${renews}) AS data
    FROM ${rowsOf(newcomers)} CROSS JOIN ${subscriptions}
      ON ${subscriptions.appId} = ${appId} AND ${subscriptions.endpoint} = value ->> 'endpoint'`;
  return [raise(core, appId, "subscription.created", events)];
}

/** A retired device is only resting, so a firmer reason replaces that one. */
export function deactivate(core: Core, appId: string, ids: SQL | number[], reason: InactiveReason): Statement[] {
  if (Array.isArray(ids) && ids.length === 0) return [];
  const { inactiveReason, revision } = subscriptions;
  const listed = Array.isArray(ids) ? sql`SELECT value FROM ${rowsOf(ids)}` : ids;
  const selected = sql`${subscriptions.id} IN (${listed}) AND +${subscriptions.appId} = ${appId}`;
  const events = sql`SELECT ${eventData(reason)} AS data FROM ${subscriptions}
    WHERE ${selected} AND ${inactiveReason} IS NULL`;
  return [
    raise(core, appId, "subscription.deactivated", events),
    core.db
      .update(subscriptions)
      .set({ inactiveReason: reason, revision: sql`${revision} + 1`, updatedAt: core.now() })
      .where(sql`${selected} AND coalesce(${inactiveReason}, 'retired') = 'retired'`),
  ];
}

export async function findSubscription(core: Core, app: App, id: string): Promise<SubscriptionRow> {
  const [row] = await core.db
    .select()
    .from(subscriptions)
    .where(and(eq(subscriptions.id, serialOf("sub", id)), eq(subscriptions.appId, app.id)));
  if (!row) throw notFound("subscription");
  return row;
}

/** The row stays, inactive, so that its log can still be read and an old import file cannot bring it back. */
export async function removeSubscription(core: Core, app: App, id: string): Promise<void> {
  await commit(core, [
    ...deactivate(core, app.id, [(await findSubscription(core, app, id)).id], "unsubscribed"),
    ...audit(core, app.id, "subscriptions.changed", { when: WROTE }),
  ]);
}
