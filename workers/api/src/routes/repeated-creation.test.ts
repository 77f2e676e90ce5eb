import { expect, test } from "vitest";
import { createWorld } from "../../../../tests/harness/world.ts";

const ONCE = { headers: { "Idempotency-Key": "one" } };

test("a repeated request gives the webhook that it made, with its secret", async () => {
  const world = await createWorld();
  const [app, other] = [await world.tenant(), await world.tenant()];
  const hook = { url: "https://hooks.example.com/", events: ["notification.done"] };
  const create = (tenant = app, body = hook) => tenant.ok("POST", "/webhooks", body, ONCE);

  const [first, twin] = await Promise.all([create(), create()]);
  world.advance(1000);
  expect([twin, await create()]).toEqual([first, first]);
  expect((await app.ok("GET", "/webhooks")).data).toHaveLength(1);
  expect((await create(other)).secret).not.toBe(first.secret);
  expect((await create(app, { ...hook, url: "https://hooks.example.com/b" })).id).not.toBe(first.id);
});
