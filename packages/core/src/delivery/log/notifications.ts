import { notFound } from "@shirase/contract/errors";
import type { ExperimentResults } from "@shirase/contract/experiment-results";
import type { Page } from "@shirase/contract/fields";
import type { Notification, NotificationQuery, NotificationStatus } from "@shirase/contract/notifications";
import type { NotificationDetail } from "@shirase/contract/notify";
import { and, desc, eq, getTableColumns, isNotNull, isNull, lt, type SQL, sql } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import { type Message, toPayload } from "../../content/message.ts";
import type { Core } from "../../platform/core.ts";
import { idCursor, toPage } from "../../platform/pages.ts";
import { among } from "../../platform/sql.ts";
import { iso } from "../../platform/time.ts";
import { STORED } from "../store/deliveries.ts";
import { batches, CAMPAIGN, FOR_MANY, type NotificationRow, notifications, shownText, TITLE } from "../store/schema.ts";
import { narrowedBy, searchHistory } from "./history.ts";
import { readReactions } from "./reactions.ts";

export type ShownExperiment = Pick<NotificationRow, "id" | "cursor" | "dueAt" | "canceledAt"> & { message: Message };

declare module "../../platform/core.ts" {
  interface Plugins {
    experimentResults(core: Core, app: App, notification: ShownExperiment): Promise<ExperimentResults>;
  }
}

/** Asked only of a single send, which is planned as it is accepted and so has one small batch. */
const ATTEMPTED = sql`EXISTS (SELECT 1 FROM ${batches} CROSS JOIN ${STORED.rows}
  WHERE ${batches.notificationId} = ${notifications.id} AND ${STORED.code} <> 'queued')`;

export const STATUS = sql<NotificationStatus>`CASE
  WHEN ${notifications.canceledAt} IS NOT NULL THEN 'canceled'
  WHEN ${notifications.finishedAt} IS NOT NULL THEN 'done'
  WHEN ${notifications.firedAt} IS NULL THEN 'scheduled'
  WHEN ${notifications.planned} = 0 OR (${notifications.revision} = 0 AND NOT ${ATTEMPTED}) THEN 'queued'
  ELSE 'sending' END`;

// The message and the source can be a megabyte, so only what is shown is taken from them.
const { message: _message, source: _source, answer: _answer, ...smallColumns } = getTableColumns(notifications);
export const shownColumns = {
  ...smallColumns,
  status: STATUS,
  title: TITLE,
  campaign: CAMPAIGN,
  body: shownText("body"),
  url: sql<string | null>`${notifications.message} ->> '$.content.url'`,
  localTime: sql<string | null>`${notifications.source} ->> '$.localTime'`,
  by: sql<string | null>`${notifications.source} ->> '$.by'`,
  isDigest: sql`${notifications.message} ->> '$.collected'`.mapWith(Boolean),
};

export type ShownRow = Omit<NotificationRow, "message" | "source" | "answer"> &
  Pick<Notification, "status" | "title" | "body" | "url" | "campaign" | "localTime"> & {
    by: string | null;
    isDigest: boolean;
  };

function sentBy({ by, kind, isDigest }: ShownRow): Notification["sentBy"] {
  if (by !== null) return { type: by.startsWith("key_") ? "key" : "member", id: by };
  if (isDigest) return { type: "system", id: "digest" };
  return kind === "send" || kind === "bulk" ? null : { type: "system", id: kind };
}

/** A send in local time stays so until its last zone has been reached. */
export function isChangeable({ kind, status, localTime, dueAt }: ShownRow): boolean {
  if (kind !== "send" || status === "canceled") return false;
  return status === "scheduled" || (localTime !== null && dueAt !== null);
}

export function toNotification(row: ShownRow): Notification {
  const { id, kind, status, title, body, url, audience, localTime } = row;
  const { sent, failed, gone, skipped, missed, displayed, clicked } = row;
  const targeted = row.dueAt === null ? row.planned : Math.max(row.expected, row.planned);
  const pending = targeted - sent - failed - gone - skipped - missed;
  return {
    id,
    kind,
    status,
    campaign: row.campaign,
    changeable: isChangeable(row),
    counts: { targeted, pending, sent, failed, gone, skipped, missed, displayed, clicked },
    title,
    body,
    url,
    audience,
    sentBy: sentBy(row),
    inbox: { stored: row.entries, overLimit: row.entriesOverLimit },
    sendAt: localTime === null && row.startAt > row.createdAt ? iso(row.startAt) : null,
    localTime,
    createdAt: iso(row.createdAt),
    finishedAt: iso(row.finishedAt),
  };
}

export function named(app: App, id: string): SQL {
  return sql`${notifications.id} = ${id} AND ${notifications.appId} = ${app.id}`;
}

export async function getNotification(core: Core, app: App, id: string): Promise<NotificationDetail> {
  const [row] = await core.db
    .select({ ...shownColumns, message: notifications.message })
    .from(notifications)
    .where(named(app, id));
  if (!row) throw notFound("notification");
  const notification = toNotification(row);
  const timing = { sendAt: notification.sendAt ?? undefined, localTime: notification.localTime ?? undefined };
  const { message } = row;
  const results = message?.experiment && (await core.plugins.experimentResults(core, app, { ...row, message }));
  const collected = message?.collected ? message.scopes?.digest : undefined;
  return {
    ...notification,
    ...results,
    ...(await readReactions(core, id)),
    collected,
    payload: message && { ...toPayload(message), ...timing },
  };
}

/** Whether the notification, which must exist, has variants. */
export async function hasVariants(core: Core, app: App, id: string): Promise<boolean> {
  const varied = sql`json_type(${notifications.message}, '$.experiment.variants') IS NOT NULL`.mapWith(Boolean);
  const [row] = await core.db.select({ varied }).from(notifications).where(named(app, id));
  if (!row) throw notFound("notification");
  return row.varied;
}

/** Newest first. */
export async function listNotifications(core: Core, app: App, query: NotificationQuery): Promise<Page<Notification>> {
  const { limit, status, kind } = query;
  const [search, below] = [query.search?.trim(), idCursor("ntf", query.cursor)];
  const unfinished = status !== undefined && status !== "done" && status !== "canceled";
  const selected = (before: string): SQL | undefined =>
    and(
      eq(notifications.appId, app.id),
      lt(notifications.id, before),
      narrowedBy(query),
      unfinished ? isNull(notifications.finishedAt) : undefined,
      status === "canceled" ? isNotNull(notifications.canceledAt) : undefined,
      kind && kind !== "send" ? FOR_MANY : undefined,
      status && eq(STATUS, status),
      kind && eq(notifications.kind, kind),
    );
  const found = search ? await searchHistory(core, selected, { search, below, limit: limit + 1 }) : undefined;
  const rows = await core.db
    .select(shownColumns)
    .from(notifications)
    .where(found ? among(notifications.id, found.ids) : selected(below))
    .orderBy(desc(notifications.id))
    .limit(limit + 1);
  const { data, nextCursor } = toPage(rows.map(toNotification), limit);
  return { data, nextCursor: nextCursor ?? found?.searchedTo ?? null };
}
