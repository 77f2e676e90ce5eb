import { LIMITS } from "@shirase/contract/limits";
import {
  dayOf,
  fallsOn,
  instantOf,
  isUpTo,
  localTimeOf,
  NEVER,
  nextDay,
  nextOccurrence,
  type Occurrence,
  timesOf,
} from "../../platform/local-time.ts";
import { DAY, utcDay } from "../../platform/time.ts";
import type { ReminderRow } from "./schema.ts";

type Recurrence = Pick<ReminderRow, "time" | "days" | "pattern" | "enabled">;
export type Timing = Pick<ReminderRow, "zone" | "nextAt" | "nextDate" | "lastDate">;
export type TimingState = Timing & Pick<ReminderRow, "skippedDates" | "skippedUntil" | "repeatDate" | "repeats">;
type TimedRule = Recurrence & TimingState;

const NO_SKIPS = { skippedDates: [], skippedUntil: 0 };

/** The next occurrence after `after`, in a later slot than `lastDate`. It may be a skipped one. */
export function nextTiming(rule: Recurrence, zone: string, after: number, lastDate: string | null): Timing {
  const { at, date } = nextOccurrence(rule, zone, after, lastDate);
  return { zone, nextAt: rule.enabled ? at : NEVER, nextDate: date, lastDate };
}

function stateOf(state: TimingState): TimingState {
  const { zone, nextAt, nextDate, lastDate, skippedDates, skippedUntil, repeatDate, repeats } = state;
  return { zone, nextAt, nextDate, lastDate, skippedDates, skippedUntil, repeatDate, repeats };
}

/** Version 0.1 stored a skip by moving the reminder past that day. This reads it as a skipped date. */
function currentState(reminder: TimedRule, now: number): TimingState {
  const { zone, lastDate, skippedDates, skippedUntil } = reminder;
  const state = stateOf(reminder);
  if (skippedUntil <= now || skippedDates.length > 0 || lastDate === null) return state;
  const nextAt = instantOf(localTimeOf(reminder, lastDate), zone);
  if (nextAt <= now || !fallsOn(reminder, lastDate)) return state;
  return { ...state, nextAt, nextDate: lastDate, lastDate: null, skippedDates: [lastDate] };
}

export function isSkipped({ skippedDates }: Pick<TimingState, "skippedDates">, localTime: string): boolean {
  return skippedDates.some((skipped) => localTime.startsWith(skipped));
}

/** The first slot whose time has not come. A paused reminder's `nextDate` stands still. */
function firstOpenDate(rule: Recurrence, state: Timing, now: number): string {
  return rule.enabled ? state.nextDate : nextOccurrence(rule, state.zone, now, state.lastDate).date;
}

export function comingSkips(reminder: TimedRule, now: number): string[] {
  const state = currentState(reminder, now);
  const first = firstOpenDate(reminder, state, now);
  return state.skippedDates.filter((skipped) => isUpTo(first, skipped) && fallsOn(reminder, skipped));
}

/** The next occurrence that is not skipped. Null while it is paused, and once it has ended. */
export function nextSend(reminder: TimedRule): Occurrence | null {
  const { zone, nextAt, nextDate } = reminder;
  if (nextAt === NEVER) return null;
  if (!isSkipped(reminder, localTimeOf(reminder, nextDate))) return { at: nextAt, date: nextDate };
  const timeOf = (localTime: string): number =>
    isSkipped(reminder, localTime) ? Number.NEGATIVE_INFINITY : instantOf(localTime, zone);
  const next = nextDay(reminder, timeOf, nextAt, nextDate);
  return next.at === NEVER ? null : next;
}

/**
 * Null if there is nothing to skip. With no `date` it is the next occurrence, and asking again before
 * that has come changes nothing, so a double tap does not cost tomorrow's too.
 */
export function timingAfterSkip(reminder: TimedRule, date: string | undefined, now: number): TimingState | null {
  const state = currentState(reminder, now);
  const first = firstOpenDate(reminder, state, now);
  const skipped = date ?? first;
  if (!isUpTo(first, skipped) || !fallsOn(reminder, skipped) || isSkipped(state, skipped)) return null;
  if (date === undefined && !reminder.enabled) return null;
  // Today's is kept after its time, since a new time could bring that day back.
  const kept = state.skippedDates.filter((each) => each >= utcDay(now - DAY));
  return {
    ...state,
    skippedDates: [...kept, skipped].sort(),
    skippedUntil: date === undefined ? state.nextAt : state.skippedUntil,
  };
}

export function timingAfterUndo(reminder: TimedRule, now: number): TimingState | null {
  return comingSkips(reminder, now).length === 0 ? null : { ...currentState(reminder, now), ...NO_SKIPS };
}

/** Someone who moves today's reminder to a later hour expects it then, unless they have skipped it. */
function repeated(rule: Recurrence, state: TimingState, now: number): TimingState | null {
  const { zone, lastDate, repeatDate } = state;
  if (!rule.enabled || lastDate === null || isSkipped(state, localTimeOf(rule, lastDate))) return null;
  const repeats = lastDate > (repeatDate ?? "") ? 1 : state.repeats + 1;
  const again = nextTiming(rule, zone, now, utcDay(Date.parse(lastDate) - DAY));
  if (again.nextDate !== lastDate || repeats > LIMITS.reminderRepeats) return null;
  return { ...state, ...again, repeatDate: lastDate, repeats };
}

/** With several times a day, before or after the change, each that is still to come today counts. */
function timingAmongTimes(rule: Recurrence, zone: string, old: TimedRule, now: number): TimingState {
  const [before, times] = [timesOf(old), timesOf(rule)];
  const dueIsKept = old.zone === zone && times.includes(localTimeOf(old, old.nextDate).slice(11));
  const after = dueIsKept ? Math.min(now, old.nextAt - 1) : now;
  const state = stateOf(old);
  const last = state.lastDate && before.length === 1 ? localTimeOf(old, state.lastDate) : state.lastDate;
  const next = nextTiming(rule, zone, after, last);
  const adds = times.some((time) => !before.includes(time));
  if (!adds || last === null || dayOf(next.nextDate) !== dayOf(last)) return { ...state, ...next };
  // Without a count, a user who kept adding the coming minute would make it fire without end.
  const hasFiredSince = last !== state.repeatDate;
  const repeats = dayOf(last) > dayOf(state.repeatDate ?? "") ? 1 : state.repeats + Number(hasFiredSince);
  const timing = repeats > LIMITS.timesRepeats ? nextTiming(rule, zone, after, dayOf(last)) : next;
  return { ...state, ...timing, repeatDate: last, repeats };
}

export function timingAfterChange(
  rule: Recurrence,
  zone: string,
  old: TimedRule | undefined,
  now: number,
): TimingState {
  if (!old) return { ...nextTiming(rule, zone, now, null), ...NO_SKIPS, repeatDate: null, repeats: 0 };
  const state = currentState(old, now);
  if (timesOf(rule).length > 1 || timesOf(old).length > 1 || old.lastDate?.includes("T"))
    return timingAmongTimes(rule, zone, { ...old, ...state }, now);
  const [moved, sameZone] = [old.time !== rule.time, old.zone === zone];
  const again = moved && sameZone && repeated(rule, state, now);
  if (again) return again;

  // An occurrence that is due and not yet planned outlasts a change that leaves its time alone.
  const after = !moved && sameZone ? Math.min(now, state.nextAt - 1) : now;
  const next = { ...state, ...nextTiming(rule, zone, after, state.lastDate) };
  // A skip with no date meant "the next one", which it no longer is once a day is added before it.
  const dayAdded = !fallsOn(old, next.nextDate) && next.nextDate < state.nextDate;
  if (!dayAdded || state.skippedUntil <= now) return next;
  return { ...next, skippedUntil: 0, skippedDates: state.skippedDates.filter((date) => date !== state.nextDate) };
}
