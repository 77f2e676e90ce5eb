import { expect, test } from "vitest";
import { sentAt, setUp } from "../../../../../tests/harness/calendar.ts";
import { HELLO } from "../../../../../tests/harness/tenant.ts";
import { MINUTE } from "../../../../../tests/harness/world.ts";

const TIMES = { time: undefined, times: ["13:00", "12:30", "14:00"] };

test("the preview follows a rule across month ends and clock changes, and stops where the rule does", async () => {
  const { app } = await setUp();
  const berlin = { timezone: "Europe/Berlin" };
  for (const [rule, expected] of [
    [
      { rrule: "FREQ=MONTHLY;BYMONTHDAY=-1", start: "2028-01-01" },
      "2028-01-31T09:00 2028-02-29T09:00 2028-03-31T09:00",
    ],
    [
      { rrule: "RRULE:freq=weekly;interval=2;byday=th", start: "2027-03-04", ...berlin },
      "2027-03-18T08:00 2027-04-01T07:00 2027-04-15T07:00",
    ],
    [{ rrule: "FREQ=DAILY;INTERVAL=3", start: "2026-12-30" }, "2027-03-12T09:00 2027-03-15T09:00 2027-03-18T09:00"],
    [{ rrule: "FREQ=YEARLY", start: "2024-02-29" }, "2028-02-29T09:00 2032-02-29T09:00 2036-02-29T09:00"],
    [{ rrule: "FREQ=MONTHLY;COUNT=4", start: "2026-12-15" }, "2027-03-15T09:00"],
    [{ rrule: "FREQ=DAILY;UNTIL=20270312T000000Z", start: "2027-03-01" }, "2027-03-11T09:00 2027-03-12T09:00"],
    [{ days: ["fri"], start: "2027-04-01", until: "2027-04-09" }, "2027-04-02T09:00 2027-04-09T09:00"],
    [{ until: "2027-03-09" }, ""],
    [{ start: "2100-01-01", until: "2100-01-01" }, "2100-01-01T09:00"],
    [{ time: undefined, times: ["20:00", "8:00"] }, "2027-03-10T20:00 2027-03-11T08:00 2027-03-11T20:00"],
    [
      { time: undefined, times: ["02:30", "03:30", "09:00"], start: "2027-03-28", ...berlin },
      "2027-03-28T01:30 2027-03-28T07:00 2027-03-29T00:30",
    ],
  ]) {
    const { occurrences } = await app.ok("POST", "/schedules/preview", {
      time: "09:00",
      timezone: "UTC",
      count: 3,
      ...rule,
    });
    expect.soft(occurrences.map((at) => at.slice(0, 16)).join(" "), JSON.stringify(rule)).toBe(expected);
  }
});

test("a rule that cannot work is refused with its field, wherever a rule is taken", async () => {
  const { app } = await setUp();
  const start = "2027-03-01";
  for (const [rule, said] of [
    [{ time: undefined }, "time: is required"],
    [{ times: ["10:00"] }, "times: cannot be used with time"],
    [{ time: undefined, times: Array(25).fill("10:00") }, "times: must have at most 24"],
    [{ rrule: "FREQ=DAILY" }, "start: is required"],
    [{ rrule: "FREQ=DAILY", start, days: ["mon"] }, "days: cannot be used with rrule"],
    [{ rrule: "FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30", start }, "rrule: never occurs"],
    [{ rrule: "FREQ=DAILY;INTERVAL=7;BYDAY=TU", start }, "rrule: never occurs"],
    [{ rrule: "FREQ=HOURLY", start }, "rrule: has a wrong FREQ"],
    [{ rrule: "FREQ=DAILY;INTERVAL=0", start }, "rrule: has a wrong INTERVAL"],
    [{ rrule: "FREQ=DAILY;BYHOUR=9", start }, "rrule: must not hold BYHOUR"],
    [{ rrule: "FREQ=DAILY;EVERY=2", start }, "rrule: has a part that is not known"],
    [{ rrule: "every day", start }, "rrule: must be an RFC 5545 rule"],
    [{ rrule: "FREQ=WEEKLY;BYMONTHDAY=3", start }, "rrule: is not valid: BYMONTHDAY"],
    [{ rrule: "FREQ=YEARLY;COUNT=50", start }, "rrule: has a COUNT"],
    [{ start, until: "2027-02-28" }, "until: must not be before start"],
    [{ start, until: start, days: ["fri"] }, "until: comes before the first occurrence"],
    [{ until: "2027-02-30" }, "until: must be a date"],
  ]) {
    const whole = { time: "09:00", timezone: "UTC", ...rule };
    for (const [method, path, more] of [
      ["POST", "/schedules/preview"],
      ["PUT", "/schedules/a", { payload: HELLO }],
      ["PUT", "/users/ana/reminders/a", { payload: HELLO }],
    ]) {
      const { status, body } = await app.api(method, path, { ...whole, ...more });
      expect.soft([status, body.error], path).toEqual([400, expect.stringContaining(said)]);
    }
  }
});

test("a reminder and a schedule each go out at every time of every other day, once, and then end", async () => {
  const { world, app, remind, pass } = await setUp();
  const [own, member] = [await app.subscribe({ userId: "ana" }), await app.subscribe({ topics: ["all"] })];
  const rule = { times: ["12:30", "13:00"], rrule: "FREQ=DAILY;INTERVAL=2", start: "2027-03-08", until: "2027-03-12" };
  const shown = { ...rule, time: "12:30", nextAt: "2027-03-10T12:30:00.000Z" };
  expect(await remind({ ...rule, time: undefined })).toMatchObject({ ...shown, nextDate: "2027-03-10" });
  const schedule = { ...rule, timezone: "UTC", to: { topics: ["all"] }, payload: HELLO };
  expect(await app.ok("PUT", "/schedules/pill", schedule)).toMatchObject(shown);
  for (const day of [10, 11, 12, 14]) for (const time of rule.times) await pass(`${day}T${time}`);

  const expected = ["10T12:30:00", "10T13:00:00", "12T12:30:00", "12T13:00:00"];
  expect([sentAt(own), sentAt(member)]).toEqual([expected, expected]);
  for (const path of ["/users/ana/reminders/lunch", "/schedules/pill"])
    expect(await app.ok("GET", path)).toMatchObject({ enabled: true, nextAt: null });
  expect((await app.ok("GET", "/trace?userId=ana")).data.filter(({ outcome }) => outcome === "sent")).toHaveLength(4);

  world.advance(MINUTE);
  const longer = { time: undefined, until: "2027-03-31" };
  expect((await remind({ ...rule, ...longer })).nextAt).toBe("2027-03-16T12:30:00.000Z");
  expect((await app.ok("PUT", "/schedules/pill", { ...schedule, ...longer })).nextAt).toBe("2027-03-16T12:30:00.000Z");
});

test("a schedule's times come in each zone, and a change of one leaves the others as they are", async () => {
  const { app, pass } = await setUp();
  const [london, berlin] = [
    await app.subscribe({ timezone: "Europe/London" }),
    await app.subscribe({ timezone: "Europe/Berlin" }),
  ];
  const put = (times: string[]) => app.ok("PUT", "/schedules/tip", { times, until: "2027-03-10", payload: HELLO });
  await put(["13:30", "15:00"]);
  await pass("10T12:30");
  expect((await put(["13:30", "15:15"])).nextAt).toBe("2027-03-10T13:30:00.000Z");
  for (const time of ["13:30", "14:00", "14:15", "15:00", "15:15"]) await pass(`10T${time}`);
  expect([sentAt(berlin), sentAt(london)]).toEqual([
    ["10T12:30:00", "10T14:15:00"],
    ["10T13:30:00", "10T15:15:00"],
  ]);
});

test("a skip takes the next time, or the rest of a day", async () => {
  const { app, remind, pass } = await setUp();
  const device = await app.subscribe({ userId: "ana" });
  const skip = (body?: object) => app.ok("POST", "/users/ana/reminders/lunch/skip", body);
  await remind(TIMES);
  await skip();
  expect(await skip()).toMatchObject({ nextAt: "2027-03-10T13:00:00.000Z", skippedDates: ["2027-03-10T12:30"] });
  await pass("10T12:30");
  await pass("10T13:00");
  expect(await skip({ date: "today" })).toMatchObject({ nextDate: "2027-03-11", skippedDates: ["2027-03-10"] });
  await pass("10T14:00");
  expect(sentAt(device)).toEqual(["10T13:00:00"]);
});

test("adding and removing times in the middle of a day loses none that is still to come, and repeats none", async () => {
  const { app, remind, pass } = await setUp();
  const device = await app.subscribe({ userId: "ana" });
  await remind();
  await pass("10T12:30");
  await remind(TIMES);
  await pass("10T13:00");
  await remind({ time: "14:00" });
  await pass("10T14:00");
  await remind(TIMES);
  expect((await remind({ ...TIMES, timezone: "America/Lima" })).nextDate).toBe("2027-03-11");
  expect(sentAt(device)).toEqual(["10T12:30:00", "10T13:00:00", "10T14:00:00"]);
});

test("adding the coming minute again and again does not make a reminder fire without end", async () => {
  const { world, app, remind } = await setUp();
  const device = await app.subscribe({ userId: "ana" });
  for (let minute = 1; minute <= 9; minute++) {
    await remind({ time: undefined, times: ["00:00", `12:0${minute}`] });
    await world.run(MINUTE);
  }
  expect(device.requests).toHaveLength(6);
});

test("quiet hours are held against each time", async () => {
  const { app, remind } = await setUp();
  await app.ok("PUT", "/users/ana", { preferences: { quietHours: { start: "22:00", end: "07:00" } } });
  const { warnings } = await remind({ time: undefined, times: ["08:00", "23:00"] });
  expect(warnings).toEqual([expect.stringMatching(/^23:00 falls/)]);
});

test("an export is imported as it is, and a plain rule shows none of the further fields", async () => {
  const { world, app, remind } = await setUp();
  const plain = await remind({}, "ben");
  expect(["times", "rrule", "start", "until", "inbox", "unless"].filter((field) => field in plain)).toEqual([]);
  const rule = { rrule: "FREQ=WEEKLY;INTERVAL=2", start: "2027-03-04", inbox: true, unless: { tag: "done" } };
  const saved = await remind({ ...TIMES, ...rule });
  expect(saved).toMatchObject({ ...rule, time: "12:30", days: ["thu"] });
  const other = await world.tenant();
  const users = (await app.ok("GET", "/export/users")).data;
  expect((await other.ok("POST", "/users/import", { users })).rejected).toEqual([]);
  expect(await other.ok("GET", "/users/ana/reminders/lunch")).toEqual(saved);
});
