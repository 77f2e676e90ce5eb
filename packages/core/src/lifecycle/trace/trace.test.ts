import { describe, expect, test } from "vitest";
import { HELLO } from "../../../../../tests/harness/tenant.ts";
import { createWorld, DAY, HOUR, MINUTE } from "../../../../../tests/harness/world.ts";

/** The world starts at noon UTC on 2027-03-10. */
async function setUp() {
  const world = await createWorld();
  const app = await world.tenant();
  const trace = (query: object) => app.ok("GET", `/trace?${new URLSearchParams(query)}`);
  return {
    world,
    app,
    trace,
    to: (...userIds: string[]) => ({ to: { userIds } }),
    later: (ms: number) => ({ sendAt: new Date(world.now + ms).toISOString() }),
    move: (device, userId) => app.ok("POST", "/subscriptions", { ...device.subscription, userId }),
    /** Each item as "title: outcome code", oldest first. A "?" marks an inferred one. */
    async told(subject: string | { id: string }) {
      const { data } = await trace(typeof subject === "string" ? { userId: subject } : { subscriptionId: subject.id });
      return data.map((item) => `${item.title}: ${item.outcome} ${item.code}${item.inferred ? "?" : ""}`).reverse();
    },
    /** A second apart, since ids of one millisecond have no order. */
    async send(title: string, fields = {}) {
      const id = await app.send({ title, ...fields });
      world.now += 1000;
      return id;
    },
  };
}

describe("devices that a user has left", () => {
  test("a refused push stays in their log and their trace, and the next user's is not shown", async () => {
    const { app, trace, told, send, to, move } = await setUp();
    const device = await app.subscribe({ userId: "ana" });
    device.answer(400);
    const id = await send("Receipt", to("ana"));
    await move(device, null);
    await send("After logout", to("ana"));
    await move(device, "ben");
    await send("For Ben", to("ben"));
    await send("By endpoint", { endpoint: device.endpoint });

    const refused = { subscriptionId: device.id, outcome: "failed", code: "refused", httpStatus: 400 };
    expect((await app.ok("GET", "/users/ana/deliveries")).data).toMatchObject([{ ...refused, notificationId: id }]);
    expect(await told("ana")).toEqual(["Receipt: failed refused", "After logout: no_push no_device"]);
    expect(await trace({ userId: "ana", notificationId: id })).toMatchObject({
      data: [{ deliveries: [refused] }],
      obstacles: [{ code: "no_device" }],
    });
    expect(await told(device)).toEqual([
      "Receipt: failed refused",
      "For Ben: sent accepted",
      "By endpoint: sent accepted",
    ]);

    await move(device, "ana");
    expect(await told("ana")).toEqual(["Receipt: failed refused", "After logout: no_push no_device"]);
  });

  test("a pruned device's deliveries are found as long as their log is kept, and the indexes go with it", async () => {
    const { world, app, trace, later, to } = await setUp();
    (await app.subscribe({ userId: "ana" })).answer(410);
    const messages = [
      { ...HELLO, ...to("ana") },
      { ...HELLO, ...to("ben"), ...later(35 * DAY) },
    ];
    await app.ok("POST", "/notify/bulk", { messages });
    await world.drain();
    const counts = () =>
      world.sql(`SELECT (SELECT count(*) FROM subscriptions) AS devices,
        (SELECT count(*) FROM formerDevices) AS former, (SELECT count(*) FROM namedRecipients) AS named`);
    const wait = async (days: number) => {
      world.now += days * DAY;
      for (const _ of [1, 2]) await world.cron().then(() => world.drain());
    };

    await wait(36);
    expect(await counts()).toEqual([{ devices: 0, former: 1, named: 2 }]);
    expect((await trace({ userId: "ana" })).data).toMatchObject([{ outcome: "gone" }]);
    await wait(31);
    expect(await counts()).toEqual([{ devices: 0, former: 0, named: 0 }]);
  });
});

describe("a send that left no delivery", () => {
  test("says which part of its audience left them out, and when that is only inferred", async () => {
    const { app, told, send, to } = await setUp();
    await app.ok("PUT", "/users/ana", { tags: ["member"] });
    await send("Before", {});
    const device = await app.subscribe({ userId: "ana", locale: "de-AT", topics: ["news"] });
    await send("Sport", { to: { topics: ["sport"] } });
    await send("Guests", { to: { tags: { none: ["member"] } } });
    await send("Pro", { to: { tags: { all: ["member", "pro"] } } });
    await send("Japanese", { onlyLocales: ["ja"] });
    await send("German", { onlyLocales: ["de"], to: { topics: ["news"] } });
    await send("Not her", { exceptUserIds: ["ana"] });
    await send("Once", { eventKey: "once" });
    await send("Twice", { eventKey: "once", ...to("ana") });
    await app.ok("PUT", "/users/ana", { tags: ["member", "pro"] });

    const expected = [
      "Before: no_push subscribed_later",
      "Sport: no_push not_in_audience?",
      "Guests: no_push not_in_audience?",
      "Pro: no_push changed_since?",
      "Japanese: no_push other_language?",
      "German: sent accepted",
      "Not her: no_push excepted",
      "Once: sent accepted",
      "Twice: no_push event_repeated",
    ];
    expect([await told("ana"), await told(device)]).toEqual([expected, expected]);
  });

  test("to a user or an endpoint whose device is gone says so", async () => {
    const { app, told, trace, send, to } = await setUp();
    const device = await app.subscribe({ userId: "ana" });
    device.answer(410);
    await send("First", to("ana"));
    await send("Named", to("ana", "ben"));
    await send("Endpoint", { endpoint: device.endpoint });
    await send("Entry", { ...to("ana"), inbox: true });

    const expected = [
      "First: gone gone",
      "Named: no_push device_inactive",
      "Endpoint: no_push device_inactive",
      "Entry: inbox_only device_inactive",
    ];
    expect([await told("ana"), await told(device)]).toEqual([expected, expected]);
    expect(await told("ben")).toEqual(["Named: no_push no_device"]);
    expect((await trace({ subscriptionId: device.id })).obstacles).toMatchObject([
      { code: "device_inactive", subscriptionId: device.id, reason: expect.stringContaining("push service ended") },
    ]);
  });

  test("on one device is listed for it, though the user's other device got it", async () => {
    const { app, told, send, to } = await setUp();
    await app.subscribe({ userId: "ana" });
    const device = await app.subscribe({ userId: "ana" });
    await app.ok("DELETE", `/subscriptions/${device.id}`);
    await send("Alone", to("ana"));
    await send("With Ben", to("ana", "ben"));
    expect(await told(device)).toEqual(["Alone: no_push device_inactive", "With Ben: no_push device_inactive"]);
    expect(await told("ana")).toEqual(["Alone: sent accepted", "With Ben: sent accepted"]);
  });

  test("that is queued, scheduled or canceled is listed at each stage", async () => {
    const { world, app, told, send, to, later } = await setUp();
    await app.subscribe({ userId: "ana" });
    await send("Later", { ...to("ana"), ...later(HOUR) });
    const id = await send("Called off", { ...to("ana", "ben"), ...later(HOUR) });
    await app.notify({ title: "Now", ...to("ana") });
    expect(await told("ana")).toEqual([
      "Later: scheduled scheduled",
      "Called off: scheduled scheduled",
      "Now: pending queued",
    ]);

    await app.ok("POST", `/notifications/${id}/cancel`);
    await world.settle();
    expect(await told("ana")).toEqual(["Later: sent accepted", "Called off: skipped canceled", "Now: sent accepted"]);
    expect(await told("ben")).toEqual(["Called off: no_push canceled"]);
  });

  test("in local time is still to come in one zone, and has passed in another", async () => {
    const { app, trace, send } = await setUp();
    await app.subscribe({ userId: "west", timezone: "America/New_York" });
    await app.subscribe({ userId: "east", timezone: "Asia/Tokyo" });
    await send("Morning", { localTime: "2027-03-10T09:00" });

    expect((await trace({ userId: "west" })).data).toMatchObject([
      { outcome: "scheduled", sendAt: "2027-03-10T14:00:00.000Z" },
    ]);
    const [passed] = (await trace({ userId: "east" })).data;
    expect(passed).toMatchObject({ outcome: "missed", reason: expect.stringContaining("already passed") });
    expect(passed.fix).not.toContain("ttl");
  });

  test("a bulk has an item for each of their messages, and pages go through them", async () => {
    const { world, app, trace, told, send, to, later } = await setUp();
    await app.subscribe({ userId: "ana" });
    await app.subscribe({ userId: "cy" });
    await send("Event", { ...to("cy"), eventKey: "event" });
    const messages = [
      { title: "One", ...to("ana") },
      { title: "Ben's", ...to("ben") },
      { title: "Two", ...to("ana"), ...later(HOUR) },
      { title: "Three", ...to("ana") },
      { title: "Again", ...to("cy"), eventKey: "event" },
    ];
    await app.ok("POST", "/notify/bulk", { messages: messages.map((message) => ({ ...HELLO, ...message })) });
    await world.drain();
    world.now += 1000;
    await send("Last", to("ana"));

    expect(await told("ben")).toEqual(["Ben's: no_push no_device"]);
    expect(await told("cy")).toEqual(["Event: sent accepted", "null: no_push event_repeated"]);
    for (const limit of [1, 2, 3]) {
      const seen = [];
      for (let cursor = {}; cursor; ) {
        const { data, nextCursor } = await trace({ userId: "ana", limit, ...cursor });
        expect(data.length).toBeLessThanOrEqual(limit);
        seen.push(...data.map(({ title, outcome }) => `${title} ${outcome}`));
        cursor = nextCursor && { cursor: nextCursor };
      }
      expect(seen).toEqual(["Last sent", "One sent", "Two scheduled", "Three sent"]);
    }
  });

  test("a schedule's run and a reminder that passed them by are listed", async () => {
    const { world, app, told, to } = await setUp();
    await app.subscribe({ userId: "ana" });
    const rule = (title: string, time: string) => ({ time, timezone: "UTC", payload: { ...HELLO, title } });
    await app.ok("PUT", "/schedules/ours", { ...rule("Ours", "12:10"), ...to("ana", "ben") });
    await app.ok("PUT", "/schedules/hers", { ...rule("Hers", "12:20"), ...to("ana") });
    await app.ok("PUT", "/schedules/pro", { ...rule("Pro", "12:30"), to: { tags: { any: ["pro"] } } });
    for (const user of ["ana", "ben"]) await app.ok("PUT", `/users/${user}/reminders/a`, rule(`For ${user}`, "12:40"));
    await world.run(HOUR, { tick: 5 * MINUTE });

    expect((await told("ana")).sort()).toEqual([
      "For ana: sent accepted",
      "Hers: sent accepted",
      "Ours: sent accepted",
      "Pro: no_push not_in_audience?",
    ]);
    expect((await told("ben")).sort()).toEqual([
      "For ben: no_push no_device?",
      "Ours: no_push no_device",
      "Pro: no_push no_device?",
    ]);
  });
});

test("a schedule that is saved too late for one zone, and paused before the next, says so to each", async () => {
  const { world, app, told } = await setUp();
  for (const timezone of ["Asia/Tokyo", "UTC", "America/New_York"]) await app.subscribe({ userId: timezone, timezone });
  const schedule = { time: "12:05", days: ["wed"], payload: { ...HELLO, title: "Noon" } };
  await app.ok("PUT", "/schedules/noon", schedule);
  await world.run(10 * MINUTE, { tick: 5 * MINUTE });
  expect(await told("America/New_York")).toEqual(["Noon: scheduled scheduled"]);

  await app.ok("PUT", "/schedules/noon", { ...schedule, enabled: false });
  await world.drain();
  expect([await told("Asia/Tokyo"), await told("UTC"), await told("America/New_York")]).toEqual([
    ["Noon: no_push time_passed"],
    ["Noon: sent accepted"],
    ["Noon: no_push reminder_changed"],
  ]);
});

test("a reminder that was skipped on request is listed as that", async () => {
  const { world, app, told } = await setUp();
  await app.subscribe({ userId: "ana" });
  await app.ok("PUT", "/users/ana/reminders/lunch", { time: "12:05", payload: { ...HELLO, title: "Lunch" } });
  await app.ok("POST", "/users/ana/reminders/lunch/skip", { date: "today" });
  await world.run(10 * MINUTE, { tick: 5 * MINUTE });
  expect(await told("ana")).toEqual(["Lunch: skipped skipped_by_request"]);
});

describe("other people's sends", () => {
  test("are not listed, and have no title when asked for by id", async () => {
    const { app, trace, told, send, to } = await setUp();
    await app.subscribe({ userId: "ana" });
    const other = await app.subscribe({ userId: 'x"ana' });
    await send("Campaign", { to: { topics: ["news"] } });
    const ids = [
      await send("Secret", to("nobody")),
      await send("Secret", to('x"ana', "cy")),
      await send("Secret", { endpoint: other.endpoint }),
      (await app.ok("POST", "/notify/bulk", { messages: [{ ...HELLO, title: "Secret", ...to('x"ana') }] })).id,
    ];
    expect(await told("ana")).toEqual(["Campaign: no_push not_in_audience?"]);
    for (const notificationId of ids) {
      expect((await trace({ userId: "ana", notificationId })).data).toMatchObject([
        { title: null, code: "not_addressed", deliveries: [] },
      ]);
    }
  });

  test("to one person never crowd a campaign out, and those to many only shorten a page", async () => {
    const { world, app, trace, told, send, to } = await setUp();
    await app.subscribe({ userId: "ana" });
    await send("Campaign");
    const copy = async (id: string, times: number) => {
      const [row] = await world.sql("SELECT * FROM notifications WHERE id = ?", id);
      const columns = Object.keys(row).map((name) => (name === "id" ? "id || i" : `"${name}"`));
      await world.sql(
        `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${times})
         INSERT INTO notifications SELECT ${columns} FROM notifications, n WHERE id = ?`,
        id,
      );
    };
    await copy(await send("Secret", to("ben")), 5000);
    await copy(await send("Secret", to("ben", "cy")), 1500);
    expect(await told("ana")).toEqual(["Campaign: sent accepted"]);

    await copy(await send("Secret", to("ben", "cy")), 1500);
    const { data, nextCursor } = await trace({ userId: "ana" });
    expect(data).toEqual([]);
    expect(await trace({ userId: "ana", cursor: nextCursor })).toMatchObject({
      data: [{ title: "Campaign" }],
      nextCursor: null,
    });
  });

  test("a send to a user with a device, a broadcast and a reminder add no row to the index", async () => {
    const { world, app, send, to } = await setUp();
    const device = await app.subscribe({ userId: "ana" });
    await app.ok("PUT", "/users/ben/reminders/a", { time: "12:01", payload: HELLO });
    for (const audience of [to("ana"), { endpoint: device.endpoint }, { inbox: true }]) await send("Hello", audience);
    await world.run(2 * MINUTE, { tick: MINUTE });
    expect(device.titles()).toHaveLength(3);
    expect(await world.sql("SELECT * FROM namedRecipients")).toEqual([]);
  });
});

test("what holds pushes back is found on the user and on each device, as it is in force", async () => {
  const { world, app, trace, later } = await setUp();
  const { sendAt: pausedUntil } = later(HOUR);
  const quietHours = { start: "22:00", end: "07:00" };
  const preferences = { pausedUntil, quietHours, categories: { ads: false, news: false } };
  const { id } = await app.subscribe({ userId: "ana", preferences });
  const free = await app.subscribe({ userId: "ana" });
  await app.ok("PUT", "/users/ana", { preferences: { categories: { news: true, tips: false } } });

  const tips = { code: "category_off", subscriptionId: null, reason: "ana has turned off: tips" };
  expect((await trace({ userId: "ana" })).obstacles).toMatchObject([
    tips,
    { code: "paused", subscriptionId: id, preferences: { pausedUntil } },
    { code: "quiet_hours", subscriptionId: id, preferences: { quietHours } },
    { code: "category_off", subscriptionId: id, reason: `${id} has turned off: ads` },
  ]);
  expect((await trace({ subscriptionId: free.id })).obstacles).toMatchObject([tips]);

  world.now += 2 * HOUR;
  await world.sql("UPDATE teamStates SET suspendedAt = 1");
  const codes = (await trace({ userId: "ana" })).obstacles.map(({ code }) => code);
  expect(codes).toEqual(["team_suspended", "category_off", "quiet_hours", "category_off"]);
});

test("it needs one user or device, and another app's are unknown", async () => {
  const { world, app, trace, send, to } = await setUp();
  const device = await app.subscribe({ userId: "ana" });
  const id = await send("Secret", to("ana"));
  for (const [query, field] of [
    ["", "userId"],
    [`userId=ana&subscriptionId=${device.id}`, "subscriptionId"],
    ["userId=ana&cursor=7", "cursor"],
    [`userId=ana&cursor=${id}.x`, "cursor"],
  ]) {
    const { status, body } = await app.api("GET", `/trace?${query}`);
    expect([status, JSON.stringify(body)]).toEqual([400, expect.stringContaining(field)]);
  }
  expect(await trace({ userId: "Ana" })).toMatchObject({ data: [], obstacles: [{ code: "unknown_user" }] });

  const stranger = await world.tenant();
  await stranger.subscribe({ userId: "ana" });
  expect(await stranger.ok("GET", "/trace?userId=ana")).toEqual({
    data: [],
    nextCursor: null,
    obstacles: [],
    journeys: [],
  });
  for (const query of [`subscriptionId=${device.id}`, `userId=ana&notificationId=${id}`])
    expect((await stranger.api("GET", `/trace?${query}`)).status).toBe(404);
});
