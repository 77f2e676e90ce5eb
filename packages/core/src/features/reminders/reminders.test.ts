import { describe, expect, test } from "vitest";
import { sentAt, setUp } from "../../../../../tests/harness/calendar.ts";
import { HELLO } from "../../../../../tests/harness/tenant.ts";
import { DAY, HOUR, MINUTE } from "../../../../../tests/harness/world.ts";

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

  test("is listed among the notifications under a kind of its own", async () => {
    const { app, remind } = await setUp();
    await remind({ time: "12:01" });
    await app.send();
    for (const kind of ["reminder", "send"])
      expect((await app.ok("GET", `/notifications?kind=${kind}`)).data).toMatchObject([{ kind }]);
  });

  test("understands 9:00, Mon and asia/tokyo", async () => {
    const { remind } = await setUp();
    expect(await remind({ time: "9:00", days: ["Mon", "friday"], timezone: "asia/tokyo" })).toMatchObject({
      time: "09:00",
      days: ["mon", "fri"],
      timezone: "Asia/Tokyo",
      nextAt: "2027-03-12T00:00:00.000Z",
    });
    expect((await remind({ timezone: "asia/ho_chi_minh" })).timezone).toBe("Asia/Ho_Chi_Minh");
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

  test("that has fired and is moved to an earlier hour still does not come again in a new zone", async () => {
    const { app, remind, pass } = await setUp();
    await remind();
    await pass("10T12:30");
    await remind({ time: "12:00" });
    await app.ok("PUT", "/users/ana", { timezone: "America/Los_Angeles" });
    expect((await app.ok("GET", "/users/ana/reminders")).data[0].nextAt).toBe("2027-03-11T20:00:00.000Z");
  });

  test("is in its user's zone when that is set between the reminder's read and its write", async () => {
    const { world, app, remind } = await setUp();
    const { DB } = world.env;
    const meanwhile = [() => app.ok("PUT", "/users/ana", { timezone: "Asia/Tokyo" })];
    async function batch(statements) {
      const results = await DB.batch(statements);
      await meanwhile.shift()?.();
      return results;
    }
    world.env = { ...world.env, DB: { prepare: (query) => DB.prepare(query), batch } };
    expect((await remind({ time: "09:00" })).nextAt).toBe("2027-03-11T00:00:00.000Z");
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
      ...Array(3).fill({ outcome: "missed" }),
      { outcome: "sent" },
    ]);
    expect((await app.ok("GET", "/users/ana/reminders")).data[0].nextAt).toBe("2027-03-14T12:30:00.000Z");
  });

  test("after an outage of months logs the last week as missed, and sends the one that is still in its grace", async () => {
    const { world, app, remind } = await setUp();
    const device = await app.subscribe({ userId: "ana" });
    await remind();
    world.advance(100 * DAY + HOUR);
    await world.cron();
    await world.drain();
    const outcomes = (await app.ok("GET", "/users/ana/deliveries")).data.map(({ outcome }) => outcome);
    expect([outcomes, sentAt(device)]).toEqual([["sent", ...Array(7).fill("missed")], ["18T13:00:00"]]);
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

  test("skipped for next week comes on the days that are added before then", async () => {
    const { app, remind } = await setUp();
    await remind({ days: ["mon"] });
    await app.ok("POST", "/users/ana/reminders/lunch/skip");
    expect((await remind({ days: ["mon", "tue"] })).nextAt).toBe("2027-03-16T12:30:00.000Z");
    expect((await remind({ days: ["mon", "thu"] })).nextAt).toBe("2027-03-11T12:30:00.000Z");
    expect((await app.ok("POST", "/users/ana/reminders/lunch/skip")).nextAt).toBe("2027-03-15T12:30:00.000Z");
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

  test("follows the device's zone that an import names, unless a device has reported one", async () => {
    const { app, remind } = await setUp();
    await app.subscribe({ userId: "ben", timezone: "Europe/Berlin" });
    for (const userId of ["ana", "ben"]) await remind({ time: "09:00" }, userId);
    const users = ["ana", "ben"].map((id) => ({ id, deviceTimezone: "Asia/Tokyo" }));
    expect(await app.ok("POST", "/users/import", { users })).toMatchObject({ updated: 2, unchanged: 1 });
    expect((await app.ok("GET", "/users/ana/reminders")).data[0].nextAt).toBe("2027-03-11T00:00:00.000Z");
    expect((await app.ok("GET", "/users/ben/reminders")).data[0].nextAt).toBe("2027-03-11T08:00:00.000Z");
  });

  test("is one of many that are set at once, of which exactly fifty fit", async () => {
    const { app } = await setUp();
    const put = (_, index: number) =>
      app.api("PUT", `/users/ana/reminders/r${index}`, { time: "09:00", payload: HELLO });
    const statuses = (await Promise.all(Array.from({ length: 55 }, put))).map(({ status }) => status);
    expect(statuses.sort()).toEqual([...Array(50).fill(200), ...Array(5).fill(400)]);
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
