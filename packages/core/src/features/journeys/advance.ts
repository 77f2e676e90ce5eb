import { and, eq, type SQL, sql } from "drizzle-orm";
import { appColumns, ofTeam, toApp } from "../../apps/app.ts";
import { apps } from "../../apps/schema.ts";
import { commit, ensure, type Statement, transact, untilCommitted } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import type { QueueName } from "../../platform/messages.ts";
import { teamStates } from "../../platform/schema.ts";
import { among, bare } from "../../platform/sql.ts";
import { HOUR } from "../../platform/time.ts";
import { CLOCK_SKEW, due, enqueue, LOOK_AHEAD, returningWakes, waking } from "../../platform/wakes.ts";
import { play } from "./machine.ts";
import { withAnswers } from "./people.ts";
import { pageIsCurrent, readPage } from "./read-page.ts";
import { isCrowded, RUN_BYTES_STORED, roomForRuns } from "./room.ts";
import { type JourneyRow, journeyRuns, journeySignals, journeys } from "./schema.ts";
import { writeProgress } from "./write-page.ts";

/** As `due`, but worked out inside the transaction: a signal that came after the page was read must not be missed. */
function scheduleNext(core: Core, { id, epoch }: JourneyRow, queue: QueueName): Statement {
  const now = core.now();
  const waiting = sql`FROM ${journeyRuns} WHERE ${journeyRuns.journeyId} = ${id} AND ${journeyRuns.dueAt} IS NOT NULL`;
  const next: SQL = sql`CASE
    WHEN EXISTS (SELECT 1 FROM ${journeySignals} WHERE ${journeySignals.journeyId} = ${id})
      OR EXISTS (SELECT 1 ${waiting} AND ${journeyRuns.epoch} < ${epoch}) THEN ${now}
    ELSE (SELECT max(${journeyRuns.dueAt}, ${now}) ${waiting} AND ${journeyRuns.epoch} = ${epoch}
      ORDER BY ${journeyRuns.dueAt} LIMIT 1) END`;
  const { dueAt, sweepAt, sweeps, wokenFor } = journeys;
  return sql`UPDATE ${journeys} SET (${bare(dueAt, sweepAt, sweeps, wokenFor, journeys.queue)}) = (
      SELECT at, iif(at > ${now + LOOK_AHEAD}, at - ${LOOK_AHEAD}, at + ${core.settings.stallAfterMs}), 0,
        iif(at > ${now}, at, ${wokenFor}), iif(at > ${now}, 'direct', ${queue})
      FROM (SELECT ${next} AS at))
    WHERE ${journeys.id} = ${id} ${returningWakes(journeys, "journey")}`;
}

/**
 * Two machines' clocks differ, so a call that is a little early is made again. Only one is, for each step forward: a
 * busy journey is always nearly due, and its repeated calls would otherwise never die out.
 */
async function callAgain(core: Core, id: number): Promise<void> {
  const first = and(eq(journeys.id, id), eq(journeys.sweeps, 0));
  await commit(core, [core.db.update(journeys).set({ sweeps: 1 }).where(first).returning(waking(journeys, "journey"))]);
}

/** Acts on a page of a journey's signals and due runs, and enqueues its sends and the next page. */
export async function advanceJourney(core: Core, id: number): Promise<void> {
  await untilCommitted(async () => {
    const [row] = await core.db
      .select({ journey: journeys, app: appColumns, stored: RUN_BYTES_STORED })
      .from(journeys)
      .innerJoin(apps, eq(apps.id, journeys.appId))
      .innerJoin(teamStates, ofTeam)
      .where(eq(journeys.id, id));
    const now = core.now();
    // What a team has left behind is out of date, and its move wakes the journey where it is now.
    if (!row || row.app.movedTo !== null || row.journey.dueAt === null || row.journey.dueAt > now + CLOCK_SKEW) return;
    if (row.journey.dueAt > now) return callAgain(core, id);
    const [{ journey, stored }, app] = [row, toApp(row.app)];
    const update = (set: Partial<JourneyRow>) => core.db.update(journeys).set(set).where(eq(journeys.id, id));
    if (app.deletedAt !== null) return commit(core, [update(due(core, null))]);

    const page = await readPage(core, journey, now);
    const scene = { ...journey, ...page, programs: page.versions, room: roomForRuns(app, stored), now };
    const played = await withAnswers(core, app.id, (matches) => play({ ...scene, matches }));
    const signalIds = page.signals.map((signal) => signal.id);
    const tidySooner = isCrowded(app, stored) && (journey.tidyAt ?? 0) > now + HOUR;
    const { ok, wakes, failedGuard } = await transact(core, [
      ensure("pageCurrent", pageIsCurrent(journey, page)),
      ...writeProgress(core, app, { ...played, journey, versions: page.versions, before: page.runs }).statements,
      ...(signalIds.length > 0 ? [core.db.delete(journeySignals).where(among(journeySignals.id, signalIds))] : []),
      ...(tidySooner ? [update({ tidyAt: now })] : []),
      scheduleNext(core, journey, page.full ? "bulk" : "direct"),
    ]);
    if (!ok) return page.full && (await wasOvertaken(core, journey)) ? failedGuard : null;
    const isEnqueued = (dueAt: number | null): boolean => dueAt === journey.wokenFor && Number(dueAt) > core.now();
    return enqueue(
      core,
      wakes.filter(({ wake, dueAt }) => wake !== "journey" || !isEnqueued(dueAt)),
    );
  });
}

/**
 * Whoever raises the revision of a journey that is due enqueues what comes next. Two consumers that both went on through
 * a backlog would each read every page.
 */
async function wasOvertaken(core: Core, { id, revision }: JourneyRow): Promise<boolean> {
  return (await core.db.$count(journeys, and(eq(journeys.id, id), eq(journeys.revision, revision)))) === 0;
}

/** Follows whatever gives the selected journeys something to do now. */
export function wakeJourneys(core: Core, selected: SQL | undefined): Statement {
  return core.db
    .update(journeys)
    .set({ ...due(core, core.now()), queue: "direct" })
    .where(selected)
    .returning(waking(journeys, "journey"));
}

/** Every other writer that raises the revision commits this, since it may have turned a consumer away. */
export function wakeIfDue(core: Core, id: number): Statement {
  return wakeJourneys(core, sql`${journeys.id} = ${id} AND ${journeys.dueAt} <= ${core.now()}`);
}
