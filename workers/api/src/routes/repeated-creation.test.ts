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

test("a repeated request makes no second key, and names the first until that is revoked", async () => {
  const world = await createWorld();
  const app = await world.tenant();
  const create = () => app.api("POST", "/keys", { name: "Server", scope: "notify" }, ONCE);

  const { id, key, hint } = (await create()).body;
  world.advance(1000);
  expect((await create()).body).toMatchObject({ code: "CONFLICT", error: expect.stringContaining(hint) });
  expect((await app.ok("GET", "/keys")).data.filter(({ name }) => name === "Server")).toHaveLength(1);
  await app.ok("GET", "/stats", undefined, { key });
  await app.ok("DELETE", `/keys/${id}`);
  expect((await create()).status).toBe(201);
});
