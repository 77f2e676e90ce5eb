import { type SQL, sql } from "drizzle-orm";
import { subscriptions } from "../../audience/schema.ts";
import { aloneAt, isScattered, slicesAround, withSiblings } from "../../delivery/store/batch-ranges.ts";
import { devicesOfUserInBatch, holdsUser, messagesWithoutUser, withoutUser } from "../../delivery/store/deliveries.ts";
import { namedRecipients } from "../../delivery/store/recipient-schema.ts";
import { batches, notifications } from "../../delivery/store/schema.ts";
import type { Statement } from "../../platform/commit.ts";
import { among, bare, chunked, rowsOf } from "../../platform/sql.ts";
import { ERASED_MESSAGE, type Erasure } from "./erasure.ts";
import { type Names, NOTIFICATIONS_PER_STEP, names, scrubNotifications } from "./scrub-notifications.ts";

/** A batch row is hundreds of deliveries wide, and every tenant waits while a statement runs. */
const BATCHES_PER_SEARCH = 500;
const RANGES_PER_PAGE = 5000;
/** More than the longest wait between two sweeps of work that is due. */
const STALLS_AHEAD = 32;

interface FoundBatch {
  id: number;
  notificationId: string;
  /** JSON: where the send names devices, the id and endpoint of those that were the user's then. */
  devices: string | null;
}

/** The outcomes stay, so that the counts still add up. */
function scrubBatches(ids: number[], userId: string): Statement {
  const personal = sql`${batches.messages} IS NOT NULL OR (SELECT ${notifications.message} ->> 'personal'
    FROM ${notifications} WHERE ${notifications.id} = ${batches.notificationId})`;
  return sql`UPDATE ${batches} SET ${bare(batches.messages)} = ${messagesWithoutUser(userId, ERASED_MESSAGE)},
      ${bare(batches.deliveries)} = ${withoutUser(userId, personal)}
    WHERE ${among(batches.id, ids)} AND ${holdsUser(userId)}`;
}

function findBatches(ids: number[], { user, ...devices }: Names): SQL<FoundBatch> {
  const byDevice = sql`${notifications.kind} = 'send'
    AND ${notifications.source} ->> '$.audience.kind' IN ('endpoints', 'subscriptions')`;
  const theirDevices = user
    ? sql`CASE WHEN ${byDevice} THEN (SELECT json_group_array(json_array(${subscriptions.id}, ${subscriptions.endpoint}))
        FROM ${subscriptions} WHERE ${subscriptions.id} IN (${devicesOfUserInBatch(user.id)})) END`
    : sql`NULL`;
  return sql`SELECT ${batches.id}, ${batches.notificationId}, ${theirDevices} AS devices
    FROM ${batches} CROSS JOIN ${notifications} ON ${notifications.id} = ${batches.notificationId}
    WHERE ${among(batches.id, ids)}
      AND (${user ? holdsUser(user.id) : sql`false`} OR CASE WHEN ${byDevice} THEN ${names(devices)} END)`;
}

/** A device that is newer than a batch's last cannot be in it, so a newcomer's erasure reads none of these. */
async function scatteredAround(erasure: Erasure, subscriptionIds: number[]): Promise<number[]> {
  const { id, firstSubscriptionId: first, lastSubscriptionId: last } = batches;
  const ids: number[] = [];
  let after = { last: Math.min(...subscriptionIds), id: 0 };
  for (;;) {
    const page = await erasure.read(sql<typeof after & { first: number }>`
      SELECT ${id}, ${first} AS first, ${last} AS last FROM ${batches} INDEXED BY batches_scattered_last
      WHERE ${isScattered(erasure.appId)} AND (${last}, ${id}) > (${after.last}, ${after.id})
      ORDER BY ${last}, ${id} LIMIT ${RANGES_PER_PAGE}`);
    for (const batch of page)
      if (subscriptionIds.some((device) => device >= batch.first && device <= batch.last)) ids.push(batch.id);
    if (page.length < RANGES_PER_PAGE) return ids;
    after = page.at(-1) as typeof after;
  }
}

/** Whatever has a delivery to one of the devices. */
export async function scrubDelivered(erasure: Erasure, subscriptionIds: number[], erased: Names): Promise<void> {
  const { appId } = erasure;
  const indexed = await erasure.read(sql<{ id: number }>`
    SELECT ${batches.id} AS id FROM ${aloneAt(appId, withSiblings(appId, subscriptionIds))}
    UNION SELECT ${batches.id} FROM ${rowsOf(subscriptionIds)} AS device CROSS JOIN ${slicesAround(appId, sql`device.value`)}`);
  const candidateIds = [...indexed.map(({ id }) => id), ...(await scatteredAround(erasure, subscriptionIds))];
  for (const ids of chunked(candidateIds, BATCHES_PER_SEARCH)) {
    for (const step of chunked(await erasure.read(findBatches(ids, erased)), NOTIFICATIONS_PER_STEP)) {
      const { user } = erased;
      const theirs = step.flatMap((batch): [id: number, endpoint: string][] => JSON.parse(batch.devices ?? "[]"));
      const devices = {
        endpoints: [...erased.endpoints, ...theirs.map(([, endpoint]) => endpoint)],
        subscriptionIds: [...(erased.subscriptionIds ?? []), ...theirs.map(([id]) => `sub_${id}`)],
      };
      const [batchIds, notificationIds] = [step.map(({ id }) => id), step.map((batch) => batch.notificationId)];
      await erasure.commit([
        ...(await scrubNotifications(erasure, notificationIds, { user, ...devices })),
        ...(user ? [scrubBatches(batchIds, user.id)] : []),
      ]);
    }
  }
}

/** Whatever the index of named recipients leads to. `only` may narrow it by the notification's columns. */
export async function scrubNamed(
  erasure: Erasure,
  recipients: string[],
  erased: Names,
  only = sql`true`,
): Promise<void> {
  const theirs = sql`${namedRecipients.appId} = ${erasure.appId} AND ${among(namedRecipients.recipient, recipients)}`;
  const next = sql<{ id: string }>`SELECT ${namedRecipients.notificationId} AS id FROM ${namedRecipients}
    LEFT JOIN ${notifications} ON ${notifications.id} = ${namedRecipients.notificationId}
    WHERE ${theirs} AND ${only} LIMIT ${NOTIFICATIONS_PER_STEP}`;
  for (let rows = await erasure.read(next); rows.length > 0; rows = await erasure.read(next)) {
    const ids = rows.map(({ id }) => id);
    await erasure.commit([
      ...(await scrubNotifications(erasure, ids, erased)),
      sql`DELETE FROM ${namedRecipients} WHERE ${theirs} AND ${among(namedRecipients.notificationId, ids)}`,
    ]);
  }
}

export async function scrubSelected(erasure: Erasure, selected: SQL, erased: Names): Promise<void> {
  const rows = await erasure.read(
    sql<{ id: string }>`SELECT ${notifications.id} FROM ${notifications} WHERE ${selected}`,
  );
  const selectedIds = rows.map(({ id }) => id);
  for (const ids of chunked(selectedIds, NOTIFICATIONS_PER_STEP)) {
    const statements = await scrubNotifications(erasure, ids, erased);
    if (statements.length > 0) await erasure.commit(statements);
  }
}

/**
 * A send that goes out at once is in no index until it is planned. So this comes before the other searches: a send that
 * it misses has been planned, and they find it.
 */
export function scrubUnplanned(erasure: Erasure, erased: Names): Promise<void> {
  const { core, appId } = erasure;
  const soon = core.now() + STALLS_AHEAD * core.settings.stallAfterMs;
  const { sweepAt, startAt } = notifications;
  const unplanned = sql`${sweepAt} <= ${soon} AND +${notifications.appId} = ${appId} AND ${startAt} <= ${core.now()}`;
  return scrubSelected(erasure, unplanned, erased);
}
