import { expect, test } from "vitest";
import { createTimeline } from "../../../../../tests/harness/timeline.ts";
import { createWorld, DAY, HOUR, MINUTE, SECOND } from "../../../../../tests/harness/world.ts";

const ANA = { to: { userIds: ["ana"] } };

async function capped(...caps: object[]) {
  const world = await createWorld();
  const app = await world.tenant();
  const setCaps = (list: object[]) => app.ok("PATCH", `/apps/${app.id}`, { caps: list });
  await setCaps(caps);
  return { world, app, setCaps };
}

test("a capped push is explained and not charged, and keeps its inbox entry", async () => {
  const { app } = await capped({ max: 1, per: 3600 });
  const device = await app.subscribe({ userId: "ana" });
  await app.send({ ...ANA, title: "First" });
  const id = await app.send({ ...ANA, title: "Second", inbox: true });

  expect(device.titles()).toEqual(["First"]);
  expect((await app.stats()).monthlySent).toBe(1);
  expect((await app.ok("GET", `/trace?userId=ana&notificationId=${id}`)).data).toMatchObject([
    { outcome: "skipped", code: "frequency_cap", reason: expect.stringContaining("1 in 1 hour"), inbox: true },
  ]);
});

test("the window rolls, and every cap has to be met", async () => {
  const { world, app } = await capped({ max: 1, per: 3600 }, { max: 2, per: 86_400 });
  const device = await app.subscribe();
  const start = world.now;
  for (const minutes of [0, 59, 60, 180, 1420, 1440, 1501]) {
    world.now = start + minutes * MINUTE;
    await app.send({ title: `${minutes}` });
  }
  expect(device.titles()).toEqual(["0", "60", "1440", "1501"]);
});

test("a daily push that comes a moment earlier than yesterday's waits for its slot, and only one gets that", async () => {
  const { world, app } = await capped({ max: 1, per: 86_400 });
  const device = await app.subscribe();
  await app.send();
  world.advance(DAY - 5 * SECOND);
  const ids = [await app.send(), await app.send()];
  const brief = await app.send({ ttl: 2 });
  expect(await app.deliveries(ids[0])).toMatchObject([{ outcome: "pending", code: "awaiting_cap" }]);
  expect(await app.deliveries(brief)).toMatchObject([{ outcome: "skipped", code: "frequency_cap" }]);
  await world.settle();
  expect(device.requests.map(({ at }) => at - device.requests[0].at)).toEqual([0, DAY]);
  expect((await app.stats()).monthlySent).toBe(2);
});

test("the last of a slow batch does not get the next push too soon", async () => {
  const { world, app } = await capped({ max: 1, per: 3600 });
  const devices = await app.subscribeMany(30);
  const start = world.now;
  world.push.reply = () => {
    world.advance(300);
    return 201;
  };
  await app.send();
  world.push.reply = 201;
  world.now = start + HOUR;
  await app.send();
  await world.settle();
  const gaps = devices.map(({ requests: [first, second] }) => second.at - first.at);
  expect(Math.min(...gaps)).toBeGreaterThanOrEqual(HOUR);
});

test("three devices and a retry take one slot, and devices with no user have their own", async () => {
  const { world, app } = await capped({ max: 2, per: 86_400 });
  const devices = await app.subscribeMany(5, (index) => (index < 3 ? { userId: "ana" } : {}));
  devices[1].answer(503);
  await app.send({ ...ANA, title: "1" });
  await world.settle();
  await app.send({ title: "2" });
  await app.send({ title: "3" });
  await app.send({ title: "4" });
  expect(devices.map((device) => device.titles().join(""))).toEqual(["12", "12", "12", "23", "23"]);
});

test("a push that left late counts from then", async () => {
  const { world, app } = await capped({ max: 1, per: 3600 });
  const device = await app.subscribe();
  device.answer({ status: 429, headers: { "Retry-After": "3000" } });
  await app.send({ title: "Late" });
  await world.run(70 * MINUTE);
  await app.send({ title: "Too soon" });
  expect(device.titles()).toEqual(["Late"]);
});

test("of sends that race for the last slots, only so many go", async () => {
  const { world, app } = await capped({ max: 3, per: 3600 });
  const devices = await app.subscribeMany(12, (index) => (index < 6 ? { userId: `u${index % 3}` } : {}));
  for (let send = 0; send < 6; send++) await app.notify({ title: `${send}` });
  for (let send = 0; send < 3; send++) await app.notify({ title: `own ${send}`, to: { userIds: ["u0"] } });
  await createTimeline(world).run();
  expect(devices.map((device) => device.received().length)).toEqual(Array(12).fill(3));
  expect(devices[0].titles().sort()).toEqual(devices[3].titles().sort());
  expect((await app.stats()).monthlySent).toBe(36);
});

test("of five pushes held by quiet hours, two go under a cap of two", async () => {
  const { world, app } = await capped({ max: 2, per: 3600 });
  const device = await app.subscribe({ preferences: { quietHours: { start: "11:00", end: "20:00" } } });
  for (let send = 0; send < 5; send++) {
    await app.send();
    world.advance(HOUR + MINUTE);
  }
  await world.settle();
  expect(device.received()).toHaveLength(2);
});

test("bypassCaps is neither stopped nor counted, and a cap with categories leaves the others alone", async () => {
  const { app } = await capped({ max: 1, per: 3600, categories: ["offers", "news"] });
  const device = await app.subscribe();
  await app.send({ title: "Urgent", category: "news", bypassCaps: true });
  await app.send({ title: "Order", category: "orders" });
  await app.send({ title: "Offer", category: "offers" });
  await app.send({ title: "News", category: "news" });
  await app.send({ title: "Plain" });
  await app.send({ title: "Urgent", category: "news", bypassCaps: true });
  expect(device.titles()).toEqual(["Urgent", "Order", "Offer", "Plain", "Urgent"]);
});

test("each of a bulk's messages and each reminder is a push of its own", async () => {
  const { world, app } = await capped({ max: 2, per: 3600 });
  const device = await app.subscribe({ userId: "ana" });
  await app.ok("POST", "/notify/bulk", { messages: ["1", "2", "3"].map((title) => ({ ...ANA, title, body: "B" })) });
  for (const label of ["a", "b", "c"])
    await app.ok("PUT", `/users/ana/reminders/${label}`, { time: "14:00", payload: { title: "R", body: "B" } });
  await world.run(3 * HOUR, { tick: HOUR });
  expect(device.titles()).toEqual(["1", "2", "R", "R"]);
});

test("syncing a device or saving its user does not start the count again, and removing the caps lifts them", async () => {
  const { app, setCaps } = await capped({ max: 1, per: 3600 });
  const devices = [await app.subscribe(), await app.subscribe({ userId: "ana" })];
  await app.send();
  await app.ok("POST", "/subscriptions", { ...devices[0].subscription, timezone: "Asia/Tokyo" });
  await app.ok("PUT", "/users/ana", { locale: "de" });
  expect(await app.counts(await app.send())).toMatchObject({ skipped: 2 });
  await setCaps([]);
  expect(await app.counts(await app.send())).toMatchObject({ sent: 2 });
});

test("caps past the limits are refused with the cause", async () => {
  const { app } = await capped();
  const refusal = async (caps: object[]) => (await app.api("PATCH", `/apps/${app.id}`, { caps })).body.error;
  expect(await refusal([{ max: 0, per: 60 }])).toContain("caps.0.max");
  expect(await refusal(Array(2).fill({ max: 600, per: 60 }))).toContain("add up to at most 1000");
  expect(await refusal([{ max: 1, per: 60, categories: [] }])).toContain("must not be an empty list");
});
