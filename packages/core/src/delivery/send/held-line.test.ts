import { expect, test } from "vitest";
import { createWorld, MINUTE, SECOND } from "../../../../../tests/harness/world.ts";

/** A broadcast to a push service that takes 20 pushes a minute, three minutes in. */
async function throttled(devices: number, fields = {}) {
  const world = await createWorld();
  const app = await world.tenant();
  await app.subscribeMany(devices);
  const accepted: number[] = [];
  world.push.reply = ({ at }) => {
    if ((accepted.at(-20) ?? 0) + MINUTE > at) return 429;
    accepted.push(at);
    return 201;
  };
  const id = await app.notify(fields);
  await world.run(3 * MINUTE);
  return { world, app, id, accepted };
}

async function rowsReadInTenMinutes(devices: number) {
  const { world, accepted } = await throttled(devices);
  let rows = 0;
  world.limits.intercept = async (_, perform) => {
    const result = await perform();
    for (const each of [result].flat()) rows += each?.meta?.rows_read ?? 0;
    return result;
  };
  await world.run(10 * MINUTE);
  expect(accepted.length).toBeGreaterThanOrEqual(200);
  return rows;
}

test("what a throttled broadcast reads does not grow with the devices that wait", async () => {
  const [few, many] = [await rowsReadInTenMinutes(2500), await rowsReadInTenMinutes(6000)];
  expect(few).toBeGreaterThan(0);
  expect(many).toBeLessThan(1.2 * few);
});

test("every waiting batch goes soon after the throttling ends", async () => {
  const { world, app, id } = await throttled(3500);
  world.push.reply = 201;
  await world.run(2 * MINUTE);
  expect(await app.counts(id)).toMatchObject({ sent: 3500, pending: 0 });
});

test("waiting batches end with a cancel, and with their TTL", async () => {
  const canceled = await throttled(1500);
  await canceled.app.ok("POST", `/notifications/${canceled.id}/cancel`);
  await canceled.world.drain();
  expect(await canceled.app.counts(canceled.id)).toMatchObject({ pending: 0 });

  const { world, app, id } = await throttled(1500, { ttl: 360 });
  await world.run(3 * MINUTE + SECOND);
  expect(await app.counts(id)).toMatchObject({ pending: 0, failed: 0 });
});
