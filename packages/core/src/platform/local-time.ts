import type { Preferences } from "@shirase/contract/preferences";
import { WEEKDAYS, type Weekday } from "@shirase/contract/reminders";
import { Temporal } from "temporal-polyfill";
import { DAY, HOUR, utcDay } from "./time.ts";

export interface Recurrence {
  time: string;
  days: readonly Weekday[];
}

export interface Occurrence {
  at: number;
  /** Its local day. */
  date: string;
}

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

export function fallsOn({ days }: Pick<Recurrence, "days">, date: string): boolean {
  return days.includes(WEEKDAYS[(new Date(date).getUTCDay() + 6) % 7] as Weekday);
}

/** The first local day after `lastDate` on which the rule runs, and for which `timeOf` gives a time after `after`. */
export function nextDay(
  rule: Recurrence,
  timeOf: (localTime: string) => number,
  after: number,
  lastDate: string | null = null,
): Occurrence {
  // No zone's date is more than a day from UTC's, and a gap can push a time one day on.
  for (let date = utcDay(after - 2 * DAY); ; date = addDays(date, 1)) {
    if (date <= (lastDate ?? "") || !fallsOn(rule, date)) continue;
    const at = timeOf(`${date}T${rule.time}`);
    if (at > after) return { at, date };
  }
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
