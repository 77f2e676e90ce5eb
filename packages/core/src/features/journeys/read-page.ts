import { and, eq, isNotNull, isNull, lt, lte, or, type SQL, sql } from "drizzle-orm";
import { ownerOf } from "../../audience/events/person-sql.ts";
import type { Core } from "../../platform/core.ts";
import { among, chunked, pickColumns, rowsOf } from "../../platform/sql.ts";
import { keyOf, type Run, type Signal } from "./machine.ts";
import { withDevices } from "./people.ts";
import { type JourneyRow, journeyRuns, journeySignals, journeyVersions } from "./schema.ts";
import { ofJourney, readVersions, type Version } from "./versions.ts";

/** Higher, and other tenants wait longer for the database; lower, and each run costs more queries. */
const RUNS_PER_PAGE = 2000;
/** Each can hold 4 kB of data. */
const SIGNALS_PER_PAGE = 500;

export interface JourneyPage {
  signals: (Signal & { id: number })[];
  runs: Run[];
  versions: Map<number, Version>;
  horizon: number;
  /** Whether more is likely to be due after it. */
  full: boolean;
}

const RUN_COLUMNS = {
  ...pickColumns(journeyRuns, ["number", "person", "key", "version", "epoch", "test", "step", "dueAt"]),
  ...pickColumns(journeyRuns, ["eventName", "ending", "withdrawn", "startedAt", "endedAt"]),
  owner: ownerOf(journeyRuns.person).as("owner"),
};

/** Ended runs that a signal concerns: `any` of that key, or else those that may still push. */
type Past = [owner: string, key: string | null, any: boolean];

/** The runs of the signals' people: all that wait, and of the ended ones those that an exit or a re-entry concerns. */
async function readTheirRuns(core: Core, journey: JourneyRow, signals: Signal[]): Promise<Run[]> {
  const { version, keyField, exitOn } = journeyVersions;
  const once = sql<0 | 1>`${journeyVersions.definition} ->> '$.reentry' = 'never'`;
  const rules = await core.db
    .select({ version, keyField, exitOn, once })
    .from(journeyVersions)
    .where(ofJourney(journeyVersions, journey));
  const past = signals.flatMap(({ owner, event, version: starts }) => {
    const concerned = rules.flatMap((rule) => {
      const any = rule.once === 1 && rule.version === starts;
      return any || (event && rule.exitOn.includes(event.name)) ? { field: rule.keyField, any } : [];
    });
    return [...Map.groupBy(concerned, ({ field }) => field)].map(
      ([field, alike]): Past => [owner, keyOf(field, event), alike.some(({ any }) => any)],
    );
  });
  const owner = sql`named.value`;
  const select = (owners: string[], where: SQL | undefined) =>
    core.db
      .select(RUN_COLUMNS)
      .from(sql`${rowsOf([...new Set(owners)])} AS named`)
      .crossJoin(journeyRuns)
      .where(
        and(
          ofJourney(journeyRuns, journey),
          sql`${journeyRuns.person} IN (${withDevices(journey.appId, owner)})`,
          eq(journeyRuns.test, false),
          where,
        ),
      );
  const mayPush = sql`(${journeyRuns.pushesUntil} > ${core.now()} AND NOT ${journeyRuns.withdrawn})`;
  // No index has the key, so a person's ended runs are read once and looked for among the keys.
  const hasKeyOf = (list: Past[]): SQL => sql`json_array(${owner}, ${journeyRuns.key})
    IN (SELECT json_array(wanted.value ->> 0, wanted.value ->> 1) FROM ${rowsOf(list)} AS wanted)`;
  const ended = chunked(past).map((list) =>
    select(
      list.map(([owner]) => owner),
      and(isNotNull(journeyRuns.endedAt), or(hasKeyOf(list.filter(([, , any]) => any)), and(mayPush, hasKeyOf(list)))),
    ),
  );
  const waiting = select(
    signals.map(({ owner }) => owner),
    isNull(journeyRuns.endedAt),
  );
  return (await core.db.batch([waiting, ...ended])).flat();
}

/** What the journey has to act on now, or the earliest part of it. */
export async function readPage(core: Core, journey: JourneyRow, now: number): Promise<JourneyPage> {
  const { id, person, version, epoch, createdAt, event } = journeySignals;
  const waiting = (where: SQL | undefined) =>
    core.db
      .select(RUN_COLUMNS)
      .from(journeyRuns)
      .where(and(eq(journeyRuns.journeyId, journey.id), isNotNull(journeyRuns.dueAt), where))
      .orderBy(journeyRuns.epoch, journeyRuns.dueAt)
      .limit(RUNS_PER_PAGE);
  const [signals, stopped, due] = await core.db.batch([
    core.db
      .select({ id, person, version, epoch, createdAt, event, owner: ownerOf(person).as("owner") })
      .from(journeySignals)
      .where(eq(journeySignals.journeyId, journey.id))
      .orderBy(id)
      .limit(SIGNALS_PER_PAGE),
    waiting(lt(journeyRuns.epoch, journey.epoch)),
    waiting(and(eq(journeyRuns.epoch, journey.epoch), lte(journeyRuns.dueAt, now))),
  ]);
  const theirs = signals.length > 0 ? await readTheirRuns(core, journey, signals) : [];
  const runs = [...new Map([...stopped, ...due, ...theirs].map((run) => [run.number, run])).values()];
  const wanted = [...runs, ...signals].flatMap((row) => row.version ?? []);
  const lastRead = signals[SIGNALS_PER_PAGE - 1]?.createdAt;
  return {
    signals,
    runs,
    versions: wanted.length > 0 ? await readVersions(core, journey, wanted) : new Map(),
    horizon: lastRead === undefined ? now : Math.min(lastRead, now) - 1,
    full: lastRead !== undefined || stopped.length + due.length >= RUNS_PER_PAGE,
  };
}

/** Erasing or renewing changes these rows without a word to the journey. A page that has read them is then read again. */
export function pageIsCurrent({ id }: JourneyRow, { signals, runs }: JourneyPage): SQL {
  const numbers = runs.map(({ number }) => number);
  return sql`(SELECT count(*) FROM ${rowsOf(signals.map((signal) => [signal.id, signal.person]))}
      CROSS JOIN ${journeySignals} ON ${journeySignals.id} = value ->> 0
      WHERE +${journeySignals.person} = value ->> 1) = ${signals.length}
    AND (SELECT count(*) FROM ${journeyRuns}
      WHERE ${journeyRuns.journeyId} = ${id} AND ${among(journeyRuns.number, numbers)}) = ${runs.length}`;
}
