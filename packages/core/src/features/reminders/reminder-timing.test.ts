import { WEEKDAYS } from "@shirase/contract/reminders";
import { expect, test } from "vitest";
import { comingSkips, nextSend, timingAfterChange, timingAfterSkip, timingAfterUndo } from "./reminder-timing.ts";

const at = (time: string) => Date.parse(`2027-03-${time}Z`);
const shown = (reminder) => nextSend(reminder) && new Date(nextSend(reminder).at).toISOString().slice(8, 16);

/** Wednesday the 10th at noon. */
const NOW = at("10T12:00");
const RULE = { time: "13:00", days: [...WEEKDAYS], enabled: true };
const COMING = { ...RULE, ...timingAfterChange(RULE, "UTC", undefined, NOW) };
const FIRED = { ...COMING, time: "09:00", nextAt: at("11T09:00"), nextDate: "2027-03-11", lastDate: "2027-03-10" };
const OVERDUE = { ...COMING, time: "11:59", nextAt: at("10T11:59") };
const SKIPPED = { ...COMING, skippedDates: ["2027-03-10"] };
const PAUSED = {
  ...COMING,
  ...timingAfterChange({ ...RULE, enabled: false }, "UTC", undefined, at("01T00:00")),
  enabled: false,
};
/** As version 0.1 stored a skip of the 10th. */
const MOVED_PAST = { ...FIRED, time: "13:00", nextAt: at("11T13:00"), skippedUntil: at("10T13:00") };

test.each([
  ["coming", COMING, { time: "11:00" }, "11T11:00"],
  ["coming", COMING, { days: ["fri"] }, "12T13:00"],
  ["coming", COMING, { enabled: false }, null],
  ["fired", FIRED, { time: "18:00" }, "10T18:00"],
  ["fired", FIRED, { time: "10:00" }, "11T10:00"],
  ["fired", FIRED, { time: "18:00", zone: "America/Lima" }, "11T23:00"],
  ["repeated twice today", { ...FIRED, repeatDate: "2027-03-10", repeats: 2 }, { time: "18:00" }, "11T18:00"],
  ["repeated twice yesterday", { ...FIRED, repeatDate: "2027-03-09", repeats: 2 }, { time: "18:00" }, "10T18:00"],
  ["overdue", OVERDUE, {}, "10T11:59"],
  ["overdue", OVERDUE, { days: ["wed"] }, "10T11:59"],
  ["skipped", SKIPPED, { time: "18:00" }, "11T18:00"],
  ["skipped and past", { ...FIRED, skippedDates: ["2027-03-10"] }, { time: "18:00" }, "11T18:00"],
  ["skipped by version 0.1", MOVED_PAST, { time: "18:00" }, "11T18:00"],
  ["paused", PAUSED, { enabled: true }, "10T13:00"],
])("a reminder that is %s (case %#) gets its next time after a change", (_, old, change, expected) => {
  const rule = { ...old, ...change };
  expect(shown({ ...rule, ...timingAfterChange(rule, rule.zone, old, NOW) })).toBe(expected);
});

test.each([
  ["coming", COMING, undefined, ["2027-03-10"]],
  ["coming", COMING, "2027-03-09", null],
  ["fired", FIRED, "2027-03-10", null],
  ["fired", FIRED, undefined, ["2027-03-11"]],
  ["skipped", SKIPPED, undefined, null],
  ["skipped", SKIPPED, "2027-03-11", ["2027-03-10", "2027-03-11"]],
  ["for Wednesdays", { ...COMING, days: ["wed"] }, "2027-03-11", null],
  ["skipped by version 0.1", MOVED_PAST, undefined, null],
  ["paused", PAUSED, undefined, null],
  ["paused", PAUSED, "2027-03-09", null],
  ["paused", PAUSED, "2027-03-10", ["2027-03-10"]],
])("a reminder that is %s (case %#) takes a skip or ignores it", (_, old, date, expected) => {
  expect(timingAfterSkip(old, date, NOW)?.skippedDates ?? null).toEqual(expected);
});

test("a skip that version 0.1 stored is shown, and can be undone", () => {
  expect([shown(MOVED_PAST), comingSkips(MOVED_PAST, NOW)]).toEqual(["11T13:00", ["2027-03-10"]]);
  expect(shown({ ...MOVED_PAST, ...timingAfterUndo(MOVED_PAST, NOW) })).toBe("10T13:00");
});
