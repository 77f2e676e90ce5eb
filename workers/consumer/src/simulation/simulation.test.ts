import { env } from "cloudflare:workers";
import { expect, test } from "vitest";
import { FAULTS } from "./faults.ts";
import { simulate } from "./run.ts";
import { STORIES } from "./stories.ts";
import { createTown } from "./town.ts";

const FEW_SEEDS = 10;
const MANY_SEEDS = 200;
const TIME_FOR_A_SEED = 10_000;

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

test.each([
  [612, "a move's fence meets a send that is made on the spot"],
  [1052, "a stalled sender keeps only one of its two leases"],
  [3692, "an outage outlasts the retries of a batch that waits for Expo's receipts"],
  [4530, "a device is gone while another story makes its service fail"],
])("seed %i, in which %s", async (seed) => {
  expect((await simulate(await createTown(), seed)).pushes).not.toEqual([]);
});

const seeds = chosenSeeds();

test(
  `under faults, nothing is lost, miscounted or repeated without cause (seeds ${seeds[0]} to ${seeds.at(-1)})`,
  async () => {
    const town = await createTown();
    const unseen = new Set([...FAULTS, ...EFFECTS, ...Object.keys(STORIES).map((name) => `story ${name}`)]);
    for (const seed of seeds) {
      for (const { what } of (await simulate(town, seed)).notes) unseen.delete(what);
    }
    if (seeds.length >= MANY_SEEDS) expect([...unseen], "what never happened").toEqual([]);
  },
  60_000 + seeds.length * TIME_FOR_A_SEED,
);
