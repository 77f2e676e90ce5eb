import { expect, test } from "vitest";
import type { Call, Invocation } from "../../../../tests/harness/limits.ts";
import { asks } from "../../../../tests/harness/moves.ts";
import { killAtEachStep, PATIENCE } from "./each-step.ts";
import { broadcast } from "./stories.ts";

test("a move and a broadcast survive the move being stopped at each of its steps", { timeout: PATIENCE }, async () => {
  const moving = new WeakSet<Invocation>();
  function isMoving(call: Call) {
    if (asks(call, /^select .* from "moves" where "moves"."target"/)) moving.add(call.invocation);
    return moving.has(call.invocation);
  }
  expect(await killAtEachStep({ story: broadcast, moves: true }, isMoving)).toBeGreaterThan(80);
});
