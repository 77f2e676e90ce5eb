import { type SQL, sql } from "drizzle-orm";
import { byHash } from "../../audience/erased.ts";
import { users } from "../../audience/schema.ts";
import { commit } from "../../platform/commit.ts";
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
  await commit(
    core,
    chunked(owners).map(
      (chunk) => sql`UPDATE OR IGNORE ${resourceRules} SET ${bare(resourceRules.userId)} = returned.userId
        FROM (SELECT ${resourceRules.id}, ${users.id} AS userId FROM ${rowsOf(chunk)} AS owner
          CROSS JOIN ${resourceRules} ON ${resourceRules.appId} = ${appId}
            AND ${resourceRules.userId} = owner.value ->> 0 AND ${among(resourceRules.resource, resources)}
          CROSS JOIN ${users} ON ${users.appId} = ${appId} AND ${users.id} = owner.value ->> 1) AS returned
        WHERE ${resourceRules.id} = returned.id`,
    ),
  );
}
