import { type SQL, sql } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import { audit } from "../../apps/audit.ts";
import { commitWithinStorage, ROOM_TO_STOP } from "../../apps/storage.ts";
import { selectAll } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { among, bare, chunked, rowsOf } from "../../platform/sql.ts";
import { anyErasedRule, restoreRules } from "./erased-rules.ts";
import { resourceResolutions, resourceRules } from "./schema.ts";
import { inboxesChanged } from "./signals.ts";

export interface Addressed {
  userId: string | null;
  resources?: string[];
}

export interface Blocks {
  isRevoked(addressed: Addressed): boolean;
  /** When the first of its resources was resolved. Infinity if none has been since the send was accepted. */
  resolvedAt(addressed: Addressed): number;
}

type BlockRow = { resource?: string; userId?: string; resolvedAt?: number; erased?: 1 };

const EVERYONE = "";

export function isRevoked(appId: string, userId: SQL, resource: SQL): SQL {
  const rule = resourceRules;
  return sql`coalesce((SELECT ${rule.revoked} FROM ${rule}
    WHERE ${rule.appId} = ${appId} AND ${rule.resource} = ${resource} AND ${rule.userId} IN (${EVERYONE}, ${userId})
    ORDER BY +${rule.id} DESC LIMIT 1), 0)`;
}

/** Each resource with its recipients, in runs that fit one parameter. */
function groupByResource(recipients: Addressed[]): { resource: string; userIds: string[] }[] {
  const pairs = recipients.flatMap(({ userId, resources = [] }) =>
    resources.map((resource) => ({ resource, userId: userId ?? EVERYONE })),
  );
  return [...Map.groupBy(pairs, ({ resource }) => resource)].flatMap(([resource, own]) =>
    chunked([...new Set(own.map(({ userId }) => userId))]).map((userIds) => ({ resource, userIds })),
  );
}

/** A resolve stops what was accepted before it: `acceptedAt` is the notification's. Asks nothing of D1 where no message names a resource. */
export async function readBlocks(
  core: Core,
  appId: string,
  acceptedAt: number,
  recipients: Addressed[],
): Promise<Blocks> {
  const groups = groupByResource(recipients);
  const resourcesOf = (some: typeof groups): string[] => [...new Set(some.map(({ resource }) => resource))];
  const { resource, resolvedAt } = resourceResolutions;
  const named = sql`named.value ->> 'resource'`;
  const queries = chunked(groups).flatMap((chunk): SQL<BlockRow>[] => [
    sql`SELECT ${named} AS resource, recipient.value AS userId
        FROM ${rowsOf(chunk)} AS named, json_each(named.value, '$.userIds') AS recipient
        WHERE ${isRevoked(appId, sql`recipient.value`, named)}`,
    sql`SELECT ${resource}, ${resolvedAt} FROM ${resourceResolutions}
        WHERE ${resourceResolutions.appId} = ${appId} AND ${among(resource, resourcesOf(chunk))} AND +${resolvedAt} >= ${acceptedAt}`,
    anyErasedRule(appId, resourcesOf(chunk)),
  ]);
  let rows = await selectAll(core, queries);
  if (rows.some(({ erased }) => erased)) {
    await restoreRules(
      core,
      appId,
      resourcesOf(groups),
      recipients.flatMap(({ userId }) => userId ?? []),
    );
    rows = await selectAll(core, queries);
  }

  const revoked = new Set(
    rows.flatMap((row) => (row.userId === undefined ? [] : JSON.stringify([row.resource, row.userId]))),
  );
  const resolved = new Map(
    rows.flatMap((row) => (row.resolvedAt === undefined ? [] : [[row.resource, row.resolvedAt] as const])),
  );
  return {
    isRevoked: ({ userId, resources = [] }) =>
      resources.some((thing) => revoked.has(JSON.stringify([thing, userId ?? EVERYONE]))),
    resolvedAt: ({ resources = [] }) => Math.min(...resources.map((thing) => resolved.get(thing) ?? Infinity)),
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
  const rule = resourceRules;
  // The new id is what puts a rule after the earlier ones. REPLACE would not run the trigger that counts the old row off.
  const writes = [
    sql`DELETE FROM ${rule}
        WHERE ${rule.appId} = ${app.id} AND ${rule.resource} = ${resource} AND ${among(rule.userId, userIds)}`,
    sql`INSERT INTO ${rule} (${bare(rule.appId, rule.resource, rule.userId, rule.revoked)})
        SELECT ${app.id}, ${resource}, value, ${Number(revoked)} FROM ${rowsOf([...new Set(userIds)])}`,
    inboxesChanged(app.id, userIds.includes(EVERYONE) ? "everyone" : userIds),
    ...audit(core, app.id, "resources.changed"),
  ];
  await commitWithinStorage(core, app, writes, revoked ? ROOM_TO_STOP : 1);
}

export async function resolveResource(core: Core, app: App, resource: string): Promise<void> {
  const resolvedAt = core.now();
  const write = core.db
    .insert(resourceResolutions)
    .values({ appId: app.id, resource, resolvedAt })
    .onConflictDoUpdate({ target: [resourceResolutions.appId, resourceResolutions.resource], set: { resolvedAt } });
  await commitWithinStorage(core, app, [write, ...audit(core, app.id, "resources.changed")], ROOM_TO_STOP);
}
