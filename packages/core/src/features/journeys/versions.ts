import { placeSteps } from "@shirase/contract/journey-steps";
import type { JourneyDefinition } from "@shirase/contract/journeys";
import { and, eq, ne, type SQL, sql } from "drizzle-orm";
import type { SQLiteColumn } from "drizzle-orm/sqlite-core";
import type { StoredFilters } from "../../audience/segments.ts";
import type { Message } from "../../content/message.ts";
import type { Statement } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { among, bare } from "../../platform/sql.ts";
import type { Program } from "./machine.ts";
import {
  type JourneyRow,
  journeyCounts,
  journeySignals,
  journeys,
  journeyVersions,
  type VersionRow,
} from "./schema.ts";

export type JourneyId = Pick<JourneyRow, "id" | "appId">;

export interface Version extends Program {
  messages: Record<string, Message>;
}

export function ofJourney(table: Record<"appId" | "journeyId", SQLiteColumn>, { id, appId }: JourneyId): SQL {
  return sql`${table.appId} = ${appId} AND ${table.journeyId} = ${id}`;
}

export function eventsHeard({ exitOn = [], steps }: JourneyDefinition): string[] {
  const awaited = placeSteps(steps).flatMap(({ step }) => ("waitFor" in step ? step.waitFor : []));
  return [...new Set([...exitOn, ...awaited])];
}

export function toVersion({ definition, messages }: Pick<VersionRow, "definition" | "messages">): Version {
  const steps = new Map(placeSteps(definition.steps).map((placed) => [placed.path, placed]));
  return { ...definition, steps, messages };
}

export async function readVersions(core: Core, journey: JourneyId, wanted: number[]): Promise<Map<number, Version>> {
  const rows = await core.db
    .select()
    .from(journeyVersions)
    .where(and(ofJourney(journeyVersions, journey), among(journeyVersions.version, [...new Set(wanted)])));
  return new Map(rows.map((row) => [row.version, toVersion(row)]));
}

/** Whether the row of `journeyVersions` has a run that waits, a push that may still go, or a run about to start. */
function isInUse(now: number): SQL {
  const { appId, journeyId, version } = journeyVersions;
  return sql`(EXISTS (SELECT 1 FROM ${journeyCounts} WHERE ${journeyCounts.appId} = ${appId}
      AND ${journeyCounts.journeyId} = ${journeyId} AND ${journeyCounts.version} = ${version}
      AND (${journeyCounts.waiting} > 0 OR ${journeyCounts.pushesUntil} > ${now}))
    OR EXISTS (SELECT 1 FROM ${journeySignals}
      WHERE ${journeySignals.journeyId} = ${journeyId} AND ${journeySignals.version} = ${version}))`;
}

/** Deletes the versions that nobody is in and nobody can enter, and stops listening for their events. */
export function dropUnusedVersions(core: Core, journey: JourneyId): Statement[] {
  const own = ofJourney(journeyVersions, journey);
  const current = sql`coalesce((SELECT ${journeys.version} FROM ${journeys}
    WHERE ${journeys.id} = ${journey.id} AND ${journeys.deletedAt} IS NULL), 0)`;
  return [
    sql`DELETE FROM ${journeyVersions}
      WHERE ${own} AND ${ne(journeyVersions.version, current)} AND NOT ${isInUse(core.now())}`,
    sql`DELETE FROM ${journeyCounts} WHERE ${ofJourney(journeyCounts, journey)}
      AND ${journeyCounts.version} NOT IN (SELECT ${journeyVersions.version} FROM ${journeyVersions} WHERE ${own})`,
    sql`UPDATE ${journeys} SET ${bare(journeys.listensTo)} = (SELECT json_group_array(DISTINCT value)
        FROM ${journeyVersions} CROSS JOIN json_each(${journeyVersions.listensTo}) WHERE ${own})
      WHERE ${eq(journeys.id, journey.id)}`,
  ];
}

/** The filters that a new run may ask, or one that still waits. */
export const filtersOfJourneys: StoredFilters = (appId) => {
  const { journeyId, version, definition } = journeyVersions;
  const waited = sql`EXISTS (SELECT 1 FROM ${journeyCounts} WHERE ${journeyCounts.appId} = ${appId}
    AND ${journeyCounts.journeyId} = ${journeyId} AND ${journeyCounts.version} = ${version}
    AND ${journeyCounts.waiting} > 0)`;
  return sql`SELECT 'the journey ' || ${journeys.label} AS owner, part.value AS filter
    FROM ${journeyVersions} CROSS JOIN ${journeys} ON ${journeys.id} = ${journeyId}
    CROSS JOIN json_tree(iif(instr(${definition}, '"segment"'), ${definition}, '{}')) AS part
    WHERE ${journeyVersions.appId} = ${appId} AND part.key IN ('where', 'if') AND NOT instr(part.path, '.send')
      AND ((${version} = ${journeys.version} AND ${journeys.deletedAt} IS NULL) OR ${waited})`;
};
