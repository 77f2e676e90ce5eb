import { notFound } from "@shirase/contract/errors";
import type { Page, PageQuery } from "@shirase/contract/fields";
import { placeSteps } from "@shirase/contract/journey-steps";
import type { Journey, JourneySummary } from "@shirase/contract/journeys";
import { and, eq, gt, isNull, type SQL } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import type { Core } from "../../platform/core.ts";
import { toPage } from "../../platform/pages.ts";
import { iso } from "../../platform/time.ts";
import { type JourneyRow, journeyCounts, journeys, journeyVersions } from "./schema.ts";
import { ofJourney } from "./versions.ts";

export function named(app: App, label: string): SQL | undefined {
  return and(eq(journeys.appId, app.id), eq(journeys.label, label), isNull(journeys.deletedAt));
}

const CURRENT_VERSION = and(
  eq(journeyVersions.appId, journeys.appId),
  eq(journeyVersions.journeyId, journeys.id),
  eq(journeyVersions.version, journeys.version),
);

export function selectJourney(core: Core, app: App, label: string) {
  return core.db
    .select({ journey: journeys, definition: journeyVersions.definition, messages: journeyVersions.messages })
    .from(journeys)
    .innerJoin(journeyVersions, CURRENT_VERSION)
    .where(named(app, label));
}

function toSummary(row: JourneyRow): JourneySummary {
  const { label, enabled, version, triggerEvent, entered, active, exited, overLimit } = row;
  return {
    label,
    enabled,
    trigger: triggerEvent === null ? { subscribed: true } : { event: triggerEvent },
    version,
    runs: { entered, active, completed: entered - active - exited, exited, overLimit },
    createdAt: iso(row.createdAt),
    updatedAt: iso(row.updatedAt),
  };
}

export async function getJourney(core: Core, app: App, label: string): Promise<Journey> {
  const [found] = await selectJourney(core, app, label);
  if (!found) throw notFound("journey");
  const { journey, definition } = found;
  const rows = await core.db
    .select()
    .from(journeyCounts)
    .where(and(ofJourney(journeyCounts, journey), eq(journeyCounts.version, journey.version)));
  const counts = placeSteps(definition.steps).map(({ path }) => {
    const {
      entered = 0,
      waiting = 0,
      exited = 0,
      sent = 0,
      clicked = 0,
    } = rows.find(({ step }) => step === path) ?? {};
    return { step: path, entered, waiting, exited, sent, clicked };
  });
  return { ...toSummary(journey), ...definition, counts };
}

export async function listJourneys(
  core: Core,
  app: App,
  { limit, cursor = "" }: PageQuery,
): Promise<Page<JourneySummary>> {
  const rows = await core.db
    .select()
    .from(journeys)
    .where(and(eq(journeys.appId, app.id), gt(journeys.label, cursor), isNull(journeys.deletedAt)))
    .orderBy(journeys.label)
    .limit(limit + 1);
  return toPage(rows.map(toSummary), limit);
}
