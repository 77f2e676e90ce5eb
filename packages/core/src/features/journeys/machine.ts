import type { Filter } from "@shirase/contract/filters";
import { type Branch, FIRST_STEP, type PlacedStep } from "@shirase/contract/journey-steps";
import type { JourneyDefinition, RunEnding, StepPayload } from "@shirase/contract/journeys";
import { LIMITS } from "@shirase/contract/limits";
import type { RunEvent, RunRow, SignalRow } from "./schema.ts";

/*
 * The rules of a journey, with no database and no clock. An `owner` is whom a run or a signal counts for: the user,
 * also where it is one of their devices', or else the device.
 */

export type Run = Omit<RunRow, "appId" | "journeyId" | "event" | "pushesUntil" | "notificationId" | "pruneAt"> & {
  owner: string;
  /** Only of a run that is not stored yet. */
  event?: RunEvent | null;
};

export type Signal = Pick<SignalRow, "person" | "version" | "epoch" | "createdAt" | "event"> & { owner: string };

export interface Program extends Omit<JourneyDefinition, "steps"> {
  steps: Map<string, PlacedStep<StepPayload>>;
}

export interface Scene {
  /** By version. */
  programs: Map<number, Program>;
  epoch: number;
  lastRun: number;
  /** How many more runs may be stored. */
  room: number;
  now: number;
  /** Every signal before this time is in `signals`, so waits that end by then can be ended. */
  horizon: number;
  /** Those that are due, and those that the signals could concern. */
  runs: Run[];
  /** In the order in which they came. */
  signals: Signal[];
  matches(person: string, filter: Filter): boolean;
}

export interface Played {
  /** The runs that are new or changed. */
  runs: Run[];
  /** Each step that a run came to, in order. */
  visits: { run: Run; step: string }[];
  overLimit: number;
}

/** The value that tells a person's runs apart. 7 and "7" are one, and an event without the field has none. */
export function keyOf(field: string | null | undefined, event: RunEvent | null): string | null {
  const value = field && event?.data && Object.hasOwn(event.data, field) ? event.data[field] : null;
  if (value === null) return null;
  // SQLite's JSON functions would not give a NUL or half of a surrogate pair back as it was.
  return typeof value === "string" ? value.toWellFormed().replaceAll("\0", "\uFFFD") : JSON.stringify(value);
}

export function newRun(signal: Signal, version: number, number: number, key: string | null): Run {
  const { person, owner, epoch, event, createdAt: startedAt } = signal;
  const state = { step: FIRST_STEP, dueAt: null, eventName: null, ending: null, endedAt: null, withdrawn: false };
  return { number, person, owner, key, version, epoch, event, startedAt, test: false, ...state };
}

/** The steps of a run that skips every wait. A `waitFor` takes `then` only if its event is among `events`. */
export function rehearse({ steps }: Program, events: string[], matches: (filter: Filter) => boolean): string[] {
  const visited: string[] = [];
  for (let placed = steps.get(FIRST_STEP); placed; ) {
    const { path, step, after } = placed;
    visited.push(path);
    const holds = "if" in step ? matches(step.if) : "waitFor" in step && events.includes(step.waitFor);
    placed = steps.get(after[holds ? "then" : "else"] ?? "");
  }
  return visited;
}

export function play(scene: Scene): Played {
  const changed = new Set<Run>();
  const visits: Played["visits"] = [];
  const byOwner = Map.groupBy(
    scene.runs.map((run) => ({ ...run })),
    ({ owner }) => owner,
  );
  let [started, overLimit] = [0, 0];

  const programOf = ({ version }: Run): Program => scene.programs.get(version) as Program;
  const placeOf = (run: Run) => programOf(run).steps.get(run.step) as PlacedStep<StepPayload>;
  const isActive = (run: Run): boolean => run.endedAt === null;

  function end(run: Run, ending: RunEnding, endedAt: number, eventName: string | null = null): void {
    changed.add(Object.assign(run, { ending, endedAt, eventName, dueAt: null, withdrawn: ending !== "completed" }));
  }

  /** Goes on from `path`, at the time `at`, until the run has to wait or is over. */
  function enter(run: Run, path: string | null, at: number): void {
    if (path === null) {
      end(run, "completed", at);
      return;
    }
    changed.add(Object.assign(run, { step: path }));
    visits.push({ run, step: path });
    const { step } = placeOf(run);
    // A wait counts from the send before it, so that after an outage two pushes do not come together.
    if ("send" in step) leave(run, "then", scene.now);
    else if ("if" in step) leave(run, scene.matches(run.person, step.if) ? "then" : "else", at);
    else if ("wait" in step) Object.assign(run, { dueAt: at + step.wait * 1000, eventName: null });
    else Object.assign(run, { dueAt: at + step.timeout * 1000, eventName: step.waitFor });
  }

  function leave(run: Run, branch: Branch, at: number): void {
    enter(run, placeOf(run).after[branch], at);
  }

  /** With `eventComing`, a timeout at that very instant gives way to the event. */
  function catchUp(run: Run, until: number, eventComing: boolean): void {
    if (isActive(run) && run.epoch < scene.epoch) end(run, "stopped", scene.now);
    while (run.dueAt !== null && run.dueAt <= until) {
      if (eventComing && run.dueAt === until && run.eventName !== null) return;
      leave(run, "else", run.dueAt);
    }
  }

  function hear(run: Run, event: RunEvent, at: number): void {
    // A version is dropped once its runs have ended and their pushes have expired.
    const { key, exitOn } = scene.programs.get(run.version) ?? {};
    if (run.key !== keyOf(key, event)) return;
    if (!exitOn?.includes(event.name)) {
      if (isActive(run) && run.eventName === event.name) leave(run, "then", at);
    } else if (isActive(run)) end(run, "exited", at, event.name);
    else if (!run.withdrawn) changed.add(Object.assign(run, { withdrawn: true, eventName: event.name }));
  }

  /** `active` are the runs that were under way when the signal came. */
  function start(signal: Signal, version: number, theirs: Run[], active: Run[]): Run | undefined {
    const { key: field, where, reentry } = scene.programs.get(version) as Program;
    const key = keyOf(field, signal.event);
    // Each device has a first subscription of its own, whatever its user's others are doing.
    const rivals = active.filter((run) => run.key === key && (signal.event || reentry === "restart"));
    if (reentry === "never" && theirs.some((run) => run.key === key)) return undefined;
    if (reentry === "afterExit" && rivals.length > 0) return undefined;
    if (where && !scene.matches(signal.person, where)) return undefined;
    if (started >= scene.room || active.length - rivals.length >= LIMITS.runsPerPerson) {
      overLimit++;
      return undefined;
    }
    for (const rival of rivals.filter(isActive)) end(rival, "restarted", signal.createdAt);
    const run = newRun(signal, version, scene.lastRun + ++started, key);
    enter(run, FIRST_STEP, signal.createdAt);
    return run;
  }

  for (const signal of scene.signals) {
    const { person, owner, event, version, createdAt } = signal;
    const all = byOwner.get(owner) ?? [];
    // An event that is a device's own was not vouched for as its user's.
    const theirs = event && person !== owner ? all.filter((run) => run.person === person) : all;
    for (const run of theirs) catchUp(run, createdAt, true);
    const active = theirs.filter(isActive);
    if (event) for (const run of theirs) hear(run, event, createdAt);
    const run = version !== null && signal.epoch === scene.epoch && start(signal, version, theirs, active);
    if (run) byOwner.set(owner, [...all, run]);
  }
  for (const run of [...byOwner.values()].flat()) catchUp(run, scene.horizon, scene.horizon < scene.now);
  return { runs: [...changed], visits, overLimit };
}
