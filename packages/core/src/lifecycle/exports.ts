import type { ExportedSubscription, ExportedUser } from "@shirase/contract/exports";
import type { Page, PageQuery } from "@shirase/contract/fields";
import { and, eq, getTableColumns, gt, lte } from "drizzle-orm";
import type { App } from "../apps/app.ts";
import { auditExport } from "../apps/audit.ts";
import { vapidKeys } from "../apps/schema.ts";
import { type SubscriptionRow, subscriptions, users } from "../audience/schema.ts";
import { ruleFields } from "../features/reminders/rule.ts";
import { reminders } from "../features/reminders/schema.ts";
import type { Core } from "../platform/core.ts";
import { serialCursor } from "../platform/pages.ts";
import { iso } from "../platform/time.ts";

/** A page of users ends early at this many, since each can be 16 kB. It must exceed what one user may have. */
const REMINDERS_PER_PAGE = 1000;

function toExported(row: SubscriptionRow & { vapidPublicKey: string | null }): ExportedSubscription {
  const { endpoint, inactiveReason, userId, timezone, locale, tags, topics, preferences, format } = row;
  return {
    ...(row.channel === "expo" ? { expoToken: endpoint } : { endpoint }),
    p256dh: row.p256dh ?? undefined,
    auth: row.auth ?? undefined,
    vapidPublicKey: row.vapidPublicKey ?? undefined,
    deviceId: row.deviceId ?? undefined,
    format,
    status: inactiveReason ? "inactive" : "active",
    inactiveReason,
    userId,
    timezone,
    locale,
    browserLocale: row.browserLocale,
    tags,
    topics,
    preferences,
    attributes: row.attributes ?? undefined,
    country: row.country ?? undefined,
    lastSeenAt: iso(row.lastSeenAt) ?? undefined,
    lastClickedAt: iso(row.lastClickedAt) ?? undefined,
    createdAt: iso(row.createdAt),
  };
}

/** Oldest first, so that an export also has the devices that subscribe, or change their endpoint, while it runs. */
export async function exportSubscriptions(
  core: Core,
  app: App,
  { limit, cursor }: PageQuery,
): Promise<Page<ExportedSubscription>> {
  await auditExport(core, app.id, "subscriptions.exported");
  const rows = await core.db
    .select({ ...getTableColumns(subscriptions), vapidPublicKey: vapidKeys.publicKey })
    .from(subscriptions)
    .leftJoin(vapidKeys, eq(vapidKeys.id, subscriptions.vapidKeyId))
    .where(and(eq(subscriptions.appId, app.id), gt(subscriptions.id, cursor ? serialCursor("sub", cursor) : 0)))
    .orderBy(subscriptions.id)
    .limit(limit + 1);
  return {
    data: rows.slice(0, limit).map(toExported),
    nextCursor: rows.length > limit ? `sub_${rows[limit - 1]?.id}` : null,
  };
}

export async function exportUsers(
  core: Core,
  app: App,
  { limit, cursor = "" }: PageQuery,
): Promise<Page<ExportedUser>> {
  await auditExport(core, app.id, "users.exported");
  const found = await core.db
    .select()
    .from(users)
    .where(and(eq(users.appId, app.id), gt(users.id, cursor)))
    .orderBy(users.id)
    .limit(limit + 1);
  const lastId = found.slice(0, limit).at(-1)?.id ?? "";
  const theirs = await core.db
    .select()
    .from(reminders)
    .where(and(eq(reminders.appId, app.id), gt(reminders.userId, cursor), lte(reminders.userId, lastId)))
    .orderBy(reminders.userId, reminders.label)
    .limit(REMINDERS_PER_PAGE + 1);

  const cutShort = found.findIndex(({ id }) => id === theirs[REMINDERS_PER_PAGE]?.userId);
  const page = found.slice(0, cutShort > 0 ? cutShort : limit);
  const byUser = Map.groupBy(theirs, ({ userId }) => userId);
  return {
    data: page.map(
      ({ id, timezone, locale, deviceTimezone, deviceLocale, tags, attributes, preferences, createdAt }) => ({
        userId: id,
        timezone,
        locale,
        deviceTimezone: deviceTimezone ?? undefined,
        deviceLocale: deviceLocale ?? undefined,
        tags,
        attributes: attributes ?? undefined,
        preferences,
        reminders: (byUser.get(id) ?? []).map(ruleFields),
        createdAt: iso(createdAt),
      }),
    ),
    nextCursor: found.length > page.length ? (page.at(-1)?.id ?? null) : null,
  };
}
