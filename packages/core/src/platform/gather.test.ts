import { expect, test } from "vitest";
import { gatherer } from "./gather.ts";

/** Each run waits until the test ends it. */
function setUp(maxItems: number) {
  const services = { databases: new Map(), keepAlive() {}, now: Date.now };
  const gather = gatherer<number, number>({ maxItems, lingerMs: 1 });
  const runs: { items: number[]; end(error?: Error): void }[] = [];
  const run = (items: number[]) =>
    new Promise<number[]>((resolve, reject) => {
      runs.push({
        items: [...items],
        end: (error) => (error ? reject(error) : resolve(items.map((item) => item * 10))),
      });
    });
  const started = (count: number) => expect.poll(() => runs.length, { interval: 1 }).toBe(count);
  return { runs, started, add: (item: number, key = "k") => gather(services, key, item, run) };
}

test("a lone item runs at once, and those that come meanwhile run next, together", async () => {
  const { runs, started, add } = setUp(10);
  const results = [add(1), add(2), add(3), add(4, "other")];
  expect(runs.map(({ items }) => items)).toEqual([[1], [4]]);
  for (const run of runs) run.end();
  await started(3);
  runs[2].end();
  expect([runs[2].items, await Promise.all(results)]).toEqual([
    [2, 3],
    [10, 20, 30, 40],
  ]);
});

test("a group is never larger than its limit, and does not wait for ever behind one that never ends", async () => {
  const { runs, started, add } = setUp(2);
  const [, ...results] = [1, 2, 3, 4].map((item) => add(item));
  await started(3);
  for (const run of runs.slice(1)) run.end();
  expect([runs.map(({ items }) => items), await Promise.all(results)]).toEqual([
    [[1], [2, 3], [4]],
    [20, 30, 40],
  ]);
});

test("a failure reaches its own group and no other", async () => {
  const { runs, started, add } = setUp(10);
  const results = Promise.allSettled([add(1), add(2), add(3)]);
  runs[0].end();
  await started(2);
  const later = add(4);
  runs[1].end(new Error("D1 is down"));
  await started(3);
  runs[2].end();
  expect([(await results).map(({ status }) => status), await later]).toEqual([
    ["fulfilled", "rejected", "rejected"],
    40,
  ]);
});
