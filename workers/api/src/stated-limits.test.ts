import { expect, test } from "vitest";
import { HELLO } from "../../../tests/harness/tenant.ts";
import { createWorld } from "../../../tests/harness/world.ts";

// The numbers are those of docs/api.md. They are written out, so that a change to LIMITS shows here.

const text = (length: number) => "a".repeat(length);
const list = (count: number, make = (index: number): unknown => `item-${index}`) =>
  Array.from({ length: count }, (_, index) => make(index));
const keyed = (keys: unknown[], value: unknown) => Object.fromEntries(keys.map((key) => [key, value]));
const languages = (count: number) => list(count, (index) => `en-${100 + index}`);

const send = (fields: object, headers = {}) => ["POST", "/notify", { ...HELLO, ...fields }, { headers }];
const user = (fields: object) => ["PUT", "/users/ana", fields];
const device = (fields: object) => ["POST", "/subscriptions", { expoToken: "ExponentPushToken[a]", ...fields }];
const padded = (path: string, body: object, bytes: number) => ["POST", path, JSON.stringify(body).padEnd(bytes)];

const SIZES: [what: string, limit: number, request: (size: number) => unknown[]][] = [
  ["a request", 2 ** 20, (size) => padded("/notify", HELLO, size)],
  ["an import", 4 * 2 ** 20, (size) => padded("/users/import", { users: [{ id: "ana" }] }, size)],
  ["an import's rows", 1000, (size) => ["POST", "/users/import", { users: list(size, (id) => ({ id: `${id}` })) }]],
  ["a URL", 2048, (size) => send({ url: "https://example.com/".padEnd(size, "a") })],
  ["a user id", 256, (size) => ["PUT", `/users/${text(size)}`, {}]],
  ["an eventKey", 256, (size) => send({ eventKey: text(size) })],
  ["a resource", 256, (size) => ["POST", `/resources/${text(size)}/revoke`, {}]],
  ["an Idempotency-Key", 256, (size) => send({}, { "Idempotency-Key": text(size) })],
  ["a tag", 128, (size) => user({ tags: [text(size)] })],
  ["a topic", 128, (size) => device({ topics: [text(size)] })],
  ["a category", 128, (size) => send({ category: text(size) })],
  ["a label", 128, (size) => ["PUT", `/users/ana/reminders/${text(size)}`, { time: "9:00", payload: HELLO }]],
  ["a deviceId", 128, (size) => device({ deviceId: text(size) })],
  ["exceptUserIds", 10_000, (size) => send({ exceptUserIds: list(size) })],
  ["tags", 50, (size) => user({ tags: list(size) })],
  ["categories", 50, (size) => user({ preferences: { categories: keyed(list(size), false) } })],
  ["locales", 50, (size) => send({ locales: keyed(languages(size), HELLO) })],
  ["onlyLocales", 50, (size) => send({ onlyLocales: languages(size) })],
  ["actions", 4, (size) => send({ actions: list(size, (index) => ({ action: `${index}`, title: "Go" })) })],
  ["vars", 16_384, (size) => send({ vars: { a: text(size - '{"a":""}'.length) } })],
  ["a language's Liquid", 8192, (size) => send({ body: "{{ a }}".padEnd(size, "a"), vars: {} })],
  ["a draft", 262_144, (size) => ["PUT", "/drafts/a", { send: { a: text(size - '{"a":""}'.length) } }]],
  ["a page", 1000, (size) => ["GET", `/notifications?limit=${size}`]],
];

test("each size is taken at its limit and refused just past it", async () => {
  const app = await (await createWorld()).tenant();
  for (const [what, limit, request] of SIZES) {
    expect.soft([400, 413], what).toContain((await app.api(...request(limit + 1))).status);
    expect.soft((await app.api(...request(limit))).status, what).toBeLessThan(300);
  }
});

const RULE = { time: "09:00", timezone: "UTC", payload: HELLO };

test.each([
  ["/keys", 100, () => ["POST", "/keys", { name: "Server", scope: "notify" }]],
  ["/webhooks", 10, () => ["POST", "/webhooks", { url: "https://hooks.example.com/", events: ["quota.warning"] }]],
  ["/segments", 100, (index) => ["PUT", `/segments/${index}`, { where: { tag: "a" } }]],
  ["/feeds", 10, (index) => ["PUT", `/feeds/${index}`, { url: "https://blog.example.com/", enabled: false }]],
  ["/schedules", 100, (index) => ["PUT", `/schedules/${index}`, RULE]],
  ["/users/ana/reminders", 50, (index) => ["PUT", `/users/ana/reminders/${index}`, RULE]],
])("%s holds %i and no more", async (path, limit, add) => {
  const app = await (await createWorld()).tenant();
  const count = async () => (await app.ok("GET", `${path}?limit=1000`)).data.length;
  for (let index = await count(); index < limit; index++) await app.ok(...add(index));

  expect(await app.api(...add(limit))).toMatchObject({
    status: 400,
    body: { error: expect.stringContaining(`${limit}`) },
  });
  expect(await count()).toBe(limit);
});
