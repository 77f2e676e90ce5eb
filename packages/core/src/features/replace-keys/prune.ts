import { lt, sql } from "drizzle-orm";
import { notifications } from "../../delivery/store/schema.ts";
import type { Core } from "../../platform/core.ts";
import { bare } from "../../platform/sql.ts";
import { anyRows, firstRows, inSteps } from "../../platform/steps.ts";
import { DAY } from "../../platform/time.ts";
import { replaceKeys } from "./schema.ts";

const STEPS = 25;

/** A send that was moved to a later time outlives the `keepUntil` of its keys, so they are kept while it is unfinished. */
export async function pruneReplaceKeys(core: Core): Promise<boolean> {
  const { keepUntil, notificationId } = replaceKeys;
  const expired = firstRows(replaceKeys, sql`${lt(keepUntil, core.now())} ORDER BY ${keepUntil}`);
  if (!(await anyRows(core, [expired]))) return false;
  const old = sql`rowid IN (${expired})`;
  const needed = sql`EXISTS (SELECT 1 FROM ${notifications}
    WHERE ${notifications.id} = ${notificationId} AND +${notifications.finishedAt} IS NULL)`;
  const left = await inSteps(core, STEPS, [
    sql`DELETE FROM ${replaceKeys} WHERE ${old} AND NOT ${needed} RETURNING 1`,
    sql`UPDATE ${replaceKeys} SET ${bare(keepUntil)} = ${core.now() + DAY} WHERE ${old} AND ${needed} RETURNING 1`,
  ]);
  return left === 0;
}
