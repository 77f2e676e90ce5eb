import { expect, test } from "vitest";
import { oneDevice, statusOf } from "../../../../../tests/harness/one-device.ts";
import { APPLE, HANG, TIMEOUT } from "../../../../../tests/harness/push-service.ts";
import { createWorld, HOUR, MINUTE, SECOND } from "../../../../../tests/harness/world.ts";

test.each([
  [200, "", "sent", "accepted", "active"],
  [404, "", "gone", "gone", "inactive"],
  [410, "push subscription has unsubscribed or expired.", "gone", "gone", "inactive"],
  [403, "the key does not correspond", "failed", "vapid_refused", "active"],
  [401, '{"errno":109,"message":"VAPID public key mismatch"}', "failed", "vapid_refused", "active"],
  [400, '{"reason":"VapidPkHashMismatch"}', "failed", "vapid_refused", "active"],
  [413, '{"errno":104}', "failed", "too_large", "active"],
  [400, '{"reason":"BadTtl"}', "failed", "refused", "active"],
  [302, "", "failed", "redirected", "active"],
])("%i %s ends %s (%s) at the first attempt, with the device %s", async (status, body, outcome, code, deviceStatus) => {
  const { world, app, device } = await oneDevice();
  device.answerAlways({ status, body, headers: { Location: "https://elsewhere.example.com/" } });
  const id = await app.notify();
  await world.settle();

  expect(await app.deliveries(id)).toMatchObject([
    {
      subscriptionId: device.id,
      outcome,
      code,
      httpStatus: status,
      attempts: 1,
      reason: expect.stringContaining(body),
    },
  ]);
  expect(world.push.requests).toHaveLength(1);
  expect(await statusOf(app, device)).toBe(deviceStatus);
  expect((await app.stats()).activeSubscribers).toBe(deviceStatus === "active" ? 1 : 0);
  expect((await app.ok("GET", "/dead-letters")).data).toEqual([]);
});

test("a failure is logged with the service's reason and the fix, and without endpoint or payload", async () => {
  const { world, app, device } = await oneDevice();
  device.answer({ status: 403, body: `BadJwtToken for ${device.endpoint}` });
  const id = await app.send({ title: "Confidential" });
  expect(world.logs).toContainEqual(
    expect.objectContaining({
      event: "push.failed",
      notificationId: id,
      reason: expect.stringContaining("BadJwtToken"),
      fix: expect.stringContaining("VAPID_SUBJECT"),
    }),
  );
  expect(world.logs).toContainEqual(
    expect.objectContaining({ notificationId: id, requestId: expect.stringMatching(/^req_/) }),
  );
  expect(JSON.stringify(world.logs)).not.toMatch(/device-1|Confidential|sk_/);
});

test("WNS's reason is read from its header", async () => {
  const { app, device } = await oneDevice();
  device.answer({
    status: 400,
    headers: { "X-WNS-Error-Description": "Ttl value conflicts with X-WNS-Cache-Policy" },
  });
  expect((await app.deliveries(await app.send()))[0].reason).toContain("Ttl value conflicts with X-WNS-Cache-Policy");
});

test.each([
  ["503", 503, "service_error"],
  ["408", 408, "service_error"],
  ["a timeout", TIMEOUT, "timeout"],
  ["a DNS error", () => Promise.reject(new Error("DNS lookup failed")), "network_error"],
])("%s is retried three times, further apart each time, then dead-lettered", async (_, reply, code) => {
  const { world, app, device } = await oneDevice();
  device.answerAlways(reply);
  const id = await app.notify();
  await world.run(HOUR, { tick: 10 * MINUTE });

  const gaps = device.requests.slice(1).map(({ at }, index) => (at - device.requests[index].at) / 1000);
  expect(gaps).toEqual([17, 132, 990]);
  expect(new Set(device.requests.map((request) => JSON.parse(device.decrypt(request)).notification.tag))).toEqual(
    new Set([id]),
  );
  expect(await app.deliveries(id)).toMatchObject([{ outcome: "failed", code, attempts: 4 }]);
  expect(world.queues.sent.filter(({ queue }) => queue === "dead")).toHaveLength(1);
  expect((await app.ok("GET", "/dead-letters")).data).toMatchObject([{ notificationId: id, recipients: 1 }]);
  expect(await statusOf(app, device)).toBe("active");
});

test("of endpoints where one in ten never answers, nine are sent once and only the tenth is retried", async () => {
  const world = await createWorld({ vars: { SEND_TIMEOUT: "0.2" } });
  const app = await world.tenant();
  const devices = await app.subscribeMany(100);
  for (const device of devices.filter((_, index) => index % 10 === 9)) device.answer(HANG);
  const id = await app.send();
  expect(await app.counts(id)).toMatchObject({ sent: 90, pending: 10 });

  await world.settle();
  expect(devices.map(({ requests }) => requests.length)).toEqual(devices.map((_, index) => (index % 10 === 9 ? 2 : 1)));
  expect(world.push.mostInFlight).toBe(6);
});

test.each([
  [429, () => "120", 120],
  [429, (now) => new Date(now + 120 * SECOND).toUTCString(), 120],
  [406, () => undefined, 60],
  [429, () => "soon", 60],
])("%i waits as told and spends no retry (case %#)", async (status, retryAfter, seconds) => {
  const { world, app, device } = await oneDevice();
  const throttle = ({ at }) => ({ status, headers: retryAfter(at) ? { "Retry-After": retryAfter(at) } : {} });
  device.answer(...Array(5).fill(throttle), 503, 503, 503);
  const id = await app.notify();
  await world.settle();

  expect(device.requests[1].at - device.requests[0].at).toBe(seconds * SECOND);
  expect(await app.counts(id)).toMatchObject({ sent: 1, failed: 0 });
  expect(Number(device.requests[1].headers.get("TTL"))).toBe(86_400 - seconds);
});

test("once several devices are throttled, the app's other sends to that service wait, and no others", async () => {
  const world = await createWorld();
  const [app, neighbour] = [await world.tenant(), await world.tenant()];
  const throttled = await app.subscribeMany(3);
  const [bystander, apple, neighbours] = [
    await app.subscribe(),
    await app.subscribe({ endpoint: APPLE }),
    await neighbour.subscribe(),
  ];
  for (const device of throttled) {
    device.answer({ status: 429, headers: { "Retry-After": "100" } });
    await app.send({ endpoint: device.endpoint });
  }
  const heldAt = world.now;
  for (const { endpoint } of [bystander, apple]) await app.send({ endpoint });
  await neighbour.send();
  expect([bystander, apple, neighbours].map(({ requests }) => requests.length)).toEqual([0, 1, 1]);

  await world.settle();
  expect(bystander.requests).toHaveLength(1);
  expect(bystander.requests[0].at).toBeGreaterThanOrEqual(heldAt + 100 * SECOND);
});

test("what cannot go out within its TTL is missed, and given back", async () => {
  const { world, app, device } = await oneDevice();
  const late = await app.notify({ ttl: 60 });
  world.advance(2 * MINUTE);
  await world.drain();
  device.answer(503);
  const unretried = await app.send({ ttl: 10 });

  for (const id of [late, unretried])
    expect(await app.deliveries(id)).toMatchObject([{ outcome: "missed", code: "expired" }]);
  expect(device.requests).toHaveLength(1);
  expect((await app.stats()).monthlySent).toBe(0);
});
