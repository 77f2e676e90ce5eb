import { Name } from "@shirase/contract/fields";
import { type Journey, JourneyInput, type JourneySummary } from "@shirase/contract/journeys";
import { parse } from "@shirase/contract/parse";
import { type Api, pagesOf } from "./api.ts";
import type { Row } from "./own-format.ts";

const LabelledJourney = JourneyInput.safeExtend({ label: Name });

const pathOf = (label: string): string => `/journeys/${encodeURIComponent(label)}`;

/** Their definitions. Runs and counts stay behind. */
async function readJourneys(api: Api): Promise<Map<string, Row>> {
  const journeys = new Map<string, Row>();
  for await (const page of pagesOf<JourneySummary>(api, "/journeys")) {
    for (const { label } of page) {
      const { trigger, key, where, exitOn, reentry, steps, enabled } = await api<Journey>("GET", pathOf(label));
      journeys.set(label, { trigger, key, where, exitOn, reentry, steps, enabled });
    }
  }
  return journeys;
}

export async function journeyRows(api: Api): Promise<Row[]> {
  return [...(await readJourneys(api))].map(([label, journey]) => ({ journey: { label, ...journey } }));
}

export function journeyStore(api: Api, dryRun: boolean): (row: Row) => Promise<"created" | "changed" | "unchanged"> {
  let stored: Map<string, Row> | undefined;
  return async ({ journey }) => {
    stored ??= await readJourneys(api);
    const { label, running: _running, ...wanted } = parse(LabelledJourney, journey, "journey");
    const before = stored.get(label);
    const after = { ...wanted, enabled: wanted.enabled ?? before?.enabled };
    if (JSON.stringify(before) === JSON.stringify(after)) return "unchanged";
    if (!dryRun) await api("PUT", pathOf(label), wanted);
    stored.set(label, after);
    return before ? "changed" : "created";
  };
}
