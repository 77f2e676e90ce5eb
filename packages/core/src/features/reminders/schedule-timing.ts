import {
  dayOf,
  fallsOn,
  instantOf,
  localTimeOf,
  NEVER,
  nextDay,
  slotOf,
  timesOf,
  windowOf,
} from "../../platform/local-time.ts";
import type { ScheduleRow } from "./schema.ts";

type Recurrence = Pick<ScheduleRow, "time" | "days" | "pattern" | "timezone" | "enabled">;
type Timing = Pick<ScheduleRow, "nextDate" | "nextAt" | "updatedAt">;

/** A notification that carries one slot of a schedule: a local day, or one of its times. A change can split a slot over several. */
export interface RunState {
  date: string;
  /** Set where it goes out in each recipient's zone, to zones whose time comes after `since`. */
  localTime: string | null;
  since: number | null;
  startAt: number;
  /** Whether it has taken in any device. */
  started: boolean;
  /** Whether it may take in more. */
  open: boolean;
  /** By a request for that run, and not by a change of its schedule. */
  canceled: boolean;
}

/** The first slot after `lastDate` whose time is still to come somewhere, and when it first comes. */
export function nextRun(rule: Recurrence, after: number, lastDate: string | null): Omit<Timing, "updatedAt"> {
  const { timezone } = rule;
  const lastTime = (localTime: string): number =>
    timezone ? instantOf(localTime, timezone) : windowOf(localTime).last;
  const { date, at } = nextDay(rule, lastTime, after, lastDate);
  const nextAt = timezone || at === NEVER ? at : windowOf(localTimeOf(rule, date)).first;
  return { nextDate: date, nextAt: rule.enabled ? nextAt : NEVER };
}

function sameTime(a: Recurrence, b: Recurrence): boolean {
  return String(timesOf(a)) === String(timesOf(b)) && a.timezone === b.timezone && a.enabled === b.enabled;
}

function sameDays(a: Recurrence, b: Recurrence): boolean {
  const days = ({ days, pattern }: Recurrence): string =>
    String([days, pattern?.rrule, pattern?.start, pattern?.until]);
  return days(a) === days(b);
}

/** What tells one run from another of its day. */
export type Slot = Pick<RunState, "date" | "localTime" | "startAt">;

export function slotAt(rule: Recurrence, localTime: string): Slot {
  const date = slotOf(rule, localTime);
  return rule.timezone
    ? { date, localTime: null, startAt: instantOf(localTime, rule.timezone) }
    : { date, localTime, startAt: windowOf(localTime).first };
}

function atSameTime(a: Slot, b: Slot): boolean {
  return a.localTime === b.localTime && (a.localTime !== null || a.startAt === b.startAt);
}

/** A slot's `date` gains or loses its time as a schedule goes between one time and several, and it is the same slot. */
export function runsOfSlot<Run extends Slot>(runs: Run[], slot: Slot): Run[] {
  return runs.filter((run) => run.date === slot.date || atSameTime(run, slot));
}

/** The rule's slot at the run's time, if it has one. */
export function slotOfRun(rule: Recurrence, run: Slot): Slot | undefined {
  return timesOf(rule)
    .map((time) => slotAt(rule, `${dayOf(run.date)}T${time}`))
    .find((slot) => atSameTime(run, slot));
}

export function timingAfterChange(rule: Recurrence, old: (Recurrence & Timing) | undefined, now: number): Timing {
  if (!old || !sameTime(old, rule)) return { ...nextRun(rule, now, null), updatedAt: now };
  const { nextDate, nextAt, updatedAt } = old;
  // A day that is due, and that cron has not reached, outlasts a change that leaves it alone.
  const isDue = nextAt <= now && fallsOn(rule, nextDate);
  if (isDue || sameDays(old, rule)) return { nextDate, nextAt, updatedAt };
  return { ...nextRun(rule, now, null), updatedAt: now };
}

/**
 * What a change of its schedule does to a run.
 * - `stop`: nothing more of it goes out.
 * - `continue`: the rest of its audience gets it, at the same time and as the schedule now stands.
 * - `close`: its waiting pushes go out. The rest of its audience is left to a run at the new time.
 */
export function runAfterChange(
  run: RunState,
  rule: Recurrence,
  old: Recurrence,
  now: number,
): "stop" | "continue" | "close" {
  if (!rule.enabled || !fallsOn(rule, run.date)) return "stop";
  const isUnderWay = run.localTime === null && run.startAt <= now;
  const keepsTime = sameTime(old, rule) || (old.enabled && slotOfRun(rule, run) !== undefined);
  return run.open && (keepsTime || isUnderWay) ? "continue" : "close";
}

/** Whether a day gets no further run: it was canceled, or went to everyone at once. Oldest run first. */
export function isDayOver(runs: RunState[]): boolean {
  return runs.at(-1)?.canceled === true || runs.some((run) => run.started && run.localTime === null);
}

/** When the schedule next goes out in any of the zones. `runs` are its recent ones, oldest first. */
export function nextSendAt(
  schedule: Recurrence & Timing,
  runs: RunState[],
  zones: string[],
  now: number,
): number | null {
  if (!schedule.enabled) return null;
  const hadIt = (zone: string, { started, localTime, since }: RunState): boolean => {
    if (!started || localTime === null || schedule.timezone !== null) return false;
    const at = instantOf(localTime, zone);
    return at > (since ?? 0) && at <= schedule.updatedAt;
  };
  const timeIn = (zone: string, localTime: string): number => {
    const ofDay = runsOfSlot(runs, slotAt(schedule, localTime));
    const isOver = isDayOver(ofDay) || ofDay.some((run) => hadIt(zone, run));
    return isOver ? Number.NEGATIVE_INFINITY : instantOf(localTime, zone);
  };
  const next = Math.min(...zones.map((zone) => nextDay(schedule, (localTime) => timeIn(zone, localTime), now).at));
  return next === NEVER ? null : next;
}
