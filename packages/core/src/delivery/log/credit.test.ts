import { expect, test } from "vitest";
import { click, reportClick } from "../../../../../tests/harness/clicks.ts";
import { createWorld, DAY, HOUR, SECOND } from "../../../../../tests/harness/world.ts";

const NONE = { count: 0, value: {} };

async function start() {
  const world = await createWorld();
  const app = await world.tenant();
  const phone = await app.subscribe({ userId: "ana" });
  const track = (fields = {}) => app.ok("POST", "/events", { name: "purchase", userId: "ana", ...fields });
  const earned = async (id: string) => (await app.notification(id)).conversions;
  const reachedGoal = async (id: string) =>
    (await world.sql("SELECT total(reachedGoal) AS n FROM conversions WHERE notificationId = ?", id))[0].n;
  return { world, app, phone, track, earned, reachedGoal };
}

test("an order reported twice counts once, and two currencies are never added together", async () => {
  const { world, app, phone, track, earned } = await start();
  const id = await app.send();
  await click(world, phone);
  for (const order of [
    { id: "a", value: 0.1 },
    { id: "a", value: 0.1 },
    { value: 0.2 },
    { value: 900, currency: "JPY" },
  ])
    await track(order);
  expect(await earned(id)).toEqual({ count: 3, value: { JPY: 900, USD: 0.3 } });
  expect((await app.ok("GET", `/subscriptions/${phone.id}`)).lastClickedAt).toBe(new Date(world.now).toISOString());
});

test("the last click wins, on whichever device, and only within the window", async () => {
  const { world, app, phone, track, earned } = await start();
  await app.ok("PATCH", `/apps/${app.id}`, { attributionWindow: 3600 });
  const laptop = await app.subscribe({ userId: "ana" });
  const [older, newer] = [await app.send(), await app.send()];
  await track({ value: 1 });
  await click(world, laptop);
  await click(world, phone, { push: 0 });
  await track({ value: 10, userId: undefined, subscriptionId: laptop.id });
  await track({ value: 100, userId: "bo" });
  world.advance(HOUR);
  await track({ value: 1000 });
  world.advance(1);
  await track({ value: 10_000 });
  expect([await earned(older), await earned(newer)]).toEqual([{ count: 2, value: { USD: 1010 } }, NONE]);
});

test("an event with no value converts only as the goal, and a click reaches its goal once", async () => {
  const { world, app, phone, track, earned, reachedGoal } = await start();
  const visitor = await app.subscribe();
  const id = await app.send({ goal: "signup" });
  for (const device of [phone, visitor]) await click(world, device);
  await track({ name: "viewed" });
  await Promise.all([track({ name: "signup" }), track({ name: "signup" })]);
  await track({ name: "signup", userId: undefined, subscriptionId: visitor.id });
  expect([await earned(id), await reachedGoal(id)]).toEqual([{ count: 3, value: {} }, 2]);
});

test("an event that overtakes its click is credited to it, and no longer to the click before", async () => {
  const { world, app, phone, track, earned, reachedGoal } = await start();
  const first = await app.send({ goal: "purchase", campaign: "first" });
  await click(world, phone);
  const second = await app.send({ goal: "purchase", campaign: "second" });
  await track({ name: "tip", value: 1 });
  await reportClick(world, phone);
  world.advance(SECOND);
  await track({ value: 20 });
  await world.drain();
  await track();
  const expected = [
    { count: 1, value: { USD: 1 } },
    { count: 2, value: { USD: 20 } },
  ];
  expect([await earned(first), await earned(second)]).toEqual(expected);
  expect([await reachedGoal(first), await reachedGoal(second)]).toEqual([0, 1]);
  expect((await app.ok("GET", "/reports")).data.map((row) => row.conversions)).toEqual(expected);
});

test("a click and its event that are stored at the same moment count once", async () => {
  const { world, app, phone, track, earned } = await start();
  const id = await app.send();
  await reportClick(world, phone);
  world.advance(SECOND);
  await Promise.all([world.drain(), track({ value: 5 }), track({ value: 7 })]);
  expect(await earned(id)).toEqual({ count: 2, value: { USD: 12 } });
});

test("a click follows a visitor who logs in, and not a device to its next user", async () => {
  const { world, app, phone, track, earned } = await start();
  const visitor = await app.subscribe();
  const tablet = await app.subscribe({ userId: "ana" });
  const id = await app.send();
  for (const device of [visitor, phone]) await click(world, device);
  for (const [device, userId] of [
    [visitor, "bo"],
    [phone, "cy"],
    [tablet, "cy"],
  ])
    await app.ok("POST", "/subscriptions", { ...device.subscription, userId });
  await click(world, tablet);
  await track({ userId: "bo", value: 1 });
  await track({ userId: "cy", value: 10 });
  expect(await earned(id)).toEqual({ count: 1, value: { USD: 1 } });
});

test("a click counts for its button once, and a button that the push did not have is a plain click", async () => {
  const { world, app, phone } = await start();
  const others = [await app.subscribe(), await app.subscribe(), await app.subscribe()];
  const webhook = await app.ok("POST", "/webhooks", {
    url: "https://hooks.example.com/",
    events: ["notification.clicked"],
  });
  const id = await app.send({
    actions: [
      { action: "buy", title: "Buy" },
      { action: "later", title: "Later" },
    ],
  });
  const presses = [
    [phone, "later"],
    [phone, "buy"],
    [others[0], "buy"],
    [others[1], "buy"],
    [others[2], "made-up"],
  ];
  for (const [device, action] of presses) await reportClick(world, device, { action });
  await world.drain();
  await click(world, phone, { action: "buy" });
  expect(await app.notification(id)).toMatchObject({
    counts: { clicked: 4 },
    buttons: [
      { action: "buy", clicked: 2 },
      { action: "later", clicked: 1 },
    ],
  });
  const messages = (await app.ok("GET", `/webhooks/${webhook.id}/messages`)).data;
  expect(messages.map(({ data }) => data.action).sort()).toEqual(["buy", "buy", "later", undefined]);
});

test("a notification's conversions and buttons go with its log, and stay in the report", async () => {
  const { world, app, phone, track } = await start();
  await app.send({ campaign: "spring", actions: [{ action: "buy", title: "Buy" }] });
  await click(world, phone, { action: "buy" });
  await track({ value: 5 });
  world.advance(100 * DAY);
  await world.cron();
  expect(await world.sql("SELECT 1 FROM conversions UNION ALL SELECT 1 FROM reactions")).toEqual([]);
  const rows = async () => (await app.ok("GET", "/reports?from=2027-01-01")).data;
  expect(await rows()).toEqual([{ key: "spring", sent: 1, clicked: 1, conversions: { count: 1, value: { USD: 5 } } }]);
  world.advance(640 * DAY);
  await world.cron();
  expect(await rows()).toEqual([]);
});
