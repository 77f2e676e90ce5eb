import { describe, expect, test } from "vitest";
import { sentAt, setUp } from "../../../../../tests/harness/calendar.ts";
import { HOUR, MINUTE } from "../../../../../tests/harness/world.ts";

const TIP = "/schedules/tip";
const NEW = { payload: { title: "New", body: "b" } };
const IN_UTC = { timezone: "UTC" };
const QUIET = { quietHours: { start: "12:00", end: "12:30" } };
const ZONES = [
  ["its own zone", IN_UTC],
  ["each person's zone", {}],
];

/** A schedule at 12:01, a minute from now. */
async function setUpTip(fields = {}) {
  const context = await setUp();
  const { app } = context;
  const put = (change = {}) =>
    app.ok("PUT", TIP, { time: "12:01", payload: { title: "Old", body: "b" }, ...fields, ...change });
  const runs = async () => (await app.ok("GET", "/notifications?kind=schedule")).data;
  const startedRuns = async () => (await runs()).filter(({ counts }) => counts.targeted > 0);
  const todaysRun = async () => (await runs()).find((run) => (run.localTime ?? run.sendAt).startsWith("2027-03-10"));
  return { ...context, put, runs, startedRuns, todaysRun };
}

describe.each(ZONES)("a schedule in %s", (_, zone) => {
  test.each([
    ["text", NEW, "New"],
    ["text and time", { ...NEW, time: "12:10" }, "New"],
    ["text and days", { ...NEW, days: ["wed", "thu"] }, "New"],
    ["text and zone", { ...NEW, timezone: "Atlantic/Azores" }, "New"],
    ["text and audience", { ...NEW, exceptUserIds: ["other"] }, "New"],
    ["nothing", {}, "Old"],
  ])("sends a waiting push once after a change of %s", async (_, change, title) => {
    const { world, app, put, runs, pass } = await setUpTip(zone);
    const [waiting, awake] = [await app.subscribe({ preferences: QUIET }), await app.subscribe()];
    await put();
    await world.run(2 * MINUTE);
    await Promise.all([put(change), put(change)]);
    for (const time of ["10T12:10", "10T12:30", "10T13:01"]) await pass(time);

    expect([waiting.titles(), sentAt(waiting), awake.titles()]).toEqual([[title], ["10T12:30:00"], ["Old"]]);
    expect((await runs()).map(({ status }) => status)).not.toContain("canceled");
  });

  test.each([
    ["a pause", [{ enabled: false }]],
    ["a pause that is lifted", [{ enabled: false }, { enabled: true }, NEW]],
    ["the removal of its day", [{ days: ["mon"] }]],
  ])("stops a waiting push on %s", async (_, changes) => {
    const { world, app, put } = await setUpTip(zone);
    const device = await app.subscribe({ preferences: QUIET });
    await put();
    await world.run(2 * MINUTE);
    for (const change of changes) await put(change);
    await world.run(HOUR, { tick: 10 * MINUTE });
    expect(sentAt(device)).toEqual([]);
  });

  test("checks a waiting push against its new category", async () => {
    const { world, app, put, startedRuns } = await setUpTip(zone);
    await app.subscribe({ preferences: { ...QUIET, categories: { offers: false } } });
    await put();
    await world.run(2 * MINUTE);
    await put({ category: "offers" });
    await world.run(HOUR);
    expect(await app.deliveries((await startedRuns())[0].id)).toMatchObject([{ code: "category_off" }]);
  });

  test.each([
    ["text", [NEW]],
    ["time", [{ time: "12:02" }]],
    ["enabled", [{ enabled: false }, { enabled: true }]],
  ])("does not bring a canceled day back, nor give it as the next, after a change of %s", async (_, changes) => {
    const { app, put, todaysRun, pass } = await setUpTip(zone);
    const device = await app.subscribe();
    await put();
    await app.ok("POST", `/notifications/${(await todaysRun()).id}/cancel`);
    expect((await app.ok("GET", TIP)).nextAt).toBe("2027-03-11T12:01:00.000Z");
    for (const change of changes) await put(change);
    const { nextAt } = await app.ok("GET", TIP);
    await pass("10T12:01");
    await pass(nextAt.slice(8, 16));
    expect([sentAt(device), nextAt.slice(0, 10)]).toEqual([[nextAt.slice(8, 19)], "2027-03-11"]);
  });

  test.each([
    ["changed", ({ put }) => put(NEW)],
    ["paused", ({ app }) => app.ok("PATCH", TIP, { enabled: false })],
    ["deleted", ({ app }) => app.ok("DELETE", TIP)],
  ])("leaves a run that everyone has had done, with its text, when it is %s", async (_, act) => {
    const context = await setUpTip(zone);
    await context.app.subscribe();
    await context.put();
    await context.world.run(2 * MINUTE);
    await act(context);
    await context.world.run(MINUTE);
    expect(await context.startedRuns()).toMatchObject([{ status: "done", title: "Old", counts: { sent: 1 } }]);
  });

  test("that is due and not yet planned goes out with its new text, under the same id", async () => {
    const { world, app, put, todaysRun } = await setUpTip(zone);
    const device = await app.subscribe();
    await put();
    const { id } = await todaysRun();
    world.advance(2 * MINUTE);
    await put(NEW);
    await world.drain();
    expect([device.titles(), (await app.counts(id)).sent]).toEqual([["New"], 1]);
  });

  test("that is changed while it is planned reaches everyone once", async () => {
    const { world, app, put } = await setUpTip(zone);
    const devices = await app.subscribeMany(3);
    await put();
    world.advance(MINUTE);
    await Promise.all([world.drain(), put(NEW), put({ ...NEW, grace: 600 })]);
    await world.run(MINUTE);
    expect(devices.map(sentAt)).toEqual(Array(3).fill(["10T12:01:00"]));
  });

  test("that is paused makes no run, stays so through a change, and resumes with nothing from the past", async () => {
    const { app, put, runs, pass } = await setUpTip(zone);
    const device = await app.subscribe();
    await put();
    await put({ enabled: false });
    expect(await put(NEW)).toMatchObject({ enabled: false, nextAt: null });
    await pass("10T12:01");
    expect(await runs()).toEqual([]);
    expect((await app.ok("PATCH", TIP, { enabled: true })).nextAt).toBe("2027-03-11T12:01:00.000Z");
    await pass("11T12:01");
    expect([sentAt(device), device.titles()]).toEqual([["11T12:01:00"], ["New"]]);
  });
});

test.each([
  { exceptUserIds: ["ben"] },
  { to: { userIds: ["ana"] } },
  { to: { topics: ["ana"] } },
  { to: { tags: { any: ["ana"] } } },
])("a waiting push goes only to those who are left once the audience is %j", async (audience) => {
  const { world, app, put } = await setUpTip(IN_UTC);
  const devices = [];
  for (const userId of ["ana", "ben"]) {
    devices.push(await app.subscribe({ userId, topics: [userId], tags: [userId], preferences: QUIET }));
  }
  await put();
  await world.run(2 * MINUTE);
  await put(audience);
  await put({ ...audience, ...NEW });
  await world.run(HOUR);
  expect(devices.map((device) => device.titles())).toEqual([["New"], []]);
});

test("a later time today reaches those who have not had the day's push, and only them", async () => {
  const { app, put, pass } = await setUpTip();
  const [utc, azores] = await app.subscribeMany(2, (index) => ({ timezone: ["UTC", "Atlantic/Azores"][index] }));
  await put();
  await pass("10T12:01");
  expect((await put({ time: "12:30" })).nextAt).toBe("2027-03-10T13:30:00.000Z");
  for (const time of ["10T12:30", "10T13:01", "10T13:30"]) await pass(time);
  expect([utc, azores].map(sentAt)).toEqual([["10T12:01:00"], ["10T13:30:00"]]);
});

test("a pause that is lifted reaches the zones still to come, and a traveller once", async () => {
  const { app, put, pass } = await setUpTip();
  const devices = [await app.subscribe({ userId: "ana" }), await app.subscribe({ timezone: "Atlantic/Azores" })];
  await put();
  await pass("10T12:01");
  for (const enabled of [false, true]) await put({ enabled });
  await app.ok("PUT", "/users/ana", { timezone: "Atlantic/Azores" });
  await pass("10T13:01");
  expect(devices.map(sentAt)).toEqual([["10T12:01:00"], ["10T13:01:00"]]);
});

test("nextAt is in the zones of the audience, or in the app's while it is empty", async () => {
  const { app, put } = await setUpTip({ time: "13:00", to: { topics: ["tips"] } });
  await app.subscribe({ timezone: "Europe/London" });
  expect((await put()).nextAt).toBe("2027-03-10T13:00:00.000Z");
  await app.subscribe({ timezone: "Asia/Tokyo", topics: ["tips"] });
  expect((await app.ok("GET", TIP)).nextAt).toBe("2027-03-11T04:00:00.000Z");
  await app.subscribeMany(201, (index) => ({
    timezone: index < 200 ? "Asia/Tokyo" : "America/Lima",
    topics: ["tips"],
  }));
  expect((await app.ok("GET", "/schedules")).data[0].nextAt).toBe("2027-03-10T13:00:00.000Z");
});
