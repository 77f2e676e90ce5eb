import { notFound } from "@shirase/contract/errors";
import type { Page } from "@shirase/contract/fields";
import type { InactiveReason, Subscription, SubscriptionQuery } from "@shirase/contract/subscriptions";
import type { WebhookEvent } from "@shirase/contract/webhook-events";
import { and, desc, eq, getTableColumns, isNotNull, isNull, lt, type SQL, sql } from "drizzle-orm";
import type { App } from "../apps/app.ts";
import { raise } from "../apps/events.ts";
import { commit, type Statement } from "../platform/commit.ts";
import type { Core } from "../platform/core.ts";
import { serialOf } from "../platform/ids.ts";
import { serialCursor, toPage } from "../platform/pages.ts";
import { rowsOf, startsWith } from "../platform/sql.ts";
import { iso } from "../platform/time.ts";
import { devicesOf, tagLabel, topicLabel } from "./indexes.ts";
import { type SubscriptionRow, subscriptionLabels, subscriptions } from "./schema.ts";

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
    createdAt: iso(row.createdAt),
    updatedAt: iso(row.updatedAt),
  };
}

/** Tells the app's webhooks of the selected subscriptions that are active. */
export function announce(
  core: Core,
  appId: string,
  type: Extract<WebhookEvent, `subscription.${string}`>,
  ids: SQL,
  reason?: InactiveReason,
): Statement {
  const data = sql`json_object('id', 'sub_' || id, 'subscriptionId', 'sub_' || id, 'userId', userId, 'service', service, 'inactiveReason', ${reason ?? null})`;
  return raise(
    core,
    appId,
    type,
    sql`SELECT ${data} AS data FROM subscriptions WHERE id IN (${ids}) AND +appId = ${appId} AND inactiveReason IS NULL`,
  );
}

/** A retired device is only resting, so a firmer reason replaces that one. */
export function deactivate(core: Core, appId: string, ids: SQL | number[], reason: InactiveReason): Statement[] {
  if (Array.isArray(ids) && ids.length === 0) return [];
  const selected = Array.isArray(ids) ? sql`SELECT value FROM ${rowsOf(ids)}` : ids;
  return [
    announce(core, appId, "subscription.deactivated", selected, reason),
    sql`UPDATE subscriptions SET inactiveReason = ${reason}, revision = revision + 1, updatedAt = ${core.now()}
        WHERE id IN (${selected}) AND +appId = ${appId} AND coalesce(inactiveReason, 'retired') = 'retired'`,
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
  await commit(core, deactivate(core, app.id, [(await findSubscription(core, app, id)).id], "unsubscribed"));
}

function matching(appId: string, search: string): SQL {
  const ofApp = sql`SELECT id FROM subscriptions WHERE appId = ${appId}`;
  return sql`id IN (SELECT ${serialOf("sub", search)}
    UNION ALL ${ofApp} AND ${startsWith(sql`userId`, search)} UNION ALL ${ofApp} AND ${startsWith(sql`endpoint`, search)})`;
}

/** Newest first. */
export async function listSubscriptions(core: Core, app: App, query: SubscriptionQuery): Promise<Page<Subscription>> {
  const { limit, cursor, status, service, userId, tag, topic, search } = query;
  const labels = [tag && tagLabel(tag), topic && topicLabel(topic)].filter((label) => label !== undefined);
  const labelled = (label: string): SQL =>
    sql`subscriptionLabels.appId = ${app.id} AND label = ${label} AND subscriptionId = subscriptions.id`;
  const all = core.db.select(getTableColumns(subscriptions)).from(subscriptions).$dynamic();
  // With a label, its index is walked in order and the page stops it, however many devices have that label.
  const position = labels[0] ? subscriptionLabels.subscriptionId : subscriptions.id;
  const rows = await (labels[0] ? all.innerJoin(subscriptionLabels, labelled(labels[0])) : all)
    .where(
      and(
        labels[0] ? undefined : eq(subscriptions.appId, app.id),
        lt(position, serialCursor("sub", cursor)),
        status && (status === "active" ? isNull : isNotNull)(subscriptions.inactiveReason),
        service && eq(subscriptions.service, service),
        userId === undefined ? undefined : sql`id IN (${devicesOf(app.id, [userId])})`,
        labels[1] ? sql`EXISTS (SELECT 1 FROM subscriptionLabels WHERE ${labelled(labels[1])})` : undefined,
        search === undefined ? undefined : matching(app.id, search),
      ),
    )
    .orderBy(desc(position))
    .limit(limit + 1);
  return toPage(rows.map(toSubscription), limit);
}
