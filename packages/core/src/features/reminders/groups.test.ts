import { expect, test } from "vitest";
import { sentAt, setUp } from "../../../../../tests/harness/calendar.ts";
import { HELLO } from "../../../../../tests/harness/tenant.ts";
import { DAY, MINUTE } from "../../../../../tests/harness/world.ts";
import { planPage } from "../../delivery/plan/plan.ts";
import { enqueue } from "../../platform/wakes.ts";

/** More than a page of reminders at 12:30, of which only the first and the last user have a device. */
async function crowd() {
  const setting = await setUp();
  const { app } = setting;
  const [first, last] = [await app.subscribe({ userId: "first" }), await app.subscribe({ userId: "last" })];
  const reminders = (count: number) =>
    Array.from({ length: count }, (_, index) => ({ label: `r${index}`, time: "12:30", payload: HELLO }));
  const others = Array.from({ length: 25 }, (_, index) => ({ id: `user${index}`, reminders: reminders(50) }));
  await app.ok("POST", "/users/import", {
    users: [{ id: "first", reminders: reminders(1) }, ...others, { id: "last", reminders: reminders(1) }],
  });
  return { ...setting, first, last };
}

async function planFirstPage(world) {
  world.now = Date.parse("2027-03-10T12:30Z");
  await world.cron();
  const { body } = world.queues.waiting.find(({ body }) => body.kind === "plan");
  await enqueue(world.core, await planPage(world.core, body.id));
}

/** Runs `meanwhile` just before the next transaction that has a matching statement. */
function before(world, statement: RegExp, meanwhile: () => Promise<unknown>) {
  const { intercept } = world.limits;
  world.limits.intercept = async ({ queries = [] }, perform) => {
    if (!queries.some((query) => statement.test(query))) return perform();
    world.limits.intercept = intercept;
    await meanwhile();
    return perform();
  };
}

test("an ordinary firing writes no reminder's row, and each is shown with its next time", async () => {
  const { world, app, pass, first, last } = await crowd();
  const stored = await world.sql("SELECT * FROM reminders");
  let written = 0;
  world.limits.intercept = async (_, perform) => {
    const results = await perform();
    for (const result of [results].flat()) written += result?.meta?.rows_written ?? 0;
    return results;
  };
  await pass("10T12:30");
  await pass("11T12:30");

  expect([sentAt(first), sentAt(last)]).toEqual(Array(2).fill(["10T12:30:00", "11T12:30:00"]));
  expect(written).toBeLessThan(200);
  expect(await world.sql("SELECT * FROM reminders")).toEqual(stored);
  expect((await app.ok("GET", "/users/last/reminders/r0")).nextAt).toBe("2027-03-12T12:30:00.000Z");
});

test("between two pages of a minute, a new text reaches those on both sides once", async () => {
  const { world, app, remind, pass, first, last } = await crowd();
  await planFirstPage(world);
  const nextDate = async (userId: string) => (await app.ok("GET", `/users/${userId}/reminders/r0`)).nextDate;
  expect([await nextDate("first"), await nextDate("last")]).toEqual(["2027-03-11", "2027-03-10"]);
  for (const userId of ["first", "last"]) await remind({ payload: { ...HELLO, title: "New" } }, userId, "r0");
  await world.drain();
  await pass("11T12:30");

  expect([first.titles(), last.titles()]).toEqual(Array(2).fill(["New", "New"]));
});

test("a minute whose remaining reminders are deleted between two pages still comes the next day", async () => {
  const { world, pass, first } = await crowd();
  await planFirstPage(world);
  await world.sql("DELETE FROM reminders WHERE id > (SELECT cursor FROM reminderGroups)");
  await world.drain();
  await pass("11T12:30");
  expect(sentAt(first)).toEqual(["10T12:30:00", "11T12:30:00"]);
});

test("a change that was read before the reminder fired, and is written after, does not fire it again", async () => {
  const { world, app, remind, pass } = await setUp();
  const device = await app.subscribe({ userId: "ana" });
  await remind();
  world.now = Date.parse("2027-03-10T12:30Z");
  await world.cron();
  before(world, /^INSERT INTO "reminders"/, world.drain);
  await remind({ payload: { ...HELLO, title: "New" } });
  await pass("11T12:30");
  expect(device.titles()).toEqual(["Hello", "New"]);
});

test("a reminder that is written after the others of its time have fired begins the next day, and says so", async () => {
  const { world, app, remind, pass } = await setUp();
  const [ana, ben] = [await app.subscribe({ userId: "ana" }), await app.subscribe({ userId: "ben" })];
  await remind();
  world.advance(29 * MINUTE);
  before(world, /^INSERT INTO "reminders"/, () => pass("10T12:30"));
  expect((await remind({}, "ben")).nextDate).toBe("2027-03-11");
  await pass("11T12:30");
  expect([sentAt(ana), sentAt(ben)]).toEqual([["10T12:30:00", "11T12:30:00"], ["11T12:30:00"]]);
});

test("someone who has had today's in another zone does not get it again with those who live here", async () => {
  const { world, app, remind, pass } = await setUp();
  const ana = await app.subscribe({ userId: "ana", timezone: "Asia/Tokyo" });
  const ben = await app.subscribe({ userId: "ben", timezone: "America/Los_Angeles" });
  await remind({ time: "09:00" });
  await pass("11T00:00");
  await app.ok("PUT", "/users/ana", { timezone: "America/Los_Angeles" });
  await remind({ time: "09:00" }, "ben");
  await pass("11T17:00");
  await pass("12T17:00");
  expect([sentAt(ana), sentAt(ben)]).toEqual([
    ["11T00:00:00", "12T17:00:00"],
    ["11T17:00:00", "12T17:00:00"],
  ]);
  expect(await world.sql("SELECT zone FROM reminderGroups")).toEqual([{ zone: "America/Los_Angeles" }]);
});

test("a reminder whose zone changed without its being moved is moved when it comes due", async () => {
  const { world, app, remind, pass } = await setUp();
  const device = await app.subscribe({ userId: "ana" });
  await remind();
  await pass("10T12:30");
  await world.sql("UPDATE users SET timezone = 'America/Lima'");
  await pass("11T12:30");
  await pass("11T17:30");
  expect(sentAt(device)).toEqual(["10T12:30:00", "11T17:30:00"]);
});

test("a reminder of version 0.1 fires by its own time, and from then on with its group", async () => {
  const { world, app, remind, pass } = await setUp();
  const [ana, ben] = [await app.subscribe({ userId: "ana" }), await app.subscribe({ userId: "ben" })];
  for (const userId of ["ana", "ben"]) await remind({}, userId);
  await world.sql("UPDATE reminders SET groupKey = NULL WHERE userId = 'ana'");
  await pass("10T12:30");
  const stored = await world.sql("SELECT * FROM reminders");
  await pass("11T12:30");
  expect([sentAt(ana), sentAt(ben)]).toEqual(Array(2).fill(["10T12:30:00", "11T12:30:00"]));
  expect(await world.sql("SELECT * FROM reminders")).toEqual(stored);
});

test("a time that was moved, paused, deleted or erased leaves no group, and no run", async () => {
  const { world, app, remind } = await setUp();
  for (const time of ["13:00", "14:00", "15:00"]) await remind({ time });
  await remind({ time: "16:00" }, "ben");
  await remind({ time: "17:00" }, "eve");
  await app.ok("PATCH", "/users/ana/reminders/lunch", { enabled: false });
  await app.ok("DELETE", "/users/ben/reminders/lunch");
  await app.ok("DELETE", "/users/eve");
  world.advance(DAY);
  await world.run(MINUTE, { tick: MINUTE });
  expect([await world.sql("SELECT * FROM reminderGroups"), await world.sql("SELECT * FROM notifications")]).toEqual([
    [],
    [],
  ]);
});
