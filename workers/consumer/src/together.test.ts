import { expect, onTestFinished, test } from "vitest";
import { FEED_URL, serveBlog } from "../../../tests/harness/blog.ts";
import { findStored } from "../../../tests/harness/database.ts";
import { click, VARIANTS } from "../../../tests/harness/experiments.ts";
import { moveTeam } from "../../../tests/harness/moves.ts";
import { createWorld, HOUR, MINUTE } from "../../../tests/harness/world.ts";

/* Where the features meet. Each test begins at 12:00 UTC. */

const CART = {
  trigger: { event: "cart" },
  exitOn: ["purchase"],
  steps: [
    { wait: 600 },
    { send: { title: "Cart: {{ event.data.item }}", body: "Still there", inbox: true } },
    { wait: 600 },
    { send: { title: "Last call", body: "Going" } },
  ],
};
const AB_TEST = { variants: VARIANTS, test: { share: 0.5, decideAfter: 900 } };
const QUIET = { quietHours: { start: "12:05", end: "20:00" } };

const like = (userId: string, fields = {}) => ({
  title: "{{ digest.count }} likes",
  to: { userIds: [userId] },
  inbox: true,
  digest: { key: "likes", window: 600 },
  ...fields,
});

async function setUp(options = {}) {
  const world = await createWorld(options);
  const app = await world.tenant();
  await app.ok("PUT", "/journeys/cart", CART);
  return {
    world,
    app,
    ana: await app.subscribe({ userId: "ana" }),
    raise: (name: string, userId: string) => app.ok("POST", "/events", { name, userId, data: { item: "teapot" } }),
    setCap: (max: number) => app.ok("PATCH", `/apps/${app.id}`, { caps: [{ max, per: 86_400 }] }),
    /** The trace's reasons, in no order of time. */
    reasons: async (userId: string) =>
      (await app.ok("GET", `/trace?userId=${userId}`)).data.map(({ code }) => code).sort(),
    inbox: async (userId: string) => (await app.ok("GET", `/users/${userId}/inbox`)).data.map(({ title }) => title),
    charged: async () => (await app.stats()).usage.sends.used,
  };
}

/** Twelve users under the topic `news`, of whom some have been sent a variant and the rest await the winner. */
async function startTest(app, fields = {}) {
  const crowd = await app.subscribeMany(12, (index) => ({ userId: `reader-${index}-`, topics: ["news"] }));
  for (const [index, device] of crowd.entries()) device.userId = `reader-${index}-`;
  const id = await app.send({ ...AB_TEST, to: { topics: ["news"] }, ...fields });
  const { share, rest } = Object.groupBy(crowd, (device) => (device.requests.length > 0 ? "share" : "rest"));
  return { id, crowd, share, rest };
}

test("a digest that collects through quiet hours takes one slot of a cap, and a capped one keeps its entry", async () => {
  const { world, app, ana, setCap, reasons, inbox, charged } = await setUp();
  const bo = await app.subscribe({ userId: "bo" });
  await setCap(1);
  await app.send({ to: { userIds: ["bo"] } });
  for (const userId of ["ana", "bo"]) await app.ok("PUT", `/users/${userId}`, { preferences: QUIET });
  const both = like("", { to: { userIds: ["ana", "bo"] } });
  await app.send(both);
  await world.run(HOUR);
  await app.send(both);
  await world.run(7 * HOUR - MINUTE);
  expect(ana.titles()).toEqual([]);
  await world.run(MINUTE);

  expect([ana.titles(), bo.titles()]).toEqual([["2 likes"], ["Hello"]]);
  expect(await reasons("ana")).toEqual(["accepted", "digested", "digested"]);
  expect(await reasons("bo")).toEqual(["accepted", "digested", "digested", "frequency_cap"]);
  expect(await inbox("bo")).toEqual(["2 likes"]);
  expect(await charged()).toBe(2);
});

test("quiet hours do not hold a digest that is for the inbox only", async () => {
  const { world, app, inbox } = await setUp();
  await app.ok("PUT", "/users/ana", { preferences: QUIET });
  await world.run(HOUR);
  const silent = like("ana", { push: false, digest: { key: "likes", window: 600, leading: true } });
  await app.send(silent);
  expect(await inbox("ana")).toEqual(["1 likes"]);
  await app.send(silent);
  await world.run(10 * MINUTE);
  expect(await inbox("ana")).toEqual(["2 likes"]);
});

test("a reminder takes a slot of a cap, and the snooze that its user asks for needs none", async () => {
  const { world, app, ana, setCap, reasons, charged } = await setUp();
  await setCap(1);
  const payload = { title: "Pill", body: "Now", actions: [{ action: "snooze", title: "Later", seconds: 600 }] };
  await app.ok("PUT", "/users/ana/reminders/pill", { time: "12:02", payload });
  await world.run(3 * MINUTE, { tick: 2 * MINUTE });
  await world.request("POST", "/api/v1/receipts", { receipt: ana.received()[0].shirase.receipt, event: "snoozed" });
  await world.run(11 * MINUTE);
  await app.send();

  expect(ana.titles()).toEqual(["Pill", "Pill"]);
  expect(await reasons("ana")).toEqual(["accepted", "accepted", "frequency_cap"]);
  expect(await charged()).toBe(2);
});

test("a journey, a digest, a test, a feed and an open inbox all go on across a move", async () => {
  const { world, app, ana, raise, inbox, charged } = await setUp({ databases: 2 });
  const blog = serveBlog(world, [{ slug: "old" }]);
  await app.ok("PUT", "/feeds/blog", { url: FEED_URL, to: { userIds: ["ana"] }, payload: { title: "Post" } });
  const [bo, cy] = [await app.subscribe({ userId: "bo" }), await app.subscribe({ userId: "cy" })];
  const { url } = (await app.me("ana", "POST", "/inbox/ticket")).body;
  const { socket } = await world.request("GET", url.replace(/^wss:\/\/[^/]+/, ""), undefined, { Upgrade: "websocket" });
  socket.accept();
  onTestFinished(() => socket.close());
  const signal = new Promise((resolve) => socket.addEventListener("message", ({ data }) => resolve(data)));
  for (const userId of ["ana", "bo"]) await raise("cart", userId);
  await app.send(like("ana"));
  const { id, crowd } = await startTest(app);

  // Its wake-up call is still in the queue as the team leaves.
  await raise("cart", "cy");
  const late = world.queues.waiting.pop();
  await moveTeam(world, app.teamId, 2);
  world.queues.waiting.push(late);
  await raise("purchase", "bo");
  await app.send(like("ana"));
  blog.list([{ slug: "new" }, { slug: "old" }]);
  await world.run(22 * MINUTE, { tick: 8 * MINUTE });

  expect(await world.sqlIn(2, "SELECT id FROM apps")).toEqual([{ id: app.id }]);
  expect(ana.titles().sort()).toEqual(["2 likes", "Cart: teapot", "Last call", "Post"]);
  expect([bo.titles(), cy.titles()]).toEqual([[], ["Cart: teapot", "Last call"]]);
  expect((await inbox("ana")).sort()).toEqual(["2 likes", "Cart: teapot"]);
  expect(await signal).toBe('{"type":"changed"}');
  expect(crowd.map((device) => device.requests.length)).toEqual(Array(12).fill(1));
  expect(await app.notification(id)).toMatchObject({ status: "done", winner: { name: "plain" } });
  expect((await app.ok("GET", "/journeys/cart")).runs).toMatchObject({ entered: 3, completed: 2, exited: 1 });
  expect(await charged()).toBe(18);
});

test("people who are erased during a test leave no trace and get no winner, and its figures stay", async () => {
  const { world, app } = await setUp();
  const { id, share, rest } = await startTest(app, { inbox: true, goal: "purchase" });
  const [clicker, waiter] = [share[0], rest[0]];
  await click(world, [clicker]);
  await app.ok("POST", "/events", { name: "purchase", userId: clicker.userId });
  const { variants } = await app.notification(id);
  for (const { userId } of [clicker, waiter]) await app.ok("DELETE", `/users/${userId}`);
  await world.drain();
  expect((await app.ok("GET", `/trace?userId=${rest[1].userId}`)).data).toMatchObject([{ code: "awaiting_winner" }]);
  await world.run(15 * MINUTE);

  expect(rest.map((device) => device.requests.length)).toEqual([0, ...Array(rest.length - 1).fill(1)]);
  expect(await app.notification(id)).toMatchObject({ status: "done", counts: { targeted: 11, sent: 11 }, variants });
  expect(await findStored(clicker.userId, waiter.userId, `${clicker.endpoint}"`)).toEqual([]);
  expect((await app.stats()).usage).toMatchObject({ sends: { used: 11 }, inboxEntries: { used: 11 } });
});

test("a visitor who logs in to buy counts toward the lift, in either group", async () => {
  const { world, app } = await setUp();
  const visitors = await app.subscribeMany(12, () => ({ topics: ["news"] }));
  const id = await app.send({ to: { topics: ["news"] }, holdout: 0.5, goal: "purchase" });
  world.advance(MINUTE);
  for (const pushes of [0, 1]) {
    const { subscription } = visitors.find(({ requests }) => requests.length === pushes);
    await app.ok("POST", "/subscriptions", { ...subscription, userId: `buyer-${pushes}` });
    await app.ok("POST", "/events", { name: "purchase", userId: `buyer-${pushes}` });
  }
  expect((await app.notification(id)).lift).toMatchObject({ sent: { converted: 1 }, holdout: { converted: 1 } });
});

test.each([
  // What a test reserved when it was accepted stays its own under a smaller plan.
  ["monthly_limit", { limitOverrides: { monthlySends: 5 } }, { limitOverrides: { monthlySends: 100 } }, "accepted"],
  ["team_suspended", { suspended: true }, { suspended: false }, "team_suspended"],
])(
  "%s skips the digest and the step that come due meanwhile, and the journey goes on",
  async (code, on, off, rests) => {
    const { world, app, ana, raise, reasons, charged } = await setUp();
    await raise("cart", "ana");
    await app.send(like("ana"));
    const { id, share, rest } = await startTest(app);
    await world.changeTeam(app.teamId, on);
    await world.run(16 * MINUTE);
    await world.changeTeam(app.teamId, off);
    await world.run(5 * MINUTE);

    expect(ana.titles()).toEqual(["Last call"]);
    expect(await reasons("ana")).toEqual(["accepted", "digested", code, code, "not_in_audience"].sort());
    expect(await reasons(rest[0].userId)).toEqual([rests]);
    expect((await app.notification(id)).status).toBe("done");
    expect(await charged()).toBe(1 + (rests === "accepted" ? 12 : share.length));
  },
);

test("a template or a segment is deleted only if what waits can go on without it", async () => {
  const { world, app, ana, raise } = await setUp();
  serveBlog(world, [{ slug: "old" }]);
  await app.ok("PUT", "/templates/t", { payload: { title: "Copied", body: "Text" } });
  await app.ok("PUT", "/segments/news", { where: { topic: "news" } });
  await app.ok("PUT", "/feeds/blog", { url: FEED_URL, payload: { template: "t" } });
  await app.ok("PUT", "/journeys/cart", { ...CART, steps: [{ wait: 600 }, { send: { template: "t" } }] });
  await raise("cart", "ana");
  await app.send(like("ana", { title: undefined, template: "t" }));
  const { id } = await startTest(app, { to: { segment: "news" } });

  const refusal = (owner: string) => ({ status: 409, body: { error: expect.stringContaining(owner) } });
  expect(await app.api("DELETE", "/segments/news")).toMatchObject(refusal(id));
  expect(await app.api("DELETE", "/templates/t")).toMatchObject(refusal("the feed blog"));
  await app.ok("PUT", "/feeds/blog", { url: FEED_URL });
  await app.ok("DELETE", "/templates/t");
  await world.run(15 * MINUTE);
  await app.ok("DELETE", "/segments/news");

  expect(ana.titles()).toEqual(["Copied", "Copied"]);
  expect(await app.counts(id)).toMatchObject({ sent: 12 });
});

test("a user's journey and digest do not reach whoever logs in on their device next", async () => {
  const { world, app, ana, raise, reasons, inbox, charged } = await setUp();
  await app.ok("PUT", "/users/ana", { preferences: { quietHours: { start: "12:05", end: "12:15" } } });
  await raise("cart", "ana");
  await app.send(like("ana"));
  await world.run(12 * MINUTE);
  await app.ok("POST", "/subscriptions", { ...ana.subscription, userId: "bo" });
  await world.run(10 * MINUTE);

  expect(ana.titles()).toEqual([]);
  expect([await inbox("ana"), await inbox("bo")]).toEqual([["1 likes", "Cart: teapot"], []]);
  expect(await reasons("ana")).toEqual(["digested", "no_device", "no_device", "user_changed"]);
  expect(await charged()).toBe(0);
});

test("with everything under way, a user is exported and erased, and then the app is deleted", async () => {
  const { world, app, ana, raise, setCap } = await setUp();
  const userId = "private-person";
  const device = await app.subscribe({ userId });
  await setCap(5);
  await app.ok("POST", "/events", { name: "cart", userId, data: { item: "private-item" } });
  await world.run(10 * MINUTE);
  await app.send(like(userId, { body: "private-like" }));
  await app.send({ to: { userIds: [userId] }, replaceKey: "private-key", delay: 300 });
  await raise("cart", "ana");
  await app.send(like("ana"));
  const { share } = await startTest(app);

  expect(await app.ok("GET", `/users/${userId}/export`)).toMatchObject({
    journeys: [{ status: "waiting", trigger: { data: { item: "private-item" } } }],
    inbox: [{ content: { title: "Cart: private-item" } }],
    digestItems: [{ content: { body: "private-like" } }],
    replaceKeys: [{ replaceKey: "private-key" }],
    cappedPushes: [{ sentAt: "2027-03-10T12:10:00.000Z" }],
  });
  await app.ok("DELETE", `/users/${userId}`);
  expect(await findStored("private-")).toEqual([]);

  await app.ok("DELETE", `/apps/${app.id}`);
  await world.run(12 * MINUTE);
  await world.run(MINUTE, { tick: MINUTE });
  expect([ana.titles(), device.titles()]).toEqual([[], ["Cart: private-item"]]);
  expect(await world.sql("SELECT sends FROM usage")).toEqual([{ sends: 1 + share.length }]);
  expect((await findStored(app.id)).filter((place) => !place.startsWith("appAudit"))).toEqual([]);
});
