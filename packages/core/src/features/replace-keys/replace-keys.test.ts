import { expect, test } from "vitest";
import { findStored } from "../../../../../tests/harness/database.ts";
import { HELLO } from "../../../../../tests/harness/tenant.ts";
import { createWorld, DAY, HOUR, MINUTE } from "../../../../../tests/harness/world.ts";

const cart = (title: string, fields = {}, userIds = ["ana"]) => ({
  title,
  replaceKey: "cart",
  to: { userIds },
  ...fields,
});
const codes = async (app, id: string) => (await app.deliveries(id)).map(({ code }) => code);
const inbox = async (app, userId: string) => {
  const { data, unread } = await app.ok("GET", `/users/${userId}/inbox`);
  return { titles: data.map(({ title }) => title), unread };
};

async function shop(fields = {}) {
  const world = await createWorld();
  const app = await world.tenant();
  const [ana, bo] = [
    await app.subscribe({ userId: "ana", ...fields }),
    await app.subscribe({ userId: "bo", ...fields }),
  ];
  return { world, app, ana, bo };
}

test("delay stands in for sendAt", async () => {
  const { world, app, ana } = await shop();
  const id = await app.send({ to: { userIds: ["ana"] }, delay: 600 });
  expect(await app.notification(id)).toMatchObject({ status: "scheduled", sendAt: "2027-03-10T12:10:00.000Z" });
  await app.ok("POST", "/notify/bulk", { messages: [{ ...HELLO, to: { userIds: ["ana"] }, delay: 900 }] });
  await world.settle();
  expect(ana.requests.map(({ at }) => new Date(at).toISOString().slice(11, 16))).toEqual(["12:10", "12:15"]);
});

test("three changes to a cart are one reminder, and the earlier ones end at once", async () => {
  const { world, app, ana } = await shop();
  const ids = [];
  for (const title of ["1", "2", "3"]) ids.push(await app.send(cart(title, { delay: 3600 })));
  expect([await codes(app, ids[0]), await codes(app, ids[1])]).toEqual([["replaced"], ["replaced"]]);
  await world.settle();
  expect(ana.titles()).toEqual(["3"]);
  expect((await app.stats()).monthlySent).toBe(1);
});

test("the newest accepted wins, even if an older one is due later, and only for the users whom it names", async () => {
  const { world, app, ana, bo } = await shop();
  const old = await app.send(cart("Old", { delay: 7200, inbox: true }, ["ana", "bo"]));
  await app.send(cart("New"));
  await app.send(cart("Other key", { replaceKey: "wish" }, ["bo"]));
  const traced = async (userId: string) =>
    (await app.ok("GET", `/trace?userId=${userId}&notificationId=${old}`)).data[0];
  expect([(await traced("ana")).code, (await traced("bo")).code]).toEqual(["replaced", "scheduled"]);
  expect(bo.titles()).toEqual(["Other key"]);
  await world.settle();
  expect([ana.titles(), bo.titles()]).toEqual([["New"], ["Other key", "Old"]]);
  expect((await inbox(app, "ana")).titles).toEqual([]);
});

test.each([
  ["held", { preferences: { quietHours: { start: "11:00", end: "14:00" } } }, []],
  ["retrying", {}, [503]],
])("a push that is %s ends as replaced, and is given back", async (_, fields, replies) => {
  const { world, app, ana } = await shop(fields);
  ana.answer(...replies);
  const old = await app.send(cart("Old"));
  await app.send(cart("New", { delay: 60 }));
  expect(await app.deliveries(old)).toMatchObject([{ outcome: "skipped", code: "replaced" }]);
  await world.settle();
  expect(ana.titles()).toEqual(["New"]);
  expect((await app.stats()).monthlySent).toBe(1);
});

test("one inbox entry is kept up to date, also after the key's own row is pruned", async () => {
  const { world, app } = await shop();
  await app.send(cart("One item", { inbox: true, resources: ["cart-1"] }, ["ana", "bo"]));
  await app.send({ title: "Unrelated", inbox: true, to: { userIds: ["ana"] } });
  await app.send(cart("Two items", { inbox: true }));
  expect(await inbox(app, "ana")).toEqual({ titles: ["Two items", "Unrelated"], unread: 2 });

  await world.run(5 * DAY, { tick: 2 * DAY });
  expect(await world.sql("SELECT 1 FROM replaceKeys")).toEqual([]);
  await app.send(cart("Three items", { inbox: true }));
  expect(await inbox(app, "ana")).toEqual({ titles: ["Three items", "Unrelated"], unread: 2 });
  expect(await inbox(app, "bo")).toEqual({ titles: ["One item"], unread: 1 });
  expect(await world.sql("SELECT 1 FROM inboxContents")).toHaveLength(3);
  expect(await world.sql("SELECT userId FROM entryResources")).toEqual([{ userId: "bo" }]);
});

test("in a bulk the last message under a key wins", async () => {
  const { world, app, ana, bo } = await shop();
  const messages = [cart("1", { delay: 60 }), cart("2"), cart("3", {}, ["bo"])].map((each) => ({ ...HELLO, ...each }));
  await app.ok("POST", "/notify/bulk", { messages });
  await world.settle();
  expect([ana.titles(), bo.titles()]).toEqual([["2"], ["3"]]);
});

test("a repeated request or event does not take the key back, nor stop the push that it repeats", async () => {
  const { world, app, ana } = await shop({ preferences: { quietHours: { start: "11:00", end: "14:00" } } });
  const first = () => app.ok("POST", "/notify", { ...HELLO, ...cart("1") }, { headers: { "Idempotency-Key": "k" } });
  await first();
  await app.send(cart("2", { eventKey: "e" }));
  await first();
  await app.send(cart("2 again", { eventKey: "e" }));
  await world.settle();
  expect(ana.titles()).toEqual(["2"]);
});

test("canceling by key stops it for the named users, then for all, and in no other app", async () => {
  const { world, app, ana, bo } = await shop({ preferences: { quietHours: { start: "11:00", end: "14:00" } } });
  const other = await world.tenant();
  const stranger = await other.subscribe({ userId: "ana" });
  await other.send(cart("Theirs", { delay: 60 }));
  const cancel = (fields = {}) => app.ok("POST", "/notifications/cancel", { replaceKey: "cart", ...fields });

  const held = await app.send(cart("Held", {}, ["ana", "bo"]));
  expect(await cancel({ userIds: ["ana"] })).toEqual({ canceled: 1, more: false });
  await world.drain();
  expect(await codes(app, held)).toEqual(["canceled", "quiet_hours"]);

  const scheduled = await app.send(cart("Scheduled", { delay: 600 }));
  expect(await cancel()).toEqual({ canceled: 2, more: false });
  expect(await cancel()).toEqual({ canceled: 0, more: false });
  expect((await app.notification(scheduled)).status).toBe("canceled");
  await app.send(cart("Afterwards"));
  await world.settle();
  expect([ana.titles(), bo.titles(), stranger.titles()]).toEqual([["Afterwards"], [], ["Theirs"]]);
});

test("a send that is moved far ahead keeps its key", async () => {
  const { world, app, ana } = await shop();
  const id = await app.send(cart("Moved", { delay: 60 }));
  await app.ok("PATCH", `/notifications/${id}`, { sendAt: new Date(world.now + 6 * DAY).toISOString() });
  await world.run(6 * DAY + HOUR, { tick: DAY - MINUTE / 6 });
  expect(ana.titles()).toEqual(["Moved"]);
});

test("a user's keys are exported and erased", async () => {
  const { world, app } = await shop();
  await app.send(cart("1", { replaceKey: "secret-cart", inbox: true }));
  await app.send(cart("2", { replaceKey: "secret-cart", inbox: true }));
  expect((await app.ok("GET", "/users/ana/export")).replaceKeys).toMatchObject([{ replaceKey: "secret-cart" }]);
  await app.ok("DELETE", "/users/ana");
  expect(await findStored("secret-cart")).toEqual([]);
  expect(await world.sql("SELECT 1 FROM inboxContents")).toEqual([]);
});

test("what cannot work is refused with the cause", async () => {
  const world = await createWorld();
  const app = await world.tenant({ plan: "free" });
  const device = await app.subscribe({ userId: "ana" });
  const refusal = async (fields: object, path = "/notify") => (await app.api("POST", path, fields)).body.error;
  const digest = { key: "k", window: 60 };
  expect(await refusal({ ...HELLO, replaceKey: "k" })).toMatch(/replaceKey.*needs to.userIds/);
  expect(await refusal({ ...HELLO, digest, to: { topics: ["a"] } })).toMatch(/digest.*needs to.userIds/);
  const batch = { endpoints: [device.endpoint], payload: { ...HELLO, digest } };
  expect(await refusal(batch, "/notify/batch")).toMatch(/payload.digest.*needs to.userIds/);
  expect(await refusal({ ...HELLO, ...cart("T", { digest }) })).toContain("cannot be used with replaceKey");
  expect(await refusal({ ...HELLO, delay: 5, localTime: "2027-03-11T09:00" })).toMatch(/delay.*cannot be used/);
  expect(await refusal({ replaceKey: "k", userIds: null }, "/notifications/cancel")).toContain("userIds");

  await world.sql("REPLACE INTO storedBytes (appId, pool, bytes) VALUES (?, 'data', 1e12)", app.id);
  expect(await refusal({ ...HELLO, ...cart("T") })).toContain("storage");
  expect(await refusal({ ...HELLO, to: { userIds: ["ana"] }, digest })).toContain("storage");
});
