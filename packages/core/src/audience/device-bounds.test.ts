import { expect, test } from "vitest";
import { createWorld, SECOND } from "../../../../tests/harness/world.ts";

const names = (count: number, length: number) =>
  Array.from({ length: count }, (_, index) => `${index}-`.padEnd(length, "x"));

async function setUp() {
  const world = await createWorld();
  const app = await world.tenant({ plan: "free" });
  const visit = (method: string, body: object) => app.api(method, "/subscriptions", body, { key: app.keys.subscribe });
  return { world, app, visit, address: () => world.push.device().subscription };
}

test("a device keeps ten former rows, without their labels, and one that comes back has the device's choices", async () => {
  const { world, visit, address } = await setUp();
  const addresses = Array.from({ length: 14 }, address);
  const choices = { topics: ["a", "b"], preferences: { categories: { offers: false } } };
  for (const [index, each] of addresses.entries())
    await visit("POST", { ...each, deviceId: "one", ...(index === 0 && choices) });

  const former = await world.sql(
    "SELECT endpoint, topics, preferences FROM subscriptions WHERE inactiveReason IS NOT NULL ORDER BY id",
  );
  expect(former).toEqual(addresses.slice(3, 13).map(({ endpoint }) => ({ endpoint, topics: "[]", preferences: "{}" })));
  expect(await world.sql("SELECT label FROM subscriptionLabels")).toHaveLength(2);
  expect((await visit("POST", { ...addresses[5], deviceId: "one" })).body).toMatchObject({
    status: "active",
    ...choices,
  });
  expect(await world.sql("SELECT label FROM subscriptionLabels")).toHaveLength(2);
});

test("the public key sets 4 kB of topics and categories, and a device with more keeps it", async () => {
  const { app, visit, address } = await setUp();
  expect((await visit("POST", { ...address(), topics: names(32, 128) })).status).toBe(201);
  expect((await visit("POST", { ...address(), topics: names(33, 128) })).body).toMatchObject({
    code: "INVALID_INPUT",
    error: expect.stringContaining("4096 bytes"),
  });
  const { subscription } = await app.subscribe({ topics: names(50, 128) });
  const paused = await visit("POST", { ...subscription, preferences: { pausedUntil: "2030-01-01T00:00:00Z" } });
  expect(paused.body.topics).toHaveLength(50);
});

test("visitors who come and go use none of the team's storage, and push out only each other", async () => {
  const { world, app, visit, address } = await setUp();
  await app.subscribeMany(1, () => ({ status: "inactive", format: "flat" }));
  const before = (await app.stats()).usage.storage.used;
  const comeAndGo = async () => {
    const own = address();
    expect((await visit("POST", { ...own, format: "flat", topics: names(30, 128) })).status).toBe(201);
    await visit("DELETE", own);
    world.advance(SECOND);
  };
  await comeAndGo();
  await comeAndGo();
  expect((await app.stats()).usage.storage.used).toBe(before);

  await world.sql("UPDATE storedBytes SET bytes = 8000001 WHERE pool = 'visitors'");
  await comeAndGo();
  expect(await world.sql("SELECT id FROM subscriptions")).toEqual([{ id: 1 }, { id: 4 }]);
  expect(await world.sql("SELECT DISTINCT subscriptionId FROM subscriptionLabels")).toEqual([{ subscriptionId: 4 }]);
});

test("a user has 1,000 active devices, which can still renew", async () => {
  const world = await createWorld();
  const app = await world.tenant();
  await app.subscribeMany(1000, (index) => ({ userId: "ana", deviceId: `${index}` }));
  const another = { ...world.push.device().subscription, userId: "ana" };
  expect((await app.api("POST", "/subscriptions", another)).body.error).toContain("1,000 active devices");
  await app.ok("POST", "/subscriptions", { ...another, deviceId: "7" });
});
