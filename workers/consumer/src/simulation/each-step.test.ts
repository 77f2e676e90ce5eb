import { expect, test } from "vitest";
import { killAtEachStep, PATIENCE } from "./each-step.ts";
import { broadcast, STORIES } from "./stories.ts";

test("a broadcast survives its invocation being stopped at each one of its steps", { timeout: PATIENCE }, async () => {
  expect(await killAtEachStep({ story: broadcast })).toBeGreaterThan(40);
});

test("each step of a journey happens once, whichever call it is stopped after", { timeout: PATIENCE }, async () => {
  expect(await killAtEachStep({ story: STORIES.journey })).toBeGreaterThan(80);
});
