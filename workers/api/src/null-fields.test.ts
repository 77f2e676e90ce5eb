import { SignJWT } from "jose";
import { expect, test } from "vitest";
import { HELLO } from "../../../tests/harness/tenant.ts";
import { createWorld } from "../../../tests/harness/world.ts";
import { OPENAPI } from "./openapi/document.ts";

const nulls = (...names: string[]) => Object.fromEntries(names.map((name) => [name, null]));

test("null for a field that cannot be cleared means that it is left out", async () => {
  const world = await createWorld();
  const app = await world.tenant();
  const device = await app.subscribe({ userId: "a", topics: ["news"], timezone: "Asia/Tokyo" });
  const unset = nulls("url", "icon", "ttl", "urgency", "locales", "sendAt", "localTime", "category", "inbox");
  const actions = [{ action: "a", title: "A", url: null }];

  await app.send({ ...unset, actions, data: { kept: null } });
  await app.ok("POST", "/notify/bulk", { messages: [{ ...HELLO, ...unset, to: { userIds: ["a"] } }] });
  await world.drain();
  expect(device.received()).toHaveLength(2);
  expect(JSON.stringify(device.received()[0])).toContain('"kept":null');

  const preview = { time: "09:00", timezone: "UTC", ...nulls("days", "count") };
  expect((await app.ok("POST", "/schedules/preview", preview)).occurrences).toHaveLength(5);

  await app.ok("POST", "/subscriptions", { ...device.subscription, ...nulls("topics", "timezone") });
  expect(await app.ok("GET", `/subscriptions/${device.id}`)).toMatchObject({ topics: ["news"], timezone: null });
});

test("an import row takes nulls and a number as its user's id", async () => {
  const world = await createWorld();
  const app = await world.tenant();
  await app.subscribeMany(1, () => ({ userId: 42, ...nulls("tags", "createdAt", "expoToken", "format") }));
  const reminders = [{ label: "a", time: "09:00", days: null, payload: { ...HELLO, url: null } }];
  const users = [{ id: 42, userId: null, tags: null, reminders }];
  expect(await app.ok("POST", "/users/import", { users })).toMatchObject({ updated: 1, rejected: [] });
});

test.each([
  ["/notify", { ...HELLO, endpoint: null }, "endpoint"],
  ["/notify", { ...HELLO, to: null }, "to"],
  ["/notify", { ...HELLO, to: { userIds: null, topics: ["a"] } }, "to.userIds"],
  ["/notify", { ...HELLO, to: { userIds: ["a"], topics: null } }, "to.topics"],
  ["/notify", { ...HELLO, to: { tags: { all: null, none: ["a"] } } }, "to.tags.all"],
  ["/notify", { ...HELLO, exceptUserIds: null }, "exceptUserIds"],
  ["/notify", { ...HELLO, onlyLocales: null }, "onlyLocales"],
  ["/resources/a/revoke", { userIds: null }, "userIds"],
  ["/notify", { ...HELLO, title: null }, "title"],
  ["/notify", { ...HELLO, too: null }, "too"],
  ["/notify", { ...HELLO, locales: { ja: null } }, "locales.ja"],
  ["/notify", { ...HELLO, to: { userIds: [1.5] } }, "to.userIds.0"],
  ["/notify", { ...HELLO, to: { userIds: [2 ** 53] } }, "to.userIds.0"],
])("POST %s %j is refused", async (path, body, field) => {
  const app = await (await createWorld()).tenant();
  expect(await app.api("POST", path, body)).toMatchObject({ status: 400, body: { issues: [{ path: field }] } });
});

test("a whole number names the same user as its digits do, also in a token", async () => {
  const world = await createWorld();
  const app = await world.tenant();
  const userToken = await new SignJWT({ sub: 42, exp: world.now / 1000 + 60 })
    .setProtectedHeader({ alg: "HS256" })
    .sign(new TextEncoder().encode(app.identitySecret));
  const devices = [await app.subscribe({ userId: "42" }), await app.subscribe({ userToken }), await app.subscribe()];
  await app.send({ to: { userIds: [42] } });
  await app.send({ exceptUserIds: [42] });
  await app.send({ exceptUserIds: [42] });
  expect(devices.map((device) => device.received().length)).toEqual([1, 1, 2]);
});

test("the OpenAPI document shows where null and numbers are taken", () => {
  const { url, endpoint, to } = OPENAPI.components.schemas.Notify.properties;
  expect(url.anyOf).toMatchObject([{ type: "string" }, { type: "null" }]);
  expect(JSON.stringify([endpoint, to])).not.toContain('"null"');
  expect(to.properties.userIds.items).toMatchObject({ type: ["string", "integer"], maxLength: 256 });
});
