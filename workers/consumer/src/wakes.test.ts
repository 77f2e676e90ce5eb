import { expect, test } from "vitest";
import { oneDevice } from "../../../tests/harness/one-device.ts";
import { HELLO } from "../../../tests/harness/tenant.ts";
import { HOUR, MINUTE, SECOND } from "../../../tests/harness/world.ts";

/** Each starts work that takes many steps, far enough apart that cron wakes it for each as well. */
const LONG_WORK = {
  send: async ({ app, device }) => {
    device.answerAlways({ status: 429, headers: { "Retry-After": "600" } });
    await app.notify();
  },
  plan: ({ app }) => app.ok("PUT", "/schedules/news", { time: "09:00", payload: HELLO }),
  webhook: async ({ world, app }) => {
    world.push.reply = 500;
    const { id } = await app.ok("POST", "/webhooks", { url: "https://hooks.example.com/", events: ["quota.warning"] });
    await app.ok("POST", `/webhooks/${id}/test`);
  },
};

test.each(Object.keys(LONG_WORK))("wake-up calls for a %s do not pile up over its steps", async (kind) => {
  const setting = await oneDevice();
  const { world } = setting;
  await LONG_WORK[kind](setting);
  await world.run(HOUR, { tick: 2 * MINUTE });

  const waiting = world.queues.waiting.filter(({ body }) => body.kind === kind);
  const mostForOne = Math.max(
    ...Map.groupBy(waiting, ({ body }) => body.id)
      .values()
      .map(({ length }) => length),
  );
  expect([1, 2]).toContain(mostForOne);
});

test.each(Object.keys(LONG_WORK))("a wake-up call for a %s that comes a moment early is made again", async (kind) => {
  const setting = await oneDevice();
  const { world } = setting;
  await LONG_WORK[kind](setting);
  await world.drain();
  const [first] = world.queues.waiting.sort((a, b) => a.at - b.at).splice(0);
  world.now = first.at - 2 * SECOND;
  await world.queues.deliver(first);

  expect(world.queues.waiting).toMatchObject([{ body: { kind, id: first.body.id }, at: first.at }]);
});

test.each(Object.keys(LONG_WORK))(
  "a wake-up call for a %s that is far too early is a repeat, and ends",
  async (kind) => {
    const setting = await oneDevice();
    const { world } = setting;
    await LONG_WORK[kind](setting);
    await world.run(MINUTE);
    const before = [...world.queues.waiting];
    await world.queues.deliver({ ...before.find(({ body }) => body.kind === kind), at: world.now });

    expect(world.queues.waiting).toEqual(before);
  },
);
