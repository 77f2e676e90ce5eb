import { expect, test } from "vitest";
import { createWorld } from "../../../../tests/harness/world.ts";

async function loggedIn() {
  const world = await createWorld();
  const app = await world.tenant();
  const device = await app.subscribe({ userId: "ana", deviceId: "phone" });
  const asPage = (fields) =>
    app.api("POST", "/subscriptions", { ...device.subscription, ...fields }, { key: app.keys.subscribe });
  return { world, app, device, asPage };
}

test("of userId and userToken, the one that is null gives way to the other", async () => {
  const { app, device, asPage } = await loggedIn();
  const asServer = (fields) => app.api("POST", "/subscriptions", { ...device.subscription, ...fields });
  const userToken = await app.token("cy");

  expect((await asServer({ userId: 42, userToken: null })).body).toMatchObject({ userId: "42" });
  expect((await asPage({ userId: null, userToken })).body).toMatchObject({ userId: "cy" });
  expect((await asPage({ userId: "ana", userToken: null })).body.code).toBe("INSUFFICIENT_SCOPE");
  expect((await asServer({ userId: "ana", userToken })).body.code).toBe("INVALID_INPUT");
  expect((await asPage({ userId: null, userToken: null })).body).toMatchObject({ userId: null });
});

test("a suspended team's device can pause, leave a topic and log out, and that outlasts the suspension", async () => {
  const { world, app, device, asPage } = await loggedIn();
  await asPage({ topics: ["news"] });
  await world.changeTeam(app.teamId, { suspended: true });
  const sync = { deviceId: "phone", resync: true, format: "declarative", locale: null, browserLocale: "en" };
  const preferences = { pausedUntil: "2030-01-01T00:00:00.000Z" };

  for (const choice of [{ preferences }, { topics: [] }, { userToken: null }]) {
    expect((await asPage({ ...sync, ...choice })).status).toBe(200);
  }
  await world.changeTeam(app.teamId, { suspended: false });
  expect(await app.ok("GET", `/subscriptions/${device.id}`)).toMatchObject({ userId: null, topics: [], preferences });
});

test("a suspended team gains no device, and tags none", async () => {
  const { world, app, device } = await loggedIn();
  const left = await app.subscribe();
  await app.ok("DELETE", `/subscriptions/${left.id}`);
  await world.changeTeam(app.teamId, { suspended: true });

  for (const body of [
    { ...world.push.device().subscription, userToken: null },
    { ...left.subscription, preferences: {} },
    { ...device.subscription, preferences: {}, tags: ["a"] },
    { ...device.subscription, userId: "ben" },
    device.subscription,
  ]) {
    expect((await app.api("POST", "/subscriptions", body)).body.code).toBe("TEAM_SUSPENDED");
  }
});
