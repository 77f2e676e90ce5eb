import { fallsOn, instantOf, nextDay, windowOf } from "../../platform/local-time.ts";
import { NEVER, type ScheduleRow } from "./schema.ts";

type Recurrence = Pick<ScheduleRow, "time" | "days" | "timezone" | "enabled">;
type Timing = Pick<ScheduleRow, "nextDate" | "nextAt" | "updatedAt">;

/** A notification that carries one local day of a schedule. A change can split a day over several. */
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

/** The first day after `lastDate` whose time is still to come somewhere, and when it first comes. */
export function nextRun(rule: Recurrence, after: number, lastDate: string | null): Omit<Timing, "updatedAt"> {
  const { timezone } = rule;
  const lastTime = (localTime: string): number =>
    timezone ? instantOf(localTime, timezone) : windowOf(localTime).last;
  const { date, at } = nextDay(rule, lastTime, after, lastDate);
  const nextAt = timezone ? at : windowOf(`${date}T${rule.time}`).first;
  return { nextDate: date, nextAt: rule.enabled ? nextAt : NEVER };
}

function sameTime(a: Recurrence, b: Recurrence): boolean {
  return a.time === b.time && a.timezone === b.timezone && a.enabled === b.enabled;
}

export function timingAfterChange(rule: Recurrence, old: (Recurrence & Timing) | undefined, now: number): Timing {
  if (!old || !sameTime(old, rule)) return { ...nextRun(rule, now, null), updatedAt: now };
  const { nextDate, nextAt, updatedAt } = old;
  // A day that is due, and that cron has not reached, outlasts a change that leaves it alone.
  const isDue = nextAt <= now && fallsOn(rule, nextDate);
  if (isDue || String(old.days) === String(rule.days)) return { nextDate, nextAt, updatedAt };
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
  return run.open && (sameTime(old, rule) || isUnderWay) ? "continue" : "close";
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
    const ofDay = runs.filter(({ date }) => localTime.startsWith(date));
    const isOver = isDayOver(ofDay) || ofDay.some((run) => hadIt(zone, run));
    return isOver ? Number.NEGATIVE_INFINITY : instantOf(localTime, zone);
  };
  return Math.min(...zones.map((zone) => nextDay(schedule, (localTime) => timeIn(zone, localTime), now).at));
}
