import { createHmac } from "node:crypto";
import { WEBHOOK_EVENTS } from "@shirase/contract/webhook-events";
import { expect, test } from "vitest";
import { TIMEOUT } from "../../../../../tests/harness/push-service.ts";
import { createWorld, DAY, HOUR, MINUTE } from "../../../../../tests/harness/world.ts";

async function setUp(
  events: readonly string[] = ["notification.done"],
  { plan = "pro", vars = {}, url = "https://hooks.example.com/{}" } = {},
) {
  const world = await createWorld({ vars });
  const app = await world.tenant({ plan });
  const receiver = world.push.device(url);
  const webhook = await app.ok("POST", "/webhooks", { url: receiver.endpoint, events });
  const bodies = () => receiver.requests.map(({ init }) => JSON.parse(init.body));
  const messages = async () => (await app.ok("GET", `/webhooks/${webhook.id}/messages`)).data;
  const state = async () => (await app.ok("GET", "/webhooks")).data[0];
  return { world, app, receiver, webhook, bodies, messages, state };
}

test("each event is told once, with a Standard Webhooks signature, to its own app's webhook alone", async () => {
  const { world, app, receiver, webhook, bodies } = await setUp(WEBHOOK_EVENTS);
  await (await world.tenant()).subscribe();
  const [reader, gone, failing] = [
    await app.subscribe({ userId: "ana" }),
    await app.subscribe(),
    await app.subscribe(),
  ];
  await app.ok("POST", "/subscriptions", { ...reader.subscription, locale: "ja" });
  gone.answer(410);
  failing.answerAlways(500);
  const id = await app.notify();
  await world.settle();
  for (const _ of ["first", "again"]) {
    await world.request("POST", "/api/v1/receipts", {
      receipt: reader.received()[0].shirase.receipt,
      event: "clicked",
    });
    await world.drain();
  }

  const told = Object.groupBy(bodies(), ({ type }) => type);
  expect(told["subscription.created"].map(({ data }) => data.id).sort()).toEqual(
    [reader.id, gone.id, failing.id].sort(),
  );
  expect(told).toMatchObject({
    "subscription.deactivated": [{ data: { appId: app.id, id: gone.id, inactiveReason: "gone" } }],
    "dead_letter.created": [{ data: { notificationId: id, recipients: 1 } }],
    "notification.done": [{ data: { id, status: "done", counts: { targeted: 3, sent: 1, gone: 1, failed: 1 } } }],
    "notification.clicked": [{ data: { notificationId: id, subscriptionId: reader.id, userId: "ana" } }],
  });
  for (const { headers, init, at } of receiver.requests) {
    const signed = `${headers.get("webhook-id")}.${at / 1000}.${init.body}`;
    const signature = createHmac("sha256", Buffer.from(webhook.secret.slice(6), "base64"))
      .update(signed)
      .digest("base64");
    expect([headers.get("webhook-signature"), init.redirect]).toEqual([`v1,${signature}`, "manual"]);
  }
});

test("quota.warning comes once at 80% and once at 100%, and again the next month", async () => {
  const { world, app, bodies } = await setUp(["quota.warning"], { plan: "free" });
  await app.subscribe();
  async function sendFrom(sends: number) {
    await app.use({ sends });
    await app.send();
    await world.run(2 * MINUTE, { tick: MINUTE });
  }
  for (const sends of [23_998, 23_999, 24_000, 29_999]) await sendFrom(sends);
  world.advance(31 * DAY);
  await sendFrom(23_999);
  expect(bodies().map(({ data }) => [data.meter, data.level, data.month])).toEqual([
    ["sends", 80, "2027-03"],
    ["sends", 100, "2027-03"],
    ["sends", 80, "2027-04"],
  ]);
});

test("an app with no webhook, or none for the event, writes and enqueues nothing for them", async () => {
  const { world, app } = await setUp(["quota.warning"]);
  for (const each of [app, await world.tenant()]) {
    await each.subscribe();
    await each.send();
  }
  expect([
    await world.sql("SELECT * FROM webhookMessages"),
    world.queues.sent.filter(({ queue }) => queue === "webhooks"),
  ]).toEqual([[], []]);
});

test("a failing message is retried under one id for over a day, then fails, and can be resent", async () => {
  const { world, app, receiver, webhook, messages } = await setUp();
  receiver.answer(500, 302, TIMEOUT, ...Array(6).fill(503));
  await app.notify();
  await world.settle();
  const [message] = await messages();
  expect(message).toMatchObject({ status: "failed", nextAttemptAt: null });
  expect(message.attempts.slice(0, 3).map(({ error }) => error)).toEqual(["HTTP 500", "HTTP 302", "timeout"]);
  expect(receiver.requests.at(-1).at - receiver.requests[0].at).toBeGreaterThan(DAY);

  await app.ok("POST", `/webhooks/${webhook.id}/messages/${message.id}/resend`);
  await world.settle();
  expect(receiver.requests.map(({ headers }) => headers.get("webhook-id"))).toEqual(Array(10).fill(message.id));
  expect(await messages()).toMatchObject([{ status: "delivered" }]);
});

test("a lost wake-up call is made good by the sweeper, and a repeated one sends nothing twice", async () => {
  const { world, app, receiver, webhook } = await setUp();
  await app.ok("POST", `/webhooks/${webhook.id}/test`);
  const [lost] = world.queues.waiting.splice(0);
  await world.run(3 * MINUTE, { tick: MINUTE });
  world.queues.waiting.push(lost);
  await world.drain();
  expect(receiver.requests.map(({ init }) => JSON.parse(init.body).type)).toEqual(["webhook.test"]);
});

test("a 410 disables a webhook until it is enabled again", async () => {
  const { app, receiver, webhook, state } = await setUp();
  receiver.answer(410);
  await app.send();
  await app.send();
  expect([receiver.requests.length, await state()]).toMatchObject([
    1,
    { enabled: false, disabledReason: expect.stringContaining("410") },
  ]);
  await app.ok("PATCH", `/webhooks/${webhook.id}`, { enabled: true });
  await app.send();
  expect(receiver.requests).toHaveLength(2);
});

test("three days of nothing but failure disable it, and a success starts the count again", async () => {
  const { world, app, receiver, state } = await setUp();
  receiver.answerAlways(500);
  const enabled = [];
  for (let day = 0; day < 7; day++) {
    if (day === 2) receiver.answer(200);
    await app.send();
    enabled.push((await state()).enabled);
    // With no retries, each day has one attempt.
    await world.sql("DELETE FROM webhookMessages");
    await world.settle();
    world.advance(DAY);
  }
  expect(enabled).toEqual([true, true, true, true, true, true, false]);
});

test("a receiver that hangs gets six requests, and its other messages wait without holding up another receiver's", async () => {
  const { world, app, receiver } = await setUp(["subscription.deactivated"]);
  const healthy = world.push.device("https://healthy.example.com/");
  await app.ok("POST", "/webhooks", { url: healthy.endpoint, events: ["subscription.deactivated"] });
  for (const device of await app.subscribeMany(40)) device.answer(410);
  receiver.answerAlways(async () => scheduler.wait(50).then(() => TIMEOUT));
  await app.send();
  expect([healthy.requests.length, world.push.mostInFlight]).toEqual([40, 6]);
  expect(receiver.requests.length).toBeLessThanOrEqual(6);

  receiver.answerAlways(200);
  await world.run(HOUR);
  expect(new Set(receiver.requests.filter(({ status }) => status === 200).map(({ init }) => init.body)).size).toBe(40);
});

test("a private address is refused in any spelling", async () => {
  const { app, webhook } = await setUp();
  const hosts =
    "localhost LOCALHOST. app.localhost 127.0.0.1 127.1 2130706433 0x7f.0.0.1 0177.0.0.1 ①②⑦.0.0.1 0 10.0.0.1 192.168.1.1. 169.254.1.1 [::1] [::ffff:127.0.0.1] [fe80::1] intranet db.internal printer.local user@example.com";
  for (const url of [
    ...hosts.split(" ").map((host) => `https://${host}/`),
    "http://example.com/",
    "file:///etc",
    "example.com",
  ]) {
    expect((await app.api("POST", "/webhooks", { url, events: ["notification.done"] })).body.code, url).toBe(
      "INVALID_URL",
    );
    expect((await app.api("PATCH", `/webhooks/${webhook.id}`, { url })).body.code, url).toBe("INVALID_URL");
  }
});

test("a listed origin is allowed, and is refused again at send time once it is off the list", async () => {
  const { world, app, receiver, messages } = await setUp(undefined, {
    vars: { EXTRA_WEBHOOK_ORIGINS: "http://127.0.0.1:9" },
    url: "http://127.0.0.1:9/{}",
  });
  await app.send();
  world.env = { ...world.env, EXTRA_WEBHOOK_ORIGINS: "" };
  world.advance(1000);
  await app.send();
  expect(receiver.requests).toHaveLength(1);
  expect((await messages())[0].attempts).toMatchObject([{ error: expect.stringContaining("public host") }]);
});
