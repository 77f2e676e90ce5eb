import { expect, test } from "vitest";
import { oneDevice } from "../../../../../tests/harness/one-device.ts";
import { DAY } from "../../../../../tests/harness/world.ts";

async function deadLettered() {
  const { world, app, device } = await oneDevice();
  const healthy = await app.subscribe();
  device.answer(500, 500, 500, 500);
  const id = await app.notify();
  await world.settle();
  const [deadLetter] = (await app.ok("GET", "/dead-letters")).data;
  return { world, app, device, healthy, id, replay: () => app.api("POST", `/dead-letters/${deadLetter.id}/replay`) };
}

test("a replay reaches just the failed devices, once however often it is asked for, and is free", async () => {
  const { world, app, device, healthy, id, replay } = await deadLettered();
  const answers = await Promise.all([replay(), replay(), replay()]);
  expect(answers.map(({ status, body }) => [status, body.queued]).sort()).toEqual([
    [202, 0],
    [202, 0],
    [202, 1],
  ]);
  expect(await app.notification(id)).toMatchObject({ status: "sending", counts: { sent: 1, failed: 0, pending: 1 } });

  await world.settle();
  expect([device.received().length, healthy.requests.length]).toEqual([1, 1]);
  expect(await app.notification(id)).toMatchObject({ status: "done", counts: { sent: 2, failed: 0 } });
  expect(await app.stats()).toMatchObject({ totalSent: 2, totalFailed: 0, monthlySent: 2 });
  expect((await app.ok("GET", "/dead-letters")).data).toEqual([]);
});

test("a replay after the TTL ends missed", async () => {
  const { world, app, device, id, replay } = await deadLettered();
  world.advance(DAY);
  await replay();
  await world.settle();
  expect(await app.counts(id)).toMatchObject({ sent: 1, failed: 0, missed: 1 });
  expect(device.received()).toEqual([]);
});

test("a batch on which the consumer keeps throwing is woken a few more times, then recorded and replayable", async () => {
  const { world, app, device } = await oneDevice();
  world.expectsErrors = true;
  const [{ sealedPrivateKey }] = await world.sql("SELECT sealedPrivateKey FROM vapidKeys");
  await world.sql("UPDATE vapidKeys SET sealedPrivateKey = 'broken'");
  const id = await app.notify();
  await world.settle();
  expect(world.logs.filter(({ event }) => event === "consume.failed")).toHaveLength(16);
  expect(await app.deliveries(id)).toMatchObject([{ outcome: "failed", code: "internal_error" }]);

  await world.sql("UPDATE vapidKeys SET sealedPrivateKey = ?", sealedPrivateKey);
  await app.ok("POST", `/dead-letters/${(await app.ok("GET", "/dead-letters")).data[0].id}/replay`);
  await world.settle();
  expect(device.titles()).toEqual(["Hello"]);
});
