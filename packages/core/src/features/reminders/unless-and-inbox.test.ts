import { expect, test } from "vitest";
import { sentAt, setUp } from "../../../../../tests/harness/calendar.ts";
import { HELLO } from "../../../../../tests/harness/tenant.ts";

const DONE = { event: "pill_taken", within: 3600 };

test("an occurrence is dropped, uncharged and explained if the deed is done by its time, and the next one comes", async () => {
  const { world, app, remind, pass } = await setUp();
  const [ana, ben] = [await app.subscribe({ userId: "ana" }), await app.subscribe({ userId: "ben" })];
  for (const userId of ["ana", "ben"]) await remind({ unless: DONE, inbox: true }, userId);
  world.now = Date.parse("2027-03-10T12:29:30Z");
  await world.cron();
  await app.ok("POST", "/events", { name: "pill_taken", userId: "ana" });
  await pass("10T12:30");
  expect((await app.ok("GET", "/trace?userId=ana")).data).toMatchObject([{ code: "unless_matched", inbox: false }]);
  expect(await app.stats()).toMatchObject({ monthlySent: 1 });
  await pass("11T12:30");
  expect([sentAt(ana), sentAt(ben)]).toEqual([["11T12:30:00"], ["10T12:30:00", "11T12:30:00"]]);
});

test("a user can neither give, see nor remove unless", async () => {
  const { app, remind } = await setUp();
  const own = { time: "13:00", payload: HELLO };
  await remind({ unless: DONE });
  expect((await app.me("ana", "PUT", "/reminders/lunch", { ...own, unless: DONE })).status).toBe(400);
  const responses = [await app.me("ana", "PUT", "/reminders/lunch", own), await app.me("ana", "GET", "/reminders")];
  expect(JSON.stringify(responses.map(({ body }) => body))).not.toContain("pill_taken");
  expect(await app.ok("GET", "/users/ana/reminders/lunch")).toMatchObject({ time: "13:00", unless: DONE });
});

test("unless names only a segment that exists, which then cannot be deleted", async () => {
  const { app } = await setUp();
  const rule = { time: "13:00", payload: HELLO, unless: { segment: "done" } };
  expect((await app.api("PUT", "/users/ana/reminders/pill", rule)).body.issues).toMatchObject([
    { path: expect.stringMatching(/^unless/) },
  ]);
  const users = [{ id: "ana", reminders: [{ ...rule, label: "pill" }] }];
  expect((await app.ok("POST", "/users/import", { users })).rejected).toHaveLength(1);
  await app.ok("PUT", "/segments/done", { where: DONE });
  expect((await app.ok("POST", "/users/import", { users })).rejected).toEqual([]);
  expect((await app.api("DELETE", "/segments/done")).body.error).toContain("the reminder pill");
});

test("each reminder of a minute has an entry of its own, also for a user with no device, and a click reads it", async () => {
  const { world, app, remind, pass } = await setUp();
  const device = await app.subscribe({ userId: "ana" });
  const actions = [{ action: "snooze", title: "Later", seconds: 60 }];
  for (const [userId, title] of [
    ["ana", "Pill"],
    ["ana", "Walk"],
    ["ben", "Call"],
  ])
    await remind({ inbox: true, payload: { ...HELLO, title, actions } }, userId, title);
  await remind({}, "ana", "push-only");
  await pass("10T12:30");
  const { receipt } = device.received().find(({ notification }) => notification.title === "Walk").shirase;
  await app.ok("POST", "/receipts", { receipt, event: "clicked" });
  await world.drain();

  const inboxOf = async (userId: string) => (await app.ok("GET", `/users/${userId}/inbox`)).data;
  expect(await inboxOf("ana")).toMatchObject([
    { title: "Walk", readAt: expect.any(String) },
    { title: "Pill", readAt: null },
  ]);
  expect(JSON.stringify(await inboxOf("ben"))).not.toContain("snooze");
  expect((await app.ok("GET", "/trace?userId=ben")).data).toMatchObject([{ title: "Call", outcome: "inbox_only" }]);
});
