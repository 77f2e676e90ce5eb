import { LIMITS } from "@shirase/contract/limits";
import { expect, test } from "vitest";
import { copyRows } from "../../../../tests/harness/crowd.ts";
import { findStored } from "../../../../tests/harness/database.ts";
import { HELLO, SITE } from "../../../../tests/harness/tenant.ts";
import { createWorld, DAY, HOUR } from "../../../../tests/harness/world.ts";

const SHIPPED = {
  title: "Order {{ vars.order }}",
  body: "For {{ user.name }}, by {{ vars.by }}",
  url: "/orders/{{ vars.order }}",
  vars: { by: "post" },
};
const ANA = { to: { userIds: ["ana"] } };

async function setUp() {
  const world = await createWorld();
  const app = await world.tenant();
  await app.ok("PUT", "/users/ana", { attributes: { name: "Ana", secret: "Hidden-Value" } });
  const device = await app.subscribe({ userId: "ana" });
  const save = (payload: object, label = "shipped") => app.ok("PUT", `/templates/${label}`, { payload });
  await save(SHIPPED);
  const later = new Date(world.now + HOUR).toISOString();
  return { world, app, device, save, later };
}

test("every kind of send names a template, and its own fields win", async () => {
  const { world, app, device, save } = await setUp();
  await save({ ...SHIPPED, ttl: 60, urgency: "low" });
  const order = (number: number) => ({ template: "shipped", vars: { order: number } });
  const { id } = await app.ok("POST", "/notify", { ...order(1), ...ANA, ttl: 90 });
  await world.drain();
  expect(device.received()[0].notification).toMatchObject({ body: "For Ana, by post", navigate: `${SITE}orders/1` });
  expect(["TTL", "Urgency"].map((name) => device.requests[0].headers.get(name))).toEqual(["90", "low"]);
  expect((await app.notification(id)).payload).toMatchObject({ ...SHIPPED, template: "shipped", vars: { order: 1 } });

  await app.ok("POST", "/notify", { ...order(2), title: "Own {{ vars.order }}" });
  await app.ok("POST", "/notify/batch", { endpoints: [device.endpoint], payload: order(3) });
  await app.ok("POST", "/notify/bulk", {
    messages: [
      { ...order(4), ...ANA },
      { ...HELLO, title: "{{ 5 }}", ...ANA },
    ],
  });
  await world.drain();
  expect(device.titles().sort()).toEqual(["Order 1", "Order 3", "Order 4", "Own 2", "{{ 5 }}"]);
});

test("a send keeps the template as it was, and its repeat gets the first response once that is gone", async () => {
  const { world, app, device, save, later } = await setUp();
  const send = (body: object, key: string) => app.ok("POST", "/notify", body, { headers: { "Idempotency-Key": key } });
  const [scheduled, single] = [{ sendAt: later }, ANA].map((more) => ({
    template: "shipped",
    vars: { order: 7 },
    ...more,
  }));
  const first = [await send(scheduled, "a"), await send(single, "b")];
  await save({ ...HELLO, title: "Changed" });
  await app.ok("DELETE", "/templates/shipped");
  expect([await send(scheduled, "a"), await send(single, "b")]).toEqual(first);
  await world.run(2 * HOUR, { tick: HOUR });
  expect(device.titles()).toEqual(["Order 7", "Order 7"]);
  expect((await app.api("POST", "/notify", single)).body).toMatchObject({
    code: "INVALID_INPUT",
    issues: [{ path: "template" }],
  });
});

test("a scheduled send's text, vars and template can be changed", async () => {
  const { world, app, device, later } = await setUp();
  const change = async (fields: object, body: object) =>
    app.api("PATCH", `/notifications/${await app.notify({ ...fields, sendAt: later })}`, body);
  await change({ vars: { a: 1 } }, { title: "A{{ vars.a }}" });
  await change({ title: "B{{ vars.a }}", vars: { a: 1 } }, { vars: { a: 2 } });
  await change({}, { title: "C{{ vars.a }}" });
  await change({}, { template: "shipped", vars: { order: 4 } });
  expect((await change({ vars: {} }, { title: "{{ a | nope }}" })).status).toBe(400);
  await world.run(2 * HOUR, { tick: HOUR });
  expect(device.titles().sort()).toEqual(["A1", "B2", "C{{ vars.a }}", "Hello", "Order 4"]);
});

test.each([
  [{ body: "Hi\n  {{ a | shout }}" }, "body", /unknown filter "shout" at line 2, column 3/],
  [{ body: "{% for a in (1..9) %}x{% endfor %}" }, "body", /tag "for" at line 1, column 1/],
  [{ title: "a {% include 'x' %}" }, "title", /tag "include" at line 1, column 3/],
  [{ title: "{% if a %}{% render 'x' %}{% endif %}" }, "title", /tag "render" at line 1, column 11/],
  [{ title: "{% assign a = b | raw %}" }, "title", /unknown filter "raw"/],
  [{ title: "Hi {{ user.name" }, "title", /not valid Liquid at line 1, column 4.*not closed/],
  [{ title: "{% if a %}".repeat(800) }, "title", /not valid Liquid/],
  [{ locales: { de: { title: "a", body: "{% if %}" } } }, "locales.de.body", /not valid Liquid/],
  [{ actions: [{ action: "a", title: "{{ a | b }}" }] }, "actions.0.title", /unknown filter/],
  [{ url: "javascript:{{ user.a }}" }, "url", /must be an https URL/],
  [{ body: "{{ a }}".repeat(1200) }, "body", /past 8192 characters/],
  [{ body: "{{ a }}", data: "x".repeat(4000) }, "body", /makes a push of/],
])("bad Liquid is refused with its place, wherever it is given (%#)", async (fields, path, message) => {
  const { app } = await setUp();
  const payload = { ...HELLO, ...fields, vars: {} };
  const requests = [
    ["PUT", "/templates/bad", { payload }, "payload."],
    ["POST", "/templates/preview", { payload }, "payload."],
    ["POST", "/notify", payload, ""],
    ["POST", "/notify/bulk", { messages: [{ ...payload, ...ANA }] }, "messages.0."],
    ["PUT", "/users/ana/reminders/bad", { time: "09:00", payload }, "payload."],
    ["PUT", "/schedules/bad", { time: "09:00", payload }, "payload."],
  ] as const;
  for (const [method, route, body, prefix] of requests) {
    const { issues } = (await app.api(method, route, body)).body;
    expect(issues, route).toEqual([{ path: prefix + path, message: expect.stringMatching(message) }]);
  }
});

test.each([
  [{ url: "{{ user.link }}" }, "INVALID_URL", "url"],
  [{ url: "{{ vars.link }}", vars: { link: "http://other.example.com" } }, "INVALID_URL", "url"],
  [{ title: undefined, vars: {} }, "MISSING_FIELDS", "title"],
  [{ vars: [] }, "INVALID_INPUT", "vars"],
  [{ vars: { a: "x".repeat(LIMITS.varsBytes) } }, "PAYLOAD_TOO_LARGE", "vars"],
  [{ template: "shipped", private: true }, "INVALID_INPUT", "private"],
])("a send is refused (%#)", async (fields, code, path) => {
  const { app } = await setUp();
  expect((await app.api("POST", "/notify", { ...HELLO, ...fields })).body).toMatchObject({ code, issues: [{ path }] });
});

test("another app's template is not found", async () => {
  const { world } = await setUp();
  const other = await world.tenant();
  expect((await other.api("POST", "/notify", { template: "shipped" })).status).toBe(400);
  expect((await other.api("POST", "/templates/preview", { payload: HELLO, userId: "ana" })).status).toBe(404);
});

test("reminders and schedules are rendered each time, and a template's category holds for them", async () => {
  const { world, app, device, save } = await setUp();
  await save({ ...SHIPPED, title: "{{ vars.order }} {{ user.name }}", category: "orders", ttl: 60 });
  const rule = (time: string, order: string) => ({
    time,
    timezone: "UTC",
    payload: { template: "shipped", vars: { order } },
  });
  expect(await app.ok("PUT", "/users/ana/reminders/a", rule("13:00", "R"))).toMatchObject({ category: "orders" });
  await app.ok("PUT", "/schedules/b", rule("14:00", "S"));
  await world.run(DAY / 2, { tick: HOUR });
  await app.ok("PUT", "/users/ana", { attributes: { name: "Anna" } });
  await app.ok("DELETE", "/templates/shipped");
  await app.ok("PATCH", "/schedules/b", { enabled: true });
  await world.run(DAY, { tick: HOUR });
  expect(device.titles()).toEqual(["R Ana", "S Ana", "R Anna", "S Anna"]);

  const { data: users } = await app.ok("GET", "/export/users");
  const other = await world.tenant();
  expect(await other.ok("POST", "/users/import", { users })).toMatchObject({ rejected: [] });
  expect((await other.ok("GET", "/export/users")).data[0].reminders).toEqual(users[0].reminders);

  const named = [{ id: "bo", reminders: [{ ...rule("09:00", "I"), label: "a" }] }];
  expect((await app.ok("POST", "/users/import", { users: named })).rejected).toMatchObject([
    { error: expect.stringContaining("reminders.0.payload.template") },
  ]);
  await save({ ...HELLO, inbox: true, private: true });
  expect((await app.api("PUT", "/schedules/b", rule("14:00", "S"))).body.error).toContain("is private");
  await save(SHIPPED);
  await app.ok("POST", "/users/import", { users: named });
  expect((await app.ok("GET", "/users/bo/reminders/a")).payload.title).toBe(SHIPPED.title);
});

test("a user cannot have Liquid rendered, and so cannot read their attributes", async () => {
  const { world, app, device } = await setUp();
  const payload = { title: "{{ user.secret }}", body: "b" };
  const put = (more: object) =>
    app.me("ana", "PUT", "/reminders/a", { time: "13:00", timezone: "UTC", payload: { ...payload, ...more } });
  expect((await put({ vars: {} })).body).toMatchObject({ issues: [{ path: "payload.vars" }] });
  expect((await put({ template: "shipped" })).body).toMatchObject({ issues: [{ path: "payload.template" }] });

  await app.ok("PUT", "/users/ana/reminders/a", { time: "13:00", payload: { template: "shipped" } });
  expect((await put({})).status).toBe(200);
  await world.run(DAY / 2, { tick: HOUR });
  expect(device.titles()).toEqual(["{{ user.secret }}"]);
  expect(
    (await app.api("POST", "/templates/preview", { payload, userId: "ana" }, { key: app.keys.subscribe })).status,
  ).toBe(403);
});

test("a preview shows what one person would get, and warns where there is no default", async () => {
  const { app, device } = await setUp();
  const preview = (body: object) => app.ok("POST", "/templates/preview", body);
  expect(await preview({ payload: { template: "shipped" }, vars: { order: "a/b" }, userId: "ana" })).toEqual({
    title: "Order a/b",
    body: "For Ana, by post",
    url: `${SITE}orders/a%2Fb`,
    warnings: ["user.name has no default in body, so it is empty wherever it is missing."],
  });
  const payload = {
    title: "{% if user.name %}{{ user.name | upcase }}{% endif %}",
    body: "{% assign a = 1 %}{{ a }}{{ user.city | default: 'here' }}{% if user.name %}{{ user.age }}{% endif %}{{ vars.x }}",
    locales: { de: { title: "Hallo", body: "Du" } },
  };
  const nobody = await preview({ payload });
  expect(nobody).toMatchObject({ title: "", url: null, skipped: "Its title came out empty for this person" });
  expect(nobody.warnings.map((warning) => warning.split(" ")[0])).toEqual(["user.age", "vars.x"]);
  expect(await preview({ payload, subscriptionId: device.id })).toMatchObject({ title: "ANA", body: "1here" });
  expect(await preview({ payload, userId: "ana", locale: "de-CH" })).toMatchObject({ title: "Hallo" });
  expect(device.requests).toEqual([]);
});

test.each([
  ["templates", LIMITS.templatesPerApp, { payload: HELLO }],
  ["drafts", LIMITS.draftsPerApp, { send: HELLO }],
])("an app has only so many %s, and can still change those", async (table, limit, body) => {
  const world = await createWorld();
  const app = await world.tenant();
  await app.ok("PUT", `/${table}/first`, body);
  await copyRows(world, table, limit - 1, { label: "'copy' || i" });
  expect((await app.api("PUT", `/${table}/more`, body)).body.error).toContain(`an app can have ${limit} ${table}`);
  await app.ok("PUT", `/${table}/first`, body);
  expect((await app.ok("GET", `/${table}?limit=1000`)).data).toHaveLength(limit);
});

test("a draft takes an unfinished send, and a stale save does not overwrite a newer one", async () => {
  const { app } = await setUp();
  const put = (send: object, revision: number) => app.api("PUT", "/drafts/a", { send, revision });
  const first = { title: "First", body: "", to: { topics: [] }, later: { field: null } };
  expect((await put(first, 0)).body).toMatchObject({ title: "First", send: first, revision: 1 });
  expect((await put(first, 0)).body).toMatchObject({ revision: 1 });
  expect((await put({ title: "Second" }, 1)).body).toMatchObject({ revision: 2 });
  expect((await put({ title: "Stale" }, 1)).status).toBe(409);
  expect((await app.ok("GET", "/drafts")).data).toMatchObject([{ label: "a", title: "Second" }]);
});

test("erasing a user takes them out of drafts, and deletes those that were for them alone", async () => {
  const { app, device } = await setUp();
  const drafts = {
    alone: { title: "Personal-Text", ...ANA },
    device: { title: "Personal-Text", endpoint: device.endpoint },
    except: { exceptUserIds: ["ana"], to: "unfinished", digest: { key: "k", actor: "ana" } },
    shared: { to: { userIds: ["ana", "bo"] } },
  };
  for (const [label, send] of Object.entries(drafts)) await app.ok("PUT", `/drafts/${label}`, { send });
  await app.ok("DELETE", "/users/ana");
  expect(await findStored('"ana"', "Personal-Text", device.endpoint)).toEqual([]);
  expect(await app.ok("GET", "/drafts/shared")).toMatchObject({ send: { to: { userIds: ["bo"] } }, revision: 2 });
});

test("a copy of a send never reaches more people than the send did", async () => {
  const { app, device, later } = await setUp();
  const copyOf = async (id: string) => (await app.ok("GET", `/notifications/${id}/copy`)).send;
  const [toDevice, toUser] = [await app.send({ endpoint: device.endpoint }), await app.send(ANA)];
  const where = { field: "locale", op: "eq", value: "de" };
  const scheduled = await app.notify({ template: "shipped", to: { where }, sendAt: later });
  expect((await copyOf(toDevice)).to).toEqual({ subscriptionIds: [device.id] });
  expect(await copyOf(scheduled)).toEqual({ ...SHIPPED, ...HELLO, ttl: 86_400, to: { where }, sendAt: later });

  await app.ok("DELETE", "/users/ana");
  for (const id of [toDevice, toUser]) expect((await app.api("POST", "/notify", await copyOf(id))).status).toBe(400);
});
