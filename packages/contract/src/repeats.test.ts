import { expect, test } from "vitest";
import { describeRecurrence } from "./recurrence-words.ts";
import { toCalendar, toChoice } from "./repeats.ts";
import { WEEKDAYS, weekdaysOf } from "./rrule.ts";

const start = "2027-03-11";

test.each([
  [undefined, "weekly", "Every day"],
  ["FREQ=DAILY;INTERVAL=3", "days", "Every 3 days"],
  ["FREQ=WEEKLY;INTERVAL=2;BYDAY=MO,TH", "weeks", "Every other week on Mon, Thu"],
  ["FREQ=MONTHLY", "monthly", "Every month on day 11"],
  ["FREQ=MONTHLY;BYMONTHDAY=-1", "lastDay", "Every month on its last day"],
  ["FREQ=MONTHLY;BYDAY=-1FR", "other", "Every month on the last Fri"],
  ["FREQ=DAILY;INTERVAL=3;COUNT=5", "other", "FREQ=DAILY;INTERVAL=3;COUNT=5"],
])("%s is the choice %s, comes back from a form as it was, and reads: %s", (rrule, repeat, words) => {
  const rule = {
    time: "08:00",
    times: ["08:00", "20:00"],
    days: rrule ? weekdaysOf(rrule, start) : WEEKDAYS,
    rrule,
    start,
  };
  expect(toChoice(rule).repeat).toBe(repeat);
  expect(toCalendar(toChoice(rule))).toMatchObject({ rrule, start });
  expect(describeRecurrence(rule)).toBe(`${words} at 08:00 and 20:00, from ${start}`);
});
