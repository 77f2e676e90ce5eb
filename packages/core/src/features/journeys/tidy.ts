import { and, eq, lte, type SQL, sql } from "drizzle-orm";
import { limitsOf, ofTeam } from "../../apps/app.ts";
import { apps } from "../../apps/schema.ts";
import { appIsUnfenced } from "../../apps/team-state.ts";
import { rowsInTurns } from "../../apps/turns.ts";
import { transact } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { teamStates } from "../../platform/schema.ts";
import { bare } from "../../platform/sql.ts";
import { deleteSome, inSteps } from "../../platform/steps.ts";
import { DAY, HOUR } from "../../platform/time.ts";
import { isCrowded, RUN_BYTES_STORED } from "./room.ts";
import { type JourneyRow, journeyRuns, journeySignals, journeys, journeyVersions } from "./schema.ts";
import { dropUnusedVersions, ofJourney } from "./versions.ts";

const JOURNEYS_PER_ROUND = 10;
const STEPS = 5;

/** True if there is more to delete. */
async function tidy(core: Core, journey: JourneyRow, crowded: boolean): Promise<boolean> {
  const now = core.now();
  const { id, deletedAt } = journeys;
  const own = eq(journeyRuns.journeyId, journey.id);
  const versions = sql`(SELECT count(*) FROM ${journeyVersions} WHERE ${ofJourney(journeyVersions, journey)})`;
  const ended = (until: number): SQL => sql`${own} AND ${journeyRuns.pruneAt} <= ${until}
    AND (${journeyRuns.withdrawn} OR ${journeyRuns.pushesUntil} <= ${now}) ORDER BY ${journeyRuns.pruneAt}`;
  await transact(core, dropUnusedVersions(core, journey));
  const left = await inSteps(core, STEPS, [
    deleteSome(journeyRuns, ended(now)),
    // Only a deleted journey that everyone has left has no version.
    sql`DELETE FROM ${journeyRuns} WHERE rowid IN (SELECT rowid FROM ${journeyRuns}
      WHERE ${own} LIMIT iif(${versions} = 0, 1000, 0)) RETURNING 1`,
  ]);
  const early = deleteSome(journeyRuns, ended(now + core.settings.retentionMs));
  const evicted = crowded && (await transact(core, [early])).rows(early).length > 0;
  const more = left === 0 || evicted;

  const firstPrune = sql`(SELECT max(${journeyRuns.pruneAt}, ${now + HOUR}) FROM ${journeyRuns}
    WHERE ${own} AND ${journeyRuns.pruneAt} IS NOT NULL ORDER BY ${journeyRuns.pruneAt} LIMIT 1)`;
  const next = sql`iif(${versions} > 1 OR ${deletedAt} IS NOT NULL,
    min(coalesce(${firstPrune}, ${now + DAY}), ${now + DAY}), ${firstPrune})`;
  await transact(core, [
    sql`UPDATE ${journeys} SET ${bare(journeys.tidyAt)} = ${more ? now : next} WHERE ${id} = ${journey.id}`,
    sql`DELETE FROM ${journeys} WHERE ${id} = ${journey.id} AND ${versions} = 0
      AND NOT EXISTS (SELECT 1 FROM ${journeyRuns} WHERE ${own})
      AND NOT EXISTS (SELECT 1 FROM ${journeySignals} WHERE ${journeySignals.journeyId} = ${journey.id})`,
  ]);
  return more;
}

/** Prunes ended runs, versions that nobody is in, and deleted journeys that everyone has left. */
export async function tidyJourneys(core: Core, round: number): Promise<boolean> {
  const due = { where: and(lte(journeys.tidyAt, core.now()), appIsUnfenced(journeys.appId)), at: journeys.tidyAt };
  const rows = await core.db
    .select({ journey: journeys, plan: teamStates.plan, limits: teamStates.limits, stored: RUN_BYTES_STORED })
    .from(journeys)
    .innerJoin(apps, eq(apps.id, journeys.appId))
    .innerJoin(teamStates, ofTeam)
    .where(sql`${journeys.id} IN (${rowsInTurns(due, JOURNEYS_PER_ROUND, round)})`);
  let more = rows.length === JOURNEYS_PER_ROUND;
  for (const row of rows)
    more = (await tidy(core, row.journey, isCrowded({ limits: limitsOf(row) }, row.stored))) || more;
  return more;
}
