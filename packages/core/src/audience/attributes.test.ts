import { expect, test } from "vitest";
import { dump } from "../../../../tests/harness/database.ts";
import { createWorld, DAY, HOUR } from "../../../../tests/harness/world.ts";

const numbered = (count: number, value: unknown, prefix = "a") =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [prefix + index, value]));

async function start() {
  const world = await createWorld();
  const app = await world.tenant();
  const visit = (body: object, country = "DE") =>
    app.api("POST", "/subscriptions", body, { key: app.keys.subscribe, headers: { "CF-IPCountry": country } });
  const read = (id: string) => app.ok("GET", `/subscriptions/${id}`);
  return { world, app, visit, read };
}

test("a user's attributes keep their types, are merged, and null removes one", async () => {
  const { app } = await start();
  const attributes = { plan: "pro", age: 0.1, zip: "01234", paid: false, 'a."b': "", constructor: 1 };
  expect((await app.ok("PUT", "/users/ana", { attributes })).attributes).toEqual(attributes);
  await app.ok("PUT", "/users/ana", { attributes: { plan: null, age: 31, absent: null } });
  const { plan, ...rest } = attributes;
  expect((await app.ok("PUT", "/users/ana", { locale: "de" })).attributes).toEqual({ ...rest, age: 31 });
});

test("a bad attribute is refused with its place, and nothing changes", async () => {
  const { app } = await start();
  await app.ok("PUT", "/users/ana", { attributes: numbered(50, "x".repeat(256)) });
  const before = await dump();
  for (const [attributes, error] of [
    [{ a0: ["list"] }, "attributes.a0: must be text, a number, true or false"],
    [{ a0: "x".repeat(257) }, "attributes.a0: must have at most 256 characters"],
    [{ "": 1 }, "must not be empty"],
    [{ another: 1 }, "attributes: would come to 51"],
    [numbered(5000, 1), "attributes: must have at most 50"],
  ]) {
    const { status, body } = await app.api("PUT", "/users/ana", { attributes });
    expect.soft([status, body.error]).toEqual([400, expect.stringContaining(error)]);
  }
  expect(await dump()).toEqual(before);
  await app.ok("PUT", "/users/ana", { attributes: { a0: null, another: 1 } });
});

test("a user neither sees nor sets their own attributes and tags", async () => {
  const { app } = await start();
  await app.ok("PUT", "/users/ana", { attributes: { risk: "high" } });
  for (const response of [await app.me("ana", "GET"), await app.me("ana", "PUT", "", { locale: "de" })]) {
    expect(response.body).toMatchObject({ id: "ana" });
    expect(response.body).not.toHaveProperty("attributes");
  }
  for (const body of [{ attributes: { risk: null } }, { addTags: ["vip"] }, { removeTags: ["banned"] }])
    expect((await app.me("ana", "PUT", "", body)).body.code).toBe("INSUFFICIENT_SCOPE");
});

test("tags that are added at once all hold, and sends follow them", async () => {
  const { app, read } = await start();
  const device = await app.subscribe({ userId: "ana", tags: ["old"] });
  await Promise.all([
    ...["a", "b", "c"].map((tag) => app.ok("PUT", "/users/ana", { addTags: [tag] })),
    ...["x", "y"].map((tag) => app.ok("PATCH", `/subscriptions/${device.id}`, { addTags: [tag], removeTags: ["old"] })),
  ]);
  expect((await app.ok("PUT", "/users/ana", { removeTags: ["b"] })).tags.sort()).toEqual(["a", "c"]);
  expect((await read(device.id)).tags.sort()).toEqual(["x", "y"]);
  for (const tag of ["a", "b", "x", "old"]) await app.send({ title: tag, to: { tags: { any: [tag] } } });
  expect(device.titles()).toEqual(["a", "x"]);
  for (const body of [{ addTags: Object.keys(numbered(49, 1)) }, { addTags: ["a"], removeTags: ["a"] }])
    expect((await app.api("PUT", "/users/ana", body)).status).toBe(400);
});

test("an edit neither revives a device nor moves its user to its zone", async () => {
  const { app } = await start();
  const old = await app.subscribe({ userId: "ana", timezone: "Asia/Tokyo" });
  await app.subscribe({ userId: "ana", timezone: "Europe/Paris" });
  await app.ok("DELETE", `/subscriptions/${old.id}`);
  const edit = { attributes: { theme: "dark" }, topics: ["news"] };
  expect(await app.ok("PATCH", `/subscriptions/${old.id}`, edit)).toMatchObject({ ...edit, status: "inactive" });
  expect((await app.ok("GET", "/users/ana")).deviceTimezone).toBe("Europe/Paris");
});

test("a page sets its own device's attributes, which follow it to a new subscription", async () => {
  const { world, app, visit, read } = await start();
  const first = { ...world.push.device().subscription, deviceId: "phone" };
  const { id } = (await visit({ ...first, attributes: { theme: "dark" } })).body;
  const stranger = { ...world.push.device().subscription, endpoint: first.endpoint };
  expect((await visit({ ...stranger, attributes: { theme: "none" } })).status).toBe(403);
  for (const field of [{ country: "FR" }, { lastSeenAt: "2027-01-01T00:00:00Z" }])
    expect((await visit({ ...first, ...field })).status).toBe(403);
  expect((await visit({ ...first, attributes: numbered(20, "x".repeat(256)) })).body.error).toMatch(
    /^attributes: .*4096/,
  );

  const renewed = (await visit({ ...world.push.device().subscription, deviceId: "phone" }, "XX")).body;
  expect(await read(renewed.id)).toMatchObject({ attributes: { theme: "dark" }, country: "DE" });
  expect((await read(id)).attributes).toEqual({});
  expect((await app.api("PATCH", `/subscriptions/${id}`, { addTags: ["lost"] })).status).toBe(409);
});

test("visits fill in the country and the last visit, with one write a day", async () => {
  const { world, visit, read } = await start();
  const { subscription } = world.push.device();
  const { id } = (await visit(subscription)).body;
  const first = await read(id);
  expect(first).toMatchObject({ country: "DE", lastSeenAt: "2027-03-10T12:00:00.000Z" });
  const before = (await dump()).subscriptions;
  world.advance(23 * HOUR);
  await visit(subscription, "FR");
  expect((await dump()).subscriptions).toEqual(before);
  world.advance(HOUR);
  await visit(subscription, "FR");
  expect(await read(id)).toEqual({ ...first, country: "FR", lastSeenAt: "2027-03-11T12:00:00.000Z" });
});

test("a server's own request is no visit, and the last visit that it gives only moves forward", async () => {
  const { world, app, read } = await start();
  const { subscription } = world.push.device();
  const post = async (fields = {}) =>
    read(
      (await app.ok("POST", "/subscriptions", { ...subscription, ...fields }, { headers: { "CF-IPCountry": "US" } }))
        .id,
    );
  expect(await post()).toMatchObject({ country: null, lastSeenAt: null });
  const seen = { country: "JP", lastSeenAt: "2027-03-01T00:00:00.000Z" };
  expect(await post({ ...seen, country: "jp" })).toMatchObject(seen);
  expect(await post({ lastSeenAt: "2026-01-01T00:00:00Z" })).toMatchObject(seen);
  expect((await post({ lastSeenAt: "2099-01-01T00:00:00Z" })).lastSeenAt).toBe("2027-03-10T12:00:00.000Z");
});

test("an export brings attributes, country and times to another app", async () => {
  const { world, app } = await start();
  const times = { lastSeenAt: "2027-03-01T00:00:00.000Z", lastClickedAt: "2027-02-01T00:00:00.000Z" };
  const fields = { userId: "ana", attributes: { n: 1, s: "1" }, country: "JP", ...times };
  await app.ok("POST", "/subscriptions/import", { subscriptions: [{ expoToken: "ExponentPushToken[a]", ...fields }] });
  await app.ok("PUT", "/users/ana", { attributes: { vip: true } });
  world.advance(DAY);
  const other = await world.tenant();
  for (const kind of ["users", "subscriptions"])
    await other.ok("POST", `/${kind}/import`, { [kind]: (await app.ok("GET", `/export/${kind}`)).data });
  expect((await other.ok("GET", "/subscriptions")).data).toMatchObject([fields]);
  expect((await other.ok("GET", "/users/ana")).attributes).toEqual({ vip: true });
});

test("attributes count against the team's storage until they are removed", async () => {
  const { app } = await start();
  const device = await app.subscribe({ userId: "ana" });
  const stored = async () => (await app.stats()).usage.storage.used;
  const setAll = async (value: unknown) => {
    await app.ok("PUT", "/users/ana", { attributes: numbered(10, value) });
    await app.ok("PATCH", `/subscriptions/${device.id}`, { attributes: numbered(10, value) });
  };
  const before = await stored();
  await setAll("x".repeat(200));
  expect(await stored()).toBeGreaterThan(before + 4000);
  await setAll(null);
  expect(await stored()).toBe(before);
});

test("the names in use are listed with their types, up to 200 of a kind", async () => {
  const { app } = await start();
  await app.subscribe({ attributes: { dark: true, since: "2027-01-01T00:00:00Z" } });
  await app.ok("PUT", "/users/ana", { attributes: { age: 3, plan: "pro" } });
  await app.ok("POST", "/events", { name: "purchase", userId: "ana" });
  expect(await app.ok("GET", "/attributes")).toEqual({
    user: [
      { name: "age", type: "number" },
      { name: "plan", type: "string" },
    ],
    device: [
      { name: "dark", type: "boolean" },
      { name: "since", type: "time" },
    ],
    events: ["purchase"],
  });
  for (const id of "abcde") await app.ok("PUT", `/users/${id}`, { attributes: numbered(50, 1, id) });
  expect((await app.ok("GET", "/attributes")).user).toHaveLength(200);
});
