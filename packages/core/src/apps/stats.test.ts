import { describe, expect, test } from "vitest";
import { createWorld, DAY } from "../../../../tests/harness/world.ts";

async function setUp(options = {}) {
  const world = await createWorld();
  return { world, app: await world.tenant(options) };
}

describe("receipts", () => {
  test("are counted once for each device, by the batch, and cannot be forged", async () => {
    const { world, app } = await setUp();
    await app.ok("PATCH", `/apps/${app.id}`, { trackDisplays: true });
    const devices = await app.subscribeMany(3);
    const id = await app.send();
    const [first, second] = devices.map((device) => device.received()[0].shirase.receipt);
    const report = (receipt: string, event: string) =>
      world.request("POST", "/api/v1/receipts", { receipt, event }, { "Content-Type": "text/plain" });

    expect((await report(first.slice(0, 16) + second.slice(16), "clicked")).status).toBe(400);
    for (const _ of ["first", "again"]) {
      await Promise.all([
        report(first, "displayed"),
        report(first, "clicked"),
        report(first, "clicked"),
        report(second, "displayed"),
      ]);
      await world.drain();
    }
    expect(await app.counts(id)).toMatchObject({ sent: 3, displayed: 2, clicked: 1 });
    expect((await app.deliveries(id)).map(({ displayed, clicked }) => [displayed, clicked])).toEqual([
      [true, true],
      [true, false],
      [false, false],
    ]);
  });

  test("are left out of the push when the app wants none", async () => {
    const { app } = await setUp();
    await app.ok("PATCH", `/apps/${app.id}`, { trackClicks: false });
    const device = await app.subscribe();
    await app.send();
    expect(Object.keys(device.received()[0])).toEqual(["web_push", "notification"]);
  });
});

test("daily stats give each day's audience and outcomes, and the reasons with their fixes", async () => {
  const { world, app } = await setUp();
  const [first, second] = await app.subscribeMany(3);
  await app.send();
  world.advance(DAY);
  first.answer(410);
  second.answer(403);
  await app.send();

  const { data, reasons } = await app.ok("GET", "/stats/daily?days=3");
  expect(data).toMatchObject([
    { date: "2027-03-09", subscribers: 0, sent: 0 },
    { date: "2027-03-10", subscribers: 3, sent: 3 },
    { date: "2027-03-11", subscribers: 2, sent: 1, failed: 1, gone: 1 },
  ]);
  expect(reasons).toContainEqual(
    expect.objectContaining({ code: "vapid_refused", count: 1, fix: expect.stringContaining("VAPID") }),
  );
});
