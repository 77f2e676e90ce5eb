import { expect, test } from "vitest";
import { furnishedTenant } from "../../../tests/harness/furnished.ts";
import { createWorld, HOUR } from "../../../tests/harness/world.ts";

test("what a suspended team stops stays stopped once the suspension is lifted", async () => {
  const world = await createWorld();
  const app = await furnishedTenant(world, "own");
  const id = await app.notify({ sendAt: new Date(world.now + HOUR).toISOString() });
  const webhook = app.fill("/webhooks/:id");
  await world.sql("UPDATE teamStates SET suspendedAt = 1");

  await app.ok("POST", `/notifications/${id}/cancel`);
  expect((await app.ok("PATCH", webhook, { enabled: false })).enabled).toBe(false);
  const preferences = { pausedUntil: "2030-01-01T00:00:00.000Z" };
  expect((await app.me(app.userId, "PUT", "", { preferences })).body).toMatchObject({ preferences });
  for (const [method, path, body] of [
    ["PATCH", webhook, { enabled: true }],
    ["PATCH", webhook, { enabled: false, url: "https://other.example.com/" }],
    ["PUT", app.fill("/users/:userId"), { preferences, tags: ["a"] }],
  ]) {
    expect((await app.api(method, path, body)).body.code).toBe("TEAM_SUSPENDED");
  }

  await world.sql("UPDATE teamStates SET suspendedAt = NULL");
  await world.run(2 * HOUR);
  expect(await app.notification(id)).toMatchObject({ status: "canceled", counts: { sent: 0 } });
});
