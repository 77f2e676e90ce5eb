import { expect, test } from "vitest";
import { sentAt, setUp } from "../../../../../tests/harness/calendar.ts";
import { findStored } from "../../../../../tests/harness/database.ts";
import { HELLO } from "../../../../../tests/harness/tenant.ts";
import { HOUR, MINUTE } from "../../../../../tests/harness/world.ts";

const PATH = "/users/someone/reminders/pill";
const PAYLOAD = {
  title: "Take the blue pill",
  body: "Now",
  actions: [{ action: "snooze", title: "Later", seconds: 600 }],
};

/** The reminder went out at 12:30, and it is 12:31. */
async function fired(fields = {}) {
  const { world, app, remind } = await setUp();
  const [phone, laptop] = [await app.subscribe({ userId: "someone" }), await app.subscribe({ userId: "someone" })];
  const put = (more = {}) => remind({ payload: PAYLOAD, ...fields, ...more }, "someone", "pill");
  await put();
  world.advance(29 * MINUTE);
  await world.cron();
  await world.run(2 * MINUTE);
  async function press(push = phone.received().at(-1)) {
    const { status } = await world.request("POST", "/api/v1/receipts", {
      receipt: push.shirase.receipt,
      event: "snoozed",
    });
    await world.drain();
    return status;
  }
  return { world, app, phone, laptop, put, press };
}

test("a snooze sends the occurrence again, a second one moves it, and tomorrow's time stays", async () => {
  const { world, app, phone } = await fired({ inbox: true });
  await app.ok("POST", `${PATH}/snooze`, { seconds: 300 });
  expect((await app.me("someone", "POST", "/reminders/pill/snooze", { seconds: 900 })).body).toMatchObject({
    snoozedUntil: "2027-03-10T12:46:00.000Z",
    nextAt: "2027-03-11T12:30:00.000Z",
  });
  expect((await app.ok("GET", "/trace?userId=someone")).data).toMatchObject([
    { outcome: "scheduled" },
    { outcome: "sent" },
  ]);
  await world.run(HOUR);
  expect(sentAt(phone)).toEqual(["10T12:30:00", "10T12:46:00"]);
  expect((await app.ok("GET", "/users/someone/inbox")).data).toHaveLength(1);
  expect(await app.stats()).toMatchObject({ monthlySent: 4 });
});

test("the button makes one more push, however often and wherever it is pressed, and so does that push's", async () => {
  const { world, app, phone, laptop, press } = await fired();
  const [first] = phone.received();
  expect(first.shirase.snoozed).toBe(true);
  for (const push of [first, first, laptop.received()[0]]) await press(push);
  await world.run(20 * MINUTE);
  await press(first);
  await world.run(20 * MINUTE);
  await press();
  await world.run(20 * MINUTE);
  expect(sentAt(laptop)).toEqual(["10T12:30:00", "10T12:41:00", "10T13:21:00"]);
  expect(await app.stats()).toMatchObject({ monthlySent: 6 });
});

test("the button works where the app counts no clicks, and an occurrence is snoozed ten times at most", async () => {
  const { world, app, phone, press } = await fired();
  await app.ok("PATCH", `/apps/${app.id}`, { trackClicks: false });
  for (let count = 0; count < 10; count++) {
    await press();
    await world.run(10 * MINUTE);
  }
  expect(phone.requests).toHaveLength(11);
  expect(phone.received().at(-1).shirase).toBeUndefined();
  expect((await app.api("POST", `${PATH}/snooze`, { seconds: 60 })).status).toBe(409);
});

test("only a push that had the button can be snoozed, and only with its own receipt", async () => {
  const { world, app, phone, put, press } = await fired();
  const { receipt } = phone.received()[0].shirase;
  for (const at of [14, 31]) {
    const altered = receipt.slice(0, at) + (receipt[at] === "A" ? "B" : "A") + receipt.slice(at + 1);
    expect(await press({ shirase: { receipt: altered } })).toBe(400);
  }
  await app.send({ actions: [{ action: "snooze", title: "Opens a page" }] });
  expect(phone.received().at(-1).shirase.snoozed).toBeUndefined();
  await press();
  await put({ time: "12:32", payload: HELLO });
  await world.run(2 * MINUTE);
  await press();
  await world.run(HOUR);
  expect(phone.titles()).toEqual([PAYLOAD.title, "Hello", "Hello"]);
});

test.each([
  ["paused", ["PATCH", PATH, { enabled: false }], "reminder_changed"],
  ["deleted", ["DELETE", PATH], "reminder_changed"],
  ["done", ["POST", "/events", { name: "taken", userId: "someone" }], "unless_matched"],
])("a snoozed reminder that is %s meanwhile is not sent", async (_, request, code) => {
  const { world, app, phone, press } = await fired({ unless: { event: "taken", within: 3600 } });
  await press();
  await app.ok(...request);
  await world.run(HOUR);
  expect(phone.requests).toHaveLength(1);
  expect((await app.ok("GET", "/trace?userId=someone")).data[0]).toMatchObject({ code });
});

test("erasure takes a waiting snooze, and a press after it stores nothing", async () => {
  const { world, app, phone, press } = await fired();
  await press();
  await app.ok("DELETE", "/users/someone");
  await press();
  expect(await findStored("someone", PAYLOAD.title)).toEqual([]);
  await world.run(HOUR);
  expect(phone.requests).toHaveLength(1);
});

test("what cannot be snoozed says why", async () => {
  const { app, remind } = await setUp();
  await remind();
  const button = (action: string) => ({ ...HELLO, actions: [{ action, title: "Later", seconds: 60 }] });
  for (const [request, status, said] of [
    [["POST", "/users/ana/reminders/lunch/snooze", { seconds: 60 }], 409, "has not gone out yet"],
    [["POST", "/users/ana/reminders/lunch/snooze", { seconds: 86_401 }], 400, "seconds"],
    [["POST", "/users/ana/reminders/other/snooze", { seconds: 60 }], 404, "No such reminder"],
    [["PUT", "/users/ana/reminders/a", { time: "09:00", payload: button("later") }], 400, 'needs the action "snooze"'],
    [["PUT", "/schedules/a", { time: "09:00", payload: button("snooze") }], 400, "only a user's reminder"],
    [["POST", "/notify", button("snooze")], 400, "seconds"],
  ]) {
    expect.soft(await app.api(...request)).toMatchObject({ status, body: { error: expect.stringContaining(said) } });
  }
});
