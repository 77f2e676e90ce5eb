import { notFound, ShiraseError } from "@shirase/contract/errors";
import type { ExperimentResults } from "@shirase/contract/experiment-results";
import type { Page } from "@shirase/contract/fields";
import type {
  Canceled,
  Notification,
  NotificationChange,
  NotificationQuery,
  NotificationStatus,
} from "@shirase/contract/notifications";
import type { NotificationDetail, Timing } from "@shirase/contract/notify";
import { and, desc, eq, getTableColumns, isNotNull, isNull, lt, type SQL, sql } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import { audit } from "../../apps/audit.ts";
import { commitWithinStorage } from "../../apps/storage.ts";
import { changeText } from "../../content/change-text.ts";
import { checkMessage, type Message, toPayload } from "../../content/message.ts";
import { changeVariants } from "../../content/variants.ts";
import { hasRow } from "../../platform/audit.ts";
import { commit, untilCommitted } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { idCursor, toPage } from "../../platform/pages.ts";
import { among } from "../../platform/sql.ts";
import { iso } from "../../platform/time.ts";
import { due, waking } from "../../platform/wakes.ts";
import { startOf } from "../accept/drafts.ts";
import { cancelWithTickets, HAS_TICKETS } from "../store/cancel.ts";
import { STORED } from "../store/deliveries.ts";
import { ensureRevision } from "../store/revision.ts";
import { batches, CAMPAIGN, FOR_MANY, type NotificationRow, notifications, shownText, TITLE } from "../store/schema.ts";
import type { AudienceSource } from "../store/source.ts";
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

const STATUS = sql<NotificationStatus>`CASE
  WHEN ${notifications.canceledAt} IS NOT NULL THEN 'canceled'
  WHEN ${notifications.finishedAt} IS NOT NULL THEN 'done'
  WHEN ${notifications.firedAt} IS NULL THEN 'scheduled'
  WHEN ${notifications.planned} = 0 OR (${notifications.revision} = 0 AND NOT ${ATTEMPTED}) THEN 'queued'
  ELSE 'sending' END`;

// The message and the source can be a megabyte, so only what is shown is taken from them.
const { message: _message, source: _source, answer: _answer, ...smallColumns } = getTableColumns(notifications);
const shownColumns = {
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

type ShownRow = Omit<NotificationRow, "message" | "source" | "answer"> &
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
function isChangeable({ kind, status, localTime, dueAt }: ShownRow): boolean {
  if (kind !== "send" || status === "canceled") return false;
  return status === "scheduled" || (localTime !== null && dueAt !== null);
}

function toNotification(row: ShownRow): Notification {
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

function named(app: App, id: string): SQL {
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

export async function cancelNotification(core: Core, app: App, id: string): Promise<Canceled> {
  const before = core.db.select({ status: STATUS }).from(notifications).where(named(app, id));
  const after = core.db.select(shownColumns).from(notifications).where(named(app, id));
  const stoppable = sql`${notifications.canceledAt} IS NULL AND (${notifications.finishedAt} IS NULL OR ${HAS_TICKETS})`;
  const entry = audit(core, app.id, "notification.canceled", {
    target: id,
    when: hasRow(notifications, named(app, id), stoppable),
  });
  const { rows } = await commit(core, [before, ...entry, ...cancelWithTickets(core, named(app, id)), after]);
  const [[previous], [row]] = [rows(before), rows(after)];
  if (!previous || !row) throw notFound("notification");
  return { ...toNotification(row), previousStatus: previous.status };
}

/** A new time starts the walk again. The planner leaves out those whom an earlier walk has reached. */
function retimed(core: Core, row: ShownRow, source: AudienceSource, timing: Timing): Partial<NotificationRow> {
  if (timing.sendAt !== undefined && row.firedAt !== null) {
    throw new ShiraseError("CONFLICT", "It has gone out in some zones, so it can only move to another localTime.");
  }
  const startAt = startOf(timing, core.now(), "");
  return {
    source: { ...source, localTime: timing.localTime },
    startAt: row.firedAt === null ? startAt : row.startAt,
    ...due(core, startAt),
    cursor: null,
  };
}

export async function changeNotification(
  core: Core,
  app: App,
  id: string,
  { sendAt, localTime, variants, ...text }: NotificationChange,
): Promise<NotificationDetail> {
  await untilCommitted(async () => {
    const [row] = await core.db
      .select({ ...shownColumns, message: notifications.message, source: notifications.source })
      .from(notifications)
      .where(named(app, id));
    if (!row) throw notFound("notification");
    const { source, revision } = row;
    if (!isChangeable(row) || !row.message || source.kind !== "audience") {
      const cause =
        row.kind !== "send" ? "is no single send" : row.status === "canceled" ? "was canceled" : "has gone out";
      throw new ShiraseError("CONFLICT", `Only a send that is still to come can be changed, and this one ${cause}.`);
    }
    const message = changeVariants(
      await changeText(core, app, row.message, text),
      variants,
      text,
      row.firedAt !== null,
    );
    checkMessage(message, app, "");
    const timing = sendAt || localTime ? retimed(core, row, source, { sendAt, localTime }) : due(core, row.dueAt);
    const sameTime = sendAt
      ? Date.parse(sendAt) === row.startAt && !row.localTime
      : (localTime ?? row.localTime) === row.localTime;
    const same = sameTime && JSON.stringify(message) === JSON.stringify(row.message);
    const { ok } = await commitWithinStorage(core, app, [
      ensureRevision({ id, revision }),
      ...(same ? [] : audit(core, app.id, "notification.changed", { target: id })),
      core.db
        .update(notifications)
        .set({ message, ...timing, revision: revision + 1 })
        .where(eq(notifications.id, id))
        .returning(waking(notifications, "plan")),
    ]);
    return ok || null;
  });
  return getNotification(core, app, id);
}
