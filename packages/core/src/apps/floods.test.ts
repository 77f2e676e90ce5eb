import { expect, test } from "vitest";
import { HELLO } from "../../../../tests/harness/tenant.ts";
import { createWorld, HOUR, MINUTE } from "../../../../tests/harness/world.ts";

const SERIES = "WITH RECURSIVE series(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM series WHERE n < ?)";

test("made-up devices that paused themselves for ever can be removed by that", async () => {
  const world = await createWorld();
  const app = await world.tenant({ plan: "free" });
  for (const pausedUntil of ["9999-12-31T00:00:00Z", "2100-01-01T09:00:00+09:00", "2027-04-01T00:00:00Z", null]) {
    const body = { ...world.push.device().subscription, preferences: { pausedUntil } };
    await app.ok("POST", "/subscriptions", body, { key: app.keys.subscribe });
  }
  const to = { where: { field: "pausedUntil", op: "gte", value: "2100-01-01" } };
  expect((await app.ok("POST", "/subscriptions/remove", { to })).removed).toBe(2);
  expect((await app.stats()).activeSubscribers).toBe(2);
});

test("made-up hosts under a push service's domain share its one state", async () => {
  const world = await createWorld();
  const app = await world.tenant();
  const devices = await app.subscribeMany(20, (index) => ({ endpoint: `https://h${index}.notify.windows.com/{}` }));
  for (const device of devices) device.answer(429);
  await app.send();
  await world.settle();
  expect(await world.sql("SELECT origin FROM serviceStates")).toEqual([{ origin: "wns" }]);
});

test("a filter counts 1,000 events for a device at most, with its segments", async () => {
  const app = await (await createWorld()).tenant();
  const often = (atLeast: number) => ({ event: "visit", atLeast });
  const count = (...any: object[]) => app.api("POST", "/audience/count", { to: { where: { any } } });
  expect((await count(often(1000), { event: "purchase" })).status).toBe(200);
  await app.ok("PUT", "/segments/regulars", { where: often(600) });
  expect((await count(often(600), { segment: "regulars" })).body).toMatchObject({
    code: "INVALID_INPUT",
    error: expect.stringContaining("1,000 events"),
  });
});

test("a flood of snoozes for one moment does not stand before another team's reminder", async () => {
  const world = await createWorld();
  const [app, neighbour] = [await world.tenant(), await world.tenant()];
  const device = await app.subscribe({ userId: "ana" });
  await app.ok("PUT", "/users/ana/reminders/water", { time: "12:05", timezone: "UTC", payload: HELLO });
  await neighbour.ok("PUT", "/users/bo/reminders/water", { time: "13:00", timezone: "UTC", payload: HELLO });
  await world.run(10 * MINUTE, { tick: MINUTE });
  for (let count = 0; count < 30; count++) await app.me("ana", "POST", "/reminders/water/snooze", { seconds: 3000 });
  const queues = Object.groupBy(world.queues.waiting, ({ queue }) => queue);
  expect([queues.reminders, queues.direct?.length, queues.surge?.length]).toEqual([undefined, 20, 10]);
  await world.run(HOUR);
  expect(device.received()).toHaveLength(2);
});

test("a webhook with too many waiting messages loses its oldest, and one that keeps up loses none", async () => {
  const world = await createWorld();
  const app = await world.tenant({ plan: "free" });
  const add = async (host: string, count: number) => {
    const { id } = await app.ok("POST", "/webhooks", { url: `https://${host}/`, events: ["quota.warning"] });
    await world.sqlIn(
      1,
      `${SERIES} INSERT INTO webhookMessages (id, appId, webhookId, type, queue, dueAt, createdAt, data)
        SELECT ?2 || n, ?3, ?2, 'quota.warning', 'webhooks', ?4 + n, ?4, json_quote(hex(zeroblob(2000))) FROM series`,
      ...[count, id, app.id, world.now + HOUR],
    );
    return id;
  };
  const [behind, current] = [await add("behind.example.com", 2000), await add("current.example.com", 5)];
  await world.cron();
  const waiting = async (id: string) =>
    (await world.sql("SELECT count(*) AS count, max(dueAt) AS last FROM webhookMessages WHERE webhookId = ?", id))[0];
  expect([await waiting(behind), (await waiting(current)).count]).toEqual([
    { count: 1600, last: world.now + HOUR + 2000 },
    5,
  ]);
});

test("the devices that a user has had count as storage, and are bounded for that user", async () => {
  const world = await createWorld();
  const app = await world.tenant({ plan: "free" });
  const used = async () => (await app.stats()).usage.storage.used;
  const device = await app.subscribe({ userId: "ana", deviceId: "phone" });
  const before = await used();
  await world.sqlIn(
    1,
    `${SERIES} INSERT INTO formerDevices SELECT ?2, 'ana', 1000 + n, ?3, ?3 FROM series`,
    ...[5000, app.id, world.now],
  );
  expect.soft((await used()) - before).toBeGreaterThan(500_000);

  const register = (body: object) => app.api("POST", "/subscriptions", body, { key: app.keys.subscribe });
  const renewed = { ...world.push.device().subscription, deviceId: "phone" };
  expect((await register(renewed)).body).toMatchObject({ error: expect.stringContaining("5,000 devices") });
  expect((await register({ ...device.subscription, topics: ["news"] })).status).toBe(200);
  expect((await register({ ...renewed, userToken: null })).body).toMatchObject({ userId: null });
});
