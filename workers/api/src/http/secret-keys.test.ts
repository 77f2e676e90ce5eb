import { expect, test } from "vitest";
import { createWorld } from "../../../../tests/harness/world.ts";

test("made-up keys and /healthz are limited before D1, and a working key from the same address is not", async () => {
  const world = await createWorld();
  const app = await world.tenant();
  const revoked = await app.ok("POST", "/keys", { name: "Old", scope: "notify" });
  let overLimit = false;
  world.env = { ...world.env, IP_LIMITER: { limit: async () => ({ success: !overLimit }) } };
  const withKey = (key: string) => app.api("GET", "/stats", undefined, { key });
  await withKey(revoked.key);
  await app.ok("DELETE", `/keys/${revoked.id}`);
  expect((await withKey(revoked.key)).status).toBe(401);

  overLimit = true;
  for (const request of [
    () => withKey("sk_made-up"),
    () => withKey(revoked.key),
    () => world.request("GET", "/healthz"),
  ]) {
    expect((await request()).body.code).toBe("RATE_LIMITED");
    expect(world.limits.invocations.at(-1).used.queries).toBeUndefined();
  }
  expect((await withKey(app.keys.full)).status).toBe(200);
});
