import { describe, expect, test } from "vitest";
import { sentAt, setUp } from "../../../../../tests/harness/calendar.ts";
import { HELLO } from "../../../../../tests/harness/tenant.ts";
import { MINUTE } from "../../../../../tests/harness/world.ts";

const ONE = { time: "12:01" };
const SEVERAL = { times: ["12:01", "12:30"] };

async function setUpTip(zone = {}) {
  const context = await setUp();
  const put = (clock: object) => context.app.ok("PUT", "/schedules/tip", { payload: HELLO, ...zone, ...clock });
  return { ...context, put };
}

describe.each([
  ["its own zone", { timezone: "UTC" }],
  ["each person's zone", {}],
])("a schedule in %s that changes between one time and several", (_, zone) => {
  test.each([
    ["gains a later time", [ONE, SEVERAL], "10T12:30", ["10T12:30:00"]],
    ["gains an earlier time", [{ time: "12:02" }, { times: ["12:01", "12:02"] }], "10T12:01", ["10T12:01:00"]],
    ["loses its other time", [SEVERAL, ONE], "11T12:01", []],
    ["gains a time and loses it again", [ONE, SEVERAL, ONE], "11T12:01", []],
    ["loses the canceled time", [SEVERAL, { time: "12:30" }], "10T12:30", ["10T12:30:00"]],
  ])("keeps a canceled run canceled, and no other, when it %s", async (_, [first, ...changes], next, sent) => {
    const { app, put, pass } = await setUpTip(zone);
    const device = await app.subscribe();
    const { time } = await put(first);
    const { data } = await app.ok("GET", "/notifications?kind=schedule");
    const run = data.find(({ localTime, sendAt }) => (localTime ?? sendAt).startsWith(`2027-03-10T${time}`));
    await app.ok("POST", `/notifications/${run.id}/cancel`);
    for (const change of changes) await put(change);
    const { nextAt } = await app.ok("GET", "/schedules/tip");
    for (const each of ["10T12:02", "10T12:30"]) await pass(each);
    expect([nextAt.slice(8, 16), sentAt(device)]).toEqual([next, sent]);
  });

  test("takes a run for the whole day once its time is the only one", async () => {
    const { app, put, pass } = await setUpTip(zone);
    const device = await app.subscribe();
    for (const clock of [SEVERAL, ONE]) await put(clock);
    const { data } = await app.ok("GET", "/notifications?kind=schedule");
    const run = data.find(({ localTime, sendAt }) => (localTime ?? sendAt).startsWith("2027-03-10"));
    await app.ok("POST", `/notifications/${run.id}/cancel`);
    await put({ time: "12:10" });
    await pass("10T12:10");
    expect(sentAt(device)).toEqual([]);
  });

  test.each([
    [ONE, SEVERAL, 2],
    [SEVERAL, ONE, 1],
  ])("from %j to %j still sends the run that is due, once", async (before, after, count) => {
    const { world, app, put, pass } = await setUpTip(zone);
    const device = await app.subscribe();
    await put(before);
    world.advance(2 * MINUTE);
    await put(after);
    await world.drain();
    await pass("10T12:30");
    expect(sentAt(device)).toEqual(["10T12:02:00", "10T12:30:00"].slice(0, count));
  });
});

test.each([
  [ONE, SEVERAL, ["10T13:30:00"]],
  [SEVERAL, ONE, []],
])("from %j to %j, a traveller does not get a time twice", async (before, after, later) => {
  const { app, put, pass } = await setUpTip();
  const devices = [await app.subscribe({ userId: "ana" }), await app.subscribe({ timezone: "Atlantic/Azores" })];
  await put(before);
  await pass("10T12:01");
  await put(after);
  await app.ok("PUT", "/users/ana", { timezone: "Atlantic/Azores" });
  for (const time of ["10T12:30", "10T13:01", "10T13:30"]) await pass(time);
  expect(devices.map(sentAt)).toEqual([
    ["10T12:01:00", ...later],
    ["10T13:01:00", ...later],
  ]);
});
