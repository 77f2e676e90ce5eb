import { expect, test } from "vitest";
import { oneDevice } from "../../../tests/harness/one-device.ts";
import { HELLO } from "../../../tests/harness/tenant.ts";

test.each(["null", "[]"])("a skip takes %s for no body, as version 0.1 did", async (body) => {
  const { app } = await oneDevice();
  await app.ok("PUT", "/users/ana/reminders/lunch", { time: "12:30", payload: HELLO });
  expect((await app.ok("POST", "/users/ana/reminders/lunch/skip", body)).nextAt).toBe("2027-03-11T12:30:00.000Z");
});

test("a timestamp can be in milliseconds, as in the Notification API, and seconds are refused", async () => {
  const { app, device } = await oneDevice();
  const timestamp = Date.parse("2027-03-10T11:00:00Z");
  await app.send({ timestamp });
  expect(device.received()[0].notification.timestamp).toBe(timestamp);
  for (const wrong of [timestamp / 1000, timestamp * 1000, 1e300]) {
    const { status, body } = await app.api("POST", "/notify", { ...HELLO, timestamp: wrong });
    expect([status, body.error]).toEqual([400, expect.stringMatching(/^timestamp: .*milliseconds/)]);
  }
});
