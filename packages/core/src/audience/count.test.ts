import { expect, test } from "vitest";
import { copyRows } from "../../../../tests/harness/crowd.ts";
import { createMeter } from "../../../../tests/harness/meter.ts";
import { HELLO } from "../../../../tests/harness/tenant.ts";
import { createWorld } from "../../../../tests/harness/world.ts";

test("a large audience is counted and reserved exactly, a page at a time", async () => {
  const world = await createWorld();
  const measure = createMeter(world);
  const app = await world.tenant();
  await app.ok("PUT", "/users/first", { locale: "ja" });
  await app.subscribe({ userId: "first", topics: ["unused"] });
  // Each user's two devices lie on different pages, and every fourth user's first one is gone.
  const [users, devices] = [6000, 12_000];
  await copyRows(world, "users", users, { id: "'user' || i", locale: "iif(i % 2, 'ja', 'en')" });
  await copyRows(world, "subscriptions", devices, {
    id: "1 + i",
    endpoint: "'https://fcm.googleapis.com/' || i",
    userId: `'user' || ((i - 1) % ${users} + 1)`,
    inactiveReason: `iif(i <= ${users} AND i % 4 = 0, 'gone', NULL)`,
  });
  await copyRows(world, "subscriptionLabels", devices, { subscriptionId: "1 + i", label: "'topic:news'" });
  await copyRows(world, "subscriptionLabels", 100, { subscriptionId: "1 + i", label: "'topic:sport'" });
  const some = Array.from({ length: 2400 }, (_, index) => `user${index + 1}`);

  for (const [audience, sends, inboxEntries] of [
    [{ to: { topics: ["news", "sport"] } }, 10_500, 6000],
    [{ onlyLocales: ["ja"] }, 6001, 3001],
    [{ to: { userIds: some } }, 4200, 2400],
    [{ exceptUserIds: [...some, ...some] }, 6301, 3601],
  ]) {
    await app.use({});
    const { call } = await measure(async () => {
      expect((await app.ok("POST", "/notify", { ...HELLO, ...audience, inbox: true })).queued).toBe(sends);
    });
    expect(await world.sql("SELECT sends, inboxEntries FROM usage")).toEqual([{ sends, inboxEntries }]);
    expect(call.rowsRead, JSON.stringify(audience).slice(0, 40)).toBeLessThan(60_000);
  }
});
