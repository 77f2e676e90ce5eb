import { fieldError, ShiraseError } from "@shirase/contract/errors";
import { type ExpandedFilter, type Filter, segmentsIn } from "@shirase/contract/filters";
import { LIMITS } from "@shirase/contract/limits";
import { type SQL, sql } from "drizzle-orm";
import { ensure, type Statement } from "../platform/commit.ts";
import type { Core } from "../platform/core.ts";
import { among, rowsOf } from "../platform/sql.ts";
import { type Conditions, filtersOf } from "./audience.ts";
import { segments } from "./segment-schema.ts";

/** Segments' filters, by label. */
export type Definitions = Map<string, Filter>;

/** The segments that the filters name, and those that these name. Filters that name none cost no query. */
export async function readDefinitions(core: Core, appId: string, filters: Filter[]): Promise<Definitions> {
  const labels = [...new Set(filters.flatMap(segmentsIn))];
  if (labels.length === 0) return new Map();
  const reached = sql`reached CROSS JOIN ${segments}
    ON ${segments.appId} = ${appId} AND ${segments.label} = reached.value`;
  const rows = await core.db.all<{ label: string; definition: string }>(sql`
    WITH RECURSIVE reached(value) AS (
      SELECT value FROM ${rowsOf(labels)}
      UNION SELECT used.value FROM ${reached} CROSS JOIN json_each(${segments.uses}) AS used)
    SELECT ${segments.label}, ${segments.definition} FROM ${reached}`);
  return new Map(rows.map(({ label, definition }) => [label, JSON.parse(definition)]));
}

/**
 * Throws the 400 for the place in `filter` that leads to the fault. `path` is where the filter stands in its request,
 * and `own` holds its label if it is a segment's.
 */
export function expandWith(definitions: Definitions, filter: Filter, path: string, own: string[] = []): ExpandedFilter {
  let [conditions, bytes, events] = [0, 0, 0];

  /** Inside a segment the place stays that of its name in the request. */
  function visit(node: Filter, place: string, level: number, through: string[]): ExpandedFilter {
    const refuse = (problem: string): ShiraseError => fieldError("INVALID_INPUT", place, problem);
    const tooLarge = (limit: string): ShiraseError => refuse(`makes more than ${limit}, with segments expanded`);
    const into = (step: string): string =>
      through.length > own.length ? place : [place, step].filter(Boolean).join(".");
    const inner = (form: string, list: Filter[]): ExpandedFilter[] =>
      list.map((each, at) => visit(each, into(`${form}.${at}`), level + 1, through));

    if (level > LIMITS.filterLevels) throw tooLarge(`${LIMITS.filterLevels} levels`);
    if ("all" in node) return { all: inner("all", node.all) };
    if ("any" in node) return { any: inner("any", node.any) };
    if ("not" in node) return { not: visit(node.not, into("not"), level + 1, through) };
    if ("segment" in node) {
      const [definition, chain] = [definitions.get(node.segment), [...through, node.segment]];
      const fault = (problem: string): ShiraseError => fieldError("INVALID_INPUT", into("segment"), problem);
      if (through.includes(node.segment)) throw fault(`makes a circle of segments: ${chain.join(" → ")}`);
      if (!definition) throw fault(`names the segment ${node.segment}, which does not exist`);
      return visit(definition, into("segment"), level, chain);
    }
    bytes += new Blob([JSON.stringify(node)]).size;
    if (++conditions > LIMITS.filterConditions) throw tooLarge(`${LIMITS.filterConditions} conditions`);
    if (bytes > LIMITS.filterBytes) throw tooLarge(`${LIMITS.filterBytes.toLocaleString("en")} bytes`);
    if ("event" in node && node.atLeast && node.atLeast > 1) events += node.atLeast;
    if (events > LIMITS.filterEventCount)
      throw tooLarge(`${LIMITS.filterEventCount.toLocaleString("en")} events to count for atLeast`);
    return node;
  }

  return visit(filter, path, 1, own);
}

/** Checks a filter against the app's segments, and gives it with them expanded. Call it wherever a filter is saved. */
export async function checkFilter(core: Core, appId: string, filter: Filter, path: string): Promise<ExpandedFilter> {
  return expandWith(await readDefinitions(core, appId, [filter]), filter, path);
}

/** The contract refuses an empty `any`. Here it is what nobody matches. */
export const NOBODY: ExpandedFilter = { any: [] };

/** For a filter that was checked when it was saved. If a segment has gone since, nobody matches, even under a `not`. */
export function expandStored(definitions: Definitions, filter: Filter): ExpandedFilter {
  try {
    return expandWith(definitions, filter, "");
  } catch (error) {
    if (error instanceof ShiraseError) return NOBODY;
    throw error;
  }
}

/** Commit it with whatever stores the filters, so that a segment is not deleted between their check and their write. */
export function ensureSegmentsExist(appId: string, filters: Filter[]): Statement[] {
  const labels = [...new Set(filters.flatMap(segmentsIn))];
  if (labels.length === 0) return [];
  const found: SQL = sql`(SELECT count(*) FROM ${segments}
    WHERE ${segments.appId} = ${appId} AND ${among(segments.label, labels)})`;
  return [ensure("segmentsExist", sql`${found} = ${labels.length}`)];
}

/** `checkFilter` for the segment and the filter of a `to`. Undefined if it has neither. */
export async function expandTo(
  core: Core,
  appId: string,
  to: Conditions = {},
  path = "to",
): Promise<ExpandedFilter | undefined> {
  const filters = filtersOf(to);
  if (filters.length === 0) return undefined;
  const definitions = await readDefinitions(core, appId, filters);
  return { all: filters.map((each) => expandWith(definitions, each, each === to.where ? `${path}.where` : path)) };
}

/** Checks a `to` that is about to be stored, and gives the guards to commit with it. */
export async function checkTo(
  core: Core,
  appId: string,
  to: Conditions | undefined,
  path = "to",
): Promise<Statement[]> {
  await expandTo(core, appId, to, path);
  return ensureSegmentsExist(appId, filtersOf(to));
}
