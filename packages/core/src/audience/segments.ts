import { fieldError, notFound, ShiraseError } from "@shirase/contract/errors";
import type { Page, PageQuery } from "@shirase/contract/fields";
import { type Filter, segmentsIn } from "@shirase/contract/filters";
import { LIMITS } from "@shirase/contract/limits";
import type { Segment } from "@shirase/contract/segments";
import { and, eq, gt, type SQL, sql } from "drizzle-orm";
import type { App } from "../apps/app.ts";
import { audit } from "../apps/audit.ts";
import { commitWithinStorage } from "../apps/storage.ts";
import { WROTE } from "../platform/audit.ts";
import { commit, ensure, type Statement, selectAll, untilCommitted } from "../platform/commit.ts";
import type { Core } from "../platform/core.ts";
import { newId } from "../platform/ids.ts";
import { toPage } from "../platform/pages.ts";
import { iso } from "../platform/time.ts";
import { type Definitions, expandWith } from "./expand-filter.ts";
import { type SegmentRow, segments } from "./segment-schema.ts";

/**
 * Selects the filters that an app's things of one kind have stored, and may still ask. `owner` is the thing in words,
 * such as `the schedule weekly`. `filter` is JSON text, and may be null.
 */
export type StoredFilters = (appId: string) => SQL<{ owner: string; filter: string | null }>;

declare module "../platform/core.ts" {
  interface Plugins {
    /** A segment that one of these names cannot be deleted, nor grow so that the filter passes its limits. */
    storedFilters: StoredFilters[];
  }
}

const OWNERS_SHOWN = 5;

/** The rows of `StoredFilters` for a stored `to`, or a stored audience's `and`. `from` is a table and its WHERE. */
export function filtersOfTo(owner: SQL, to: SQL, from: SQL): ReturnType<StoredFilters> {
  const segment = sql`iif(${to} ->> '$.segment' IS NULL, NULL, json_object('segment', ${to} ->> '$.segment'))`;
  return sql`SELECT ${owner} AS owner, iif(part.value, ${to} -> '$.where', ${segment}) AS filter
    FROM json_each('[0, 1]') AS part CROSS JOIN ${from}`;
}

const ofSegments: StoredFilters = (appId) =>
  sql`SELECT 'the segment ' || ${segments.label} AS owner, ${segments.definition} AS filter FROM ${segments}
    WHERE ${segments.appId} = ${appId}`;

function toSegment({ label, definition, createdAt, updatedAt }: SegmentRow): Segment {
  return { label, where: definition, createdAt: iso(createdAt), updatedAt: iso(updatedAt) };
}

function named(app: App, label: string): SQL | undefined {
  return and(eq(segments.appId, app.id), eq(segments.label, label));
}

export async function getSegment(core: Core, app: App, label: string): Promise<Segment> {
  const [row] = await core.db.select().from(segments).where(named(app, label));
  if (!row) throw notFound("segment");
  return toSegment(row);
}

export async function listSegments(core: Core, app: App, { limit, cursor = "" }: PageQuery): Promise<Page<Segment>> {
  const rows = await core.db
    .select()
    .from(segments)
    .where(and(eq(segments.appId, app.id), gt(segments.label, cursor)))
    .orderBy(segments.label)
    .limit(limit + 1);
  return toPage(rows.map(toSegment), limit);
}

/** Two changes that are each sound can together make a circle, so each is checked against all the app's segments. */
function ensureUnchanged(app: App, rows: SegmentRow[]): Statement {
  const versions = sql`(SELECT json_group_array(${segments.version} ORDER BY ${segments.version}) FROM ${segments}
    WHERE ${segments.appId} = ${app.id})`;
  return ensure("segmentsUnchanged", sql`${versions} = ${JSON.stringify(rows.map(({ version }) => version).sort())}`);
}

/** What names the segment, itself or through others, must still be within the limits of a filter. */
async function checkOwners(core: Core, app: App, definitions: Definitions): Promise<void> {
  const queries = [ofSegments, ...core.plugins.storedFilters].map(
    (stored) => sql<{ owner: string; filter: string }>`SELECT min(owner) AS owner, stored.filter
      FROM (${stored(app.id)}) AS stored WHERE instr(stored.filter, '"segment"') GROUP BY stored.filter`,
  );
  for (const { owner, filter } of await selectAll(core, queries)) {
    const parsed: Filter = JSON.parse(filter);
    if (!segmentsIn(parsed).every((label) => definitions.has(label))) continue;
    try {
      expandWith(definitions, parsed, "where");
    } catch (error) {
      const problem = error instanceof ShiraseError && error.details.issues?.[0]?.message;
      throw problem ? fieldError("INVALID_INPUT", "where", `is used by ${owner}, and there it ${problem}`) : error;
    }
  }
}

export function putSegment(core: Core, app: App, label: string, definition: Filter): Promise<Segment> {
  return untilCommitted(async () => {
    const rows = await core.db.select().from(segments).where(eq(segments.appId, app.id));
    const old = rows.find((row) => row.label === label);
    if (old && JSON.stringify(old.definition) === JSON.stringify(definition)) return toSegment(old);
    if (!old && rows.length >= LIMITS.segmentsPerApp) {
      const problem = `would be one too many: an app can have ${LIMITS.segmentsPerApp} segments`;
      throw fieldError("INVALID_INPUT", "label", problem);
    }
    const definitions = new Map(rows.map((row) => [row.label, row.definition])).set(label, definition);
    expandWith(definitions, definition, "where", [label]);
    if (old) await checkOwners(core, app, definitions);

    const now = core.now();
    const changes = { definition, uses: segmentsIn(definition), version: newId("seg", now), updatedAt: now };
    const row = { appId: app.id, label, createdAt: old?.createdAt ?? now, ...changes };
    const { ok } = await commitWithinStorage(core, app, [
      ensureUnchanged(app, rows),
      old ? core.db.update(segments).set(changes).where(named(app, label)) : core.db.insert(segments).values(row),
      ...audit(core, app.id, old ? "segment.changed" : "segment.created", { target: label }),
    ]);
    return ok ? toSegment(row) : null;
  });
}

function ownersNaming(core: Core, app: App, label: string): SQL<{ owner: string }>[] {
  return [ofSegments, ...core.plugins.storedFilters].map(
    (stored) => sql`SELECT DISTINCT owner FROM (${stored(app.id)}) AS stored
      WHERE EXISTS (SELECT 1 FROM json_tree(stored.filter) WHERE key = 'segment' AND atom = ${label})
      LIMIT ${OWNERS_SHOWN}`,
  );
}

export async function deleteSegment(core: Core, app: App, label: string): Promise<void> {
  const queries = ownersNaming(core, app, label);
  await untilCommitted(async () => {
    const { ok } = await commit(core, [
      ...queries.map((query) => ensure("segmentUnused", sql`NOT EXISTS (${query})`)),
      core.db.delete(segments).where(named(app, label)),
      ...audit(core, app.id, "segment.deleted", { target: label, when: WROTE }),
    ]);
    if (ok) return true;
    const owners = (await selectAll(core, queries)).slice(0, OWNERS_SHOWN).map(({ owner }) => owner);
    if (owners.length === 0) return null;
    throw new ShiraseError("CONFLICT", `This segment is used by ${owners.join(", ")}. Change or remove that first.`);
  });
}
