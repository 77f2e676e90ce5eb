import { expect, test } from "vitest";
import { oneDevice } from "../../../../../tests/harness/one-device.ts";
import { TIMEOUT } from "../../../../../tests/harness/push-service.ts";
import { createWorld, DAY } from "../../../../../tests/harness/world.ts";

const listed = async (app) => (await app.ok("GET", "/dead-letters")).data;

test("a dead letter names its notification and every cause", async () => {
  const { world, app, device } = await oneDevice();
  device.answerAlways(TIMEOUT);
  for (const body of ["busy 1", "busy 2"]) (await app.subscribe()).answerAlways({ status: 503, body });
  await app.notify({ title: "Sale" });
  await world.settle();
  expect(await listed(app)).toMatchObject([
    {
      title: "Sale",
      kind: "send",
      recipients: 3,
      causes: [
        { reason: "The push service had a fault: busy 1 (HTTP 503)", recipients: 2 },
        { reason: expect.stringContaining("timeout"), recipients: 1 },
      ],
    },
  ]);

  await world.sql("UPDATE deadLetters SET causes = NULL");
  const [released] = await listed(app);
  expect(released.causes).toEqual([{ reason: released.reason, recipients: 3 }]);
});

test("a replay counts only the devices that it can still go out to", async () => {
  const world = await createWorld();
  const app = await world.tenant();
  const userIds = ["stays", "leaves", "pauses", "logs-out", "erased"];
  const devices = [];
  for (const userId of userIds) devices.push(await app.subscribe({ userId }));
  world.push.reply = 503;
  const id = await app.notify({ to: { userIds } });
  await world.settle();
  world.push.reply = 201;
  await app.ok("DELETE", `/subscriptions/${devices[1].id}`);
  await app.ok("PUT", "/users/pauses", { preferences: { pausedUntil: "2030-01-01T00:00:00Z" } });
  await app.ok("POST", "/subscriptions", { ...devices[3].subscription, userId: null });
  await app.ok("DELETE", "/users/erased");

  const [deadLetter] = await listed(app);
  expect(await app.ok("POST", `/dead-letters/${deadLetter.id}/replay`)).toMatchObject({ queued: 1 });
  await world.settle();
  expect(devices.map((device) => device.received().length)).toEqual([1, 0, 0, 0, 0]);
  expect(await app.notification(id)).toMatchObject({ status: "done", counts: { sent: 1, skipped: 4, failed: 0 } });
});

test("a replay after the TTL queues nothing", async () => {
  const { world, app, device } = await oneDevice();
  device.answerAlways(503);
  const id = await app.notify();
  await world.settle();
  world.advance(DAY);
  const [deadLetter] = await listed(app);
  expect(await app.ok("POST", `/dead-letters/${deadLetter.id}/replay`)).toMatchObject({ queued: 0 });
  expect(await app.notification(id)).toMatchObject({ status: "done", counts: { missed: 1, failed: 0 } });
});

test("replaying all takes a bounded number of the app's own at a time, or one notification's", async () => {
  const { world, app, device } = await oneDevice();
  const other = await world.tenant();
  await other.subscribe();
  world.push.reply = 503;
  const foreign = await other.notify();
  const ids = [];
  for (let count = 0; count < 22; count++) ids.push(await app.notify());
  await world.settle();
  world.push.reply = 201;

  const replay = (body?) => app.ok("POST", "/dead-letters/replay", body);
  expect((await app.api("POST", "/dead-letters/replay", { notificationId: foreign })).status).toBe(404);
  expect(await replay({ notificationId: ids[7] })).toEqual({ replayed: 1, queued: 1, more: false });
  expect((await listed(app)).map(({ notificationId }) => notificationId)).not.toContain(ids[7]);
  expect(await replay()).toEqual({ replayed: 20, queued: 20, more: true });
  expect(await replay()).toEqual({ replayed: 1, queued: 1, more: false });
  expect(await replay()).toEqual({ replayed: 0, queued: 0, more: false });
  await world.settle();
  expect([device.received().length, (await listed(other)).length]).toEqual([22, 1]);
});
