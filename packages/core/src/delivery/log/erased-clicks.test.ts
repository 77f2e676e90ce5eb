import { expect, test } from "vitest";
import { findStored } from "../../../../../tests/harness/database.ts";
import { createWorld } from "../../../../../tests/harness/world.ts";

test("a click that is being counted while its user is erased does not bring their id back", async () => {
  const world = await createWorld();
  const app = await world.tenant();
  await app.ok("POST", "/webhooks", { url: "https://hooks.example.com/", events: ["notification.clicked"] });
  const device = await app.subscribe({ userId: "erasable" });
  const id = await app.send({ to: { userIds: ["erasable"] }, inbox: true });
  await world.request("POST", "/api/v1/receipts", { receipt: device.received()[0].shirase.receipt, event: "clicked" });

  const { intercept } = world.limits;
  world.limits.intercept = async (_call, perform) => {
    const result = await perform();
    if (!JSON.stringify(result ?? null).includes("erasable")) return result;
    world.limits.intercept = intercept;
    await app.ok("DELETE", "/users/erasable");
    return result;
  };
  await world.drain();

  expect((await app.api("GET", "/users/erasable")).status).toBe(404);
  expect((await app.counts(id)).clicked).toBe(1);
  expect(await findStored("erasable")).toEqual([]);
});
