import { type SQL, sql } from "drizzle-orm";
import { byHash } from "../../audience/erased.ts";
import { users } from "../../audience/schema.ts";
import { commit, selectAll } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { among, bare, chunked, rowsOf, startsWith } from "../../platform/sql.ts";
import { resourceRules } from "./schema.ts";

/** No user id can hold it. */
const MARK = "\n";

/** Stands in the `userId` of the rules of a user who has erased themselves. */
export function erasedRuleOwner(hash: string): string {
  return MARK + hash;
}

/** Gives a row if an erased user has a rule for one of the resources. */
export function anyErasedRule(appId: string, resources: string[]): SQL<{ erased: 1 }> {
  return sql`SELECT 1 AS erased FROM ${resourceRules} WHERE ${resourceRules.appId} = ${appId}
    AND ${among(resourceRules.resource, resources)} AND ${startsWith(resourceRules.userId, MARK)} LIMIT 1`;
}

/** Gives those of the users who have come back their rules for the resources. A rule made since then is later, and stays. */
export async function restoreRules(core: Core, appId: string, resources: string[], userIds: string[]): Promise<void> {
  const hashes = await byHash(core, appId, "user", userIds);
  const owners = [...hashes].map(([hash, userId]) => [erasedRuleOwner(hash), userId]);
  const { id, userId, resource } = resourceRules;
  // Found first, since an UPDATE that joins its own table scans all of it.
  const found = await selectAll<{ id: number; owner: string; userId: string }>(
    core,
    chunked(owners).map(
      (chunk) => sql`SELECT ${id}, ${userId} AS owner, owner.value ->> 1 AS userId FROM ${rowsOf(chunk)} AS owner
        CROSS JOIN ${resourceRules} ON ${resourceRules.appId} = ${appId}
          AND ${userId} = owner.value ->> 0 AND ${among(resource, resources)}`,
    ),
  );
  if (found.length === 0) return;
  await commit(
    core,
    chunked(found).map(
      (chunk) => sql`UPDATE OR IGNORE ${resourceRules} SET ${bare(userId)} = rule.value ->> 'userId'
        FROM ${rowsOf(chunk)} AS rule WHERE ${id} = rule.value ->> 'id' AND +${userId} = rule.value ->> 'owner'
          AND EXISTS (SELECT 1 FROM ${users} WHERE ${users.appId} = ${appId} AND ${users.id} = rule.value ->> 'userId')`,
    ),
  );
}
