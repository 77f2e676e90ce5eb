import type { Page, PageQuery } from "@shirase/contract/fields";
import type { DeliveryQuery, Delivery as LoggedDelivery, TracedDelivery } from "@shirase/contract/notifications";
import { explain } from "@shirase/contract/reasons";
import { and, type SQL, sql } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import { devicesOf } from "../../audience/indexes.ts";
import { findSubscription } from "../../audience/subscriptions.ts";
import type { Core } from "../../platform/core.ts";
import { serialOf } from "../../platform/ids.ts";
import { badCursor } from "../../platform/pages.ts";
import { iso } from "../../platform/time.ts";
import { overlapping } from "../store/batches.ts";
import { STORED, unpackDelivery } from "../store/deliveries.ts";
import { getNotification } from "./notifications.ts";

interface LogRow {
  batchId: number;
  slot: number;
  stored: string;
  epoch: number;
  displayed: 0 | 1;
  clicked: 0 | 1;
}

const LOG_COLUMNS = sql`batches.id AS batchId, delivery.key AS slot,
  delivery.value AS stored, batches.createdAt AS epoch,
  delivery.key IN (SELECT value FROM json_each(batches.displayed)) AS displayed,
  delivery.key IN (SELECT value FROM json_each(batches.clicked)) AS clicked`;

function toLogged(row: LogRow): LoggedDelivery {
  const { subscriptionId, userId, outcome, code, detail, httpStatus, attempts, notBefore } = unpackDelivery(
    JSON.parse(row.stored),
    row.epoch,
  );
  return {
    subscriptionId: `sub_${subscriptionId}`,
    userId,
    outcome,
    code,
    ...explain(code, detail),
    httpStatus,
    attempts,
    nextAttemptAt: outcome === "pending" ? iso(notBefore) : null,
    displayed: row.displayed === 1,
    clicked: row.clicked === 1,
  };
}

function readCursor(cursor: string | undefined): [batchId: number, slot: number] | undefined {
  if (cursor === undefined) return undefined;
  const [, batchId, slot] = /^(\d{1,15})\.(\d{1,4})$/.exec(cursor) ?? [];
  if (slot === undefined) throw badCursor();
  return [Number(batchId), Number(slot)];
}

function toLogPage<Row extends LogRow, Item>(rows: Row[], limit: number, toItem: (row: Row) => Item): Page<Item> {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return { data: rows.slice(0, limit).map(toItem), nextCursor: last ? `${last.batchId}.${last.slot}` : null };
}

/** A search of the row's text passes over most batches without taking them apart. */
function has(field: SQL, value: string): SQL {
  return sql`instr(batches.deliveries, ${JSON.stringify(value)}) AND ${field} = ${value}`;
}

export async function listDeliveries(
  core: Core,
  app: App,
  notificationId: string,
  query: DeliveryQuery,
): Promise<Page<LoggedDelivery>> {
  const { limit, outcome, userId } = query;
  const [batchId, slot] = readCursor(query.cursor) ?? [0, 0];
  await getNotification(core, app, notificationId);
  const device = query.subscriptionId === undefined ? undefined : serialOf("sub", query.subscriptionId);
  const where = and(
    sql`batches.notificationId = ${notificationId} AND batches.id >= ${batchId} AND (batches.id > ${batchId} OR delivery.key > ${slot})`,
    outcome && has(STORED.outcome, outcome),
    userId === undefined ? undefined : has(STORED.userId, userId),
    device === undefined
      ? undefined
      : sql`${device} BETWEEN firstSubscriptionId AND lastSubscriptionId AND ${STORED.subscriptionId} = ${device}`,
  );
  // A batch's slots come in order by themselves. Naming them in ORDER BY would sort the whole log for each page.
  const rows = await core.db.all<LogRow>(
    sql`SELECT ${LOG_COLUMNS} FROM batches CROSS JOIN ${STORED.rows} WHERE ${where} ORDER BY batches.id LIMIT ${limit + 1}`,
  );
  return toLogPage(rows, limit, toLogged);
}

/** What became of each notification on the selected devices, newest first. With `userId`, only what was meant for that user. */
async function trace(
  core: Core,
  app: App,
  devices: SQL,
  userId: string | undefined,
  { limit, cursor }: PageQuery,
): Promise<Page<TracedDelivery>> {
  const [batchId, slot] = readCursor(cursor) ?? [Number.MAX_SAFE_INTEGER, 0];
  const opening = sql`'[' || device.id || ',' || ${userId === undefined ? "" : `${JSON.stringify(userId)},`}`;
  const rows = await core.db.all<LogRow & { notificationId: string; title: string }>(sql`
    WITH device AS (${devices}), found AS (
      SELECT DISTINCT batches.id FROM device CROSS JOIN ${overlapping(app.id, sql`device.id`, sql`device.id`)}
      WHERE batches.id <= ${batchId} AND instr(batches.deliveries, ${opening}) ORDER BY 1 DESC LIMIT ${limit + 2})
    SELECT ${LOG_COLUMNS}, batches.notificationId, coalesce(
      batches.messages ->> ('$[' || (${STORED.message}) || '].content.title'),
      (SELECT message ->> '$.content.title' FROM notifications WHERE notifications.id = batches.notificationId)) AS title
    FROM found CROSS JOIN batches ON batches.id = found.id CROSS JOIN ${STORED.rows}
    WHERE ${STORED.subscriptionId} IN (SELECT id FROM device) AND (batches.id < ${batchId} OR delivery.key > ${slot})
      AND ${userId === undefined ? sql`true` : sql`${STORED.userId} = ${userId}`}
    ORDER BY batches.id DESC, delivery.key LIMIT ${limit + 1}`);
  return toLogPage(rows, limit, (row) => ({
    ...toLogged(row),
    notificationId: row.notificationId,
    title: row.title,
    createdAt: iso(row.epoch),
  }));
}

export async function traceSubscription(
  core: Core,
  app: App,
  subscriptionId: string,
  query: PageQuery,
): Promise<Page<TracedDelivery>> {
  const { id } = await findSubscription(core, app, subscriptionId);
  return trace(core, app, sql`SELECT id FROM subscriptions WHERE id = ${id}`, undefined, query);
}

export function traceUser(core: Core, app: App, userId: string, query: PageQuery): Promise<Page<TracedDelivery>> {
  return trace(core, app, devicesOf(app.id, [userId]), userId, query);
}
