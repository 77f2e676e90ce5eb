import { expect, test } from "vitest";
import { createWorld } from "../../../../../tests/harness/world.ts";

test("skipped deliveries are counted by reason, the most common first, for their own app alone", async () => {
  const world = await createWorld();
  const [app, other] = [await world.tenant(), await world.tenant()];
  await app.ok("PATCH", `/apps/${app.id}`, { caps: [{ max: 1, per: 3600 }] });
  await app.subscribeMany(2);
  const first = await app.send();
  await app.subscribe();
  await app.subscribe({ preferences: { categories: { offers: false } } });
  const second = await app.send({ category: "offers" });

  expect(await app.ok("GET", `/notifications/${first}/skipped`)).toEqual({ data: [], sampled: false });
  expect(await app.ok("GET", `/notifications/${second}/skipped`)).toMatchObject({
    data: [
      { code: "frequency_cap", count: 2, fix: expect.stringContaining("bypassCaps") },
      { code: "category_off", count: 1, reason: "The person has turned this category off" },
    ],
    sampled: false,
  });
  expect((await other.api("GET", `/notifications/${second}/skipped`)).status).toBe(404);
});
