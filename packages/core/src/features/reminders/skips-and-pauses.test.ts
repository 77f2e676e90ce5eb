import { describe, expect, test } from "vitest";
import { sentAt, setUp } from "../../../../../tests/harness/calendar.ts";
import { HELLO } from "../../../../../tests/harness/tenant.ts";
import { HOUR, MINUTE } from "../../../../../tests/harness/world.ts";

const LUNCH = "/users/ana/reminders/lunch";
const logOf = async (app) => (await app.ok("GET", "/users/ana/deliveries")).data;

test("one reminder or schedule is read back as it was set, and an unknown one is not found", async () => {
  const { app, remind } = await setUp();
  const reminder = await remind();
  const schedule = await app.ok("PUT", "/schedules/tip", { time: "09:00", payload: HELLO });
  expect([reminder.enabled, schedule.enabled]).toEqual([true, true]);
  expect(await app.ok("GET", LUNCH)).toEqual(reminder);
  expect((await app.me("ana", "GET", "/reminders/lunch")).body).toEqual(reminder);
  expect(await app.ok("GET", "/schedules/tip")).toEqual(schedule);
  expect((await app.me("ben", "GET", "/reminders/lunch")).status).toBe(404);
  expect((await app.api("GET", "/schedules/other")).status).toBe(404);
});

describe("a skip", () => {
  test("of today, ten minutes after the reminder, leaves tomorrow's alone", async () => {
    const { world, app, remind, pass } = await setUp();
    const device = await app.subscribe({ userId: "ana" });
    await remind();
    await pass("10T12:30");
    world.advance(10 * MINUTE);
    expect(await app.ok("POST", `${LUNCH}/skip`, { date: "today" })).toMatchObject({
      nextAt: "2027-03-11T12:30:00.000Z",
      skippedDates: [],
    });
    await pass("11T12:30");
    expect(sentAt(device)).toEqual(["10T12:30:00", "11T12:30:00"]);
  });

  test("is logged at its time, and not charged", async () => {
    const { app, remind, pass } = await setUp();
    const device = await app.subscribe({ userId: "ana" });
    await remind();
    await app.ok("POST", `${LUNCH}/skip`, { date: "2027-03-12" });
    expect(await app.ok("POST", `${LUNCH}/skip`)).toMatchObject({
      nextDate: "2027-03-11",
      skippedDates: ["2027-03-10", "2027-03-12"],
    });
    for (const day of [10, 11, 12]) await pass(`${day}T12:30`);

    const skipped = { outcome: "skipped", code: "skipped_by_request", title: "Hello" };
    expect(await logOf(app)).toMatchObject([skipped, { outcome: "sent" }, skipped]);
    expect([sentAt(device), (await app.stats()).monthlySent]).toEqual([["11T12:30:00"], 1]);
  });

  test("takes today in the reminder's zone", async () => {
    const { app, remind } = await setUp();
    await app.subscribe({ userId: "ana", timezone: "Pacific/Auckland" });
    await remind();
    expect((await app.ok("POST", `${LUNCH}/skip`, { date: "today" })).skippedDates).toEqual(["2027-03-11"]);
  });

  test("can be undone, twice, a moment before its time", async () => {
    const { world, app, remind } = await setUp();
    const device = await app.subscribe({ userId: "ana" });
    await remind({ time: "12:01" });
    await app.ok("POST", `${LUNCH}/skip`);
    for (const _ of ["first", "again"]) {
      expect((await app.me("ana", "DELETE", "/reminders/lunch/skip")).body.nextAt).toBe("2027-03-10T12:01:00.000Z");
    }
    await world.run(2 * MINUTE);
    expect(sentAt(device)).toEqual(["10T12:01:00"]);
  });

  test("is refused for a date that is none, and for the fifty-first", async () => {
    const { app, remind } = await setUp();
    await remind();
    const skip = (date: string) => app.api("POST", `${LUNCH}/skip`, { date });
    for (const date of ["tomorrow", "2027-02-30"]) expect((await skip(date)).body.error).toContain("date: must be");
    for (let year = 2030; year < 2080; year++) expect((await skip(`${year}-01-01`)).status).toBe(200);
    expect((await skip("2028-01-01")).body.error).toContain("Pause the reminder instead");
  });
});

describe("a paused reminder", () => {
  test("stays so through a change, makes no run, and resumes with nothing from the past", async () => {
    const { app, remind, pass } = await setUp();
    const device = await app.subscribe({ userId: "ana" });
    expect(await remind({ enabled: false })).toMatchObject({ enabled: false, nextAt: null });
    expect(await remind({ time: "12:31" })).toMatchObject({ enabled: false, nextAt: null });
    await app.ok("PUT", "/users/ana", { timezone: "Europe/London" });
    await pass("10T12:31");
    await pass("11T12:31");
    expect((await app.ok("GET", "/notifications")).data).toEqual([]);

    expect((await app.ok("PATCH", LUNCH, { enabled: true })).nextAt).toBe("2027-03-12T12:31:00.000Z");
    await pass("12T12:31");
    expect(sentAt(device)).toEqual(["12T12:31:00"]);
  });

  test.each([false, true])("stops a push that waits for quiet hours to end (resumed: %s)", async (resumed) => {
    const { world, app, remind } = await setUp();
    const device = await app.subscribe({ userId: "ana" });
    await app.ok("PUT", "/users/ana", { preferences: { quietHours: { start: "12:00", end: "12:20" } } });
    await remind({ time: "12:01" });
    await world.run(2 * MINUTE);
    await app.ok("PATCH", LUNCH, { enabled: false });
    if (resumed) await app.ok("PATCH", LUNCH, { enabled: true });
    await world.run(HOUR);
    expect([sentAt(device), await logOf(app)]).toMatchObject([[], [{ code: "reminder_changed" }]]);
  });

  test("is still paused after an export and an import", async () => {
    const { world, app, remind } = await setUp();
    await remind({ enabled: false });
    const other = await world.tenant();
    await other.ok("POST", "/users/import", { users: (await app.ok("GET", "/export/users")).data });
    expect(await other.ok("GET", LUNCH)).toMatchObject({ enabled: false, nextAt: null });
  });
});

test("a suspended team can skip, pause and delete, and can neither resume nor store", async () => {
  const { world, app, remind } = await setUp();
  const rule = { time: "12:30", payload: HELLO };
  await remind();
  await app.ok("PUT", "/schedules/tip", rule);
  await world.changeTeam(app.teamId, { suspended: true });

  await app.ok("POST", `${LUNCH}/skip`, { date: "today" });
  for (const path of [LUNCH, "/schedules/tip"]) {
    expect(await app.ok("PUT", path, { ...rule, time: "13:00", enabled: false })).toMatchObject({
      time: "12:30",
      enabled: false,
    });
    await app.ok("PATCH", path, { enabled: false });
    expect((await app.api("PATCH", path, { enabled: true })).body.code).toBe("TEAM_SUSPENDED");
    expect((await app.api("PUT", path, rule)).body.code).toBe("TEAM_SUSPENDED");
    await app.ok("DELETE", path);
    expect((await app.api("PUT", path, { ...rule, enabled: false })).status).toBe(404);
  }
});

test("a reminder that is moved again and again fires three times in a day, and as usual the next", async () => {
  const { world, app, remind, pass } = await setUp();
  const device = await app.subscribe({ userId: "ana" });
  for (let minute = 1; minute <= 6; minute++) {
    await remind({ time: `12:0${minute}` });
    await world.run(MINUTE);
  }
  await pass("11T12:06");
  expect(sentAt(device)).toEqual(["10T12:01:00", "10T12:02:00", "10T12:03:00", "11T12:06:00"]);
});

test("deleting reminders that have fired and setting them anew is refused after a hundred, for that day", async () => {
  const { world, app, remind } = await setUp();
  const labels = Array.from({ length: 50 }, (_, index) => `r${index}`);
  for (const time of ["12:01", "12:02"]) {
    const reminders = labels.map((label) => ({ label, time, payload: HELLO }));
    expect((await app.ok("POST", "/users/import", { users: [{ id: "ana", reminders }] })).rejected).toEqual([]);
    await world.run(MINUTE);
    await Promise.all(labels.map((label) => app.ok("DELETE", `/users/ana/reminders/${label}`)));
  }
  expect((await app.api("PUT", LUNCH, { time: "12:03", payload: HELLO })).body.error).toContain("until 00:00 UTC");
  world.advance(12 * HOUR);
  expect((await remind()).nextDate).toBe("2027-03-11");
});

describe("advice", () => {
  const night = { quietHours: { start: "22:00", end: "07:00" } };

  test("a reminder in quiet hours is warned of, and its delivery does not speak of a ttl", async () => {
    const { app, remind, pass } = await setUp();
    await app.subscribe({ userId: "ana" });
    await app.ok("PUT", "/users/ana", { preferences: night });
    expect((await remind()).warnings).toEqual([]);
    expect((await remind({ time: "23:00", bypassQuietHours: true })).warnings).toEqual([]);
    expect((await remind({ time: "06:30" })).warnings).toEqual([expect.stringContaining("will wait until 07:00")]);
    expect((await remind({ time: "23:00" })).warnings).toEqual([
      expect.stringMatching(/quiet hours \(22:00 to 07:00, UTC\), so this reminder will not be sent/),
    ]);
    await pass("10T23:00");
    const [{ code, fix }] = await logOf(app);
    expect([code, /ttl/i.test(fix), fix.includes("bypassQuietHours")]).toEqual(["quiet_hours", false, true]);
  });

  test("quiet hours that are set on a device count, in that device's zone", async () => {
    const { app, remind } = await setUp();
    await app.subscribe({ userId: "ana", timezone: "Asia/Tokyo", preferences: night });
    expect((await remind({ time: "14:00", timezone: "UTC" })).warnings).toEqual([
      expect.stringContaining("Asia/Tokyo"),
    ]);
  });

  test("a local time that has passed does not ask for a longer ttl", async () => {
    const { app } = await setUp();
    await app.subscribe({ timezone: "Asia/Tokyo" });
    const [{ code, reason, fix }] = await app.deliveries(await app.send({ localTime: "2027-03-10T13:00" }));
    expect([code, /ttl/i.test(reason + fix), fix.includes("sendAt")]).toEqual(["expired", false, true]);
  });
});
