import { expect, test } from "vitest";
import { HELLO, SITE } from "../../../../../tests/harness/tenant.ts";
import { createWorld, DAY, HOUR, MINUTE } from "../../../../../tests/harness/world.ts";
import { createExpoBehaviour } from "../../../../sandbox/src/expo/behaviour.ts";
import { MAX_UNRECORDED } from "../../delivery/send/send.ts";

const tokenOf = (index: number) => `ExponentPushToken[device-${index}]`;

async function setUp(devices = 1) {
  const world = await createWorld({ vars: { EXPO_URL: "https://expo.example.com" } });
  const app = await world.tenant();
  const expo = createExpoBehaviour(() => world.now);
  world.push.reply = async ({ url, init }) => {
    if (!url.startsWith("https://expo.example.com/")) return 201;
    const response = await expo.handle(new Request(url, init));
    return { status: response.status, body: await response.text() };
  };
  for (let start = 0; start < devices; start += 1000) {
    const subscriptions = Array.from({ length: Math.min(1000, devices - start) }, (_, index) => ({
      expoToken: tokenOf(start + index),
      userId: start === 0 ? "ana" : `user ${start}`,
    }));
    await app.ok("POST", "/subscriptions/import", { subscriptions });
  }
  const calls = (route: string) => world.push.requests.filter(({ url }) => url.endsWith(route));
  const outcomes = async (id: string) => (await app.deliveries(id)).map(({ outcome, code }) => `${outcome} ${code}`);
  return { world, app, expo, calls, outcomes };
}

test("a user's phone and browser get one send, each in its own form, and the phone's click is counted", async () => {
  const { world, app, expo } = await setUp();
  const browser = await app.subscribe({ userId: "ana" });
  const fields = {
    url: "/orders/7",
    data: { order: 7 },
    urgency: "high",
    ttl: 600,
    image: "/a.png",
    to: { userIds: ["ana"] },
  };
  const id = await app.send({ ...fields, expo: { sound: "ping.wav", channelId: "orders", url: "shop://orders/7" } });
  await app.send({ url: "/sale", data: "text" });

  expect(browser.titles()).toEqual(["Hello", "Hello"]);
  expect(expo.accepted).toMatchObject([
    {
      ...HELLO,
      to: tokenOf(0),
      sound: "ping.wav",
      channelId: "orders",
      priority: "high",
      ttl: 600,
      tag: id,
      richContent: { image: `${SITE}a.png` },
      data: { order: 7, url: "shop://orders/7" },
    },
    { sound: "default", data: { value: "text", url: `${SITE}sale` } },
  ]);
  await world.request("POST", "/api/v1/receipts", { receipt: expo.accepted[0].data.shirase.receipt, event: "clicked" });
  await world.drain();
  expect(await app.notification(id)).toMatchObject({ status: "done", counts: { sent: 2, clicked: 1 } });
});

test("concurrent batches go 100 to a request and together stay under Expo's rate, and receipts are fetched by the batch", async () => {
  const { world, app, expo, calls } = await setUp(2000);
  // The senders wait side by side, so the clock may only move once all of them do.
  const sleepers = [];
  world.runtime.sleep = (ms) => new Promise((wake) => sleepers.push({ at: world.now + ms, wake }));
  const id = await app.notify();
  while (world.queues.waiting.length > 0) {
    world.now = Math.max(world.now, Math.min(...world.queues.waiting.map(({ at }) => at)));
    let running = true;
    const round = Promise.all(
      world.queues.waiting.filter(({ at }) => at <= world.now).map(world.queues.deliver),
    ).finally(() => {
      running = false;
    });
    while (running) {
      await scheduler.wait(20);
      const sleeper = sleepers.sort((a, b) => a.at - b.at).shift();
      world.now = Math.max(world.now, sleeper?.at ?? 0);
      sleeper?.wake();
    }
    await round;
  }

  expect(calls("send").map(({ status, init }) => [status, JSON.parse(init.body).length])).toEqual(
    Array(20).fill([200, 100]),
  );
  expect(new Set(expo.accepted.map(({ to }) => to)).size).toBe(2000);
  expect(new Set((await app.deliveries(id)).map(({ attempts }) => attempts))).toEqual(new Set([1]));
  expect(calls("getReceipts").flatMap(({ init }) => JSON.parse(init.body).ids)).toHaveLength(2000);
  expect(calls("getReceipts").length).toBeLessThanOrEqual(20);
});

test("errors in tickets and receipts correct the outcome, and only DeviceNotRegistered deactivates", async () => {
  const { world, app, expo, calls, outcomes } = await setUp(5);
  expo.devices.set(tokenOf(1), { ticketError: "DeviceNotRegistered" });
  expo.devices.set(tokenOf(2), { receiptError: "DeviceNotRegistered" });
  expo.devices.set(tokenOf(3), { receiptError: "InvalidCredentials" });
  expo.devices.set(tokenOf(4), { ticketError: "MismatchSenderId" });
  const id = await app.notify();
  await world.run(14 * MINUTE);
  expect([await app.counts(id), calls("getReceipts")]).toMatchObject([{ sent: 3, gone: 1, failed: 1 }, []]);

  await world.settle();
  expect(await outcomes(id)).toEqual([
    "sent accepted",
    "gone gone",
    "gone gone",
    "failed credentials_refused",
    "failed credentials_refused",
  ]);
  expect((await app.deliveries(id))[3]).toMatchObject({
    reason: expect.stringContaining("InvalidCredentials"),
    fix: expect.stringContaining("FCM"),
  });
  expect(await app.stats()).toMatchObject({ activeSubscribers: 3, totalSent: 1, totalFailed: 2 });
  expect(JSON.stringify(world.logs)).not.toContain("device-");
});

test("a batch that was given up for our own faults asks for its receipts an hour later", async () => {
  const { world, app, expo, outcomes } = await setUp();
  expo.devices.set(tokenOf(0), { receiptError: "DeviceNotRegistered" });
  const id = await app.send();
  await world.sql("UPDATE batches SET unrecorded = ?", MAX_UNRECORDED);
  await world.run(HOUR);
  expect(await outcomes(id)).toEqual(["sent accepted"]);
  await world.run(20 * MINUTE);
  expect(await outcomes(id)).toEqual(["gone gone"]);
});

test("a receipt that says to slow down sends the push again later", async () => {
  const { world, app, expo, outcomes } = await setUp();
  expo.devices.set(tokenOf(0), { receiptError: "MessageRateExceeded" });
  const id = await app.notify();
  await world.run(15 * MINUTE);
  expect(await outcomes(id)).toEqual(["pending throttled"]);
  expo.devices.clear();
  await world.settle();
  expect([expo.accepted.length, await app.notification(id)]).toMatchObject([
    2,
    { status: "done", counts: { sent: 1 } },
  ]);
});

test.each([
  [HOUR, "gone gone", 3],
  [2 * DAY, "sent accepted", 7],
])("a receipt that takes %i ms is asked for at widening gaps, for a day at most", async (delay, outcome, asked) => {
  const { world, app, expo, calls, outcomes } = await setUp();
  expo.receiptDelayMs = delay;
  expo.devices.set(tokenOf(0), { receiptError: "DeviceNotRegistered" });
  const id = await app.notify();
  await world.settle();
  expect([await outcomes(id), calls("getReceipts").length]).toEqual([[outcome], asked]);
});

test.each(["lists", "does not list"])(
  "a token of another project does not sink its batch when Expo %s the projects",
  async (lists) => {
    const { world, app, expo } = await setUp(100);
    expo.devices.set(tokenOf(37), { project: "@someone/else" });
    const { reply } = world.push;
    if (lists !== "lists")
      world.push.reply = async (request) =>
        reply(request).then(({ status, body }) => ({ status, body: body.replace('"details":{"@', '"other":{"@') }));
    const id = await app.send();
    expect([(await app.counts(id)).sent, expo.accepted.length]).toEqual([100, 100]);
  },
);

test("a missing access token is a credentials fault that deactivates nothing, and a stored one is sent and sealed", async () => {
  const { world, app, expo, outcomes } = await setUp();
  expo.accessToken = "expo-secret";
  expect(await outcomes(await app.send())).toEqual(["failed credentials_refused"]);
  await app.ok("PUT", "/expo-access-token", { accessToken: "expo-secret" });
  expect(await outcomes(await app.send())).toEqual(["sent accepted"]);
  expect((await app.ok("GET", "/app")).hasExpoAccessToken).toBe(true);
  expect(JSON.stringify(await world.sql("SELECT * FROM apps"))).not.toContain("expo-secret");
  await app.ok("DELETE", "/expo-access-token");
  expect(await outcomes(await app.send())).toEqual(["failed credentials_refused"]);
});

test.each([
  [{ status: 404 }, "failed refused", 1],
  [{ status: 502, body: "<html>Bad gateway" }, "failed service_error", 4],
  [{ status: 200, body: "{}" }, "failed service_error", 4],
  [{ status: 200, body: '{"data":[]}' }, "failed service_error", 4],
])("the whole request's answer %j ends %s and leaves the device active", async (reply, outcome, attempts) => {
  const { world, app, outcomes } = await setUp();
  world.push.reply = reply;
  const id = await app.notify();
  await world.settle();
  expect([await outcomes(id), world.push.requests.length, (await app.stats()).activeSubscribers]).toEqual([
    [outcome],
    attempts,
    1,
  ]);
});

function failsInReceipt({ url }) {
  const error = { status: "error", details: { error: "ProviderError" } };
  const data = url.endsWith("/send") ? [{ status: "ok", id: "ticket" }] : { ticket: error };
  return { status: 200, body: JSON.stringify({ data }) };
}

test.each([
  ["it is canceled", (app, id) => app.ok("POST", `/notifications/${id}/cancel`)],
  ["its app is deleted", (app) => app.ok("DELETE", `/apps/${app.id}`)],
])("a send that looked done is not pushed again for a late receipt once %s", async (_, stop) => {
  const { world, app, calls } = await setUp();
  world.push.reply = failsInReceipt;
  const id = await app.send();
  expect(await app.notification(id)).toMatchObject({ status: "done" });
  await stop(app, id);
  await world.settle();

  expect([calls("/send").length, calls("/getReceipts").length]).toEqual([1, 1]);
});

test.each([
  ["changed", (app) => app.ok("PUT", "/schedules/soon", { time: "11:00", days: ["mon"], payload: HELLO })],
  ["deleted", (app) => app.ok("DELETE", "/schedules/soon")],
])("a schedule's day that looked done is not pushed again for a late receipt once it is %s", async (_, stop) => {
  const { world, app, calls } = await setUp();
  world.push.reply = failsInReceipt;
  await app.ok("PUT", "/schedules/soon", { time: "12:01", timezone: "UTC", payload: HELLO });
  await world.run(5 * MINUTE, { tick: MINUTE });
  expect([calls("/send").length, calls("/getReceipts").length]).toEqual([1, 0]);
  await stop(app);
  await world.run(HOUR, { tick: 10 * MINUTE });

  expect([calls("/send").length, calls("/getReceipts").length]).toEqual([1, 1]);
});
