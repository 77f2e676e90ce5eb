import { type SQL, sql } from "drizzle-orm";
import { subscriptions } from "../../audience/schema.ts";
import type { Message } from "../../content/message.ts";
import { among, rowsOf } from "../../platform/sql.ts";
import type { Delivery } from "./deliveries.ts";
import { formerDevices } from "./recipient-schema.ts";
import { batches, type NotificationRow } from "./schema.ts";

/*
 * No row is written for each recipient, so a device's batches are found by their `span`:
 *
 * - `ALONE`: for one device or one user. It begins at that device, or at another of that user's.
 * - `SCATTERED`: for devices that lie anywhere, as a minute's reminders do. They have to be looked through.
 * - Otherwise it is a slice of a large audience, and `span` is the width of its range of ids, as a power of 16.
 */
export const ALONE = 1;
export const SCATTERED = 0;
const WIDTHS = Array.from({ length: 12 }, (_, power) => 16 ** power);

export interface Spanned {
  notification: Pick<NotificationRow, "kind" | "message" | "source">;
  /** Whether its page fills at least one batch. */
  large: boolean;
  /** In the order of their subscription ids. */
  deliveries: Pick<Delivery, "subscriptionId" | "userId">[];
}

export function spanOf({ notification: { kind, message, source }, large, deliveries }: Spanned): number {
  const [first, last] = [deliveries[0]?.subscriptionId ?? 0, deliveries.at(-1)?.subscriptionId ?? 0];
  const width = WIDTHS.find((each) => each > last - first) as number;
  // A later pass, or a later run of the day, finds through `overlapping` whom these have reached.
  if (width === ALONE || kind === "schedule" || (source.kind === "audience" && source.localTime)) return width;
  const userId = deliveries[0]?.userId;
  if (isForUsers(message) && userId && deliveries.every((delivery) => delivery.userId === userId)) return ALONE;
  return large && message ? width : SCATTERED;
}

/** Erasing the user takes the devices out of such deliveries too, so none is left that only the user leads to. */
function isForUsers(message: Message | null): boolean {
  return message === null || message.personal === true;
}

function withWidth(appId: string, widths: number[]): SQL {
  return sql`${rowsOf(widths)} AS width CROSS JOIN ${batches} INDEXED BY batches_range
    ON ${batches.appId} = ${appId} AND ${batches.span} = width.value`;
}

function meeting(low: SQL | number, high: SQL | number): SQL {
  return sql`${batches.firstSubscriptionId} BETWEEN ${low} - width.value + 1 AND ${high}
    AND ${batches.lastSubscriptionId} >= ${low}`;
}

/**
 * A FROM clause for an app's batches whose `span` is their width, and whose range of ids meets `low` to `high`. An index
 * cannot bound both ends of a range, but among ranges of like width the start is enough, so each is looked up in turn.
 */
export function overlapping(appId: string, low: SQL | number, high: SQL | number): SQL {
  return sql`${withWidth(appId, WIDTHS)} AND ${meeting(low, high)}`;
}

/** The same for the slices of an audience in whose range a device lies. */
export function slicesAround(appId: string, device: SQL): SQL {
  return sql`${withWidth(appId, WIDTHS.slice(1))} AND ${meeting(device, device)}`;
}

/** The same for the batches whose lowest subscription id is `first`, less the scattered ones. */
export function beginningAt(appId: string, first: SQL): SQL {
  return sql`${withWidth(appId, WIDTHS)} AND ${batches.firstSubscriptionId} = ${first}`;
}

/** A condition on `batches`. The number is written out, since SQLite must see that a partial index applies. */
export function isScattered(appId: string): SQL {
  return sql`${batches.appId} = ${appId} AND ${batches.span} = ${sql.raw(String(SCATTERED))}`;
}

/** A FROM clause for the batches that are `ALONE` and begin at a device that `devices` selects as `id`. */
export function aloneAt(appId: string, devices: SQL): SQL {
  return sql`${batches} INDEXED BY batches_range WHERE ${batches.appId} = ${appId} AND ${batches.span} = ${ALONE}
    AND ${batches.firstSubscriptionId} IN (${devices})`;
}

/** The `id` of each of the devices, and of each other device that one of their users, past or present, has had. */
export function withSiblings(appId: string, ids: number[]): SQL {
  const owners = sql`SELECT ${subscriptions.userId} FROM ${subscriptions} WHERE ${among(subscriptions.id, ids)}
    UNION SELECT ${formerDevices.userId} FROM ${formerDevices} WHERE ${among(formerDevices.subscriptionId, ids)}`;
  return sql`SELECT value AS id FROM ${rowsOf(ids)}
    UNION SELECT ${subscriptions.id} FROM ${subscriptions} INDEXED BY subscriptions_user
      WHERE ${subscriptions.appId} = ${appId} AND ${subscriptions.userId} IN (${owners})
    UNION SELECT ${formerDevices.subscriptionId} FROM ${formerDevices}
      WHERE ${formerDevices.appId} = ${appId} AND ${formerDevices.userId} IN (${owners})`;
}
