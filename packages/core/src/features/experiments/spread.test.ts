import { expect, test } from "vitest";
import { VARIANTS } from "../../../../../tests/harness/experiments.ts";
import { createWorld, DAY, HOUR, MINUTE } from "../../../../../tests/harness/world.ts";

async function setUp(count, fieldsOf = (_index) => ({})) {
  const world = await createWorld();
  const app = await world.tenant();
  return { world, app, devices: await app.subscribeMany(count, fieldsOf) };
}

/** How many fall on each minute after `start`. */
function byMinute(times: number[], start: number) {
  const groups = Map.groupBy(times, (at) => (at - start) / MINUTE);
  return Object.fromEntries([...groups].map(([minute, alike]) => [minute, alike.length]));
}

const pushTimes = (devices) => devices.flatMap(({ requests }) => requests.map(({ at }) => at));
const evenly = (each, every) => Object.fromEntries(Array.from({ length: 20 }, (_, step) => [step * every, each]));

test("pushes leave in twenty even steps, a user's together, and each has its whole TTL", async () => {
  const { world, app, devices } = await setUp(80, (index) => ({ userId: `u${index % 40}` }));
  const start = world.now;
  const id = await app.send({ spreadOver: 3600, ttl: 60 });
  expect(await app.deliveries(id, "&userId=u39")).toMatchObject(
    Array(2).fill({ code: "spread", nextAttemptAt: new Date(start + 57 * MINUTE).toISOString() }),
  );
  await world.run(HOUR);
  expect(byMinute(pushTimes(devices), start)).toEqual(evenly(4, 3));
  expect(new Set(world.push.requests.map(({ headers }) => headers.get("TTL")))).toEqual(new Set(["60"]));
  expect(await app.notification(id)).toMatchObject({ status: "done", counts: { sent: 80 } });
});

test("in local time each zone is spread from its own hour", async () => {
  const zones = ["Asia/Tokyo", "Europe/London"];
  const { world, app, devices } = await setUp(80, (index) => ({ timezone: zones[index % 2] }));
  await app.notify({ spreadOver: 1200, localTime: "2027-03-11T09:00", variants: VARIANTS });
  await world.run(DAY, { tick: 6 * HOUR });
  for (const [zone, start] of ["2027-03-11T00:00Z", "2027-03-11T09:00Z"].entries()) {
    const own = devices.filter((_, index) => index % 2 === zone);
    expect(byMinute(pushTimes(own), Date.parse(start))).toEqual(evenly(2, 1));
  }
});

test.each([
  ["now", {}],
  ["later", { sendAt: "2027-03-10T12:00:01Z" }],
])("an audience of several pages that is sent to %s is spread evenly, in no more batches", async (_, timing) => {
  const { world, app } = await setUp(2400, () => ({ preferences: { pausedUntil: "2030-01-01T00:00:00Z" } }));
  const id = await app.notify({ spreadOver: 1200, ...timing });
  await world.run(1000);
  const done = [];
  for (let step = 0; step < 20; step++) {
    done.push((await app.counts(id)).skipped);
    await world.run(MINUTE);
  }
  expect(done).toEqual(Array.from({ length: 20 }, (_, step) => 120 * (step + 1)));
  expect(await world.sql("SELECT id FROM batches")).toHaveLength(5);
});

test("a cancel ends the later steps at once, and they are not charged", async () => {
  const { world, app } = await setUp(40);
  const id = await app.send({ spreadOver: 1200 });
  await world.run(4 * MINUTE);
  await app.ok("POST", `/notifications/${id}/cancel`);
  await world.drain();
  expect(await app.counts(id)).toMatchObject({ sent: 10, skipped: 30 });
  expect(await world.sql("SELECT sends FROM usage")).toEqual([{ sends: 10 }]);
});

test("a test is decided only once its spread share has had decideAfter", async () => {
  const { world, app } = await setUp(40);
  const id = await app.send({ spreadOver: 1200, variants: VARIANTS, test: { share: 0.5, decideAfter: 600 } });
  expect((await app.notification(id)).decideAt).toBe(new Date(world.now + 30 * MINUTE).toISOString());
  await world.run(50 * MINUTE);
  expect(await app.counts(id)).toMatchObject({ targeted: 40, sent: 40 });
});
