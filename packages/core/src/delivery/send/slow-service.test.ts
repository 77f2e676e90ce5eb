import { expect, test } from "vitest";
import { HELLO } from "../../../../../tests/harness/tenant.ts";
import { createWorld } from "../../../../../tests/harness/world.ts";
import { CONNECTIONS } from "../../platform/post.ts";

test("a broadcast to a slow service keeps its consumer while it has pushes to start, so the queue's limit holds", async () => {
  const world = await createWorld();
  const app = await world.tenant();
  const devices = await app.subscribeMany(2 * CONNECTIONS);
  for (const device of devices) device.answer(() => scheduler.wait(1000).then(() => 201));
  const startedWhenDetached = new Set();
  world.runtime.detach = () => startedWhenDetached.add(world.push.requests.length);

  const { id } = await app.ok("POST", "/notify", HELLO);
  await world.drain();
  expect([...startedWhenDetached]).toEqual([devices.length]);
  expect((await app.counts(id)).sent).toBe(devices.length);
});
