import type { ReasonCode } from "@shirase/contract/reasons";
import { type SQL, sql } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import type { Message } from "../../content/message.ts";
import { commit, commitOne, selectAll } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { among, chunked, rowsOf } from "../../platform/sql.ts";
import { anyErasedRule, restoreRules } from "./erased-rules.ts";
import { resourceResolutions } from "./schema.ts";

interface Addressed {
  userId: string | null;
  message: number;
}

/** Why a resource keeps a message from its recipient, if one does. */
export type BlockCheck = (
  recipient: Addressed,
) => Extract<ReasonCode, "resource_revoked" | "resource_resolved"> | undefined;

type BlockRow = { message?: number; userId?: string; resource?: string; erased?: 1 };

const EVERYONE = "";

export function isRevoked(appId: string, userId: SQL, resource: SQL): SQL {
  return sql`coalesce((SELECT revoked FROM resourceRules AS rule
    WHERE rule.appId = ${appId} AND rule.resource = ${resource} AND rule.userId IN ('', ${userId}) ORDER BY +rule.id DESC LIMIT 1), 0)`;
}

/** A resolve stops what was accepted before it: `acceptedAt` is the notification's. Asks nothing of D1 where no message names a resource. */
export async function readBlocks(
  core: Core,
  appId: string,
  acceptedAt: number,
  messages: (Message | null)[],
  recipients: Addressed[],
): Promise<BlockCheck> {
  const groups = [...Map.groupBy(recipients, ({ message }) => message)].flatMap(([message, members]) => {
    const resources = messages[message]?.resources ?? [];
    const userIds = resources.length ? [...new Set(members.map(({ userId }) => userId ?? EVERYONE))] : [];
    return chunked(userIds).map((chunk) => ({ message, resources, userIds: chunk }));
  });
  const resourcesOf = (some: typeof groups): string[] => some.flatMap(({ resources }) => resources);
  const queries = chunked(groups).flatMap((chunk): SQL<BlockRow>[] => [
    sql`SELECT named.value ->> 'message' AS message, recipient.value AS userId
        FROM ${rowsOf(chunk)} AS named, json_each(named.value, '$.resources') AS thing, json_each(named.value, '$.userIds') AS recipient
        WHERE ${isRevoked(appId, sql`recipient.value`, sql`thing.value`)}`,
    sql`SELECT resource FROM resourceResolutions
        WHERE appId = ${appId} AND ${among(sql`resource`, resourcesOf(chunk))} AND +resolvedAt >= ${acceptedAt}`,
    anyErasedRule(appId, resourcesOf(chunk)),
  ]);
  let rows = await selectAll(core, queries);
  if (rows.some(({ erased }) => erased)) {
    const userIds = recipients.flatMap(({ userId }) => userId ?? []);
    await restoreRules(core, appId, [...new Set(resourcesOf(groups))], userIds);
    rows = await selectAll(core, queries);
  }
  const revoked = new Set(rows.flatMap((row) => ("message" in row ? `${row.message} ${row.userId}` : [])));
  const resolved = new Set(rows.map((row) => row.resource));
  return ({ message, userId }) => {
    if (revoked.size > 0 && revoked.has(`${message} ${userId ?? EVERYONE}`)) return "resource_revoked";
    return messages[message]?.resources?.some((resource) => resolved.has(resource)) ? "resource_resolved" : undefined;
  };
}

/** One row for each user named, however many entries it touches: each inbox catches up when it is next read. */
export async function setAccess(
  core: Core,
  app: App,
  resource: string,
  revoked: boolean,
  userIds = [EVERYONE],
): Promise<void> {
  // REPLACE gives the rule a new id, which is what puts it after the earlier ones.
  await commit(core, [
    sql`REPLACE INTO resourceRules (appId, resource, userId, revoked) SELECT ${app.id}, ${resource}, value, ${Number(revoked)} FROM ${rowsOf(userIds)}`,
  ]);
}

export async function resolveResource(core: Core, app: App, resource: string): Promise<void> {
  const resolvedAt = core.now();
  await commitOne(
    core,
    core.db
      .insert(resourceResolutions)
      .values({ appId: app.id, resource, resolvedAt })
      .onConflictDoUpdate({ target: [resourceResolutions.appId, resourceResolutions.resource], set: { resolvedAt } }),
  );
}
