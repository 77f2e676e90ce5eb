import { QUEUE_NAMES } from "@shirase/core/platform/messages";
import { outdatedZones } from "@shirase/core/platform/zone-rules";
import { expect, test } from "vitest";
import { dump } from "../../../../tests/harness/database.ts";
import { accountsWorld, findStoredOrCached, operatorOf } from "../../../../tests/harness/members.ts";
import { HOUR, SECOND } from "../../../../tests/harness/world.ts";

async function setUp(options = {}) {
  const world = await accountsWorld({}, { databases: 3, ...options });
  const operator = await operatorOf(world);
  const start = (headers = {}) => operator.ok("POST", "/v1/operator/probes", undefined, headers);
  const read = ({ id }) => operator.ok("GET", `/v1/operator/probes/${id}`);
  /** Each step's time, or else its error or status. */
  const steps = async (probe) =>
    Object.fromEntries((await read(probe)).steps.map(({ name, ms, error, status }) => [name, ms ?? error ?? status]));
  const unfinished = async (probe) => Object.entries(await steps(probe)).filter(([, ms]) => typeof ms !== "number");
  return { world, operator, start, read, steps, unfinished };
}

test.each([false, true])("a probe times each queue, each database and cron (one whole database: %s)", async (whole) => {
  const { world, start, read, steps } = await setUp({ whole });
  const probe = await start();
  expect(probe.steps.map(({ status }) => status)).toEqual(Array(13).fill("waiting"));
  expect(probe.outdatedZones).toEqual({ api: [], consumer: null });

  world.limits.intercept = (call, perform) => {
    if (call.binding === "DB_3") world.advance(40);
    return perform();
  };
  world.advance(2 * SECOND);
  await world.drain();
  world.advance(30 * SECOND);
  await world.cron();
  const times = {
    ...Object.fromEntries(QUEUE_NAMES.map((name) => [`queue ${name}`, 2000])),
    "queue dead": 2040,
    "database 1": 0,
    "database 2": 0,
    "database 3": 40,
    "cron trigger": 32_040,
  };
  expect(await steps(probe)).toEqual(times);
  expect((await read(probe)).outdatedZones).toEqual({ api: [], consumer: [] });

  world.queues.waiting.push(...world.queues.sent.filter(({ body }) => body.kind === "probe"));
  await world.run(60 * SECOND, { tick: 60 * SECOND });
  expect(await steps(probe)).toEqual(times);
});

test("a queue that delivers nothing, or only to the dead-letter queue, and a silent cron stay waiting", async () => {
  const { world, start, unfinished } = await setUp();
  world.queues.carry = (queued) =>
    ["bulk", "dead"].includes(queued.queue) ? [] : [queued.queue === "surge" ? { ...queued, queue: "dead" } : queued];
  const probe = await start();
  await world.settle();
  expect(await unfinished(probe)).toEqual(
    ["queue surge", "queue bulk", "queue dead", "cron trigger"].map((name) => [name, "waiting"]),
  );
});

test("a queue that refuses the message, and a database that fails or is not bound, are named with the error", async () => {
  const { world, start, unfinished } = await setUp();
  const refusing = { sendBatch: () => Promise.reject(new Error("Queue is over its limit")) };
  const bound = { ...world.env, EVENTS_QUEUE: refusing };
  world.env = bound;
  const probe = await start();
  world.env = { ...bound, DB_3: undefined };
  world.limits.intercept = (call, perform) =>
    call.binding === "DB_2" ? Promise.reject(new Error("D1 is overloaded")) : perform();
  await world.drain();
  world.env = bound;
  expect(await unfinished(probe)).toEqual([
    ["queue events", expect.stringMatching(/Queue is over its limit$/)],
    ["database 2", expect.stringMatching(/D1 is overloaded$/)],
    ["database 3", expect.stringContaining("Database 3 is not bound")],
    ["cron trigger", "waiting"],
  ]);
});

test("a new probe replaces the last, whose messages do not count for it, and after an hour nothing is left", async () => {
  const { world, operator, start, unfinished } = await setUp();
  const before = await dump();
  const first = await start();
  world.queues.carry = () => [];
  const second = await start();
  await world.drain();
  expect(await unfinished(second)).toHaveLength(13);
  expect(await operator.code("GET", `/v1/operator/probes/${first.id}`)).toBe("NOT_FOUND");
  expect(await dump()).toEqual({ ...before, oneTimeTokens: [expect.objectContaining({ identifier: second.id })] });

  world.advance(HOUR);
  expect(await operator.code("GET", `/v1/operator/probes/${second.id}`)).toBe("NOT_FOUND");
  await world.cron();
  expect((await dump()).oneTimeTokens).toEqual([]);
});

test("a probe tells the address that rate limits see, unless all would share it, and stores none", async () => {
  const { world, start } = await setUp();
  const seenAs = async (address: string) => (await start({ "CF-Connecting-IP": address })).address;
  expect((await start()).address).toBeNull();
  expect(await seenAs("2a06:98c0:3600::103")).toBeNull();
  expect(await seenAs("2001:db8:1:2::7")).toBe("2001:0db8:0001:0002");
  expect(await seenAs("203.0.113.7")).toBe("203.0.113.7");
  await world.drain();
  expect(await findStoredOrCached(world, "203.0.113.7")).toEqual([]);
  expect(JSON.stringify([world.logs, world.queues.sent])).not.toContain("203.0.113.7");
});

test("a zone is outdated when the runtime gives it another offset than the known one", () => {
  const noon = "2026-12-01T12:00";
  const changes = ["Asia/Tokyo", "Asia/Shanghai"].map((zone) => ({ zone, noon, offset: "+09:00" }));
  expect(outdatedZones(changes)).toEqual(["Asia/Shanghai"]);
});
