import { expect, test } from "vitest";
import type { Call, Invocation } from "../../../../tests/harness/limits.ts";
import { asks } from "../../../../tests/harness/moves.ts";
import { type Script, simulate } from "./run.ts";
import { broadcast, STORIES } from "./stories.ts";
import { createTown } from "./town.ts";

const PATIENCE = 900_000;

/** Plays the story again and again, killed after one more of the calls that count each time. Gives their number. */
async function killAtEachStep(script: Omit<Script, "fault">, counts = (_: Call) => true): Promise<number> {
  const town = await createTown();
  let [step, calls] = [0, 0];
  const fault = (call: Call) => (counts(call) && ++calls === step ? "killed after" : undefined);
  do {
    [step, calls] = [step + 1, 0];
    await simulate(town, 1, { ...script, fault });
  } while (calls >= step);
  return step;
}

test("a broadcast survives its invocation being stopped at each one of its steps", { timeout: PATIENCE }, async () => {
  expect(await killAtEachStep({ story: broadcast })).toBeGreaterThan(40);
});

test("each step of a journey happens once, whichever call it is stopped after", { timeout: PATIENCE }, async () => {
  expect(await killAtEachStep({ story: STORIES.journey })).toBeGreaterThan(80);
});

test("a move and a broadcast survive the move being stopped at each of its steps", { timeout: PATIENCE }, async () => {
  const moving = new WeakSet<Invocation>();
  function isMoving(call: Call) {
    if (asks(call, /^select .* from "moves" where "moves"."target"/)) moving.add(call.invocation);
    return moving.has(call.invocation);
  }
  expect(await killAtEachStep({ story: broadcast, moves: true }, isMoving)).toBeGreaterThan(80);
});
