import { expect, test } from "vitest";
import { simulate } from "./run.ts";
import { createTown } from "./town.ts";

const SEEDS = 200;
const PATIENCE = 900_000;

test(
  "a seed takes the same course whatever ran before it",
  async () => {
    const town = await createTown();
    const courseOf = async (seed: number) => {
      const { notes, pushes } = await simulate(town, seed);
      return [notes.map(({ at, what }) => [at, what]), pushes.map(({ at, device, answer }) => [at, device.id, answer])];
    };
    const courses = new Map();
    for (const seed of [3, 4, 5, 6]) courses.set(seed, await courseOf(seed));
    for (const seed of [5, 3, 6, 4]) expect(await courseOf(seed)).toEqual(courses.get(seed));
  },
  PATIENCE,
);

/** Each check is broken from outside, by rewriting its SQL on the way to D1. */
test.each([
  ["only the lease's holder may record", /(?<=INTO "guards" .*\n?.*)"batches"\."leaseToken" = \?/],
  ["a batch under lease cannot be claimed", /"batches"\."leaseUntil" <= \?/],
])(
  "the simulation fails without the check that %s",
  async (_, check) => {
    const town = await createTown();
    const { DB } = town.world.env;
    const prepare = (query: string) => DB.prepare(query.replace(check, "? IS NOT NULL"));
    town.world.env = { ...town.world.env, DB: { ...DB, prepare } };
    const untilOneFails = async () => {
      for (let seed = 1; seed <= SEEDS; seed++) await simulate(town, seed);
    };
    await expect(untilOneFails()).rejects.toThrow(/^Seed \d+: .*(pushed again|counters|is recorded as)/);
  },
  PATIENCE,
);
