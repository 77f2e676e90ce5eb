import { expect, test } from "vitest";
import { dump } from "../../../../../tests/harness/database.ts";
import { createWorld, MINUTE } from "../../../../../tests/harness/world.ts";

/** An Expo request is the one kind that asks D1 something first: whether it fits Expo's rate. */
async function whileBookingRate(times: number, trouble: (world) => void) {
  const world = await createWorld({ vars: { EXPO_URL: "https://expo.example.com" } });
  const app = await world.tenant();
  await app.ok("POST", "/subscriptions", { expoToken: "ExponentPushToken[phone]" });
  world.push.reply = { status: 200, body: '{"data":[{"status":"ok"}]}' };
  let left = times;
  world.limits.intercept = async ({ queries }, perform) => {
    if (queries?.some((query) => query.includes("expoPace")) && left-- > 0) await trouble(world);
    return perform();
  };
  const id = await app.notify();
  await world.settle();
  expect(left).toBeLessThan(0);
  return { world, deliveries: await app.deliveries(id) };
}

test("a sender that D1 held up past its lease leaves the push to the one that took over", async () => {
  const { world, deliveries } = await whileBookingRate(1, (world) => world.run(4 * MINUTE, { tick: MINUTE }));
  expect(world.push.requests).toHaveLength(1);
  expect(deliveries).toMatchObject([{ outcome: "sent", attempts: 1 }]);
});

test("a push that D1's failures kept from being tried spends no retry", async () => {
  const { deliveries } = await whileBookingRate(5, () => Promise.reject(new Error("D1 DB is overloaded")));
  expect(deliveries).toMatchObject([{ outcome: "sent", attempts: 1 }]);
});

test("a user who is erased while their batch is being sent stays erased, and the outcomes are recorded", async () => {
  const world = await createWorld();
  const app = await world.tenant();
  const [leaving, staying] = [await app.subscribe({ userId: "erasable" }), await app.subscribe({ userId: "ben" })];
  leaving.answer(() => app.ok("DELETE", "/users/erasable").then(() => 201));
  const id = await app.send();

  expect(JSON.stringify(await dump())).not.toContain("erasable");
  expect(await app.deliveries(id, "&userId=ben")).toMatchObject([{ subscriptionId: staying.id, outcome: "sent" }]);
  expect(await app.counts(id)).toMatchObject({ sent: 2 });
});

test("D1 going down for half a minute once a batch has been pushed repeats nothing", async () => {
  const world = await createWorld();
  const app = await world.tenant();
  const device = await app.subscribe();
  world.limits.intercept = async ({ to }, perform) => {
    if (to === "d1" && world.now < device.requests[0]?.at + MINUTE / 2) throw new Error("D1 DB is overloaded");
    return perform();
  };
  const id = await app.notify();
  await world.run(5 * MINUTE, { tick: MINUTE });

  expect(device.requests).toHaveLength(1);
  expect(await app.counts(id)).toMatchObject({ sent: 1 });
});

test("a click that was accepted while D1 is down for an hour is still counted", async () => {
  const world = await createWorld();
  const app = await world.tenant();
  const device = await app.subscribe();
  const id = await app.send();
  const backAt = world.now + 60 * MINUTE;
  world.expectsErrors = true;
  world.limits.intercept = async ({ to }, perform) => {
    if (to === "d1" && world.now < backAt) throw new Error("D1 DB is overloaded");
    return perform();
  };
  await world.request("POST", "/api/v1/receipts", { receipt: device.received()[0].shirase.receipt, event: "clicked" });
  await world.settle();

  expect(await app.counts(id)).toMatchObject({ clicked: 1 });
});
