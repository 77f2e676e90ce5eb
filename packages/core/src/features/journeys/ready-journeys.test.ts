import { READY_JOURNEYS } from "@shirase/contract/ready-journeys";
import { expect, test } from "vitest";
import { SITE } from "../../../../../tests/harness/tenant.ts";
import { createWorld, DAY, HOUR, MINUTE } from "../../../../../tests/harness/world.ts";

async function start(name: string) {
  const world = await createWorld();
  const app = await world.tenant();
  await app.ok("PUT", `/journeys/${name}`, READY_JOURNEYS[name].definition);
  async function raise(name: string, userId: string, data?: object) {
    await app.ok("POST", "/events", { name, userId, data });
    await world.drain();
  }
  const pass = (time: number) => world.run(time, { tick: time });
  return { world, app, raise, pass };
}

test("abandoned cart reminds an hour and a day after the last change, until they buy", async () => {
  const { app, raise, pass } = await start("abandoned-cart");
  const [ana, bo] = [await app.subscribe({ userId: "ana" }), await app.subscribe({ userId: "bo" })];
  for (const userId of ["ana", "bo"]) await raise("cart_updated", userId);
  await pass(30 * MINUTE);
  await raise("cart_updated", "ana");
  await pass(30 * MINUTE);
  expect([ana.titles(), bo.titles()]).toEqual([[], ["You left something in your cart"]]);
  await raise("purchase", "bo");
  await pass(30 * MINUTE);
  await pass(23 * HOUR);
  expect([ana.titles().length, bo.titles().length]).toEqual([2, 1]);
});

test("win-back writes once, 30 days after the last purchase, and not to a recent visitor", async () => {
  const { world, app, raise, pass } = await start("win-back");
  const devices = [];
  for (const userId of ["gone", "buyer", "visitor"]) {
    devices.push(await app.subscribe({ userId }));
    await raise("purchase", userId);
  }
  const counts = () => devices.map((device) => device.titles().length);
  await pass(29 * DAY);
  expect(counts()).toEqual([0, 0, 0]);
  await raise("purchase", "buyer");
  const lastSeenAt = new Date(world.now).toISOString();
  await app.ok("POST", "/subscriptions", { ...devices[2].subscription, userId: "visitor", lastSeenAt });
  await pass(DAY);
  expect(counts()).toEqual([1, 0, 0]);
  await pass(29 * DAY);
  expect(counts()).toEqual([1, 1, 0]);
});

test("back in stock tells each person once of each product that they asked for", async () => {
  const { world, app, raise } = await start("back-in-stock");
  const [ana, bo] = [await app.subscribe({ userId: "ana" }), await app.subscribe({ userId: "bo" })];
  await raise("stock_requested", "ana", { productId: 1, name: "Tea", url: "/tea?size=2" });
  await raise("stock_requested", "ana", { productId: 2 });
  await raise("stock_requested", "bo", { productId: 3 });
  const events = ["ana", "bo"].flatMap((userId) =>
    ["1", "2", "1"].map((productId) => ({ name: "back_in_stock", userId, data: { productId } })),
  );
  await app.ok("POST", "/events/batch", { events });
  await world.drain();
  const shown = ana.received().map(({ notification }) => notification);
  expect(shown.map(({ title, navigate }) => [title, navigate]).sort()).toEqual([
    ["Tea is back in stock", new URL("/tea?size=2", SITE).href],
    ["What you asked for is back in stock", new URL(SITE).href],
  ]);
  expect(new Set(shown.map(({ tag }) => tag)).size).toBe(2);
  expect(bo.titles()).toEqual([]);
});

test("back in stock waits 90 days from the latest request", async () => {
  const { app, raise, pass } = await start("back-in-stock");
  const ana = await app.subscribe({ userId: "ana" });
  for (const days of [89, 2]) {
    await raise("stock_requested", "ana", { productId: 1, name: "Tea" });
    await pass(days * DAY);
  }
  await raise("back_in_stock", "ana", { productId: 1 });
  expect(ana.titles()).toEqual(["Tea is back in stock"]);
});
