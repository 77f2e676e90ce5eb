import { describePlace } from "@shirase/contract/journey-words";
import type { StepCounts } from "@shirase/contract/journeys";
import { type SQL, sql } from "drizzle-orm";
import type { SQLiteColumn } from "drizzle-orm/sqlite-core";
import type { App } from "../../apps/app.ts";
import { queueFor } from "../../delivery/store/batches.ts";
import { notifications } from "../../delivery/store/schema.ts";
import { ensure, type Statement } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { newId } from "../../platform/ids.ts";
import { bare, chunked, excluded, insertAll, rowsOf } from "../../platform/sql.ts";
import { HOUR } from "../../platform/time.ts";
import { due, returningWakes } from "../../platform/wakes.ts";
import type { Played, Run } from "./machine.ts";
import { type JourneyRow, journeyCounts, journeyRuns, journeys } from "./schema.ts";
import type { Version } from "./versions.ts";

/** What came of some runs. `before` has those that were stored, as they were. */
export interface Progress extends Played {
  journey: JourneyRow;
  versions: Map<number, Version>;
  before: Run[];
}

type Send = typeof notifications.$inferInsert & { runs: Run[]; version: number; step: string; expiresAt: number };

/** One notification for each step that sends, for all the runs that have come to it. */
function sendsOf(core: Core, app: App, { journey, versions, visits }: Progress): Send[] {
  const now = core.now();
  return [...Map.groupBy(visits, ({ run, step }) => `${run.version} ${step}`).values()].flatMap((alike) => {
    const [{ run, step }] = alike as [Played["visits"][number]];
    const { version, test } = run;
    const message = versions.get(version)?.messages[step];
    if (!message) return [];
    const runs = alike.map((visit) => visit.run);
    const { id: journeyId, label } = journey;
    const place = { journeyId, label, version, step, ...(test && { test }) };
    return {
      ...{ id: newId("ntf", now), appId: app.id, teamId: app.teamId, kind: "journey" as const },
      audience: `${test ? "A test of the" : "The"} journey ${label}, ${describePlace(step)}`,
      ...{ startAt: now, createdAt: now, firedAt: now, queue: queueFor(runs.length), ...due(core, now) },
      source: { kind: "journey" as const, ...place, runs: runs.map(({ number }) => number), message },
      ...{ runs, version, step, expiresAt: now + message.ttl * 1000 },
    };
  });
}

/** Null for a run that is kept so that its person cannot enter again. */
function pruneAtOf(core: Core, { versions }: Progress, run: Run): number | null {
  if (run.endedAt === null || (!run.test && versions.get(run.version)?.reentry === "never")) return null;
  // The run that took its place says all that there is to say.
  return run.ending === "restarted" ? run.endedAt : run.endedAt + core.settings.retentionMs;
}

function writeRuns(core: Core, progress: Progress, sends: Send[]): Statement[] {
  const { journey } = progress;
  const pushes = new Map<Run, { pushesUntil: number; notificationId: string }>();
  for (const { id, runs, expiresAt } of sends)
    for (const run of runs)
      pushes.set(run, { pushesUntil: Math.max(expiresAt, pushes.get(run)?.pushesUntil ?? 0), notificationId: id });
  const stateOf = (run: Run) => {
    const { number, step, dueAt, eventName, ending, endedAt, withdrawn } = run;
    const pushed = pushes.get(run) ?? { pushesUntil: 0, notificationId: null };
    return {
      number,
      step,
      dueAt,
      eventName,
      ending,
      endedAt,
      withdrawn,
      pruneAt: pruneAtOf(core, progress, run),
      ...pushed,
    };
  };
  const { added = [], stored = [] } = Object.groupBy(progress.runs, ({ number }) =>
    number > journey.lastRun ? "added" : "stored",
  );
  const rows = added.map((run) => {
    const { person, key, version, epoch, test, startedAt, event = null } = run;
    return {
      appId: journey.appId,
      journeyId: journey.id,
      person,
      key,
      version,
      epoch,
      test,
      startedAt,
      event,
      ...stateOf(run),
    };
  });

  const { number, step, dueAt, eventName, ending, endedAt, withdrawn, pruneAt, pushesUntil, notificationId } =
    journeyRuns;
  const field = ({ name }: SQLiteColumn): SQL => sql.raw(`(changed.value ->> '${name}')`);
  const copied = [step, dueAt, eventName, ending, endedAt, withdrawn, pruneAt];
  const update = (chunk: object[]): SQL => sql`UPDATE ${journeyRuns}
    SET (${bare(...copied)}) = (${sql.join(copied.map(field), sql`, `)}),
      ${bare(pushesUntil)} = max(${pushesUntil}, ${field(pushesUntil)}),
      ${bare(notificationId)} = coalesce(${field(notificationId)}, ${notificationId})
    FROM ${rowsOf(chunk)} AS changed
    WHERE ${journeyRuns}.rowid = (SELECT rowid FROM ${journeyRuns}
      WHERE ${journeyRuns.journeyId} = ${journey.id} AND ${number} = ${field(number)})`;
  return [...chunked(stored.map(stateOf)).map(update), ...chunked(rows).map((chunk) => insertAll(journeyRuns, chunk))];
}

type Change = Pick<StepCounts, "step" | "entered" | "waiting" | "exited"> & { version: number; pushesUntil: number };

/** A test run is not counted. */
function countChanges({ runs, before, visits }: Progress, sends: Send[]): Change[] {
  const changes = new Map<string, Change>();
  function at(version: number, step: string): Change {
    const change = changes.get(`${version} ${step}`) ?? {
      version,
      step,
      entered: 0,
      waiting: 0,
      exited: 0,
      pushesUntil: 0,
    };
    changes.set(`${version} ${step}`, change);
    return change;
  }
  const stored = new Map(before.map((run) => [run.number, run]));
  for (const { run, step } of visits) if (!run.test) at(run.version, step).entered++;
  for (const { version, step, expiresAt } of sends) at(version, step).pushesUntil = expiresAt;
  for (const run of runs) {
    const old = stored.get(run.number);
    if (old?.ending) continue;
    if (old) at(old.version, old.step).waiting--;
    if (run.ending === null) at(run.version, run.step).waiting++;
    else if (run.ending !== "completed") at(run.version, run.step).exited++;
  }
  return [...changes.values()];
}

function writeCounts({ id, appId }: JourneyRow, changes: Change[]): Statement[] {
  if (changes.length === 0) return [];
  const { entered, waiting, exited, pushesUntil } = journeyCounts;
  const sums = [entered, waiting, exited].map((column) => sql`${bare(column)} = ${column} + ${excluded(column)}`);
  const rows = changes.map((change) => ({ appId, journeyId: id, ...change }));
  return [
    sql`${insertAll(journeyCounts, rows)} WHERE true ON CONFLICT DO UPDATE SET ${sql.join(sums, sql`, `)},
      ${bare(pushesUntil)} = max(${pushesUntil}, ${excluded(pushesUntil)})`,
  ];
}

function ensureJourneyUnchanged({ id, revision }: Pick<JourneyRow, "id" | "revision">): Statement {
  const stored = sql`(SELECT ${journeys.revision} FROM ${journeys} WHERE ${journeys.id} = ${id})`;
  return ensure("journeyUnchanged", sql`${stored} = ${revision}`);
}

/** The runs, their counts and their sends in one transaction, so that each step happens once. */
export function writeProgress(
  core: Core,
  app: App,
  progress: Progress,
): { statements: Statement[]; notificationIds: string[] } {
  const { journey, runs, overLimit } = progress;
  const sends = sendsOf(core, app, progress);
  const changes = countChanges(progress, sends);
  const added = runs.filter(({ number }) => number > journey.lastRun);
  const total = (count: "waiting" | "exited"): number => changes.reduce((sum, change) => sum + change[count], 0);
  const pruneAt = Math.min(...runs.map((run) => pruneAtOf(core, progress, run) ?? Number.POSITIVE_INFINITY));
  const tidyAt = Math.max(pruneAt, core.now() + HOUR);
  const rows = sends.map(({ runs: _runs, version: _version, step: _step, expiresAt: _expiresAt, ...row }) => row);
  const statements = [
    ensureJourneyUnchanged(journey),
    ...writeRuns(core, progress, sends),
    ...writeCounts(journey, changes),
    ...chunked(rows).map((chunk) => sql`${insertAll(notifications, chunk)} ${returningWakes(notifications, "plan")}`),
    core.db
      .update(journeys)
      .set({
        revision: journey.revision + 1,
        lastRun: journey.lastRun + added.length,
        entered: journey.entered + added.filter(({ test }) => !test).length,
        overLimit: journey.overLimit + overLimit,
        active: sql`${journeys.active} + ${total("waiting")}`,
        exited: sql`${journeys.exited} + ${total("exited")}`,
        tidyAt: Number.isFinite(tidyAt) ? sql`min(coalesce(${journeys.tidyAt}, ${tidyAt}), ${tidyAt})` : undefined,
      })
      .where(sql`${journeys.id} = ${journey.id}`),
  ];
  return { statements, notificationIds: sends.map(({ id }) => id) };
}
