import { describe, expect, test } from "vitest";
import { setUp } from "../../../../../tests/harness/calendar.ts";
import { dump, findStored } from "../../../../../tests/harness/database.ts";
import { HELLO } from "../../../../../tests/harness/tenant.ts";
import { createWorld, DAY, HOUR, MINUTE } from "../../../../../tests/harness/world.ts";

/** In their id, their endpoints and every text that is for them alone. */
const WORD = "erasable";
const USER = `${WORD} "ü"`;
const PATH = `/users/${encodeURIComponent(USER)}`;
const ENDPOINT = `https://fcm.googleapis.com/${WORD}/{}`;
const TEXT = { title: `For ${WORD}`, body: `Dear ${WORD}` };
const THEIRS = { to: { userIds: [USER] } };
const LATER = { sendAt: "2027-03-10T15:00:00Z" };
const DAILY = { time: "12:01", timezone: "UTC" };

async function scene() {
  const world = await createWorld();
  const app = await world.tenant();
  return {
    world,
    app,
    subscribe: (fields = {}) => app.subscribe({ userId: USER, endpoint: ENDPOINT, ...fields }),
    hand: (device, userId) => app.ok("POST", "/subscriptions", { ...device.subscription, userId }),
    erase: () => app.ok("DELETE", PATH),
    left: (...words) => findStored(WORD, ...words),
  };
}

test("erasing a user leaves nothing of theirs, in the logs or waiting to be sent, and takes nothing of others'", async () => {
  const { world, app, remind } = await setUp();
  const to = (...userIds: string[]) => ({ to: { userIds } });
  const sendAt = "2027-03-10T12:10:00Z";
  await app.ok("PUT", "/users/erasable", { tags: ["erasable"] });
  await app.send({ title: "Before erasable had a device", inbox: true, ...to("erasable") });
  const theirs = await app.subscribe({ userId: "erasable", endpoint: "https://fcm.googleapis.com/erasable" });
  const anas = await app.subscribe({ userId: "ana" });
  await app.send({ title: "For erasable", inbox: true, eventKey: "erasable", resources: ["r"], ...to("erasable") });
  const shared = await app.send({ title: "Shared", inbox: true, ...to("erasable", "ana") });
  await app.send({ title: "For all" });
  await app.notify({ title: "Shared later", sendAt, ...to("erasable", "ana") });
  await app.notify({ title: "Later for erasable", sendAt, ...to("erasable") });
  const messages = ["erasable", "ana"].flatMap((userId) => [
    { title: `Now for ${userId}`, body: "b", ...to(userId) },
    { title: `Then for ${userId}`, body: "b", sendAt, ...to(userId) },
  ]);
  await app.ok("POST", "/notify/bulk", { messages });
  for (const userId of ["erasable", "ana"]) {
    await remind({ time: "12:01", payload: { title: `Lunch, ${userId}`, body: "b" } }, userId);
  }
  await world.drain();
  for (const device of [theirs, anas]) device.answer(503);
  await world.run(61_000);
  await app.ok("POST", "/resources/s/revoke", { userIds: ["erasable"] });
  const requestsBefore = theirs.requests.length;
  await app.ok("DELETE", "/users/erasable");

  expect(JSON.stringify(await dump())).not.toContain("erasable");
  expect((await app.api("GET", "/users/erasable")).status).toBe(404);
  expect((await app.stats()).activeSubscribers).toBe(1);
  const returned = await app.subscribe({ userId: "erasable" });
  await world.settle();

  expect([theirs.requests.length, returned.requests]).toEqual([requestsBefore, []]);
  const titles = ["For all", "Lunch, ana", "Now for ana", "Shared", "Shared later", "Then for ana"];
  expect(anas.titles().sort()).toEqual(titles);
  expect((await app.ok("GET", "/users/ana/deliveries")).data.map(({ title }) => title).sort()).toEqual(titles);
  expect((await app.ok("GET", "/users/ana/inbox")).data).toMatchObject([{ title: "Shared" }]);
  expect(await app.deliveries(shared)).toMatchObject([null, "ana"].map((userId) => ({ userId, outcome: "sent" })));
});

const WAYS = {
  "by endpoint": async ({ app, subscribe }) => app.send({ ...TEXT, endpoint: (await subscribe()).endpoint }),
  "by endpoint, not yet planned": async ({ app, subscribe }) =>
    app.notify({ ...TEXT, endpoint: (await subscribe()).endpoint }),
  "by endpoint, for later": async ({ app, subscribe }) =>
    app.send({ ...TEXT, ...LATER, endpoint: (await subscribe()).endpoint }),
  "by endpoint, to a device that is gone": async ({ app, subscribe }) => {
    const device = await subscribe();
    await app.ok("DELETE", `/subscriptions/${device.id}`);
    await app.send({ ...TEXT, endpoint: device.endpoint });
  },
  "by endpoint, before they logged in and the endpoint was renewed": async ({ app, subscribe }) => {
    const { endpoint } = await subscribe({ userId: null, deviceId: WORD });
    await app.send({ ...TEXT, endpoint, eventKey: WORD });
    await subscribe({ deviceId: WORD });
  },
  "in a batch with someone else": async ({ world, app, subscribe }) => {
    const endpoints = [(await subscribe()).endpoint, (await app.subscribe()).endpoint];
    await app.ok("POST", "/notify/batch", { endpoints, payload: HELLO });
    await world.drain();
  },
  "with no device": ({ app }) => app.send({ ...TEXT, ...THEIRS }),
  "with no device, not yet planned": ({ app }) => app.notify({ ...TEXT, ...THEIRS }),
  "in a bulk, with no device": async ({ world, app }) => {
    await app.ok("POST", "/notify/bulk", {
      messages: [
        { ...TEXT, ...THEIRS },
        { ...TEXT, ...THEIRS, ...LATER },
      ],
    });
    await world.drain();
  },
  "on a device that they then log out of": async ({ world, app, hand }) => {
    const device = await app.subscribe({ userId: USER });
    for (const audience of [THEIRS, { endpoint: device.endpoint }, { endpoint: device.endpoint, ...LATER }])
      await app.send({ ...TEXT, ...audience });
    await app.send();
    await app.ok("PUT", `${PATH}/reminders/lunch`, { ...DAILY, payload: TEXT });
    await world.run(2 * MINUTE, { tick: MINUTE });
    await hand(device, null);
  },
  "on a device that is then erased": async ({ app, subscribe }) => {
    const device = await subscribe();
    await app.send({ ...TEXT, ...THEIRS });
    await app.api("POST", `/subscriptions/${device.id}/erase`);
  },
  "under an idempotency key": ({ app }) =>
    app.ok("POST", "/notify", { ...TEXT, ...THEIRS }, { headers: { "Idempotency-Key": `welcome-${WORD}` } }),
  "into a dead letter": async ({ world, app, subscribe }) => {
    const device = await subscribe();
    device.answerAlways({ status: 500, body: `Cannot reach ${device.endpoint}` });
    await app.send({ ...TEXT, endpoint: device.endpoint });
    await world.settle();
    expect((await app.ok("GET", "/dead-letters")).data).toHaveLength(1);
  },
  "with webhooks listening": async ({ world, app, subscribe, hand }) => {
    const events = ["subscription.created", "subscription.deactivated", "notification.clicked"];
    await app.ok("POST", "/webhooks", { url: "https://hooks.example.com/", events });
    const [device, shared] = [await subscribe(), await app.subscribe({ userId: USER })];
    await app.send();
    await world.request("POST", "/api/v1/receipts", {
      receipt: device.received()[0].shirase.receipt,
      event: "clicked",
    });
    await world.drain();
    await hand(shared, "ben");
  },
  "by a schedule": async ({ world, app }) => {
    await app.ok("PUT", "/schedules/own", { ...DAILY, ...THEIRS, payload: TEXT });
    await world.run(2 * MINUTE, { tick: MINUTE });
  },
  "past them, by exceptUserIds": async ({ world, app }) => {
    await app.ok("PUT", "/schedules/others", { ...DAILY, exceptUserIds: [USER], payload: HELLO });
    await app.send({ exceptUserIds: [USER] });
    await app.send({ exceptUserIds: [USER], ...LATER });
    await world.run(2 * MINUTE, { tick: MINUTE });
  },
};

describe("no table holds anything of an erased user, after something was sent", () => {
  test.each(Object.entries(WAYS))("%s", async (_, send) => {
    const context = await scene();
    const { world, app, erase, left } = context;
    await send(context);
    expect(await left()).not.toEqual([]);
    await erase();
    expect(await left()).toEqual([]);

    const pushes = () => world.push.requests.filter(({ url }) => url.includes("googleapis")).length;
    const before = pushes();
    await world.run(4 * HOUR, { tick: HOUR });
    expect([await left(), pushes()]).toEqual([[], before]);
    expect((await app.ok("GET", "/notifications")).data.filter(({ status }) => status !== "done")).toEqual([]);
  });
});

test("an erasure that crashes at any query is finished by repeating it", async () => {
  const context = await scene();
  const { world, app, left } = context;
  // Waiting for a dead letter would also let the scheduled sends go out.
  for (const [way, send] of Object.entries(WAYS)) if (way !== "into a dead letter") await send(context);
  world.expectsErrors = true;
  let [queries, crashAt, status] = [0, 0, 500];
  world.limits.intercept = async ({ to }, perform) => {
    const result = await perform();
    if (to === "d1" && ++queries === crashAt) throw new Error("D1_ERROR: Network connection lost.");
    return result;
  };
  while (status === 500) {
    [queries, crashAt] = [0, crashAt + 1];
    ({ status } = await app.api("DELETE", PATH));
  }
  crashAt = 0;
  expect([status, await left()]).toEqual([204, []]);
});

test("a broadcast that was being planned does not write the user back", async () => {
  const { world, app, subscribe, erase, left } = await scene();
  await subscribe();
  const bens = await app.subscribe({ userId: "ben" });
  await app.notify({ eventKey: "sale" });
  let erased = false;
  world.limits.intercept = async ({ queries }, perform) => {
    if (!erased && queries?.some((query) => query.startsWith('insert into "batches"'))) {
      erased = true;
      await erase();
    }
    return perform();
  };
  await world.drain();
  expect([erased, await left(), bens.titles()]).toEqual([true, [], ["Hello"]]);
});

test.each(["waiting", "in flight"])("a push that was %s does not reach their device's next user", async (when) => {
  const { world, app, hand, erase, left } = await scene();
  const device = await app.subscribe({ userId: USER });
  const leave = () => hand(device, "ben").then(erase);
  device.answer(when === "waiting" ? 503 : () => leave().then(() => 503));
  const id = await app.send({ to: { userIds: [USER, "ana"] } });
  if (when === "waiting") await leave();
  await world.settle();
  expect([device.titles(), await left()]).toEqual([[], []]);
  expect(await app.counts(id)).toMatchObject({ skipped: 1, pending: 0 });
});

test("a repeated request is still answered as before, and sends nothing", async () => {
  const { app, erase, left } = await scene();
  const send = () => app.ok("POST", "/notify", { ...TEXT, ...THEIRS }, { headers: { "Idempotency-Key": WORD } });
  const { id } = await send();
  await erase();
  expect([(await send()).id, await left()]).toEqual([id, []]);
});

test("a user who comes back is still excepted, also after the schedule has been changed", async () => {
  const { world, app, subscribe, erase } = await scene();
  const others = { exceptUserIds: [USER, "ana"] };
  const later = await app.notify({ title: "Later", inbox: true, ...others, ...LATER });
  await app.ok("PUT", "/schedules/daily", { time: "16:00", timezone: "UTC", ...others, payload: HELLO });
  await erase();
  const [{ exceptUserIds }] = (await app.ok("GET", "/schedules")).data;
  expect(exceptUserIds).toEqual(["ana"]);
  await app.ok("PUT", "/schedules/daily", { time: "17:00", timezone: "UTC", exceptUserIds, payload: HELLO });

  await app.ok("PUT", PATH, {});
  const [returned, bens] = [await subscribe(), await app.subscribe({ userId: "ben" })];
  await world.run(6 * HOUR, { tick: HOUR });
  expect([returned.titles(), bens.titles()]).toEqual([[], ["Later", "Hello"]]);
  expect((await app.ok("GET", `${PATH}/inbox`)).data).toEqual([]);
  const traced = await app.ok("GET", `/trace?${new URLSearchParams({ userId: USER, notificationId: later })}`);
  expect(traced.data).toMatchObject([{ code: "excepted" }]);
});

test("a schedule or a send whose only user is erased is for nobody", async () => {
  const { world, app, subscribe, erase } = await scene();
  await app.ok("PUT", "/schedules/own", { time: "16:00", timezone: "UTC", ...THEIRS, payload: TEXT });
  await app.notify({ ...THEIRS, ...LATER });
  await erase();
  expect((await app.ok("GET", "/schedules")).data).toMatchObject([{ to: { userIds: [] } }]);
  await Promise.all([subscribe(), app.subscribe()]);
  await world.run(DAY, { tick: 2 * HOUR });
  expect(world.push.requests).toEqual([]);
});

test("users who erase themselves leave no id in a revoke, and do not lift it", async () => {
  const { app, subscribe, erase, left } = await scene();
  await app.ok("POST", "/resources/plans/revoke", { userIds: [USER] });
  const send = (title) => app.send({ title, inbox: true, resources: ["plans"], ...THEIRS });
  for (const round of ["First", "Second"]) {
    expect((await app.me(USER, "DELETE")).status).toBe(204);
    expect(await left()).toEqual([]);
    const returned = await subscribe();
    await send(round);
    expect([returned.titles(), (await app.me(USER, "GET", "/inbox")).body.data]).toEqual([[], []]);
  }

  await app.me(USER, "DELETE");
  await erase();
  const afresh = await subscribe();
  await send("After the server erased them");
  expect(afresh.titles()).toEqual(["After the server erased them"]);
});

test("the receiver of webhooks learns that the device is gone, and not whose it was", async () => {
  const { world, app, subscribe, erase } = await scene();
  const device = await subscribe();
  await app.ok("POST", "/webhooks", { url: "https://hooks.example.com/", events: ["subscription.deactivated"] });
  await erase();
  await world.drain();
  expect(world.push.requests.map(({ init }) => JSON.parse(init.body).data)).toMatchObject([
    { subscriptionId: device.id, userId: null },
  ]);
});

test("a user with more devices, sends and entries than one step takes is erased whole", async () => {
  const { world, app, erase, left } = await scene();
  const devices = await app.subscribeMany(120, () => ({ userId: USER, endpoint: ENDPOINT }));
  for (const { endpoint } of devices.slice(0, 55)) await app.notify({ ...TEXT, ...LATER, endpoint });
  await app.ok("POST", "/subscriptions/remove", THEIRS);
  const messages = Array.from({ length: 400 }, () => ({ ...TEXT, ...THEIRS, inbox: true, resources: [WORD] }));
  for (let round = 0; round < 3; round++) await app.ok("POST", "/notify/bulk", { messages });
  await world.drain();
  expect((await app.ok("GET", `${PATH}/inbox`)).unread).toBe(1200);
  await erase();
  expect(await left()).toEqual([]);
});
