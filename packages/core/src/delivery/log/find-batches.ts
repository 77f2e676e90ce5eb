import { type SQL, sql } from "drizzle-orm";
import { transact } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { aloneAt, isScattered, slicesAround } from "../store/batch-ranges.ts";
import { batches } from "../store/schema.ts";

/** No index leads from a device to a scattered batch, so one request looks through this many of them. */
export const SCATTERED_SEARCHED = 2000;

export interface BatchSearch {
  appId: string;
  /** Selects the `id` of each device. */
  devices: SQL;
  /** The same, with the other devices of their users. */
  siblings: SQL;
  /** A quick search of a batch's text. It may be true of others too. */
  mayHold: SQL;
  /** The highest batch id. */
  from: number;
  limit: number;
}

/**
 * The newest batches that may have a delivery to the devices. `searchedTo` is the lowest id down to which none is left
 * out, or null at the end of the log.
 */
export async function findBatches(
  core: Core,
  { appId, devices, siblings, mayHold, from, limit }: BatchSearch,
): Promise<{ ids: number[]; searchedTo: number | null }> {
  const newest = sql`${batches.id} <= ${from} AND ${mayHold} ORDER BY 1 DESC LIMIT ${limit}`;
  const newestScattered = sql`${batches} INDEXED BY batches_scattered
    WHERE ${isScattered(appId)} AND ${batches.id} <= ${from} ORDER BY ${batches.id} DESC`;
  const scattered = sql<{ id: number }>`SELECT id
    FROM (SELECT ${batches.id} AS id, ${mayHold} AS wanted FROM ${newestScattered} LIMIT ${SCATTERED_SEARCHED})
    WHERE wanted LIMIT ${limit}`;
  const searches: SQL<{ id: number }>[] = [
    scattered,
    sql`SELECT ${batches.id} AS id FROM ${aloneAt(appId, siblings)} AND ${newest}`,
    sql`SELECT DISTINCT ${batches.id} AS id
      FROM (${devices}) AS device CROSS JOIN ${slicesAround(appId, sql`device.id`)} WHERE ${newest}`,
  ];
  const { rows } = await transact(core, searches);
  const ids = searches.flatMap((search) => rows(search).map(({ id }) => id)).sort((a, b) => b - a);

  const lastSearched = sql`SELECT ${batches.id} AS id FROM ${newestScattered} LIMIT 1 OFFSET ${SCATTERED_SEARCHED - 1}`;
  const [end] = rows(scattered).length < limit ? await core.db.all<{ id: number }>(lastSearched) : [];
  const searchedTo = Math.max(end?.id ?? 0, ids[limit - 1] ?? 0);
  return { ids: ids.filter((id) => id >= searchedTo), searchedTo: searchedTo || null };
}
