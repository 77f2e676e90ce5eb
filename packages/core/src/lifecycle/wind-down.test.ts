import { expect, test } from "vitest";
import { copyRows } from "../../../../tests/harness/crowd.ts";
import { createMeter } from "../../../../tests/harness/meter.ts";
import { createWorld, DAY, MINUTE } from "../../../../tests/harness/world.ts";

test("an app with many scheduled sends is deleted in steps, sends nothing meanwhile, and gives its sends back", async () => {
  const world = await createWorld();
  const measure = createMeter(world);
  const app = await world.tenant();
  const sibling = await world.tenant({ teamId: app.teamId });
  const devices = await app.subscribeMany(12);
  await app.notify({ sendAt: new Date(world.now + 9 * DAY).toISOString() });
  await app.notify();
  // They are newer, so the request does not come to the broadcast.
  await copyRows(world, "notifications", 3000, { id: "'ntf_z' || i" });
  const waiting = await sibling.notify({ sendAt: new Date(world.now + 9 * DAY).toISOString() });

  expect((await measure(() => app.ok("DELETE", `/apps/${app.id}`))).total.rowsWritten).toBeLessThan(1500);
  await world.run(3 * MINUTE, { tick: MINUTE });

  expect(devices.flatMap((device) => device.received())).toEqual([]);
  expect(await world.sql("SELECT id, canceledAt FROM notifications")).toEqual([{ id: waiting, canceledAt: null }]);
  expect(await world.sql("SELECT id FROM apps")).toEqual([{ id: sibling.id }]);
  expect(await world.sql("SELECT sends FROM usage")).toEqual([{ sends: 0 }]);
});
