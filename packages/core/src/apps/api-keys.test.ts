import { expect, test } from "vitest";
import { createWorld, HOUR } from "../../../../tests/harness/world.ts";

test("a key works until it expires, and then says so", async () => {
  const world = await createWorld();
  const app = await world.tenant();
  const make = (at: number) =>
    app.api("POST", "/keys", { name: "Brief", scope: "notify", expiresAt: new Date(at).toISOString() });
  expect((await make(world.now)).body.error).toBe("expiresAt: must be in the future");
  const { key, expiresAt } = (await make(world.now + HOUR)).body;
  const use = () => world.request("GET", "/api/v1/stats", undefined, { Authorization: `Bearer ${key}` });
  world.advance(HOUR - 1);
  expect((await use()).status).toBe(200);
  world.advance(1);
  expect((await use()).body).toMatchObject({ code: "INVALID_API_KEY", error: expect.stringContaining(expiresAt) });
});
