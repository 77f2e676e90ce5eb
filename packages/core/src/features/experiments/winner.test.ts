import { expect, test } from "vitest";
import { click, VARIANTS, whoGot } from "../../../../../tests/harness/experiments.ts";
import { createWorld, DAY, HOUR, MINUTE } from "../../../../../tests/harness/world.ts";
import { planPage } from "../../delivery/plan/plan.ts";

const TEST = { variants: VARIANTS, test: { share: 0.5, decideAfter: 3600 } };
const reached = (devices) => devices.filter(({ requests }) => requests.length > 0);
const sendsUsed = async (world) => (await world.sql("SELECT sends FROM usage"))[0].sends;

async function setUp(count, fieldsOf = (index) => ({ userId: `u${index}` })) {
  const world = await createWorld();
  const app = await world.tenant();
  return { world, app, devices: await app.subscribeMany(count, fieldsOf) };
}

test("the rest get the winner after decideAfter, and nobody in the share gets it too", async () => {
  const { world, app, devices } = await setUp(120);
  const id = await app.send({ ...TEST, inbox: true, ttl: 600 });
  const tested = reached(devices);
  const rest = devices.filter((device) => !tested.includes(device));
  expect(Math.min(tested.length, rest.length)).toBeGreaterThan(30);
  expect(await app.notification(id)).toMatchObject({
    status: "sending",
    winner: null,
    decideAt: new Date(world.now + HOUR).toISOString(),
    counts: { targeted: 120, pending: rest.length },
    inbox: { stored: tested.length },
  });
  const waiting = `/trace?userId=u${devices.indexOf(rest[0])}`;
  expect((await app.ok("GET", waiting)).data).toMatchObject([{ outcome: "pending", code: "awaiting_winner" }]);

  await click(world, whoGot(devices, "B"));
  await world.run(HOUR - 1);
  expect(reached(devices)).toEqual(tested);
  await world.run(1);
  expect(rest.map((device) => device.titles())).toEqual(rest.map(() => ["B"]));
  expect(devices.map(({ requests }) => requests.length)).toEqual(devices.map(() => 1));
  expect((await app.ok("GET", waiting)).data).toMatchObject([{ title: "B", outcome: "sent", inbox: true }]);

  await click(world, [...whoGot(tested, "A"), rest[0]]);
  const { variants, ...result } = await app.notification(id);
  expect(result).toMatchObject({
    status: "done",
    winner: { name: "urgent", significant: true },
    inbox: { stored: 120 },
  });
  expect(result.decideAt).toBeUndefined();
  expect(variants[0].counts.clicked + variants[1].counts.clicked).toBe(tested.length);
  expect(await sendsUsed(world)).toBe(120);
});

test("with a goal, the winner is the variant that more people reached it from, whichever is clicked more", async () => {
  const { world, app, devices } = await setUp(120);
  const id = await app.send({ ...TEST, goal: "purchase" });
  const rest = devices.filter(({ requests }) => requests.length === 0);
  const [browsers, buyers] = [whoGot(devices, "A"), whoGot(devices, "B").slice(0, 15)];
  await click(world, [...browsers, ...buyers]);
  const track = (people, event) =>
    app.ok("POST", "/events/batch", {
      events: people.map((device) => ({ ...event, userId: `u${devices.indexOf(device)}` })),
    });
  await track(buyers, { name: "purchase", value: 2, currency: "USD" });
  await track(Array(20).fill(browsers[0]), { name: "purchase" });
  await track(browsers, { name: "tip", value: 1, currency: "EUR" });
  await world.run(HOUR);
  await click(world, [rest[0]]);
  await track([rest[0]], { name: "purchase", value: 100, currency: "USD" });

  expect(await app.notification(id)).toMatchObject({
    winner: { name: "urgent", significant: true },
    variants: [
      { rate: 1 / browsers.length, conversions: { count: 20 + browsers.length, value: { EUR: browsers.length } } },
      { conversions: { count: 15, value: { USD: 30 } } },
    ],
    conversions: { value: { USD: 130, EUR: browsers.length } },
  });
  expect(new Set(rest.map((device) => device.titles().join()))).toEqual(new Set(["B"]));
});

test("with no clicks the rest get the first", async () => {
  const { world, app, devices } = await setUp(40);
  const id = await app.send(TEST);
  const rest = devices.filter(({ requests }) => requests.length === 0);
  await world.run(HOUR);
  expect(await app.notification(id)).toMatchObject({ winner: { name: "plain", significant: false } });
  expect(new Set(rest.map((device) => device.titles().join()))).toEqual(new Set(["A"]));
});

test("a device that is logged in during the test gets one push, whichever groups it passes through", async () => {
  const { world, app, devices } = await setUp(40, () => ({}));
  await app.send(TEST);
  for (const [index, { subscription }] of devices.entries())
    await app.ok("POST", "/subscriptions", { ...subscription, userId: `u${index}` });
  await world.run(HOUR);
  expect(devices.map(({ requests }) => requests.length)).toEqual(devices.map(() => 1));
});

test("a cancel before the decision names no winner, and gives the rest's sends back", async () => {
  const { world, app, devices } = await setUp(40);
  const id = await app.send(TEST);
  const sent = reached(devices).length;
  await app.ok("POST", `/notifications/${id}/cancel`);
  await world.drain();
  const { variants, ...result } = await app.notification(id);
  expect(result).toMatchObject({ winner: null, finishedAt: expect.any(String), counts: { sent, skipped: 40 - sent } });
  expect(variants[0].counts.targeted + variants[1].counts.targeted).toBe(sent);
  await world.run(2 * HOUR);
  expect(reached(devices)).toHaveLength(sent);
  expect(await sendsUsed(world)).toBe(sent);
});

test("a cancel between the pages of the share still gives everyone one outcome", async () => {
  const { world, app } = await setUp(2100, () => ({ preferences: { pausedUntil: "2030-01-01T00:00:00Z" } }));
  const id = await app.notify(TEST);
  await planPage(world.core, id);
  await app.ok("POST", `/notifications/${id}/cancel`);
  await world.run(HOUR, { tick: 10 * MINUTE });
  expect(await app.counts(id)).toMatchObject({ targeted: 2100, skipped: 2100 });
  expect(await sendsUsed(world)).toBe(0);
});

test("in local time the test waits for the last zone, and the rest get the winner at their own hour", async () => {
  const zones = ["Asia/Tokyo", "Europe/London"];
  const { world, app, devices } = await setUp(80, (index) => ({ timezone: zones[index % 2] }));
  const id = await app.notify({ ...TEST, localTime: "2027-03-11T09:00" });
  await world.run(3 * DAY, { tick: 6 * HOUR });
  const times = (zone) =>
    devices.flatMap(({ requests }, index) => (index % 2 === zone ? requests.map(({ at }) => new Date(at)) : []));
  const distinct = (zone) => [...new Set(times(zone).map((time) => time.toISOString().slice(5, 16)))].sort();
  expect(distinct(0)).toEqual(["03-11T00:00", "03-12T01:00"]);
  expect(distinct(1)).toEqual(["03-11T09:00", "03-11T10:00"]);
  expect(await app.counts(id)).toMatchObject({ targeted: 80, sent: 80 });
});
