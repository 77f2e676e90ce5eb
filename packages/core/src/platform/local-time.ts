import type { Preferences } from "@shirase/contract/preferences";
import type { Pattern } from "@shirase/contract/recurrence";
import { WEEKDAYS, type Weekday, weekdayOf } from "@shirase/contract/rrule";
import { Temporal } from "temporal-polyfill";
import { firstRuleDate } from "./rule-dates.ts";
import { DAY, HOUR, utcDay } from "./time.ts";

export interface Recurrence {
  time: string;
  days: readonly Weekday[];
  pattern?: Pattern | null;
}

export interface Occurrence {
  at: number;
  /** Its slot: the local day or, where the rule has several times a day, the local day and time. */
  date: string;
}

/** The last instant that a `Date` holds. */
export const NEVER = 8.64e15;
/** What comes next for a rule that has ended. */
const ENDED: Occurrence = { at: NEVER, date: "9999-12-31" };

/** A page of reminders asks for the same few instants a thousand times, and each is slow to work out. */
const instants = new Map<string, number>();
const MAX_REMEMBERED = 10_000;

/** A time that a clock change skips moves forward by the gap. Of a time that comes twice, this is the first. */
export function instantOf(localTime: string, zone: string): number {
  const key = `${localTime}[${zone}]`;
  let instant = instants.get(key);
  if (instant === undefined) {
    instant = Temporal.PlainDateTime.from(localTime).toZonedDateTime(zone, {
      disambiguation: "compatible",
    }).epochMilliseconds;
    if (instants.size >= MAX_REMEMBERED) instants.clear();
    instants.set(key, instant);
  }
  return instant;
}

/** When a wall-clock time comes in the first zone (UTC+14) and in the last (UTC−12). */
export function windowOf(localTime: string): { first: number; last: number } {
  const inUtc = Date.parse(`${localTime}Z`);
  return { first: inUtc - 14 * HOUR, last: inUtc + 12 * HOUR };
}

export function dateIn(zone: string, time: number): string {
  return Temporal.Instant.fromEpochMilliseconds(time).toZonedDateTimeISO(zone).toPlainDate().toString();
}

function addDays(date: string, days: number): string {
  return utcDay(Date.parse(date) + days * DAY);
}

export function timesOf({ time, pattern }: Recurrence): string[] {
  return pattern?.times ?? [time];
}

export function dayOf(slot: string): string {
  return slot.slice(0, 10);
}

/** A rule with one time fires once a day wherever that time is moved, so its slot is the whole day. */
export function slotOf(rule: Recurrence, localTime: string): string {
  return timesOf(rule).length > 1 ? localTime : dayOf(localTime);
}

export function localTimeOf({ time }: Recurrence, slot: string): string {
  return slot.includes("T") ? slot : `${slot}T${time}`;
}

/** Whether a local time lies in the slot or before it. */
export function isUpTo(localTime: string, slot: string | null): boolean {
  return slot !== null && localTime.slice(0, slot.length) <= slot;
}

/** The rule's first day from `from` to `to`. */
export function firstDate({ days, pattern }: Recurrence, from: string, to = "9998-12-31"): string | undefined {
  const { rrule, start = from, until = to } = pattern ?? {};
  const last = until < to ? until : to;
  let date = start > from ? start : from;
  if (date > last) return undefined;
  if (rrule) return firstRuleDate(rrule, start, date, last);
  while (!days.includes(weekdayOf(date))) date = addDays(date, 1);
  return date <= last ? date : undefined;
}

export function fallsOn(rule: Recurrence, slot: string): boolean {
  return firstDate(rule, dayOf(slot), dayOf(slot)) !== undefined;
}

/** The rule's first slot after `lastDate` for which `timeOf` gives a time after `after`. */
export function nextDay(
  rule: Recurrence,
  timeOf: (localTime: string) => number,
  after: number,
  lastDate: string | null = null,
): Occurrence {
  // No zone's date is more than a day from UTC's, and a gap can push a time one day on.
  for (let day = firstDate(rule, utcDay(after - 2 * DAY)); day; day = firstDate(rule, addDays(day, 1))) {
    let next = ENDED;
    for (const localTime of timesOf(rule).map((time) => `${day}T${time}`)) {
      const at = isUpTo(localTime, lastDate) ? after : timeOf(localTime);
      // A time that a gap has moved onto or past a later one gives way to that.
      if (at > after && at <= next.at) next = { at, date: slotOf(rule, localTime) };
    }
    if (next !== ENDED) return next;
  }
  return ENDED;
}

export function nextOccurrence(
  rule: Recurrence,
  zone: string,
  after: number,
  lastDate: string | null = null,
): Occurrence {
  return nextDay(rule, (localTime) => instantOf(localTime, zone), after, lastDate);
}

/** When the quiet hours that `now` falls in end, if it falls in any. */
export function quietUntil(
  { start, end }: NonNullable<Preferences["quietHours"]>,
  zone: string,
  now: number,
): number | undefined {
  const ending = nextOccurrence({ time: end, days: WEEKDAYS }, zone, now);
  const startDate = start < end ? ending.date : addDays(ending.date, -1);
  return instantOf(`${startDate}T${start}`, zone) <= now ? ending.at : undefined;
}
