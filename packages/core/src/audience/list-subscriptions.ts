import type { Page } from "@shirase/contract/fields";
import type { ListedSubscription, SubscriptionQuery } from "@shirase/contract/subscriptions";
import { and, desc, eq, isNotNull, isNull, lt, type SQL, sql } from "drizzle-orm";
import type { App } from "../apps/app.ts";
import type { Core } from "../platform/core.ts";
import { serialOf } from "../platform/ids.ts";
import { serialCursor } from "../platform/pages.ts";
import { startsWith } from "../platform/sql.ts";
import { devicesOf, tagLabel, topicLabel } from "./indexes.ts";
import { subscriptionLabels, subscriptions, users } from "./schema.ts";
import { toSubscription } from "./subscriptions.ts";

/** Ends the cursor of a page whose last row is an exact match. */
const EXACT = "_exact";

function matching(appId: string, search: string): SQL {
  const ofApp = sql`SELECT ${subscriptions.id} FROM ${subscriptions} WHERE ${subscriptions.appId} = ${appId}`;
  return sql`${subscriptions.id} IN (SELECT ${serialOf("sub", search)}
    UNION ALL ${ofApp} AND ${startsWith(subscriptions.userId, search)}
    UNION ALL ${ofApp} AND ${startsWith(subscriptions.endpoint, search)})`;
}

/** The rows that match, newest first, from below the id in `cursor`. */
async function select(core: Core, appId: string, query: SubscriptionQuery, only?: SQL): Promise<ListedSubscription[]> {
  const { limit, cursor, status, service, userId, tag, topic } = query;
  const labels = [tag && tagLabel(tag), topic && topicLabel(topic)].filter((label) => label !== undefined);
  const labelled = (label: string): SQL =>
    sql`${subscriptionLabels.appId} = ${appId} AND ${subscriptionLabels.label} = ${label}
      AND ${subscriptionLabels.subscriptionId} = ${subscriptions.id}`;
  const all = core.db.select({ device: subscriptions, userTags: users.tags }).from(subscriptions).$dynamic();
  // With a label, its index is walked in order and the page stops it, however many devices have that label.
  const position = labels[0] ? subscriptionLabels.subscriptionId : subscriptions.id;
  const rows = await (labels[0] ? all.innerJoin(subscriptionLabels, labelled(labels[0])) : all)
    .leftJoin(users, and(eq(users.appId, appId), eq(users.id, subscriptions.userId)))
    .where(
      and(
        labels[0] ? undefined : eq(subscriptions.appId, appId),
        lt(position, serialCursor("sub", cursor)),
        status && (status === "active" ? isNull : isNotNull)(subscriptions.inactiveReason),
        service && eq(subscriptions.service, service),
        userId === undefined ? undefined : sql`${subscriptions.id} IN (${devicesOf(appId, [userId])})`,
        labels[1] ? sql`EXISTS (SELECT 1 FROM ${subscriptionLabels} WHERE ${labelled(labels[1])})` : undefined,
        only,
      ),
    )
    .orderBy(desc(position))
    .limit(limit + 1);
  return rows.map(({ device, userTags }) => ({ ...toSubscription(device), userTags: userTags ?? [] }));
}

/** The devices of the user with exactly that id, and then the other matches. */
async function search(
  core: Core,
  appId: string,
  query: SubscriptionQuery,
  text: string,
): Promise<ListedSubscription[]> {
  const { cursor } = query;
  const others = and(matching(appId, text), sql`${subscriptions.userId} IS NOT ${text}`);
  if (cursor !== undefined && !cursor.endsWith(EXACT)) return select(core, appId, query, others);
  const exact = sql`${subscriptions.id} IN (${devicesOf(appId, [text])})`;
  return [
    ...(await select(core, appId, { ...query, cursor: cursor?.slice(0, -EXACT.length) }, exact)),
    ...(await select(core, appId, { ...query, cursor: undefined }, others)),
  ];
}

export async function listSubscriptions(
  core: Core,
  app: App,
  query: SubscriptionQuery,
): Promise<Page<ListedSubscription>> {
  const { limit, search: text } = query;
  const rows = await (text === undefined ? select(core, app.id, query) : search(core, app.id, query, text));
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return { data: rows.slice(0, limit), nextCursor: last ? last.id + (last.userId === text ? EXACT : "") : null };
}
