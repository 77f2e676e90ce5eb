import { expect, test } from "vitest";
import { PAGE_SIZE } from "../store/source.ts";
import { isUnderWay, nextPass, restOfPass, turnOf } from "./audience-cursor.ts";

const pass = { from: 10, until: 20 };
const fullPage = Array.from({ length: PAGE_SIZE }, (_, index) => index + 1);

test.each([
  [{ from: 0 }, false],
  [{ from: 0, until: 0 }, true],
  [{ ...pass, afterUser: "ana" }, true],
])("the stored cursor %j is a pass under way: %s", (cursor, expected) => {
  expect(isUnderWay(cursor)).toBe(expected);
});

test.each([
  [9, "past"],
  [10, "past"],
  [11, "due"],
  [20, "due"],
  [21, "later"],
])("to the pass from 10 until 20, the time %i is %s", (time, turn) => {
  expect(turnOf(pass, time)).toBe(turn);
});

test.each([
  ["a full page of devices", fullPage, [], { afterDevice: PAGE_SIZE }],
  ["the last devices and a full page of users", [7], fullPage.map(String), { afterUser: String(PAGE_SIZE) }],
  ["the last devices and the last users", fullPage.slice(1), ["ana"], null],
  ["nobody", [], [], null],
])("where a pass stands after %s", (_, deviceIds, userIds, position) => {
  const rest = restOfPass({ ...pass, afterDevice: 3, waiting: true }, deviceIds, userIds);
  expect(rest).toEqual(position && { ...pass, waiting: true, ...position });
});

test.each([
  ["2027-03-09T19:00:00Z", "2027-03-09T19:15:00Z"],
  ["2027-03-10T03:14:59Z", "2027-03-10T03:15:00Z"],
  ["2027-03-10T03:15:07Z", "2027-03-10T03:30:00Z"],
  ["2027-03-10T20:45:00Z", "2027-03-10T21:00:00Z"],
  ["2027-03-10T21:00:00Z", null],
])("after a pass until %s, 09:00 on 10 March next comes at %s", (end, next) => {
  const until = Date.parse(end);
  const expected = next && { cursor: { from: until }, dueAt: Date.parse(next) };
  expect(nextPass({ from: 0, until }, "2027-03-10T09:00")).toEqual(expected);
});
