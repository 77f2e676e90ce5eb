import { expect, test } from "vitest";
import { copyRows } from "../../../../tests/harness/crowd.ts";
import { findStored } from "../../../../tests/harness/database.ts";
import { createMeter } from "../../../../tests/harness/meter.ts";
import { HELLO } from "../../../../tests/harness/tenant.ts";
import { createWorld, DAY } from "../../../../tests/harness/world.ts";

const is = (field: string, op: string, value?: unknown) => ({ field, op, value });

/** `reach` sends, checks `queued` and the count against what arrived, and gives the names of the devices reached. */
async function start(fields: Record<string, object>) {
  const world = await createWorld();
  const app = await world.tenant();
  const devices = {};
  for (const [name, own] of Object.entries(fields)) devices[name] = await app.subscribe(own);
  async function reach(to: object, more = {}) {
    const title = crypto.randomUUID();
    const { queued } = await app.ok("POST", "/notify", { ...HELLO, title, to, ...more });
    await world.drain();
    const reached = Object.keys(devices).filter((name) => devices[name].titles().includes(title));
    const count = await app.ok("POST", "/audience/count", { to, estimate: true });
    expect([queued, count.devices, count.exact]).toEqual([reached.length, reached.length, true]);
    return reached;
  }
  return { world, app, devices, reach };
}

test("a missing value matches only ne, types are not coerced, and a value counts as soon as it is written", async () => {
  const names = ["none", "empty", "text", "digits", "young"];
  const { app, reach } = await start(Object.fromEntries(names.map((userId) => [userId, { userId }])));
  for (const [userId, age] of Object.entries({ empty: "", text: "abc", digits: "17", young: 17 }))
    await app.ok("PUT", `/users/${userId}`, { attributes: { age } });
  expect(await reach({ where: is("user.age", "lt", 18) })).toEqual(["young"]);
  expect(await reach({ where: is("user.plan", "ne", "pro") })).toEqual(names);
  await app.ok("PUT", "/users/young", { attributes: { plan: "pro" } });
  expect(await reach({ where: is("user.plan", "ne", "pro") })).toEqual(names.slice(0, -1));
});

test("no purchase in 7 days takes in people with no events, and a buyer on day 8 with no new write", async () => {
  const { world, app, reach } = await start({ phone: { userId: "ana" }, laptop: { userId: "ana" }, visitor: {} });
  await app.ok("POST", "/events", { name: "purchase", userId: "ana" });
  const where = { not: { event: "purchase", within: 7 * 86_400 } };
  world.advance(6 * DAY);
  expect(await reach({ where })).toEqual(["visitor"]);
  world.advance(2 * DAY);
  expect(await reach({ where })).toEqual(["phone", "laptop", "visitor"]);
});

test("what a page sets for its device never matches a user's attribute", async () => {
  const { app, devices, reach } = await start({ page: { userId: "ana" } });
  const body = { ...devices.page.subscription, attributes: { role: "admin", "user.role": "admin" } };
  await app.ok("POST", "/subscriptions", body, { key: app.keys.subscribe });
  expect(await reach({ where: is("device.role", "eq", "admin") })).toEqual(["page"]);
  expect(await reach({ where: is("user.role", "eq", "admin") })).toEqual([]);
});

const PEOPLE = {
  phone: { userId: "ana", topics: ["news"], tags: ["beta"], locale: "de-DE" },
  laptop: { userId: "ana", locale: "en" },
  bo: { userId: "bo", topics: ["news"], locale: "de" },
  visitor: { topics: ["news"], tags: ["beta"], locale: "ja" },
};
const GERMAN = is("locale", "eq", "de");

test("the keys of `to` must all hold, and another app's subscription id reaches nobody", async () => {
  const { world, app, devices, reach } = await start(PEOPLE);
  const stranger = await (await world.tenant()).subscribe();
  await app.ok("PUT", "/segments/german", { where: GERMAN });
  const subscriptionIds = [devices.laptop.id, devices.bo.id, devices.bo.id, stranger.id];
  for (const [to, reached] of [
    [{ subscriptionIds }, ["laptop", "bo"]],
    [{ subscriptionIds, userIds: ["ana"] }, ["laptop"]],
    [{ subscriptionIds, topics: ["news"] }, ["bo"]],
    [{ userIds: ["ana"], topics: ["news"] }, ["phone"]],
    [{ userIds: ["ana"], tags: { none: ["beta"] } }, ["laptop"]],
    [{ userIds: ["ana"], segment: "german" }, ["phone"]],
    [{ topics: ["news"], tags: { all: ["beta"] } }, ["phone", "visitor"]],
    [{ tags: { any: ["beta"] }, where: { not: GERMAN } }, ["visitor"]],
    [{ segment: "german", where: { not: { tag: "beta" } } }, ["bo"]],
  ])
    expect(await reach(to), JSON.stringify(to)).toEqual(reached);
  expect(stranger.received()).toEqual([]);

  const to = { topics: ["news"], segment: "german" };
  expect((await app.ok("POST", "/subscriptions/remove", { to })).removed).toBe(2);
  expect(await reach({ where: is("service", "exists") })).toEqual(["laptop", "visitor"]);
});

test("an inbox entry goes to each user who matches on some device, or with none, and is reserved exactly", async () => {
  const { world, app } = await start(PEOPLE);
  await app.ok("PUT", "/users/cy", { locale: "de" });
  for (const [to, readers] of [
    [{ where: GERMAN }, ["ana", "bo", "cy"]],
    [{ where: { not: { topic: "news" } } }, ["ana", "cy"]],
    [{ where: { all: [{ tag: "beta" }, is("locale", "eq", "en")] } }, []],
    [{ topics: ["news"], where: { tag: "beta" } }, ["ana"]],
    [{ userIds: ["ana", "bo", "cy"], tags: { all: ["beta"] } }, ["ana"]],
  ]) {
    await app.use({});
    const id = await app.notify({ to, inbox: true });
    expect(await world.sql("SELECT inboxEntries FROM usage")).toEqual([{ inboxEntries: readers.length }]);
    await world.drain();
    const entries = await world.sql("SELECT userId FROM inboxEntries WHERE contentId = ? ORDER BY 1", `${id}.0`);
    expect(entries.map(({ userId }) => userId)).toEqual(readers);
  }
});

test("the trace names the condition that left someone out", async () => {
  const { app, devices } = await start(PEOPLE);
  await app.ok("PUT", "/segments/german", { where: { all: [{ topic: "news" }, GERMAN] } });
  const reasonFor = async (who: string, id: string) =>
    (await app.ok("GET", `/trace?${who}&notificationId=${id}`)).data[0].reason;
  const [visitor, laptop] = [`subscriptionId=${devices.visitor.id}`, `subscriptionId=${devices.laptop.id}`];
  const unmet = (words: string) => `They do not meet its condition: ${words}`;

  const id = await app.send({ to: { segment: "german", where: { event: "buy", within: 604_800 } } });
  expect((await app.notification(id)).audience).toBe("Segment: german, Filter: did buy in the last 7 days");
  expect(await reasonFor(visitor, id)).toBe(unmet("language is de"));
  expect(await reasonFor(laptop, id)).toBe(unmet("follows news"));
  expect(await reasonFor("userId=bo", id)).toBe(unmet("did buy in the last 7 days"));

  const narrowed = await app.send({ to: { userIds: ["ana", "bo"], tags: { all: ["beta"] } } });
  expect(await reasonFor("userId=bo", narrowed)).toBe(unmet("has the tag beta"));
  const named = await app.send({ to: { subscriptionIds: [devices.visitor.id], where: GERMAN } });
  expect(await reasonFor(visitor, named)).toBe(unmet("language is de"));
  expect(await reasonFor("userId=bo", named)).toBe("It was addressed to others");

  const listed = async (who: string) =>
    (await app.ok("GET", `/trace?${who}`)).data.map(({ notificationId }) => notificationId).sort();
  expect(await listed(visitor)).toEqual([id, named].sort());
  expect(await listed("userId=bo")).toEqual([id, narrowed].sort());
});

test("erasing takes away a text that went, or waits, for one's devices alone by their ids", async () => {
  const { world, app, devices } = await start(PEOPLE);
  const sendAt = new Date(world.now + DAY).toISOString();
  for (const [name, { id }] of Object.entries(devices)) {
    const send = { title: `Secret of ${name}`, to: { subscriptionIds: [id] } };
    for (const more of [{}, { sendAt }, { to: { ...send.to, where: { tag: "none" } } }])
      await app.send({ ...send, ...more });
  }
  const shared = await app.send({ title: "Shared", to: { subscriptionIds: [devices.phone.id, devices.bo.id] } });
  await app.ok("DELETE", "/users/ana");
  await app.ok("POST", `/subscriptions/${devices.visitor.id}/erase`);
  await world.run(2 * DAY, { tick: DAY });

  for (const name of ["phone", "laptop", "visitor"]) expect(await findStored(`Secret of ${name}`)).toEqual([]);
  expect(devices.bo.titles()).toEqual(["Secret of bo", "Shared", "Secret of bo"]);
  expect((await app.notification(shared)).title).toBe("Shared");
});

test("erasing finds a waiting send however many ids it names, and on a device that the user has left", async () => {
  const { world, app, devices } = await start(PEOPLE);
  const sendAt = new Date(world.now + DAY).toISOString();
  const others = Array.from({ length: 200 }, (_, index) => `sub_${1_000_000 + index}`);
  await app.send({
    title: "For many",
    to: { subscriptionIds: [devices.visitor.id, devices.bo.id, ...others] },
    sendAt,
  });
  await app.send({ title: "Secret of ana", to: { subscriptionIds: [devices.phone.id] }, sendAt });
  await app.ok("POST", "/subscriptions", { ...devices.phone.subscription, userId: null });
  await app.ok("DELETE", "/users/ana");
  await app.ok("POST", `/subscriptions/${devices.visitor.id}/erase`);

  expect(await findStored(`"${devices.visitor.id}"`)).toEqual([]);
  expect(await findStored("Secret of ana")).toEqual([]);
  await world.run(2 * DAY, { tick: DAY });
  expect([devices.phone.titles(), devices.bo.titles()]).toEqual([[], ["For many"]]);
});

test("a digest is the user's: it collects for those who match on some device, and goes to all of theirs", async () => {
  const { world, app, devices } = await start(PEOPLE);
  await app.send({ to: { userIds: ["ana", "bo"], where: { tag: "beta" } }, digest: { key: "likes", window: 60 } });
  await world.run(120_000);
  expect(Object.keys(devices).filter((name) => devices[name].titles().length > 0)).toEqual(["phone", "laptop"]);
});

test("a large audience is estimated and sampled from few rows, and counted exactly in pages", async () => {
  const { world, app } = await start({ first: {} });
  const measure = createMeter(world);
  // The Germans are among the newest, so the first page alone would tell nothing.
  await copyRows(world, "subscriptions", 24_000, {
    id: "1 + i",
    endpoint: "'https://fcm.googleapis.com/' || i",
    country: "iif(i > 16000 AND i % 2, 'DE', 'JP')",
  });
  const to = { where: is("country", "eq", "DE") };
  const estimated = await measure(async () => {
    const { devices, exact } = await app.ok("POST", "/audience/count", { to, estimate: true });
    expect(exact).toBe(false);
    expect(Math.abs(devices - 4000)).toBeLessThan(400);
  });
  const counted = await measure(async () => {
    expect(await app.ok("POST", "/audience/count", { to })).toEqual({ devices: 4000, exact: true });
  });
  expect(estimated.total.rowsRead).toBeLessThan(counted.total.rowsRead / 2);
  expect(counted.call.rowsRead).toBeLessThan(counted.total.rowsRead / 4);

  expect(await app.ok("POST", "/audience/sample", { to, limit: 2 })).toMatchObject({
    data: [{ id: "sub_16002", country: "DE", userId: null }, { id: "sub_16004" }],
    complete: false,
  });
  const alone = { where: { not: is("country", "exists") } };
  expect(await app.ok("POST", "/audience/sample", { to: alone })).toMatchObject({
    data: [{ id: "sub_1" }],
    complete: true,
  });
});
