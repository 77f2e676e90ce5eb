import { describe, expect, test } from "vitest";
import { sentAt, setUp } from "../../../../../tests/harness/calendar.ts";
import { HELLO } from "../../../../../tests/harness/tenant.ts";
import { HOUR, MINUTE } from "../../../../../tests/harness/world.ts";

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

  test.each(["2027-12-01 09:00:00.000000+09:00", "2027-12-01T09:00:00+0900", "2027-12-01 00:00:00+00"])(
    "is understood as %s",
    async (sendAt) => {
      const { app } = await setUp();
      expect((await app.notification(await app.notify({ sendAt }))).sendAt).toBe("2027-12-01T00:00:00.000Z");
    },
  );

  test("can have its translations changed, and keeps what the change leaves out", async () => {
    const { world, app } = await setUp();
    const device = await app.subscribe({ locale: "pt-BR" });
    const locales = (title: string) => ({ pt_br: { title, body: "b" } });
    const id = await app.notify({ sendAt: "2027-03-10T12:00:30Z", tag: "kept", locales: locales("Velho") });
    await app.ok("PATCH", `/notifications/${id}`, { locales: locales("Novo") });
    await world.settle();
    expect(device.received()).toMatchObject([{ notification: { title: "Novo", tag: "kept" } }]);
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

  test("reaches someone who moves east past its hour, late and once, and not someone who subscribed after it", async () => {
    const { world, app } = await setUp();
    const [home, traveller] = await app.subscribeMany(2, (index) => ({
      userId: `user${index}`,
      timezone: ["Asia/Tokyo", "America/Los_Angeles"][index],
    }));
    await app.ok("PUT", "/users/deviceless", { timezone: "America/Los_Angeles" });
    const id = await app.notify({ localTime: "2027-03-11T09:00", inbox: true });
    await world.run(13 * HOUR);
    for (const userId of ["user1", "deviceless"]) await app.ok("PUT", `/users/${userId}`, { timezone: "Asia/Tokyo" });
    const newcomer = await app.subscribe({ userId: "newcomer", timezone: "Asia/Tokyo" });
    await world.settle();

    expect([home, traveller, newcomer].map(sentAt)).toEqual([["11T00:00:00"], ["11T09:00:00"], []]);
    expect(await app.notification(id)).toMatchObject({ status: "done", counts: { targeted: 2 }, inbox: { stored: 3 } });
  });

  const stale = { ...HELLO, localTime: "2027-03-10T11:30", inbox: true };
  test.each([
    ["/notify", stale],
    ["/notify/bulk", { messages: ZONES.map((_, index) => ({ ...stale, to: { userIds: [`user${index}`] } })) }],
  ])("that is long past in a zone is missed there, and still kept in the inbox (%s)", async (path, body) => {
    const { world, app } = await setUp();
    await app.subscribeMany(4, (index) => ({ userId: `user${index}`, timezone: ZONES[index] }));
    const { id } = await app.ok("POST", path, body);
    await world.settle();
    expect((await app.deliveries(id)).map(({ outcome }) => outcome)).toEqual(["missed", "missed", "sent", "sent"]);
    expect([(await app.notification(id)).inbox.stored, (await app.stats()).monthlySent]).toEqual([4, 2]);
  });

  test("a schedule goes out after an outage for as long as its grace lasts", async () => {
    const { world, app } = await setUp();
    const device = await app.subscribe();
    await app.ok("PUT", "/schedules/tip", { time: "13:00", timezone: "UTC", grace: 4 * 3600, payload: HELLO });
    world.advance(4 * HOUR);
    await world.cron();
    await world.drain();
    expect(device.requests.map(({ headers }) => headers.get("TTL"))).toEqual(["3600"]);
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
