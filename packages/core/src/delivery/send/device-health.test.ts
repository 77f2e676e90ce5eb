import { expect, test } from "vitest";
import { oneDevice, statusOf } from "../../../../../tests/harness/one-device.ts";

async function failThrice(retireFailing, reply, othersFailToo = false) {
  const { world, app, device } = await oneDevice();
  const other = await app.subscribe();
  await app.ok("PATCH", `/apps/${app.id}`, { retireFailing });
  device.answerAlways(reply);
  if (othersFailToo) other.answerAlways(reply);
  for (let round = 0; round < 3; round++) {
    expect(await statusOf(app, device)).toBe("active");
    await app.notify();
    await world.settle();
  }
  return { app, device };
}

test.each([400, 500])(
  "three notifications in a row that end in %i retire a device, and its next sync revives it",
  async (status) => {
    const { app, device } = await failThrice(true, status);
    expect(await app.ok("GET", `/subscriptions/${device.id}`)).toMatchObject({
      status: "inactive",
      inactiveReason: "retired",
    });
    const sync = await app.api(
      "POST",
      "/subscriptions",
      { ...device.subscription, resync: true },
      { key: app.keys.subscribe },
    );
    expect(sync).toMatchObject({ status: 200, body: { id: device.id, status: "active" } });
  },
);

test.each([
  ["the app has not chosen it", false, 400, false],
  ["the VAPID key is refused", true, 403, false],
  ["the payload is too large", true, 413, false],
  ["the service is failing the app's other pushes too", true, 503, true],
])("no device is retired when %s", async (_, ...how) => {
  const { app } = await failThrice(...how);
  expect((await app.stats()).activeSubscribers).toBe(2);
});

test("a success resets the streak", async () => {
  const { app, device } = await oneDevice();
  await app.ok("PATCH", `/apps/${app.id}`, { retireFailing: true });
  device.answer(400, 400, 201, 400, 400);
  for (let round = 0; round < 5; round++) await app.send();
  expect(await statusOf(app, device)).toBe("active");
});
