import type { Page, PageQuery } from "@shirase/contract/fields";
import type { DeliveryQuery, Delivery as LoggedDelivery, TracedDelivery } from "@shirase/contract/notifications";
import { explain } from "@shirase/contract/reasons";
import { and, type SQL, sql } from "drizzle-orm";
import type { App } from "../../apps/app.ts";

import { findSubscription } from "../../audience/subscriptions.ts";
import type { Core } from "../../platform/core.ts";
import { serialOf } from "../../platform/ids.ts";
import { badCursor } from "../../platform/pages.ts";
import { among } from "../../platform/sql.ts";
import { iso } from "../../platform/time.ts";
import { withSiblings } from "../store/batch-ranges.ts";
import {
  deliveryHas,
  mayDeliverTo,
  mayDeliverToAny,
  mayHoldUser,
  STORED,
  unpackDelivery,
} from "../store/deliveries.ts";
import { devicesEverOf } from "../store/recipient-index.ts";
import { batches, notifications, TITLE } from "../store/schema.ts";
import { type BatchSearch, findBatches } from "./find-batches.ts";
import { hasVariants } from "./notifications.ts";

interface LogRow {
  batchId: number;
  slot: number;
  stored: string;
  epoch: number;
  displayed: 0 | 1;
  clicked: 0 | 1;
  variant: string | null;
}

type TitledRow = LogRow & { notificationId: string; title: string };

export interface DeviceDelivery {
  notificationId: string;
  /** Tells a notification's messages apart: the position in a bulk, or the reminder's id. Otherwise 0. */
  key: number;
  title: string;
  delivery: LoggedDelivery;
}

const LOG_COLUMNS = sql`${batches.id} AS batchId, ${STORED.slot} AS slot,
  ${STORED.whole} AS stored, ${batches.createdAt} AS epoch,
  ${STORED.slot} IN (SELECT value FROM json_each(${batches.displayed})) AS displayed,
  ${STORED.slot} IN (SELECT value FROM json_each(${batches.clicked})) AS clicked`;

/** A field of the delivery's message, where its batch has messages of its own. */
function ownMessage(path: string): SQL {
  return sql`${batches.messages} ->> ('$[' || (${STORED.message}) || '].' || ${path})`;
}

/** A field of the variant that the delivery carries. One that points past the variants carries their winner. */
function ofVariant(field: "name" | "title"): SQL {
  const { message } = notifications;
  const index = sql`iif(${STORED.message} < json_array_length(${message}, '$.experiment.variants'),
    ${STORED.message}, ${message} ->> '$.experiment.winner.index')`;
  return sql`iif(${STORED.code} = 'holdout', NULL, ${message} ->> ('$.experiment.variants[' || ${index} || '].' || ${field}))`;
}

function ofNotification(value: SQL): SQL {
  return sql`(SELECT ${value} FROM ${notifications} WHERE ${notifications.id} = ${batches.notificationId})`;
}

const VARIANT_NAME = ofNotification(ofVariant("name"));

const TITLED_COLUMNS = sql`${LOG_COLUMNS}, ${batches.notificationId} AS notificationId, ${VARIANT_NAME} AS variant,
  coalesce(${ownMessage("content.title")}, ${ofNotification(sql`coalesce(${ofVariant("title")}, ${TITLE})`)}) AS title`;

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
    ...(row.variant !== null && { variant: row.variant }),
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

export async function listDeliveries(
  core: Core,
  app: App,
  notificationId: string,
  query: DeliveryQuery,
): Promise<Page<LoggedDelivery>> {
  const { limit, outcome, userId } = query;
  const [batchId, slot] = readCursor(query.cursor) ?? [0, 0];
  const variant = (await hasVariants(core, app, notificationId)) ? VARIANT_NAME : sql`NULL`;
  const device = query.subscriptionId === undefined ? undefined : serialOf("sub", query.subscriptionId);
  const where = and(
    sql`${batches.notificationId} = ${notificationId} AND ${batches.id} >= ${batchId}`,
    sql`(${batches.id} > ${batchId} OR ${STORED.slot} > ${slot})`,
    outcome && deliveryHas("outcome", outcome),
    userId === undefined ? undefined : deliveryHas("userId", userId),
    device === undefined ? undefined : sql`${mayDeliverToAny([device])} AND ${STORED.subscriptionId} = ${device}`,
  );
  // A batch's slots come in order by themselves. Naming them in ORDER BY would sort the whole log for each page.
  const rows =
    await core.db.all<LogRow>(sql`SELECT ${LOG_COLUMNS}, ${variant} AS variant FROM ${batches} CROSS JOIN ${STORED.rows}
    WHERE ${where} ORDER BY ${batches.id} LIMIT ${limit + 1}`);
  return toLogPage(rows, limit, toLogged);
}

/** The deliveries of some notifications to some devices, whoever had them then. */
export async function deliveriesOn(
  core: Core,
  notificationIds: string[],
  devices: number[],
): Promise<DeviceDelivery[]> {
  const rows = await core.db.all<TitledRow & { key: number }>(sql`
    SELECT ${TITLED_COLUMNS}, coalesce(${ownMessage("position")}, ${ownMessage("reminder.id")}, 0) AS key
    FROM ${batches} CROSS JOIN ${STORED.rows}
    WHERE ${among(batches.notificationId, notificationIds)} AND ${mayDeliverToAny(devices)}
      AND ${among(sql`(${STORED.subscriptionId})`, devices)}`);
  return rows.map((row) => ({
    notificationId: row.notificationId,
    key: row.key,
    title: row.title,
    delivery: toLogged(row),
  }));
}

/** After every slot of a batch. */
const LAST_SLOT = 9999;

/**
 * What became of each notification on the devices, newest first. `meant` narrows that to some of their deliveries. The
 * search is bounded, so a page can be short and still have a cursor.
 */
async function trace(
  core: Core,
  search: Omit<BatchSearch, "from" | "limit">,
  meant: SQL,
  { limit, cursor }: PageQuery,
): Promise<Page<TracedDelivery>> {
  const [batchId, slot] = readCursor(cursor) ?? [Number.MAX_SAFE_INTEGER, 0];
  const { ids, searchedTo } = await findBatches(core, { ...search, from: batchId, limit: limit + 2 });
  const rows = await core.db.all<TitledRow>(sql`SELECT ${TITLED_COLUMNS} FROM ${batches} CROSS JOIN ${STORED.rows}
    WHERE ${among(batches.id, ids)} AND ${meant} AND (${batches.id} < ${batchId} OR ${STORED.slot} > ${slot})
    ORDER BY ${batches.id} DESC, ${STORED.slot} LIMIT ${limit + 1}`);
  const { data, nextCursor } = toLogPage(rows, limit, (row) => ({
    ...toLogged(row),
    notificationId: row.notificationId,
    title: row.title,
    createdAt: iso(row.epoch),
  }));
  return { data, nextCursor: nextCursor ?? (searchedTo === null ? null : `${searchedTo}.${LAST_SLOT}`) };
}

export async function traceSubscription(
  core: Core,
  app: App,
  subscriptionId: string,
  query: PageQuery,
): Promise<Page<TracedDelivery>> {
  const { id } = await findSubscription(core, app, subscriptionId);
  const device = sql`CAST(${id} AS INTEGER)`;
  const [devices, siblings] = [sql`SELECT ${device} AS id`, withSiblings(app.id, [id])];
  const search = { appId: app.id, devices, siblings, mayHold: mayDeliverTo(device) };
  return trace(core, search, sql`${STORED.subscriptionId} = ${device}`, query);
}

export function traceUser(core: Core, app: App, userId: string, query: PageQuery): Promise<Page<TracedDelivery>> {
  const devices = devicesEverOf(app.id, userId);
  const search = { appId: app.id, devices, siblings: devices, mayHold: mayHoldUser(userId) };
  return trace(core, search, sql`${STORED.userId} = ${userId}`, query);
}
