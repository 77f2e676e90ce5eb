import { describe, expect, test } from "vitest";
import { HELLO } from "../../../../tests/harness/tenant.ts";
import { createWorld, DAY, HOUR, MINUTE } from "../../../../tests/harness/world.ts";

/** The clock starts on Wednesday 2027-03-10 at 12:00 UTC, which is 21:00 in Tokyo and 04:00 in Los Angeles. */
async function setUp(options = {}) {
  const world = await createWorld();
  const app = await world.tenant(options);
  const remind = (fields = {}, userId = "ana", label = "lunch") =>
    app.ok("PUT", `/users/${userId}/reminders/${label}`, { time: "12:30", payload: HELLO, ...fields });
  /** Jumps to just before `time`, and runs through it with cron every minute. */
  async function pass(time: string) {
    world.now = Math.max(world.now, Date.parse(`2027-03-${time}Z`) - 130_000);
    await world.run(3 * MINUTE, { tick: MINUTE });
  }
  return { world, app, remind, pass };
}

const sentAt = ({ requests }) => requests.map(({ at }) => new Date(at).toISOString().slice(8, 19));

describe("a reminder", () => {
  test("comes on the second, once, however cron runs overlap, with its label as collapse key and its grace as TTL", async () => {
    const { world, app, remind } = await setUp();
    const device = await app.subscribe({ userId: "ana" });
    expect((await remind()).nextAt).toBe("2027-03-10T12:30:00.000Z");
    world.advance(28 * MINUTE);
    for (let minute = 0; minute < 4; minute++) {
      await Promise.all([world.cron(), world.cron(), world.cron()]);
      await world.run(MINUTE);
    }
    await app.send({ collapseKey: "lunch" });

    expect(sentAt(device)).toEqual(["10T12:30:00", "10T12:32:00"]);
    const [reminder, send] = device.requests.map(({ headers }) => headers);
    expect([reminder.get("TTL"), reminder.get("Topic")]).toEqual(["3600", send.get("Topic")]);
    expect((await app.ok("GET", "/users/ana/reminders")).data).toMatchObject([
      { label: "lunch", nextAt: "2027-03-11T12:30:00.000Z" },
    ]);
  });

  test("made inside the look-ahead needs no cron, and two in one minute do not replace each other", async () => {
    const { world, app, remind } = await setUp();
    const device = await app.subscribe({ userId: "ana" });
    await remind({ time: "12:01" });
    await remind({ time: "12:01" }, "ana", "water");
    await world.run(2 * MINUTE);
    expect(sentAt(device)).toEqual(["10T12:01:00", "10T12:01:00"]);
    expect(new Set(device.received().map(({ notification }) => notification.tag)).size).toBe(2);
  });

  test("understands 9:00, Mon and asia/tokyo", async () => {
    const { remind } = await setUp();
    expect(await remind({ time: "9:00", days: ["Mon", "friday"], timezone: "asia/tokyo" })).toMatchObject({
      time: "09:00",
      days: ["mon", "fri"],
      timezone: "Asia/Tokyo",
      nextAt: "2027-03-12T00:00:00.000Z",
    });
  });

  test("takes its own zone, else the user's, else the device's, else the app's", async () => {
    const { app, remind } = await setUp();
    const nextAt = async () => (await app.ok("GET", "/users/ana/reminders")).data[0].nextAt.slice(8, 16);
    await remind({ time: "09:00" });
    expect(await nextAt()).toBe("11T09:00");
    await app.ok("PATCH", `/apps/${app.id}`, { timezone: "Europe/Berlin" });
    expect(await nextAt()).toBe("11T08:00");
    await app.subscribe({ userId: "ana", timezone: "Asia/Kolkata" });
    expect(await nextAt()).toBe("11T03:30");
    await app.me("ana", "PUT", "", { timezone: "Asia/Tokyo" });
    expect(await nextAt()).toBe("11T00:00");
    await remind({ time: "09:00", timezone: "America/Los_Angeles" });
    expect(await nextAt()).toBe("10T17:00");
  });

  test("never comes twice on one local day to someone who flies west", async () => {
    const { app, remind, pass } = await setUp();
    const device = await app.subscribe({ userId: "ana", timezone: "Asia/Tokyo" });
    await remind({ time: "09:00" });
    await pass("11T00:00");
    await app.ok("PUT", "/users/ana", { timezone: "America/Los_Angeles" });
    await pass("11T17:00");
    await pass("12T17:00");
    expect(sentAt(device)).toEqual(["11T00:00:00", "12T17:00:00"]);
  });

  test("that is late has what is left of its grace; after an outage it is missed, with no burst", async () => {
    const { world, app, remind } = await setUp();
    const device = await app.subscribe({ userId: "ana" });
    await remind();
    world.advance(HOUR);
    await world.cron();
    await world.drain();
    expect(device.requests[0].headers.get("TTL")).toBe("1800");

    world.advance(3 * DAY + 5 * HOUR);
    await world.run(5 * MINUTE, { tick: MINUTE });
    expect(device.requests).toHaveLength(1);
    expect((await app.ok("GET", "/users/ana/deliveries")).data).toMatchObject([
      { outcome: "missed" },
      { outcome: "sent" },
    ]);
    expect((await app.ok("GET", "/users/ana/reminders")).data[0].nextAt).toBe("2027-03-14T12:30:00.000Z");
  });

  test("is skipped once, however often that is asked, and setting it again as it is does not undo that", async () => {
    const { app, remind, pass } = await setUp();
    const device = await app.subscribe({ userId: "ana" });
    await remind({ time: "12:01" });
    for (const _ of ["first", "again"])
      expect((await app.me("ana", "POST", "/reminders/lunch/skip")).body.nextAt).toBe("2027-03-11T12:01:00.000Z");
    await remind({ time: "12:01", payload: { ...HELLO, title: "New" } });
    await pass("10T12:01");
    await pass("11T12:01");
    expect(sentAt(device)).toEqual(["11T12:01:00"]);
  });

  test.each([
    ["on the queue", false],
    ["waiting for a retry", true],
  ])("can be changed, moved and deleted while %s", async (_, attempted) => {
    const { world, app, remind } = await setUp();
    const devices = await app.subscribeMany(3, (index) => ({ userId: `user${index}` }));
    for (const index of [0, 1, 2]) await remind({ time: "12:01" }, `user${index}`);
    if (attempted) {
      for (const device of devices) device.answer(503);
      await world.run(MINUTE);
    }
    await remind({ time: "12:01", payload: { ...HELLO, title: "Changed" } }, "user0");
    await remind({ time: "12:02" }, "user1");
    await app.ok("DELETE", "/users/user2/reminders/lunch");
    await world.run(3 * MINUTE);

    expect(devices.map((device) => device.titles())).toEqual([["Changed"], ["Hello"], []]);
    expect(sentAt(devices[1]).at(-1)).toBe("10T12:02:00");
  });

  test("that does not fit the monthly limit is skipped with that reason", async () => {
    const { world, app, remind } = await setUp({ plan: "free" });
    await app.subscribe({ userId: "ana" });
    await app.use({ sends: 30_000 });
    await remind({ time: "12:01" });
    await world.settle();
    expect((await app.ok("GET", "/users/ana/deliveries")).data).toMatchObject([
      { outcome: "skipped", code: "monthly_limit" },
    ]);
  });

  test("imported for many users goes out with each one's text, by the batch", async () => {
    const { world, app } = await setUp();
    const devices = await app.subscribeMany(1200, (index) => ({ userId: `user${index}` }));
    const users = devices.map((_, index) => ({
      id: `user${index}`,
      reminders: [{ label: "water", time: "12:01", payload: { title: `For ${index}`, body: "b" } }],
    }));
    expect(await app.ok("POST", "/users/import", { users: users.slice(0, 1000) })).toMatchObject({
      updated: 1000,
      unchanged: 0,
    });
    expect(await app.ok("POST", "/users/import", { users: [...users.slice(900), { timezone: "UTC" }] })).toMatchObject({
      updated: 300,
      unchanged: 100,
      rejected: [{ index: 300 }],
    });
    await world.settle();

    expect(world.push.requests).toHaveLength(1200);
    for (const index of [0, 777, 1199]) expect(devices[index].titles()).toEqual([`For ${index}`]);
    expect(world.queues.sent.length).toBeLessThan(10);
  });

  test("past a user's fiftieth is refused", async () => {
    const { app } = await setUp();
    const reminders = Array.from({ length: 50 }, (_, index) => ({ label: `r${index}`, time: "09:00", payload: HELLO }));
    await app.ok("POST", "/users/import", { users: [{ userId: "ana", reminders }] });
    expect((await app.me("ana", "PUT", "/reminders/r0", { time: "10:00", payload: HELLO })).status).toBe(200);
    expect((await app.me("ana", "PUT", "/reminders/more", { time: "10:00", payload: HELLO })).body.error).toContain(
      "50 reminders",
    );
  });
});

describe("sendAt", () => {
  test("months ahead goes out on the second, to the audience as it is then, and can be listed and changed until then", async () => {
    const { world, app } = await setUp();
    const { id, status } = await app.ok("POST", "/notify", { ...HELLO, sendAt: "2027-12-01T09:00+09:00" });
    expect([status, world.queues.sent]).toEqual(["scheduled", []]);
    expect((await app.ok("GET", "/notifications?status=scheduled")).data).toMatchObject([
      { id, sendAt: "2027-12-01T00:00:00.000Z" },
    ]);
    await app.ok("PATCH", `/notifications/${id}`, { title: "Changed", sendAt: "2027-12-02T00:00:07Z" });
    const device = await app.subscribe();

    world.now = Date.parse("2027-12-01T23:56:00Z");
    await world.run(5 * MINUTE, { tick: MINUTE });
    expect([sentAt(device), device.titles()]).toEqual([["02T00:00:07"], ["Changed"]]);
    expect((await app.api("PATCH", `/notifications/${id}`, { title: "Late" })).body.code).toBe("CONFLICT");
  });

  test("moved to later does not go out at its old time", async () => {
    const { world, app } = await setUp();
    const device = await app.subscribe();
    const id = await app.notify({ sendAt: "2027-03-10T12:00:30Z" });
    await app.ok("PATCH", `/notifications/${id}`, { sendAt: "2027-03-10T12:10:00Z" });
    await world.settle();
    expect(sentAt(device)).toEqual(["10T12:10:00"]);
  });
});

describe("local time", () => {
  const ZONES = ["Asia/Tokyo", "Asia/Kathmandu", undefined, "America/Los_Angeles"];

  test("reaches each zone at its own hour, a traveller once, and fills each inbox no sooner", async () => {
    const { world, app } = await setUp();
    const devices = await app.subscribeMany(4, (index) => ({ userId: `user${index}`, timezone: ZONES[index] }));
    const id = await app.notify({ localTime: "2027-03-11T09:00", inbox: true });
    await world.run(11 * HOUR);
    expect((await app.notification(id)).status).toBe("scheduled");
    await world.run(2 * HOUR);
    expect((await app.ok("GET", "/users/user3/inbox")).unread).toBe(0);
    await app.ok("PUT", "/users/user0", { timezone: "America/Los_Angeles" });
    await world.settle();

    expect(devices.map(sentAt)).toEqual([["11T00:00:00"], ["11T03:15:00"], ["11T09:00:00"], ["11T17:00:00"]]);
    expect(await app.notification(id)).toMatchObject({
      status: "done",
      finishedAt: "2027-03-11T17:00:00.000Z",
      counts: { targeted: 4, sent: 4 },
      inbox: { stored: 4 },
    });
  });

  test("that is long past in a zone is missed there", async () => {
    const { world, app } = await setUp();
    await app.subscribeMany(4, (index) => ({ timezone: ZONES[index] }));
    const id = await app.notify({ localTime: "2027-03-10T11:30" });
    await world.settle();
    expect((await app.deliveries(id)).map(({ outcome }) => outcome)).toEqual(["missed", "missed", "sent", "sent"]);
  });

  test("a schedule runs on its days in each zone, takes in newcomers, and does not reach back", async () => {
    const { app, pass } = await setUp();
    const [tokyo, , utc] = await app.subscribeMany(3, (index) => ({ timezone: ZONES[index], topics: ["tips"] }));
    const other = await app.subscribe();
    await app.ok("PUT", "/schedules/tip", {
      time: "13:00",
      days: ["wed", "fri"],
      to: { topics: ["tips"] },
      payload: HELLO,
    });
    await pass("10T13:00");
    const newcomer = await app.subscribe({ timezone: "America/Los_Angeles", topics: ["tips"] });
    for (const time of ["10T21:00", "11T04:00", "11T13:00", "12T04:00", "12T13:00"]) await pass(time);

    expect([tokyo, utc, newcomer, other].map(sentAt)).toEqual([
      ["12T04:00:00"],
      ["10T13:00:00", "12T13:00:00"],
      ["10T21:00:00"],
      [],
    ]);
  });

  test("a schedule's change and deletion hold for the day that is under way, and repeat nothing", async () => {
    const { app, pass } = await setUp();
    const [utc, losAngeles, honolulu] = await app.subscribeMany(3, (index) => ({
      timezone: ["UTC", "America/Los_Angeles", "Pacific/Honolulu"][index],
    }));
    const put = (title: string) => app.ok("PUT", "/schedules/tip", { time: "12:01", payload: { title, body: "b" } });
    await put("Old");
    await pass("10T12:01");
    await Promise.all([put("New"), put("New")]);
    expect((await app.ok("GET", "/schedules")).data).toMatchObject([{ label: "tip", payload: { title: "New" } }]);
    await pass("10T20:01");
    await app.ok("DELETE", "/schedules/tip");
    await pass("10T22:01");
    await pass("11T12:01");
    expect([utc, losAngeles, honolulu].map((device) => device.titles())).toEqual([["Old"], ["New"], []]);
  });

  test("a schedule with a zone of its own reaches everyone at once", async () => {
    const { app, pass } = await setUp();
    const devices = await app.subscribeMany(2, (index) => ({ timezone: ZONES[index] }));
    await app.ok("PUT", "/schedules/open", { time: "09:30", timezone: "America/New_York", payload: HELLO });
    await pass("10T14:30");
    await pass("11T14:30");
    expect(devices.map(sentAt)).toEqual(Array(2).fill(["10T14:30:00", "11T14:30:00"]));
  });

  test.each([
    [
      { time: "20:00", days: ["mon"], timezone: "America/Los_Angeles", from: "2026-03-01T00:00:00Z" },
      ["2026-03-03T04:00", "2026-03-10T03:00"],
    ],
    [
      { time: "02:30", timezone: "Europe/Berlin", from: "2026-03-28T12:00:00Z" },
      ["2026-03-29T01:30", "2026-03-30T00:30"],
    ],
    [
      { time: "02:30", timezone: "Europe/Berlin", from: "2026-10-24T12:00:00Z" },
      ["2026-10-25T00:30", "2026-10-26T01:30"],
    ],
  ])("the preview of %j follows the clock change", async (rule, expected) => {
    const { app } = await setUp();
    expect((await app.ok("POST", "/schedules/preview", { ...rule, count: 2 })).occurrences).toEqual(
      expected.map((time) => `${time}:00.000Z`),
    );
  });
});

describe("preferences", () => {
  test("a PUT keeps what it leaves out, null clears, and a user cannot tag themselves", async () => {
    const { app } = await setUp();
    await app.ok("PUT", "/users/ana", {
      locale: "ja",
      tags: ["vip"],
      preferences: { categories: { a: false }, quietHours: { start: "22:00", end: "7:00" } },
    });
    await app.me("ana", "PUT", "", { preferences: { categories: { b: false } } });
    expect((await app.me("ana", "PUT", "", { tags: ["operator"] })).body.code).toBe("INSUFFICIENT_SCOPE");
    expect(await app.ok("GET", "/users/ana")).toMatchObject({
      locale: "ja",
      tags: ["vip"],
      preferences: { categories: { a: false, b: false }, quietHours: { end: "07:00" } },
    });
    expect((await app.ok("PUT", "/users/ana", { preferences: { quietHours: null } })).preferences).toEqual({
      categories: { a: false, b: false },
    });
  });

  test.each([
    [{ categories: { meals: false } }, "category_off"],
    [{ pausedUntil: "2027-03-11T00:00:00Z" }, "paused"],
    [{ quietHours: { start: "11:00", end: "14:00" } }, "quiet_hours"],
  ])("%j is checked at send time, on the user or on a device with none", async (preferences, code) => {
    const { world, app } = await setUp();
    const [own, anonymous] = [await app.subscribe({ userId: "ana" }), await app.subscribe()];
    for (const device of [own, anonymous]) device.answer(503);
    const id = await app.send({ category: "meals", ttl: 3600 });
    await app.me("ana", "PUT", "", { preferences });
    await app.ok("POST", "/subscriptions", { ...anonymous.subscription, preferences }, { key: app.keys.subscribe });
    await world.settle();
    expect(await app.deliveries(id)).toMatchObject(Array(2).fill({ outcome: "skipped", code }));
  });

  test("quiet hours across midnight defer a send until they end, and bypassQuietHours passes", async () => {
    const { world, app } = await setUp();
    const preferences = { quietHours: { start: "21:00", end: "07:00" }, categories: { meals: false } };
    const [tokyo, london] = await app.subscribeMany(2, (index) => ({
      timezone: ["Asia/Tokyo", "Europe/London"][index],
      preferences,
    }));
    const id = await app.send({ category: "news" });
    await app.send({ bypassQuietHours: true });
    expect((await app.deliveries(id))[0]).toMatchObject({
      outcome: "pending",
      code: "quiet_hours",
      nextAttemptAt: "2027-03-10T22:00:00.000Z",
    });
    await world.settle();
    expect([sentAt(tokyo), sentAt(london)]).toEqual([
      ["10T12:00:00", "10T22:00:00"],
      ["10T12:00:00", "10T12:00:00"],
    ]);
  });
});
