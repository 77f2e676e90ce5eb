import type { Call } from "../../../../tests/harness/limits.ts";
import { type Script, simulate } from "./run.ts";
import { createTown } from "./town.ts";

export const PATIENCE = 900_000;

/** Plays the story again and again, killed after one more of the calls that count each time. Gives their number. */
export async function killAtEachStep(script: Omit<Script, "fault">, counts = (_: Call) => true): Promise<number> {
  const town = await createTown();
  let [step, calls] = [0, 0];
  const fault = (call: Call) => (counts(call) && ++calls === step ? "killed after" : undefined);
  do {
    [step, calls] = [step + 1, 0];
    await simulate(town, 1, { ...script, fault });
  } while (calls >= step);
  return step;
}
