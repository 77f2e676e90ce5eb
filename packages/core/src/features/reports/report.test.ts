import { expect, test } from "vitest";
import { click } from "../../../../../tests/harness/clicks.ts";
import { findStored } from "../../../../../tests/harness/database.ts";
import { accountsWorld, join, signUp, WITH_EMAIL } from "../../../../../tests/harness/members.ts";
import { HELLO } from "../../../../../tests/harness/tenant.ts";
import { createWorld, DAY, HOUR, MINUTE } from "../../../../../tests/harness/world.ts";

const NONE = { count: 0, value: {} };
const daily = (time: string) => ({ time, timezone: "UTC", payload: HELLO });

test("results add up by campaign and by category, over the days asked for", async () => {
  const world = await createWorld();
  const app = await world.tenant();
  const [ana, bo] = [await app.subscribe({ userId: "ana" }), await app.subscribe({ userId: "bo" })];
  bo.answer(400);
  await app.send({ campaign: "spring", category: "offers" });
  await click(world, ana);
  world.advance(23 * HOUR);
  await app.ok("POST", "/events", { name: "purchase", userId: "ana", value: 12.5, currency: "EUR" });
  await app.send({ campaign: "spring", to: { userIds: ["bo"] } });
  await app.send({ campaign: "summer", category: "offers", to: { userIds: ["bo"] } });
  await app.send();

  const conversions = { count: 1, value: { EUR: 12.5 } };
  const report = (query: string) => app.ok("GET", `/reports?${query}`);
  expect(await report("")).toEqual({
    ...{ from: "2027-02-10", to: "2027-03-11", by: "campaign" },
    data: [
      { key: "spring", sent: 2, clicked: 1, conversions },
      { key: "summer", sent: 1, clicked: 0, conversions: NONE },
    ],
    total: { sent: 5, clicked: 1, conversions },
    days: [
      { date: "2027-03-10", sent: 1, clicked: 1, conversions },
      { date: "2027-03-11", sent: 4, clicked: 0, conversions: NONE },
    ],
  });
  expect((await report("by=category")).data).toEqual([{ key: "offers", sent: 2, clicked: 1, conversions }]);
  expect((await report("to=2027-03-10T23:00:00Z")).data).toMatchObject([{ key: "spring", sent: 1 }]);
  expect((await report("key=summer")).days).toMatchObject([{ date: "2027-03-11", sent: 1 }]);
  expect((await (await world.tenant()).ok("GET", "/reports")).data).toEqual([]);
  for (const query of ["from=2027-02-30", "from=2027-03-12", "by=tag"])
    expect((await app.api("GET", `/reports?${query}`)).status, query).toBe(400);
});

test("lunch reminders are compared with water reminders, and a label of one user's is erased with them", async () => {
  const world = await createWorld();
  const app = await world.tenant();
  const ana = await app.subscribe({ userId: "ana" });
  await app.subscribe({ userId: "bo" });
  for (const path of ["ana/reminders/water", "bo/reminders/water", "bo/reminders/insulin"])
    await app.ok("PUT", `/users/${path}`, daily("12:30"));
  await app.ok("PUT", "/schedules/lunch", daily("13:00"));
  await world.run(2 * HOUR, { tick: 10 * MINUTE });
  await click(world, ana, { push: 0 });
  const rows = async () =>
    (await app.ok("GET", "/reports?by=label")).data.map(({ key, sent, clicked }) => [key, sent, clicked]);
  expect(await rows()).toEqual([
    ["lunch", 2, 0],
    ["water", 2, 1],
    ["insulin", 1, 0],
  ]);
  await app.ok("DELETE", "/users/bo");
  expect(await rows()).toEqual([
    ["lunch", 2, 0],
    ["water", 2, 1],
  ]);
  expect(await findStored("insulin")).toEqual([]);
});

test("a day names 100 campaigns, and counts further ones together", async () => {
  const world = await createWorld();
  const app = await world.tenant();
  await app.subscribe({ userId: "ana" });
  for (const start of [0, 70]) {
    const messages = Array.from({ length: 80 }, (_, index) => ({
      ...HELLO,
      to: { userIds: ["ana"] },
      campaign: `c${start + index}`,
    }));
    await app.ok("POST", "/notify/bulk", { messages });
    await world.drain();
  }
  const { data } = await app.ok("GET", "/reports");
  expect([data.length, data[0].sent, data.at(-1)]).toMatchObject([101, 2, { key: null, sent: 50 }]);
});

test("a plain send and its click write nothing for reports", async () => {
  const world = await createWorld();
  const app = await world.tenant();
  const device = await app.subscribe({ userId: "ana" });
  await app.send();
  await click(world, device);
  await app.ok("POST", "/events", { name: "viewed", userId: "ana" });
  expect(
    await world.sql("SELECT 1 FROM dailyResults UNION ALL SELECT 1 FROM conversions UNION ALL SELECT 1 FROM reactions"),
  ).toEqual([]);
});

test("the audience's health shows the devices lost after each send, and a service that throttles", async () => {
  const world = await createWorld();
  const app = await world.tenant();
  const [leaves, blocks, ...stay] = await app.subscribeMany(8);
  await app.send({ title: "Annoying" });
  for (const _ of [1, 2]) await app.ok("DELETE", "/subscriptions", leaves.subscription);
  blocks.answer(410);
  world.advance(7 * DAY);
  await app.send({ title: "Next" });
  await click(world, stay[0]);
  const health = () => app.ok("GET", "/reports/audience");
  const { sends, weeks, throttled } = await health();
  expect(sends).toMatchObject([
    { title: "Next", sent: 6, clicked: 1, unsubscribed: 0, gone: null },
    { title: "Annoying", sent: 8, clicked: 0, unsubscribed: 1, gone: 1 },
  ]);
  expect(weeks.slice(-2)).toMatchObject([
    { sent: 8, clicked: 0 },
    { from: "2027-03-11", sent: 6, clicked: 1 },
  ]);
  expect(throttled).toEqual([]);

  for (const device of stay) device.answer({ status: 429, headers: { "Retry-After": "60" } });
  await app.send();
  await world.settle();
  expect((await health()).throttled).toMatchObject([{ service: "fcm" }]);
  world.advance(2 * DAY);
  expect((await health()).throttled).toEqual([]);
});

test("an owner who asks gets last week's report each Monday, once, for as long as they are an owner", async () => {
  const world = await accountsWorld(WITH_EMAIL);
  const founder = await signUp(world, "founder");
  const [owner, editor] = [
    await join(world, founder, "owner", "owner"),
    await join(world, founder, "editor", "editor"),
  ];
  const app = await world.tenant({ teamId: founder.teamId });
  const ask = (member) => member.call("PUT", `/v1/apps/${app.id}/weekly-report`, { enabled: true });
  expect((await ask(editor)).status).toBe(403);
  const { nextAt } = (await ask(owner)).body;
  expect(new Date(nextAt).toUTCString()).toMatch(/^Mon, .* 06:00:00 GMT$/);
  const reports = async () => {
    await world.cron();
    return world.emails.filter(({ subject }) => subject.startsWith("Shop: "));
  };

  world.now = Date.parse(nextAt) - 7 * HOUR;
  const device = await app.subscribe({ userId: "ana" });
  await app.send({ campaign: "spring" });
  await click(world, device);
  await app.ok("POST", "/events", { name: "purchase", userId: "ana", value: 12.5 });
  expect(await reports()).toEqual([]);

  world.now = Date.parse(nextAt);
  world.expectsErrors = true;
  const { EMAIL } = world.env;
  const { send } = EMAIL;
  EMAIL.send = () => Promise.reject(new Error("Over the quota"));
  expect(await reports()).toEqual([]);
  EMAIL.send = send;
  for (const wait of [6 * HOUR, DAY]) {
    world.advance(wait);
    expect(await reports()).toMatchObject([
      {
        to: ["owner@example.com"],
        text: expect.stringContaining("- spring: 1 sent, 1 clicked (100.0%), 1 converted for 12.50 USD"),
      },
    ]);
  }
  await world.sql("UPDATE memberships SET role = 'editor' WHERE memberId = ?", owner.id);
  world.advance(7 * DAY);
  expect(await reports()).toHaveLength(1);
  expect(await world.sql("SELECT 1 FROM weeklyReports")).toEqual([]);
});
