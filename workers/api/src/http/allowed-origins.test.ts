import { expect, test } from "vitest";
import { createWorld } from "../../../../tests/harness/world.ts";

const statusFrom = async (app, Origin: string) =>
  (await app.api("GET", "/vapid-public-key", undefined, { key: app.keys.subscribe, headers: { Origin } })).status;

test("a star allows a domain's subdomains, on that scheme and port, and nothing else", async () => {
  const app = await (await createWorld()).tenant();
  await app.ok("PATCH", `/apps/${app.id}`, { allowedOrigins: ["https://*.Example.com/", "https://*.b.example:8443"] });
  const expected = {
    "https://shop.example.com": 200,
    "https://a.shop.example.com": 200,
    "https://a.b.example:8443": 200,
    "https://example.com": 403,
    "https://notexample.com": 403,
    "https://shop.example.com.evil.example": 403,
    "http://shop.example.com": 403,
    "https://shop.example.com:8443": 403,
    "https://a.b.example": 403,
    null: 403,
  };
  for (const [origin, status] of Object.entries(expected)) expect(await statusFrom(app, origin), origin).toBe(status);
});

test("any other use of a star is refused, and matches nothing if it was stored earlier", async () => {
  const world = await createWorld();
  const app = await world.tenant();
  const hosts = ["*", "*.com", "*example.com", "a.*.com", "*.*.example.com", "example.*", "a*.example.com"];
  for (const origin of ["*", "*.example.com", "http://*.example.com", ...hosts.map((host) => `https://${host}`)]) {
    const { body } = await app.api("PATCH", `/apps/${app.id}`, { allowedOrigins: [origin] });
    expect(body, origin).toMatchObject({ code: "INVALID_URL", error: expect.stringMatching(/^allowedOrigins.0: /) });
  }
  await world.sql(`UPDATE apps SET settings = json_set(settings, '$.allowedOrigins', json('["https://*.com"]'))`);
  expect(await statusFrom(app, "https://example.com")).toBe(403);
});
