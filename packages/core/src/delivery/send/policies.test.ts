import { expect, test } from "vitest";
import * as exported from "./policies.ts";

const policies = { ...exported };

const NOW = Date.parse("2027-03-10T23:00:00Z");
const MORNING = Date.parse("2027-03-11T07:00:00Z");
const NIGHT = { quietHours: { start: "22:00", end: "07:00" } };

const recipient = ({ app = {}, delivery = {}, ...rest }) => ({
  app: { deletedAt: null, suspendedAt: null, ...app },
  notification: { canceledAt: null },
  delivery: { userId: "u1", notBefore: NOW, expiresAt: MORNING + 1, ...delivery },
  message: {},
  withdrawn: false,
  device: { inactiveReason: null, userId: "u1" },
  preferences: {},
  zone: "UTC",
  now: NOW,
  ...rest,
});
const skip = (code: string) => ({ action: "skip", code });

test.each(Object.keys(policies))("%s lets an ordinary push go", (name) => {
  expect(policies[name](recipient({}))).toBeUndefined();
});

test.each([
  ["canceled", { notification: { canceledAt: 1 } }, skip("canceled")],
  ["canceled", { app: { deletedAt: 1 } }, skip("canceled")],
  ["suspended", { app: { suspendedAt: 1 } }, skip("team_suspended")],
  ["withdrawn", { withdrawn: true }, skip("reminder_changed")],
  ["deviceInactive", { device: undefined }, skip("device_inactive")],
  ["deviceInactive", { device: { inactiveReason: "gone" } }, skip("device_inactive")],
  ["userChanged", { message: { personal: true }, device: { userId: null } }, skip("user_changed")],
  ["userChanged", { message: { personal: true }, delivery: { userId: null } }, undefined],
  ["userChanged", { device: { userId: "u2" } }, undefined],
  ["notYetDue", { delivery: { notBefore: NOW + 1 } }, { action: "wait", until: NOW + 1 }],
  ["expired", { delivery: { expiresAt: NOW } }, { action: "miss", code: "expired" }],
  ["categoryOff", { message: { category: "a" }, preferences: { categories: { a: false } } }, skip("category_off")],
  ["categoryOff", { message: { category: "b" }, preferences: { categories: { a: false } } }, undefined],
  ["paused", { preferences: { pausedUntil: "2027-03-10T23:00:01Z" } }, skip("paused")],
  ["paused", { preferences: { pausedUntil: "2027-03-10T23:00:00Z" } }, undefined],
  ["quietHours", { preferences: NIGHT }, { action: "wait", until: MORNING, code: "quiet_hours" }],
  ["quietHours", { preferences: NIGHT, delivery: { expiresAt: MORNING } }, skip("quiet_hours")],
  ["quietHours", { preferences: NIGHT, message: { bypassQuietHours: true } }, undefined],
  ["quietHours", { preferences: NIGHT, zone: "Asia/Tokyo" }, undefined],
])("%s with %j gives %j", (name, facts, verdict) => {
  expect(policies[name](recipient(facts))).toEqual(verdict);
});
