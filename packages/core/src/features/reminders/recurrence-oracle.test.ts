import { WEEKDAYS } from "@shirase/contract/rrule";
import { expect, test } from "vitest";
import { createDice } from "../../../../../workers/consumer/src/simulation/dice.ts";
import { NEVER } from "../../platform/local-time.ts";
import { toRecurrence } from "./recurrence.ts";
import { nextTiming } from "./reminder-timing.ts";
import { nextRun } from "./schedule-timing.ts";

const DAY = 86_400_000;
const ZONES = ["UTC", "Europe/Berlin", "America/New_York", "Australia/Lord_Howe", "America/Santiago", "Asia/Kathmandu"];
const dateOf = (day: number) => new Date(day * DAY).toISOString().slice(0, 10);
const dayOfMonth = (day: number) => new Date(day * DAY).getUTCDate();
/** Days count from Thursday 1970-01-01, and weeks from Monday. */
const weekday = (day: number) => (day + 3) % 7;
const week = (day: number) => Math.floor((day + 3) / 7);

/** Each rule beside the plain arithmetic that says whether it falls on a day. */
function rules(n: number, on: number, start: number): [string, (day: number) => boolean][] {
  const byDay = WEEKDAYS[on].slice(0, 2).toUpperCase();
  return [
    [`FREQ=DAILY;INTERVAL=${n}`, (day) => (day - start) % n === 0],
    [`FREQ=DAILY;INTERVAL=${n};COUNT=20`, (day) => (day - start) % n === 0 && day - start < 20 * n],
    [`FREQ=WEEKLY;INTERVAL=${n};BYDAY=${byDay}`, (day) => weekday(day) === on && (week(day) - week(start)) % n === 0],
    ["FREQ=MONTHLY", (day) => dayOfMonth(day) === dayOfMonth(start)],
    ["FREQ=MONTHLY;BYMONTHDAY=-1", (day) => dayOfMonth(day + 1) === 1],
    [`FREQ=MONTHLY;BYDAY=-1${byDay}`, (day) => weekday(day) === on && dayOfMonth(day + 7) <= 7],
  ];
}

test("in any zone, a reminder and a schedule have each time of each of the rule's days once, in order", () => {
  const dice = createDice(1);
  let occurrences = 0;
  for (let round = 0; round < 120; round++) {
    const zone = dice.pick(ZONES);
    const start = Date.UTC(2027, 0, 1) / DAY + dice.between(0, 700);
    const until = start + dice.between(0, 250);
    const [rrule, fallsOn] = dice.pick(rules(dice.between(1, 5), dice.between(0, 6), start));
    // None lies in a gap, where the clock never shows it. One comes twice when the clocks go back.
    const times = ["01:45", "08:00", "12:15", "23:30"].filter((_, index) => index === round % 4 || dice.chance(0.4));
    const rule = { ...toRecurrence({ times, rrule, start: dateOf(start), until: dateOf(until) }), enabled: true };

    const days = Array.from({ length: until - start + 1 }, (_, index) => start + index).filter(fallsOn);
    const expected = days.flatMap((day) => times.map((time) => `${dateOf(day)} ${time}`));
    const clock = new Intl.DateTimeFormat("sv", { timeZone: zone, dateStyle: "short", timeStyle: "short" });
    for (const step of [
      (after, last) => nextTiming(rule, zone, after, last),
      (after, last) => nextRun({ ...rule, timezone: zone }, after, last),
    ]) {
      const shown = [];
      for (let next = step((start - 9) * DAY, null); next.nextAt !== NEVER; next = step(next.nextAt, next.nextDate))
        shown.push(clock.format(next.nextAt));
      expect(shown, JSON.stringify([rule, zone])).toEqual(expected);
    }
    occurrences += expected.length;
  }
  expect(occurrences).toBeGreaterThan(3000);
});
