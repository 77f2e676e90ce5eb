import { expect, test } from "vitest";
import { chiSquared, intervalOf, intervalOfDifference, neededInEach, pickWinner } from "./statistics.ts";

const of = (trials, ...successes) => successes.map((each) => ({ successes: each, trials }));

test.each([
  [1000, 20, 30, 2.05],
  [10_000, 200, 300, 20.51],
  [1000, 0, 0, 0],
  [10, 10, 10, 0],
  [0, 0, 0, 0],
  [3, 0, 3, 2.67],
])("of %i each, %i against %i gives χ² %f", (trials, a, b, expected) => {
  expect(chiSquared(...of(trials, a, b))).toBeCloseTo(expected, 2);
});

test.each([
  ["a difference within chance", of(1000, 20, 30), 0, false],
  ["the same rates from ten times as many", of(10_000, 200, 300), 1, true],
  ["no clicks", of(1000, 0, 0), 0, false],
  ["nothing sent", of(0, 0, 0), 0, false],
  ["three people each", of(3, 0, 3), 0, false],
  ["a first variant that leads", of(100, 40, 10), 0, true],
  ["two that tie far ahead of the first", of(1000, 10, 200, 205), 0, false],
  ["one far ahead of two others", of(1000, 10, 20, 205), 2, true],
  ["a lead that would do against one rival", of(1000, 20, 36), 1, true],
  ["that lead against seven", of(1000, 20, 20, 20, 20, 20, 20, 20, 36), 0, false],
])("the winner with %s", (_, variants, index, significant) => {
  expect(pickWinner(variants)).toEqual({ index, significant });
});

test("intervals match Newcombe's worked examples", () => {
  const near = (low, high) => ({ low: expect.closeTo(low, 4), high: expect.closeTo(high, 4) });
  expect(intervalOf({ successes: 81, trials: 263 })).toEqual(near(0.2553, 0.3662));
  expect(intervalOf({ successes: 0, trials: 20 })).toEqual(near(0, 0.1611));
  expect(intervalOfDifference({ successes: 56, trials: 70 }, { successes: 48, trials: 80 })).toEqual(
    near(0.0524, 0.3339),
  );
});

test("2% against 3% needs about 3,800 in each of two variants, and more in each of eight", () => {
  expect(neededInEach(0.02, 0.03)).toBe(3826);
  expect(neededInEach(0.02, 0.03, 8)).toBeGreaterThan(6000);
});
