import { TimeZone } from "@shirase/contract/fields";
import { WEEKDAYS } from "@shirase/contract/reminders";
import { expect, test } from "vitest";
import { instantOf, nextOccurrence, quietUntil } from "./local-time.ts";

const MINUTE = 60_000;
const DAY = 1440 * MINUTE;

/** The oracle knows nothing of Temporal or of offsets' rules. It only reads clocks, through Intl. */
function clockOf(timeZone: string) {
  const format = new Intl.DateTimeFormat("sv", { timeZone, dateStyle: "short", timeStyle: "short" });
  return (instant: number) => Date.parse(`${format.format(instant).replace(" ", "T")}Z`);
}

/** The first instant at which the clock shows `wall`. If it never does, the one at which it would have, unchanged. */
function oracle(clock: (instant: number) => number, wall: number): number {
  const [before, after] = [wall - DAY, wall + DAY].map((instant) => wall - (clock(instant) - instant));
  return [before, after].sort((a, b) => a - b).find((instant) => clock(instant) === wall) ?? before;
}

test("in every zone, around every clock change from 2026 to 2029, each day has its one occurrence at the oracle's instant", () => {
  const zones = Intl.supportedValuesOf("timeZone");
  const wrong = [];
  let changes = 0;
  for (const zone of zones) {
    const clock = clockOf(zone);
    const offset = (instant: number) => clock(instant) - instant;
    const starts = [Date.UTC(2027, 0, 10)];
    for (let week = Date.UTC(2026, 0, 1); week < Date.UTC(2030, 0, 1); week += 14 * DAY) {
      if (offset(week) === offset(week + 14 * DAY)) continue;
      let day = week;
      while (offset(day + DAY) === offset(week)) day += DAY;
      starts.push(day - DAY);
      changes++;
    }
    for (const start of starts) {
      for (const time of ["00:00", "01:30", "02:15", "23:30"]) {
        const walls = [0, 1, 2].map((days) =>
          Date.parse(`${new Date(start + days * DAY).toISOString().slice(0, 10)}T${time}Z`),
        );
        let after = oracle(clock, walls[0] - DAY);
        for (const wall of walls) {
          after = nextOccurrence({ time, days: WEEKDAYS }, zone, after).at;
          if (after !== oracle(clock, wall))
            wrong.push([zone, new Date(wall).toISOString(), new Date(after).toISOString()]);
        }
      }
    }
  }
  expect(wrong).toEqual([]);
  expect(zones.length).toBeGreaterThan(400);
  expect(changes).toBeGreaterThan(900);
});

test.each([
  ["22:00", "07:00", "2026-03-28T20:59Z", undefined],
  ["22:00", "07:00", "2026-03-28T21:00Z", "2026-03-29T05:00Z"],
  ["22:00", "07:00", "2026-03-29T04:59Z", "2026-03-29T05:00Z"],
  ["22:00", "07:00", "2026-03-29T05:00Z", undefined],
  ["13:00", "15:00", "2026-07-01T12:00Z", "2026-07-01T13:00Z"],
  ["13:00", "15:00", "2026-07-01T14:00Z", undefined],
])("quiet hours from %s to %s in Berlin, at %s, last until %s", (start, end, now, until) => {
  expect(quietUntil({ start, end }, "Europe/Berlin", Date.parse(now))).toBe(until && Date.parse(until));
});

test("every abbreviation that is accepted as a zone can be reckoned in", () => {
  const letters = [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"];
  const names = letters.flatMap((a) => letters.flatMap((b) => [`${a}${b}`, `${a}${b}T`, `${a}${b}C`]));
  const accepted = names.flatMap((name) => TimeZone.safeParse(name).data ?? []);
  expect(accepted).toEqual(expect.arrayContaining(["UTC", "GMT", "CET"]));
  for (const zone of accepted) expect(instantOf("2027-01-05T09:00", zone), zone).toBeGreaterThan(0);
});
