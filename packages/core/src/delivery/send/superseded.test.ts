import { describe, expect, test } from "vitest";
import { oneDevice } from "../../../../../tests/harness/one-device.ts";
import { createWorld, HOUR, MINUTE, SECOND } from "../../../../../tests/harness/world.ts";
import { supersedes } from "./superseded.ts";

const codes = async (app, id: string) => (await app.deliveries(id)).map(({ code }) => code);

describe.each(["tag", "collapseKey"])("under one %s", (field) => {
  test("a retry does not replace the later push that went meanwhile, and is not charged", async () => {
    const { world, app, device } = await oneDevice();
    device.answer(503);
    const shipped = await app.send({ title: "Shipped", [field]: "order-7" });
    world.advance(SECOND);
    await app.send({ title: "Delivered", [field]: "order-7" });
    await world.settle();
    expect(device.titles()).toEqual(["Delivered"]);
    expect(await app.deliveries(shipped)).toMatchObject([{ outcome: "skipped", code: "superseded" }]);
    expect((await app.stats()).monthlySent).toBe(1);
  });

  test("of five updates held by quiet hours, only the last goes", async () => {
    const world = await createWorld();
    const app = await world.tenant();
    const device = await app.subscribe({ preferences: { quietHours: { start: "11:00", end: "14:00" } } });
    for (const title of ["1", "2", "3", "4", "5"]) await app.send({ title, [field]: "score" });
    await app.send({ title: "Other", [field]: "news" });
    await world.run(3 * HOUR);
    expect(device.titles().sort()).toEqual(["5", "Other"]);
  });

  test("pushes that did not wait all go, in order", async () => {
    const { world, app, device } = await oneDevice();
    for (const title of ["1", "2", "3"]) await app.notify({ title, [field]: "chat" });
    await world.drain();
    expect(device.titles()).toEqual(["1", "2", "3"]);
  });
});

test("a broadcast gives way only on the device that had the later push, and the other way round", async () => {
  const world = await createWorld();
  const app = await world.tenant();
  const devices = await app.subscribeMany(30, (index) => ({ userId: `u${index}` }));
  for (const device of devices.slice(0, 2)) device.answer(503);
  await app.send({ title: "All", tag: "t" });
  expect(await world.sql("SELECT 1 FROM taggedBatches")).toHaveLength(1);
  world.advance(SECOND);
  await app.send({ title: "Own", tag: "t", to: { userIds: ["u0"] } });
  await world.settle();
  expect(devices.slice(0, 3).map((device) => device.titles())).toEqual([["Own"], ["All"], ["All"]]);

  devices[2].answer(503);
  const own = await app.send({ title: "Own", tag: "t", to: { userIds: ["u2"] } });
  world.advance(SECOND);
  await app.send({ title: "Newer", tag: "t" });
  await world.settle();
  expect([devices[2].titles(), await codes(app, own)]).toEqual([["All", "Newer"], ["superseded"]]);
});

test("a broadcast that is planned after a later single send does not replace it", async () => {
  const world = await createWorld();
  const app = await world.tenant();
  const devices = await app.subscribeMany(12, (index) => ({ userId: `u${index}` }));
  await app.notify({ title: "Old", tag: "t" });
  world.advance(SECOND);
  await app.notify({ title: "New", tag: "t", to: { userIds: ["u0"] } });
  world.queues.waiting.reverse();
  await world.drain();
  expect([devices[0].titles(), devices[1].titles()]).toEqual([["New"], ["Old"]]);
});

test("a later push that will not go, or is another app's, supersedes nothing", async () => {
  const world = await createWorld();
  const [app, other] = [await world.tenant(), await world.tenant()];
  const device = await app.subscribe({ preferences: { categories: { ads: false } } });
  await other.subscribe();
  device.answer(503, 400);
  await app.send({ title: "First", tag: "t" });
  await app.send({ title: "Refused", tag: "t" });
  await app.send({ title: "Turned off", tag: "t", category: "ads" });
  await other.send({ title: "Theirs", tag: "t" });
  await app.notify({ title: "Tomorrow", tag: "t", sendAt: new Date(world.now + 20 * HOUR) });
  await world.run(MINUTE);
  expect(device.titles()).toEqual(["First"]);
});

test("a scheduled send is as new as its time, whenever it was accepted", async () => {
  const { world, app, device } = await oneDevice();
  await app.notify({ title: "Scheduled", tag: "t", sendAt: new Date(world.now + MINUTE) });
  world.advance(SECOND);
  await app.send({ title: "Now", tag: "t" });
  await world.settle();
  expect(device.titles()).toEqual(["Now", "Scheduled"]);
});

const PENDING = { outcome: "pending", code: "queued", attempts: 0, failures: 0, notBefore: 0, expiresAt: 200 };
const push = (order: number[], delivery = {}, rest = {}) => ({
  delivery: { ...PENDING, ...delivery },
  tags: ["t"],
  order,
  ...rest,
});
const RETRIED = { attempts: 1, code: "service_error" };

test.each([
  ["a later one was sent", push([2], { outcome: "sent" }), push([1]), true],
  ["an earlier one was sent", push([0], { outcome: "sent" }), push([1]), false],
  ["one with another tag was sent", push([2], { outcome: "sent" }, { tags: ["u"] }), push([1]), false],
  ["one of the same time but a later batch was sent", push([1, 8], { outcome: "sent" }), push([1, 7]), true],
  ["it meets itself", push([1], RETRIED), push([1], RETRIED), false],
  ["a later one is due and it has waited", push([2]), push([1], RETRIED), true],
  ["a later one is due and it has not waited", push([2]), push([1]), false],
  ["a later one is leaving", push([2], {}, { leaving: true }), push([1]), true],
  ["a later one is not due", push([2], { notBefore: 101 }), push([1], RETRIED), false],
  ["a later one has expired", push([2], { expiresAt: 100 }), push([1], RETRIED), false],
  ["a later one is out of retries", push([2], { failures: 4 }), push([1], RETRIED), false],
  ["a later one is canceled", push([2], {}, { stopped: true }), push([1], RETRIED), false],
])("when %s", (_, later, own, expected) => {
  expect(supersedes(later, own, 100)).toBe(expected);
});
