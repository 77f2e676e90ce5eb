import { expect, test } from "vitest";
import { readInstant } from "./cells.ts";

test.each([
  ["5 Mar 2024", "2024-03-05T00:00"],
  ["05-MAR-2024 09:30", "2024-03-05T09:30"],
  ["June 5, 2024, 9:30\u202fPM", "2024-06-05T21:30"],
  ["5 Sept. 2024 12:05 am", "2024-09-05T00:05"],
  ["Tue, 05 Mar 2024 09:30:00 GMT", "2024-03-05T09:30"],
  ["25.03.2024", "2024-03-25T00:00"],
  ["3/25/2024 9:30", "2024-03-25T09:30"],
  ["05/05/2024", "2024-05-05T00:00"],
  ["2024/3/5", "2024-03-05T00:00"],
  ["2024-03-05 09:30:00.000+09", "2024-03-05T00:30"],
  ["2024-03-05T09:30:00 -0130", "2024-03-05T11:00"],
])("%s has one reading", (text, time) => {
  expect(readInstant(text, expect.unreachable)).toBe(`${time}:00.000Z`);
});

test.each([
  "05.03.2024",
  "3/5/2024",
  "25/03/24",
  "5 Mar 24",
  "31 Feb 2024",
  "2024-02-31",
  "5 Ju 2024",
  "5 Mar 2024 9:30 CST",
])("%s is left out, with a warning", (text) => {
  const warnings: string[] = [];
  expect(readInstant(text, (warning) => warnings.push(warning))).toBeUndefined();
  expect(warnings).toEqual([expect.stringContaining("date of subscribing left out")]);
});
