import { expect, test } from "vitest";
import { exportApp } from "../../../packages/migrate/src/export.ts";
import { importFile } from "../../../packages/migrate/src/import.ts";
import { HELLO } from "../../../tests/harness/tenant.ts";
import { createWorld } from "../../../tests/harness/world.ts";

test.each(["n/a", "https://permanently-removed.invalid/x"])(
  "ten rows with the endpoint %s are ten rejections, and a good row's repeat is still skipped",
  async (endpoint) => {
    const world = await createWorld();
    const app = await world.tenant();
    const good = world.push.device().subscription;
    const file = new Blob([JSON.stringify([...Array(10).fill({ ...good, endpoint }), good, good])]);
    for (const dryRun of [true, false]) {
      const report = await importFile(app.ok, file, { dryRun });
      expect(report).toMatchObject({ rows: 12, rejected: 10, skipped: 1, created: 1 });
    }
  },
);

test.each(["jsonl", "csv"])("a %s export says so when it goes into an app in another zone", async (format) => {
  const world = await createWorld();
  const [old, fresh] = [await world.tenant(), await world.tenant()];
  const setZone = (app) => app.ok("PATCH", `/apps/${app.id}`, { timezone: "Asia/Tokyo" });
  await setZone(old);
  await old.subscribe({ userId: "b", timezone: "Asia/Dubai", browserLocale: "ar" });
  const { nextAt } = await old.ok("PUT", "/users/a/reminders/lunch", { time: "12:00", payload: HELLO });
  await old.ok("PUT", "/schedules/daily", { time: "09:00", payload: HELLO });
  const file = new Blob(await Array.fromAsync(exportApp(old.ok, { format, keys: true })));

  expect(await importFile(fresh.ok, file)).toMatchObject({
    rejected: 0,
    unusedColumns: [],
    warnings: [{ rows: 2, reason: expect.stringMatching(/from Asia\/Tokyo to .* UTC/) }],
  });
  await setZone(fresh);
  await world.drain();
  expect((await importFile(fresh.ok, file)).warnings).toEqual([]);
  expect((await fresh.ok("GET", "/users/a/reminders")).data).toMatchObject([{ nextAt }]);
  expect((await fresh.ok("GET", "/export/subscriptions")).data).toMatchObject([{ browserLocale: "ar" }]);
});
