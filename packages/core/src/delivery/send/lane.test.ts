import { expect, test } from "vitest";
import { APPLE, HANG } from "../../../../../tests/harness/push-service.ts";
import { createTimeline } from "../../../../../tests/harness/timeline.ts";
import { createWorld, MINUTE, SECOND } from "../../../../../tests/harness/world.ts";

const lastAt = (devices) => Math.max(...devices.map(({ requests }) => requests[0]?.at ?? Infinity));

/** The ailing service has the first half of the batch. A push takes 50 ms, so 100 take a second on six connections. */
test.each([
  ["never answers", () => undefined, HANG],
  [
    "never answers on any of its many hosts",
    (index) => `https://wns2-${index % 40}.notify.windows.com/w/?token={}`,
    HANG,
  ],
  ["answers 503", () => undefined, 503],
  ["throttles", () => undefined, 429],
])("a push service that %s does not hold up another in the same batch", async (_, endpointOf, reply) => {
  const world = await createWorld();
  const app = await world.tenant();
  const devices = await app.subscribeMany(200, (index) => ({ endpoint: index < 100 ? endpointOf(index) : APPLE }));
  const [ailing, healthy] = [devices.slice(0, 100), devices.slice(100)];
  for (const device of ailing) device.answerAlways(reply);
  const [timeline, start] = [createTimeline(world), world.now];
  const id = await app.notify();

  await timeline.run(MINUTE);
  expect(lastAt(healthy) - start).toBeLessThan(3 * SECOND);
  expect(await app.counts(id)).toMatchObject({ sent: 100, pending: 100 });

  for (const device of ailing) device.answerAlways(undefined);
  await timeline.run();
  expect(await app.counts(id)).toMatchObject({ sent: 200 });
  expect(healthy.flatMap(({ requests }) => requests)).toHaveLength(100);
});

test.each([
  ["no Retry-After", () => ({})],
  ["a Retry-After", (wait) => ({ "Retry-After": String(Math.ceil(wait / SECOND)) })],
])(
  "a broadcast throttled to 1,000 a minute with %s completes at nearly that rate, with few refusals",
  async (_, headersOf) => {
    const DEVICES = 4000;
    const world = await createWorld();
    const app = await world.tenant();
    await app.subscribeMany(DEVICES);
    const accepted: number[] = [];
    world.push.reply = ({ at }) => {
      const wait = (accepted.at(-1000) ?? 0) + MINUTE - at;
      if (wait > 0) return { status: 429, headers: headersOf(wait) };
      accepted.push(at);
      return 201;
    };
    const start = world.now;
    const id = await app.notify({ ttl: 600 });
    await createTimeline(world).run();

    expect(await app.counts(id)).toMatchObject({ sent: DEVICES, failed: 0, missed: 0 });
    expect(accepted).toHaveLength(DEVICES);
    expect(accepted.at(-1) - start).toBeLessThan((DEVICES / 1000) * MINUTE);
    expect(world.push.requests.length - DEVICES).toBeLessThan(DEVICES / 20);
  },
);
