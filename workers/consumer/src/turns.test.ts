import { parse } from "smol-toml";
import { expect, test } from "vitest";
import { ASSUMPTIONS } from "../../../bench/rig/assumptions.ts";
import { runScenario } from "../../../bench/workerd/model/scenario.ts";
import { emptyDatabases } from "../../../tests/harness/database.ts";
import { createWorld, SECOND } from "../../../tests/harness/world.ts";
import config from "../wrangler.toml?raw";

/** The benchmark's model of production, small. Few consumers make a small load a flood. */
async function model(scenario: object, { maxConsumers = Infinity, ...changed } = {}) {
  const [db] = await emptyDatabases(["WHOLE_DB"]);
  const consumers = parse(config).queues.consumers.map((consumer) => ({
    ...consumer,
    max_concurrency: Math.min(consumer.max_concurrency, maxConsumers),
  }));
  const assumed = { ...ASSUMPTIONS, isolates: 1, ...changed };
  const others = { subscribers: 100, otherSubscribers: 100, otherStartsAt: [], singleSendEvery: 2 * SECOND };
  return runScenario({ db, consumers, assumed }, { ...others, ...scenario });
}

test("a broadcast keeps enough waiting for its queue to add consumers, and others get through meanwhile", async () => {
  const result = await model({ subscribers: 30_000, broadcasts: 1, otherStartsAt: [5 * SECOND] });

  expect(result.consumers.bulk).toBeGreaterThan(20);
  expect(result.load).toBeLessThan(50 * SECOND);
  expect(result.otherBroadcasts[0]).toBeLessThan(30 * SECOND);
  expect(Math.max(...result.singleSends, ...result.reminders)).toBeLessThan(SECOND);
});

test.each([
  ["bulk requests", { bulkRequests: 80 }],
  ["broadcasts", { broadcasts: 80 }],
])("a team's many %s hold up neither another team's broadcast nor a reminder", async (_, load) => {
  const result = await model({ ...load, otherStartsAt: [2 * SECOND] }, { maxConsumers: 2, push: 50 });

  expect(result.load).toBeGreaterThan(30 * SECOND);
  expect(result.otherBroadcasts[0]).toBeLessThan(10 * SECOND);
  expect(result.reminders[0]).toBeLessThan(SECOND);
});

test("only a team's share of its flood of single sends stands before another team's, and all of it is sent", async () => {
  const world = await createWorld();
  const [busy, other] = [await world.tenant(), await world.tenant()];
  const [flooded] = [await busy.subscribe({ userId: "ana" }), await other.subscribe({ userId: "ana" })];
  for (const app of [...Array(30).fill(busy), other]) await app.notify({ to: { userIds: ["ana"] } });

  const queues = world.queues.waiting.map(({ queue }) => queue);
  expect(queues).toEqual([...Array(20).fill("direct"), ...Array(10).fill("surge"), "direct"]);
  await world.drain();
  expect(flooded.requests).toHaveLength(30);
});
