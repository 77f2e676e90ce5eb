import { expect, test } from "vitest";
import { dump, findStored } from "../../../../../tests/harness/database.ts";
import { createWorld, DAY } from "../../../../../tests/harness/world.ts";

const many = (count: number, event: object) => ({ events: Array.from({ length: count }, () => event) });

async function start(plan = "pro") {
  const world = await createWorld();
  const app = await world.tenant({ plan });
  await app.ok("PATCH", `/apps/${app.id}`, { publicEvents: ["viewed"] });
  const fromPage = (body: object, headers = {}) =>
    app.api("POST", "events" in body ? "/events/batch" : "/events", body, { key: app.keys.subscribe, headers });
  const eventsOf = async (path: string) => (await app.ok("GET", `${path}/events`)).data;
  return { world, app, fromPage, eventsOf };
}

const proofOf = ({ subscription }) => ({ endpoint: subscription.endpoint, auth: subscription.auth });

test("an event is its user's, also when a device is named, and makes a new user", async () => {
  const { app, eventsOf } = await start();
  const [own, anonymous] = [await app.subscribe({ userId: "ana" }), await app.subscribe()];
  const order = { name: "purchase", id: "7", data: { items: [1, "two"] }, value: 12.5 };
  const response = await app.api("POST", "/events", { ...order, subscriptionId: own.id, currency: "eur" });
  expect([response.status, response.body]).toEqual([202, { accepted: 1, repeated: 0 }]);
  const events = [
    { name: "a", userId: 42, value: 0 },
    { name: "b", subscriptionId: anonymous.id },
  ];
  await app.ok("POST", "/events/batch", { events });

  expect(await eventsOf("/users/ana")).toMatchObject([{ ...order, userId: "ana", currency: "EUR" }]);
  expect(await eventsOf(`/subscriptions/${own.id}`)).toEqual(await eventsOf("/users/ana"));
  expect(await eventsOf("/users/42")).toMatchObject([{ name: "a", value: 0, currency: "USD" }]);
  expect(await eventsOf(`/subscriptions/${anonymous.id}`)).toMatchObject([{ name: "b", subscriptionId: anonymous.id }]);
  await app.ok("GET", "/users/42");
});

test("a repeated id counts once: in a batch, later, and at the same moment", async () => {
  const { app, eventsOf } = await start();
  const event = (id: string) => ({ name: "purchase", userId: "ana", id });
  expect(await app.ok("POST", "/events/batch", many(3, event("a")))).toEqual({ accepted: 1, repeated: 2 });
  const responses = await Promise.all(["a", "b", "b", "b"].map((id) => app.ok("POST", "/events", event(id))));
  expect(responses.map(({ accepted }) => accepted).sort()).toEqual([0, 0, 0, 1]);
  expect((await eventsOf("/users/ana")).map(({ id }) => id)).toEqual(["b", "a"]);
  expect((await app.stats()).usage.events.used).toBe(2);
});

test("a full batch is stored in order, and read back in pages", async () => {
  const { app } = await start();
  const events = Array.from({ length: 1000 }, (_, id) => ({
    name: "a",
    userId: "ana",
    id,
    data: { text: "x".repeat(900) },
  }));
  await app.ok("POST", "/events/batch", { events });
  const first = await app.ok("GET", "/users/ana/events?limit=600");
  const second = await app.ok("GET", `/users/ana/events?limit=600&cursor=${first.nextCursor}`);
  expect([...first.data, ...second.data].map(({ id }) => Number(id))).toEqual(events.map(({ id }) => id).reverse());
  expect(second.nextCursor).toBeNull();
});

test("a batch with one bad event names its place and stores nothing", async () => {
  const { world, app } = await start();
  const foreign = await (await world.tenant()).subscribe();
  const before = (await dump()).trackedEvents;
  for (const [bad, status, place] of [
    [{}, 400, "events.1.userId"],
    [{ userId: "ana", subscriptionId: "sub_1" }, 400, "events.1.subscriptionId"],
    [{ subscriptionId: foreign.id }, 404, "events.1.subscriptionId"],
    [{ userId: "ana", currency: "EUR" }, 400, "events.1.value"],
    [{ userId: "ana", value: "12" }, 400, "events.1.value"],
    [{ userId: "ana", data: { text: "x".repeat(4096) } }, 400, "events.1.data"],
  ]) {
    const response = await app.api("POST", "/events/batch", {
      events: [
        { name: "a", userId: "ana" },
        { name: "a", ...bad },
      ],
    });
    expect.soft([response.status, response.body.issues?.[0].path]).toEqual([status, place]);
  }
  expect((await app.api("POST", "/events/batch", many(1001, { name: "a", userId: "ana" }))).status).toBe(400);
  expect((await dump()).trackedEvents).toEqual(before);
});

test("a page raises only public events, for whom it can prove to be, and with no value", async () => {
  const { app, fromPage, eventsOf } = await start();
  const [device, other] = [await app.subscribe(), await app.subscribe()];
  const viewed = { name: "viewed", ...proofOf(device) };
  const asAna = { "Shirase-User": await app.token("ana") };
  for (const [body, headers, status] of [
    [{ ...viewed, name: "purchase" }, {}, 403],
    [{ ...viewed, value: 5 }, {}, 403],
    [{ ...viewed, auth: proofOf(other).auth }, {}, 403],
    [{ ...viewed, auth: undefined }, {}, 403],
    [{ name: "viewed", userId: "bo" }, asAna, 403],
    [{ name: "viewed", subscriptionId: other.id }, {}, 403],
    [{ name: "viewed" }, {}, 401],
    [{ name: "viewed" }, { "Shirase-User": await app.token("ana", -1) }, 401],
    [viewed, {}, 202],
    [{ name: "viewed", id: "order-1" }, asAna, 202],
  ]) {
    expect.soft((await fromPage(body, headers)).status, JSON.stringify(body)).toBe(status);
  }
  expect(await eventsOf(`/subscriptions/${device.id}`)).toHaveLength(1);
  expect(await eventsOf("/users/ana")).toMatchObject([{ id: "order-1" }]);
  // A page cannot use up the id of an order.
  expect((await app.ok("POST", "/events", { name: "purchase", userId: "ana", id: "order-1" })).accepted).toBe(1);
});

test("a device keeps its events when it renews, and its old id still finds it", async () => {
  const { app, eventsOf } = await start();
  const old = await app.subscribe({ deviceId: "phone" });
  await app.ok("POST", "/events", { name: "before", subscriptionId: old.id });
  const renewed = await app.subscribe({ deviceId: "phone" });
  await app.ok("POST", "/events", { name: "after", subscriptionId: old.id });
  expect(await eventsOf(`/subscriptions/${renewed.id}`)).toMatchObject([{ name: "after" }, { name: "before" }]);
});

test("the month's allowance is exact, and pages leave a fifth of it to the server", async () => {
  const { world, app, fromPage } = await start("free");
  const viewed = { name: "viewed", ...proofOf(await app.subscribe()) };
  const fromServer = (count: number) => app.api("POST", "/events/batch", many(count, { name: "a", userId: "ana" }));
  await fromServer(1);
  await world.sql("UPDATE usage SET events = 23999");
  expect([(await fromPage(viewed)).status, (await fromPage(viewed)).body.code]).toEqual([
    202,
    "MONTHLY_LIMIT_EXCEEDED",
  ]);
  await world.sql("UPDATE usage SET events = 29998");
  expect((await fromServer(3)).body).toMatchObject({ code: "MONTHLY_LIMIT_EXCEEDED", upgrade_url: expect.any(String) });
  expect((await fromServer(2)).status).toBe(202);
  expect((await app.stats()).usage).toMatchObject({ events: { used: 30_000, limit: 30_000 }, sends: { used: 0 } });
  expect(await world.sql("SELECT level FROM limitWarnings WHERE meter = 'events'")).toEqual([
    { level: 80 },
    { level: 100 },
  ]);

  world.advance(31 * DAY);
  expect((await fromServer(1)).status).toBe(202);
  await world.sql("UPDATE storedBytes SET bytes = 32000000 WHERE pool = 'events'");
  expect((await fromServer(1)).body.code).toBe("PLAN_LIMIT_EXCEEDED");
  await app.ok("PUT", "/users/bo", {});
});

test("one visitor can raise 500 events in a day, and stops nobody else", async () => {
  const { world, app, fromPage } = await start();
  const [greedy, other] = [proofOf(await app.subscribe()), proofOf(await app.subscribe())];
  const status = async (proof: object, count = 1) =>
    (await fromPage({ ...proof, ...many(count, { name: "viewed" }) })).status;
  expect([await status(greedy, 500), await status(greedy), await status(other)]).toEqual([202, 429, 202]);
  world.advance(DAY);
  expect(await status(greedy)).toBe(202);
});

test("events are kept for 90 days", async () => {
  const { world, app, eventsOf } = await start();
  for (const [name, days] of [
    ["old", 2],
    ["new", 89],
  ]) {
    await app.ok("POST", "/events", { name, userId: "ana" });
    world.advance(days * DAY);
  }
  await world.cron();
  expect(await eventsOf("/users/ana")).toMatchObject([{ name: "new" }]);
});

test("a user's export has their attributes and events, those before their login too, and erasure leaves none", async () => {
  const { app } = await start();
  const device = await app.subscribe({ attributes: { city: "private-city" } });
  await app.ok("POST", "/events", { name: "viewed", subscriptionId: device.id, data: { page: "private-page" } });
  await app.ok("POST", "/subscriptions", { ...device.subscription, userId: "private-ana" });
  await app.ok("PUT", "/users/private-ana", { attributes: { name: "private-name" } });
  await app.ok("POST", "/events", { name: "purchase", userId: "private-ana", id: "private-order" });
  expect(await app.ok("GET", "/users/private-ana/export")).toMatchObject({
    user: { attributes: { name: "private-name" } },
    subscriptions: [{ attributes: { city: "private-city" } }],
    events: [{ name: "viewed" }, { name: "purchase" }],
  });
  await app.ok("DELETE", "/users/private-ana");
  expect(await findStored("private-")).toEqual([]);
});
