import { env } from "cloudflare:workers";
import { expect, test } from "vitest";
import type { Call, Invocation } from "../../../../tests/harness/limits.ts";
import { asks } from "../../../../tests/harness/moves.ts";
import { FAULTS } from "./faults.ts";
import { simulate } from "./run.ts";
import { broadcast, STORIES } from "./stories.ts";
import { createTown } from "./town.ts";

const FEW_SEEDS = 20;
const MANY_SEEDS = 200;
const TIME_FOR_A_SEED = 5000;

/** `SEEDS=5000` runs the first 5,000, and `SEEDS=17-17` or `SEEDS=300-400` just those. */
function chosenSeeds(): number[] {
  const [, first = 1, last] = /^(?:(\d+)-)?(\d+)$/.exec(env.SEEDS || String(FEW_SEEDS)) ?? [];
  if (!(Number(last) >= Number(first)))
    throw new Error("SEEDS must be a count, such as 5000, or a range, such as 17-17");
  return Array.from({ length: last - first + 1 }, (_, index) => Number(first) + index);
}

/** What shows that the faults bite. A run in which one of these never happened would prove less than it seems to. */
const EFFECTS = [
  "cron overlapped",
  "a request was repeated",
  "an unrecorded push was repeated",
  "a sender recorded despite a fault",
  "a webhook was repeated",
  "Expo took a push back",
  "clicked",
  "a request met the fence",
  "replayed",
  "a winner was sent",
  "refused for the quota",
  ...["lease.lost", "record.failed", "enqueue.failed", "sweep.woke", "wake.dead_lettered", "move.finished"].map(
    (event) => `logged ${event}`,
  ),
  ...["gone gone", "failed service_error", "missed expired"].map((ending) => `ended ${ending}`),
  ...["canceled", "resource_revoked", "monthly_limit", "frequency_cap", "replaced", "digested", "holdout"].map(
    (code) => `ended skipped ${code}`,
  ),
];

const seeds = chosenSeeds();
const isLongRun = seeds.length >= MANY_SEEDS;

test(
  `under faults, nothing is lost, miscounted or repeated without cause (seeds ${seeds[0]} to ${seeds.at(-1)})`,
  async () => {
    const town = await createTown();
    const unseen = new Set([...FAULTS, ...EFFECTS, ...Object.keys(STORIES).map((name) => `story ${name}`)]);
    for (const seed of seeds) {
      for (const { what } of (await simulate(town, seed)).notes) unseen.delete(what);
    }
    if (isLongRun) expect([...unseen], "what never happened").toEqual([]);
  },
  60_000 + seeds.length * TIME_FOR_A_SEED,
);

test("a broadcast survives its invocation being stopped at each one of its steps", async () => {
  const town = await createTown();
  let [step, calls] = [0, 0];
  do {
    [step, calls] = [step + 1, 0];
    await simulate(town, 1, { story: broadcast, fault: () => (++calls === step ? "killed after" : undefined) });
  } while (calls >= step);
  expect(step).toBeGreaterThan(40);
}, 300_000);

test.runIf(isLongRun)(
  "each step of a journey happens once, whichever call its invocation is stopped after",
  async () => {
    const town = await createTown();
    let [step, calls] = [0, 0];
    do {
      [step, calls] = [step + 1, 0];
      await simulate(town, 1, { story: STORIES.journey, fault: () => (++calls === step ? "killed after" : undefined) });
    } while (calls >= step);
    expect(step).toBeGreaterThan(80);
  },
  900_000,
);

test.runIf(isLongRun)(
  "a move, and a broadcast beside it, survive the move being stopped at each one of its steps",
  async () => {
    const town = await createTown();
    let [step, calls, moving] = [0, 0, new Set<Invocation>()];
    function fault(call: Call) {
      if (asks(call, /^select .* from "moves" where "moves"."target"/)) moving.add(call.invocation);
      return moving.has(call.invocation) && ++calls === step ? "killed after" : undefined;
    }
    do {
      [step, calls, moving] = [step + 1, 0, new Set()];
      await simulate(town, 1, { story: broadcast, moves: true, fault });
    } while (calls >= step);
    expect(step).toBeGreaterThan(80);
  },
  900_000,
);

test("a seed takes the same course whatever ran before it", async () => {
  const town = await createTown();
  const courseOf = async (seed: number) => {
    const { notes, pushes } = await simulate(town, seed);
    return [notes.map(({ at, what }) => [at, what]), pushes.map(({ at, device, answer }) => [at, device.id, answer])];
  };
  const courses = new Map();
  for (const seed of [3, 4, 5, 6]) courses.set(seed, await courseOf(seed));
  for (const seed of [5, 3, 6, 4]) expect(await courseOf(seed)).toEqual(courses.get(seed));
});

/** Each check is broken from outside, by rewriting its SQL on the way to D1. */
test.runIf(isLongRun).each([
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
      for (let seed = 1; seed <= MANY_SEEDS; seed++) await simulate(town, seed);
    };
    await expect(untilOneFails()).rejects.toThrow(/^Seed \d+: .*(pushed again|counters|is recorded as)/);
  },
  MANY_SEEDS * TIME_FOR_A_SEED,
);
