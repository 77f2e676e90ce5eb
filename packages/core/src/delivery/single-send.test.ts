import { PLANS } from "@shirase/contract/plans";
import { expect, test } from "vitest";
import { HELLO } from "../../../../tests/harness/tenant.ts";
import { createWorld, DAY, MINUTE } from "../../../../tests/harness/world.ts";
import { MAX_UNRECORDED } from "./send/send.ts";

async function crowd(size: number) {
  const world = await createWorld();
  const app = await world.tenant();
  const devices = await app.subscribeMany(size, (index) => ({ userId: `u${index}` }));
  const send = (index: number, fields = {}, headers = {}) =>
    app.api(
      "POST",
      "/notify",
      { ...HELLO, title: `For ${index}`, to: { userIds: [`u${index}`] }, ...fields },
      { headers },
    );
  return { world, app, devices, send, burst: () => Promise.all(devices.map((_, index) => send(index))) };
}

test("sends that arrive together share their calls to D1, and each keeps its own text, outcome and charge", async () => {
  const { world, app, devices, burst } = await crowd(32);
  devices[5].answer(410);
  devices[6].answer(503);
  world.limits.invocations = [];
  const ids = (await burst()).map(({ body }) => body.id);
  expect([new Set(ids).size, (await app.notification(ids[9])).status]).toEqual([32, "queued"]);
  await world.drain();
  expect(world.limits.invocations.reduce((calls, { used }) => calls + (used.queries ?? 0), 0)).toBeLessThan(32);
  expect((await app.notification(ids[6])).status).toBe("sending");

  await world.settle();
  expect(devices.map((device) => device.titles())).toEqual(
    devices.map((_, index) => (index === 5 ? [] : [`For ${index}`])),
  );
  expect(await app.notification(ids[5])).toMatchObject({
    status: "done",
    title: "For 5",
    counts: { targeted: 1, gone: 1, sent: 0 },
  });
  expect(await app.stats()).toMatchObject({ totalSent: 31, monthlySent: 32, activeSubscribers: 31 });
});

test("a burst takes exactly what is left of the month", async () => {
  const { world, app, burst } = await crowd(20);
  await app.use({ sends: PLANS.pro.monthlySends - 7 });
  const statuses = (await burst()).map(({ status }) => status);
  await world.settle();
  expect(statuses.toSorted()).toEqual([...Array(7).fill(202), ...Array(13).fill(429)]);
  expect([world.push.requests.length, (await app.stats()).monthlySent]).toEqual([7, PLANS.pro.monthlySends]);
});

test("within a burst, a repeated key sends once, and a refused or unusual send spoils no other", async () => {
  const { world, devices, send } = await crowd(4);
  const key = { "Idempotency-Key": "k" };
  const responses = await Promise.all([
    send(0),
    send(1, {}, key),
    send(1, {}, key),
    send(2, { body: "x".repeat(5000) }),
    send(99),
    send(3),
  ]);
  await world.settle();
  expect(responses.map(({ status, body }) => [status, body.queued])).toEqual([
    [202, 1],
    [202, 1],
    [202, 1],
    [413, undefined],
    [202, 0],
    [202, 1],
  ]);
  expect(responses[2].body).toEqual(responses[1].body);
  expect((await send(2, {}, key)).status).toBe(409);
  expect(devices.map((device) => device.titles().length)).toEqual([1, 1, 0, 1]);
});

test("canceling or erasing one of a burst leaves the others to go", async () => {
  const { world, app, devices, burst } = await crowd(6);
  const ids = (await burst()).map(({ body }) => body.id);
  await app.ok("POST", `/notifications/${ids[2]}/cancel`);
  devices[3].answer(async () => {
    await world.limits.invoke("erase", () => app.ok("DELETE", "/users/u3"));
    return 201;
  });
  await world.settle();
  expect(devices.map((device) => device.requests.length)).toEqual([1, 1, 0, 1, 1, 1]);
  expect(await app.deliveries(ids[3])).toMatchObject([{ outcome: "sent", userId: null }]);
  expect(await app.stats()).toMatchObject({ totalSent: 5, monthlySent: 5 });
});

test("endpoints that hang hold up neither the rest of their burst nor the consumer", async () => {
  const { world, app, devices, burst } = await crowd(12);
  const released = Promise.withResolvers();
  for (const device of devices.slice(1, 9)) device.answer(() => released.promise);
  const ids = (await burst()).map(({ body }) => body.id);

  // One consumer: it takes the next message only when the invocation before has ended or let go.
  const invocations = [];
  while (world.queues.waiting.length > 0) {
    const detached = Promise.withResolvers();
    world.runtime.detach = detached.resolve;
    invocations.push(world.queues.step());
    await Promise.race([invocations.at(-1), detached.promise]);
  }
  const statuses = () => Promise.all(ids.map(async (id) => (await app.counts(id)).sent));
  expect(await statuses()).toEqual([1, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1]);
  released.resolve(201);
  await Promise.all(invocations);
  expect([await statuses(), world.push.requests.length]).toEqual([Array(12).fill(1), 12]);
});

test("a push whose outcome can never be recorded is repeated a bounded number of times, and can be replayed", async () => {
  const { world, app, devices, send } = await crowd(1);
  world.expectsErrors = true;
  await send(0, { ttl: (7 * DAY) / 1000 });
  world.limits.intercept = ({ queries }, perform) =>
    queries?.some((query) => /^update "batches" set .*"deliveries" = /.test(query))
      ? Promise.reject(new Error("Exceeded maximum DB size"))
      : perform();
  await world.run(180 * MINUTE, { tick: 10 * MINUTE });
  expect(devices[0].requests).toHaveLength(MAX_UNRECORDED);

  world.limits.intercept = (_, perform) => perform();
  await world.run(60 * MINUTE, { tick: 10 * MINUTE });
  expect(devices[0].requests).toHaveLength(MAX_UNRECORDED);
  expect((await app.ok("GET", "/dead-letters")).data).toMatchObject([{ recipients: 1 }]);
});
