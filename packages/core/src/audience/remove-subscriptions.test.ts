import { expect, test } from "vitest";
import { createWorld } from "../../../../tests/harness/world.ts";

const MADE_UP = { to: { tags: { none: ["real"] } } };

test("removal counts first, frees the plan, works while suspended and leaves everyone else", async () => {
  const world = await createWorld();
  const [app, neighbour] = [await world.tenant({ plan: "free" }), await world.tenant()];
  await neighbour.subscribe();
  await app.subscribeMany(1000, (index) => (index % 100 ? {} : { tags: ["real"] }));
  const remove = (fields = {}) => app.ok("POST", "/subscriptions/remove", { ...MADE_UP, ...fields });
  const active = async (tenant) => (await tenant.stats()).activeSubscribers;

  expect([await remove({ dryRun: true }), await active(app)]).toEqual([{ removed: 990, nextCursor: null }, 1000]);
  await world.changeTeam(app.teamId, { suspended: true });
  expect([(await remove()).removed, (await remove()).removed]).toEqual([990, 0]);
  await world.changeTeam(app.teamId, { suspended: false });
  await app.subscribe();
  expect([await active(app), await active(neighbour)]).toEqual([11, 1]);
});

test("a removal that is too large for one request goes on from its cursor", async () => {
  const world = await createWorld();
  const app = await world.tenant();
  for (let hook = 0; hook < 10; hook++)
    await app.ok("POST", "/webhooks", { url: `https://${hook}.example.com/`, events: ["subscription.deactivated"] });
  await app.subscribeMany(1010);
  const first = await app.ok("POST", "/subscriptions/remove", MADE_UP);
  const second = await app.ok("POST", "/subscriptions/remove", { ...MADE_UP, cursor: first.nextCursor });
  expect([first.removed, second]).toEqual([1000, { removed: 10, nextCursor: null }]);
});

test.each([{}, { to: null }, { to: {} }, { to: { userIds: [] } }])("%j does not mean everyone", async (body) => {
  const app = await (await createWorld()).tenant();
  await app.subscribe();
  expect((await app.api("POST", "/subscriptions/remove", body)).status).toBe(400);
  expect((await app.stats()).activeSubscribers).toBe(1);
});
