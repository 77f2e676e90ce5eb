import { notFound, ShiraseError } from "@shirase/contract/errors";
import type { Page } from "@shirase/contract/fields";
import type {
  Notification,
  NotificationChange,
  NotificationQuery,
  NotificationStatus,
} from "@shirase/contract/notifications";
import { and, desc, eq, getTableColumns, isNull, lt, type SQL, sql } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import { checkMessage } from "../../content/message.ts";
import { commit, ensure, untilCommitted } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { idCursor, toPage } from "../../platform/pages.ts";
import { iso } from "../../platform/time.ts";
import { due, waking } from "../../platform/wakes.ts";
import { startOf } from "../accept/drafts.ts";
import { cancelWithTickets } from "../store/cancel.ts";
import { notifications } from "../store/schema.ts";

const STATUS = sql<NotificationStatus>`CASE WHEN canceledAt IS NOT NULL THEN 'canceled' WHEN finishedAt IS NOT NULL THEN 'done'
  WHEN month IS NULL THEN 'scheduled' WHEN planned = 0 THEN 'queued' ELSE 'sending' END`;

// The message and the source can be a megabyte, so only what is shown is taken from them.
const { message: _message, source: _source, answer: _answer, ...smallColumns } = getTableColumns(notifications);
const shownColumns = {
  ...smallColumns,
  status: STATUS,
  title: sql<string | null>`message ->> '$.content.title'`,
  body: sql<string | null>`message ->> '$.content.body'`,
  url: sql<string | null>`message ->> '$.content.url'`,
  localTime: sql<string | null>`source ->> '$.localTime'`,
};

async function selectNotifications(core: Core, where: SQL | undefined, limit: number): Promise<Notification[]> {
  const rows = await core.db
    .select(shownColumns)
    .from(notifications)
    .where(where)
    .orderBy(desc(notifications.id))
    .limit(limit);
  return rows.map((row) => {
    const {
      id,
      kind,
      status,
      title,
      body,
      url,
      audience,
      localTime,
      sent,
      failed,
      gone,
      skipped,
      missed,
      displayed,
      clicked,
    } = row;
    const targeted = row.dueAt === null ? row.planned : Math.max(row.expected, row.planned);
    const pending = targeted - sent - failed - gone - skipped - missed;
    return {
      id,
      kind,
      status,
      counts: { targeted, pending, sent, failed, gone, skipped, missed, displayed, clicked },
      title,
      body,
      url,
      audience,
      inbox: { stored: row.entries, overLimit: row.entriesOverLimit },
      sendAt: localTime === null && row.startAt > row.createdAt ? iso(row.startAt) : null,
      localTime,
      createdAt: iso(row.createdAt),
      finishedAt: iso(row.finishedAt),
    };
  });
}

function named(app: App, id: string): SQL {
  return sql`id = ${id} AND appId = ${app.id}`;
}

export async function getNotification(core: Core, app: App, id: string): Promise<Notification> {
  const [notification] = await selectNotifications(core, named(app, id), 1);
  if (!notification) throw notFound("notification");
  return notification;
}

/** Newest first. */
export async function listNotifications(
  core: Core,
  app: App,
  { limit, cursor, status, kind }: NotificationQuery,
): Promise<Page<Notification>> {
  const unfinished = status !== undefined && status !== "done" && status !== "canceled";
  const where = and(
    eq(notifications.appId, app.id),
    lt(notifications.id, idCursor("ntf", cursor)),
    unfinished ? isNull(notifications.finishedAt) : undefined,
    status && eq(STATUS, status),
    kind && eq(notifications.kind, kind),
  );
  return toPage(await selectNotifications(core, where, limit + 1), limit);
}

export async function cancelNotification(core: Core, app: App, id: string): Promise<Notification> {
  await commit(core, cancelWithTickets(core, named(app, id)));
  return getNotification(core, app, id);
}

export async function changeNotification(
  core: Core,
  app: App,
  id: string,
  change: NotificationChange,
): Promise<Notification> {
  const { sendAt, localTime, ...text } = change;
  await untilCommitted(async () => {
    const [row] = await core.db
      .select({ ...getTableColumns(notifications), status: STATUS })
      .from(notifications)
      .where(named(app, id));
    if (!row) throw notFound("notification");
    const { message, source, revision } = row;
    if (row.status !== "scheduled" || row.kind !== "send" || !message || source.kind !== "audience") {
      throw new ShiraseError(
        "CONFLICT",
        "Only a send that is still scheduled can be changed. Cancel this one and send another.",
      );
    }
    const content = { ...message.content, ...text };
    checkMessage({ ...message, content }, app, "");
    const retimed = sendAt !== undefined || localTime !== undefined;
    const startAt = retimed ? startOf(change, core.now(), "") : row.startAt;
    const { ok } = await commit(core, [
      ensure("notificationUnchanged", sql`(SELECT revision FROM notifications WHERE id = ${id}) = ${revision}`),
      core.db
        .update(notifications)
        .set({
          message: { ...message, content },
          source: retimed ? { ...source, localTime } : source,
          startAt,
          ...due(core, startAt),
          cursor: null,
          revision: revision + 1,
        })
        .where(eq(notifications.id, id))
        .returning(waking(notifications, "plan")),
    ]);
    return ok || null;
  });
  return getNotification(core, app, id);
}
