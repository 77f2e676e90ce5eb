import { sql } from "drizzle-orm";
import { apps } from "../../apps/schema.ts";
import { storageAllowance } from "../../apps/storage.ts";
import { type Payer, storedBy } from "../../apps/usage.ts";

/*
 * Runs have a pool of their own, of half the plan's storage. A page's events can start them, and so must not be able
 * to fill the storage that the customer's server needs.
 */

const SHARE = 0.5;
/** From this share of the pool on, ended runs are pruned before their time. */
const CROWDED = 0.8;
/** What a run weighs without its event's data. So a page of large ones can pass the allowance, once. */
const RUN_BYTES = 400;

export const RUN_BYTES_STORED = sql<number>`${storedBy(apps.teamId, "runs")}`;

export function roomForRuns({ limits }: Pick<Payer, "limits">, stored: number): number {
  return Math.floor((storageAllowance(limits) * SHARE - stored) / RUN_BYTES);
}

export function isCrowded({ limits }: Pick<Payer, "limits">, stored: number): boolean {
  return stored > storageAllowance(limits) * SHARE * CROWDED;
}
