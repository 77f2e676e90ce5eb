import { expect, test } from "vitest";
import { runAfterChange, timingAfterChange } from "./schedule-timing.ts";

const at = (time: string) => Date.parse(`2027-03-${time}Z`);

/** Wednesday the 10th at noon. */
const NOW = at("10T12:00");
const RULE = { time: "11:59", days: ["wed", "thu"], timezone: "UTC", enabled: true };
const RUN = { date: "2027-03-10", localTime: null, since: null, started: true, open: true, canceled: false };
const UNDER_WAY = { ...RUN, startAt: at("10T11:59") };
const COMING = { ...RUN, startAt: at("10T12:01"), started: false };
const IN_EACH_ZONE = { ...UNDER_WAY, localTime: "2027-03-10T11:59" };

test.each([
  [{}, COMING, "continue"],
  [{}, { ...UNDER_WAY, open: false }, "close"],
  [{ days: ["wed"] }, IN_EACH_ZONE, "continue"],
  [{ days: ["thu"] }, IN_EACH_ZONE, "stop"],
  [{ enabled: false }, UNDER_WAY, "stop"],
  [{ time: "15:00" }, COMING, "close"],
  [{ time: "15:00" }, IN_EACH_ZONE, "close"],
  [{ time: "15:00" }, UNDER_WAY, "continue"],
  [{ timezone: null }, COMING, "close"],
])("the change %j has its effect on a run (case %#)", (change, run, expected) => {
  expect(runAfterChange(run, { ...RULE, ...change }, RULE, NOW)).toBe(expected);
});

test.each([
  [{}, "10T11:59"],
  [{ days: ["wed"] }, "10T11:59"],
  [{ days: ["thu"] }, "11T11:59"],
  [{ time: "11:00" }, "11T11:00"],
  [{ time: "15:00" }, "10T15:00"],
])("a schedule that cron is late for, changed by %j, next runs at %s", (change, expected) => {
  const old = { ...RULE, nextDate: "2027-03-10", nextAt: at("10T11:59"), updatedAt: 0 };
  expect(timingAfterChange({ ...RULE, ...change }, old, NOW).nextAt).toBe(at(expected));
});
