import { expect, test } from "vitest";
import { findStored } from "../../../../tests/harness/database.ts";
import { createWorld } from "../../../../tests/harness/world.ts";

async function afterErasure() {
  const world = await createWorld();
  const app = await world.tenant();
  const [anas, bens] = [world.push.device(), world.push.device()];
  const subscriptions = [
    { ...anas.subscription, userId: "erasable" },
    { ...bens.subscription, userId: "ben" },
  ];
  const importFile = (tenant = app, dryRun = false) =>
    tenant.ok("POST", "/subscriptions/import", { subscriptions, dryRun });
  await importFile();
  await app.ok("DELETE", "/users/erasable");
  const asPage = (fields) =>
    app.ok("POST", "/subscriptions", { ...anas.subscription, ...fields }, { key: app.keys.subscribe });
  return { world, app, anas, importFile, asPage, left: () => findStored("erasable", anas.endpoint) };
}

const LEFT_OUT = { created: 0, rejected: [{ index: 0, code: "CONFLICT", error: expect.stringContaining("erased") }] };

test("importing the files again leaves an erased user out, of this app only", async () => {
  const { world, app, importFile, left } = await afterErasure();
  expect(await importFile(app, true)).toMatchObject(LEFT_OUT);
  expect(await importFile()).toMatchObject({ ...LEFT_OUT, unchanged: 1 });
  const users = [{ id: "erasable", tags: ["vip"] }, { id: "ben" }];
  expect(await app.ok("POST", "/users/import", { users })).toMatchObject(LEFT_OUT);
  const subscriptions = [{ ...world.push.device().subscription, userId: "erasable" }];
  expect(await app.ok("POST", "/subscriptions/import", { subscriptions })).toMatchObject(LEFT_OUT);
  expect(await left()).toEqual([]);
  expect(await importFile(await world.tenant())).toMatchObject({ created: 2 });
});

test("they stay out after the master key and the identity secret have been rotated", async () => {
  const { world, app, importFile } = await afterErasure();
  const rotated = { ...world.env, MASTER_KEY: "another master key, also for tests only" };
  world.env = { ...rotated, PREVIOUS_MASTER_KEY: world.env.MASTER_KEY };
  await world.cron();
  world.env = rotated;
  await app.ok("POST", `/apps/${app.id}/identity-secret/rotate`);
  expect(await importFile()).toMatchObject(LEFT_OUT);
});

test("a page's resync does not bring them back, and their own request does", async () => {
  const { app, anas, importFile, asPage, left } = await afterErasure();
  const userToken = await app.token("erasable");
  expect(await asPage({ resync: true, userToken })).toMatchObject({ inactiveReason: "unsubscribed", userId: null });
  expect(await left()).toEqual([]);

  expect(await asPage({ userToken })).toMatchObject({ status: "active", userId: "erasable" });
  expect(await asPage({ resync: true })).toMatchObject({ status: "active" });
  expect(await importFile()).toMatchObject({ rejected: [] });
  await app.send();
  expect(anas.titles()).toEqual(["Hello"]);
});
