import { describe, expect, test } from "vitest";
import { dump } from "../../../../../tests/harness/database.ts";
import { HELLO, SITE } from "../../../../../tests/harness/tenant.ts";
import { createWorld, DAY } from "../../../../../tests/harness/world.ts";

async function setUp(options = {}) {
  const world = await createWorld();
  const app = await world.tenant(options);
  const post = (title: string, fields = {}, userIds = ["ana"]) =>
    app.send({ title, inbox: true, to: { userIds }, ...fields });
  const inbox = async (userId = "ana", query = "") => (await app.me(userId, "GET", `/inbox${query}`)).body;
  /** The titles, and then the unread count. */
  async function seen(userId = "ana") {
    const { data, unread } = await inbox(userId);
    return [...data.map(({ title }) => title), unread];
  }
  return { world, app, post, inbox, seen };
}

test("each user gets one entry, whatever their devices and whatever becomes of the pushes", async () => {
  const { app, post, inbox, seen } = await setUp();
  const [phone, laptop] = await app.subscribeMany(2, () => ({ userId: "ana" }));
  await app.subscribe({ userId: "ben", preferences: { categories: { faults: false } } });
  phone.answer(410);
  const id = await post("Fault", { category: "faults", url: "/reports/1" }, ["ana", "ben", "deviceless"]);

  for (const userId of ["ana", "ben", "deviceless"]) expect(await seen(userId)).toEqual(["Fault", 1]);
  expect((await inbox()).data[0]).toMatchObject({
    notificationId: id,
    body: "World",
    url: `${SITE}reports/1`,
    category: "faults",
    readAt: null,
  });
  expect(await app.counts(id)).toMatchObject({ targeted: 3, gone: 1, sent: 1, skipped: 1 });
  expect(laptop.received()[0].shirase.inbox).toBe(true);
});

test("the list is newest first, paged, in the reader's language, with read, read-all and archive", async () => {
  const { world, app, post, inbox, seen } = await setUp();
  for (const title of ["A", "B", "C"]) await post(title, { locales: { ja: { title: `${title}です`, body: "b" } } });
  const first = await inbox("ana", "?limit=2&locale=ja-JP");
  expect(
    [...first.data, ...(await inbox("ana", `?cursor=${first.nextCursor}`)).data].map(({ title }) => title),
  ).toEqual(["Cです", "Bです", "A"]);

  const [c, b] = first.data;
  const readAt = new Date(world.now).toISOString();
  for (const _ of ["first", "again"]) {
    expect((await app.me("ana", "POST", `/inbox/${c.id}/read`)).body).toEqual({ unread: _ === "first" ? 2 : 1 });
    expect((await app.me("ana", "POST", `/inbox/${b.id}/archive`)).body).toEqual({ unread: 1 });
    world.advance(1000);
  }
  expect((await app.me("ben", "POST", `/inbox/${c.id}/archive`)).status).toBe(404);
  await app.ok("POST", "/users/ana/inbox/read-all");
  await app.ok("PUT", "/users/ana", { locale: "ja" });
  expect(await seen()).toEqual(["Cです", "Aです", 0]);
  expect((await inbox()).data[0].readAt).toBe(readAt);
});

describe("an eventKey", () => {
  test("sent 50 times at once gives one entry and one push for each device", async () => {
    const { world, app, seen } = await setUp();
    const devices = await app.subscribeMany(2, () => ({ userId: "ana" }));
    const ids = await Promise.all(
      Array.from({ length: 50 }, () => app.notify({ inbox: true, eventKey: "reply-9", to: { userIds: ["ana"] } })),
    );
    await Promise.all([...world.queues.waiting].map(world.queues.deliver));
    await world.drain();

    expect(await seen()).toEqual(["Hello", 1]);
    expect(devices.map(({ requests }) => requests.length)).toEqual([1, 1]);
    expect((await app.ok("GET", "/notifications?status=done")).data).toHaveLength(ids.length);
    expect((await app.stats()).usage).toMatchObject({ sends: { used: 2 }, inboxEntries: { used: 1 } });
  });

  test("sent again after the log has been pruned adds nothing and leaves the entry read", async () => {
    const { world, app, post, seen } = await setUp();
    const device = await app.subscribe({ userId: "ana" });
    await post("First", { eventKey: "e" });
    await app.ok("POST", "/users/ana/inbox/read-all");
    world.advance(40 * DAY);
    await world.cron();
    await post("Again", { eventKey: "e" }, ["ana", "ben"]);
    expect([await seen(), await seen("ben"), device.titles()]).toEqual([["First", 0], ["Again", 1], ["First"]]);
  });

  test("holds without an inbox, and for devices that have no user", async () => {
    const { app } = await setUp();
    const devices = [await app.subscribe({ userId: "ana" }), await app.subscribe()];
    await app.send({ eventKey: "e" });
    expect(await app.ok("POST", "/notify", { ...HELLO, eventKey: "e" })).toMatchObject({
      queued: 0,
      warnings: [expect.stringContaining("eventKey")],
    });
    await app.send({ eventKey: "e" });
    expect(devices.map(({ requests }) => requests.length)).toEqual([1, 1]);
  });
});

test("an announcement reaches every known user in its languages, page by page, when each wake-up call is lost once", async () => {
  const { world, app, seen } = await setUp();
  for (const start of [0, 1000, 2000]) {
    const users = Array.from({ length: 1000 }, (_, index) => ({
      id: `user${start + index}`,
      locale: index % 10 === 0 ? "de" : "ja-JP",
    }));
    await app.ok("POST", "/users/import", { users });
  }
  const [reader, german] = [
    await app.subscribe({ userId: "user2999", locale: "en" }),
    await app.subscribe({ userId: "user0" }),
  ];
  const id = await app.notify({ inbox: true, onlyLocales: ["ja"], eventKey: "launch" });
  while ((await app.notification(id)).status !== "done") {
    world.queues.waiting = [];
    world.advance(130_000);
    await world.cron();
    await world.queues.step();
  }

  expect((await app.notification(id)).inbox).toEqual({ stored: 2700, overLimit: 0 });
  expect(await world.sql("SELECT unread, count(*) AS users FROM users GROUP BY 1")).toEqual([
    { unread: 0, users: 300 },
    { unread: 1, users: 2700 },
  ]);
  expect([await seen("user2999"), reader.requests.length, german.requests.length]).toEqual([["Hello", 1], 1, 0]);
  expect((await app.stats()).usage.inboxEntries.used).toBe(2700);
});

test("tags reach users who have no device, and topics the users of the devices that chose them", async () => {
  const { app, seen } = await setUp();
  await app.ok("PUT", "/users/ana", { tags: ["staff"] });
  await app.subscribe({ userId: "ben", topics: ["news"] });
  await app.send({ title: "Staff", inbox: true, to: { tags: { all: ["staff"] } } });
  await app.send({ title: "News", inbox: true, to: { topics: ["news"] } });
  expect([await seen(), await seen("ben")]).toEqual([
    ["Staff", 1],
    ["News", 1],
  ]);
});

describe("resources", () => {
  test("a revoke of any of an entry's resources hides it from that user until all are restored", async () => {
    const { app, post, inbox, seen } = await setUp();
    const change = (resource: string, action: string, userIds?: string[]) =>
      app.ok("POST", `/resources/${encodeURIComponent(resource)}/${action}`, { userIds });
    await post("Report", { resources: ["shop/1", "report:7"] }, ["ana", "ben"]);
    await post("Other", {}, ["ana", "ben"]);
    const { id } = (await inbox()).data[1];

    await change("shop/1", "revoke", ["ana"]);
    expect((await app.me("ana", "POST", `/inbox/${id}/read`)).status).toBe(404);
    expect([await seen(), await seen("ben")]).toEqual([
      ["Other", 1],
      ["Other", "Report", 2],
    ]);
    await change("report:7", "revoke");
    await change("shop/1", "restore", ["ana"]);
    await change("report:7", "restore", ["ben"]);
    await app.ok("POST", "/users/ana/inbox/read-all");
    expect([await seen(), await seen("ben")]).toEqual([
      ["Other", 0],
      ["Other", "Report", 2],
    ]);
    await change("report:7", "restore");
    expect(await seen()).toEqual(["Other", "Report", 1]);
  });

  test("a revoke skips waiting pushes, and later sends pass the user by without using up their event", async () => {
    const { world, app, post, seen } = await setUp();
    const [ana, ben] = await app.subscribeMany(2, (index) => ({ userId: ["ana", "ben"][index] }));
    for (const device of [ana, ben]) device.answer(503);
    const about = { resources: ["shop"] };
    const waiting = await post("Waiting", about, ["ana", "ben"]);
    await app.ok("POST", "/resources/shop/revoke", { userIds: ["ana"] });
    await world.settle();
    await post("Later", { ...about, eventKey: "later" }, ["ana", "ben"]);
    await app.ok("POST", "/resources/shop/restore", { userIds: ["ana"] });

    expect([ana.titles(), ben.titles(), await seen()]).toEqual([[], ["Waiting", "Later"], ["Waiting", 1]]);
    expect((await app.deliveries(waiting))[0]).toMatchObject({ outcome: "skipped", code: "resource_revoked" });
    await post("Later", { ...about, eventKey: "later" }, ["ana", "ben"]);
    expect([ana.titles(), ben.titles()]).toEqual([["Later"], ["Waiting", "Later"]]);
  });

  test("a resolve stops the waiting pushes only", async () => {
    const { world, app, post, seen } = await setUp();
    const device = await app.subscribe({ userId: "ana" });
    device.answer(503);
    await post("Waiting", { resources: ["report"] });
    await app.ok("POST", "/resources/report/resolve");
    await world.settle();
    await post("Later", { resources: ["report"] });
    expect([device.titles(), await seen()]).toEqual([["Later"], ["Later", "Waiting", 2]]);
  });
});

test("a private push says only that something arrived, in the device's language or the app's words", async () => {
  const { app, post, seen } = await setUp();
  const devices = await app.subscribeMany(2, (index) => ({ userId: "ana", locale: ["ja", "fr"][index] }));
  const secret = {
    private: true,
    body: "Secret",
    data: { text: "Secret" },
    image: "/Secret.png",
    locales: { ja: { title: "Secret", body: "Secret" } },
  };
  await post("Secret", secret);
  await app.ok("PATCH", `/apps/${app.id}`, {
    privateWording: { title: "Psst", body: "Look", locales: { fr: { title: "Chut", body: "Regardez" } } },
  });
  await post("Secret", secret);

  expect(devices.map((device) => device.titles())).toEqual([
    ["新しいお知らせ", "Psst"],
    ["New notification", "Chut"],
  ]);
  expect(JSON.stringify(devices.map((device) => device.received()))).not.toContain("Secret");
  expect(await seen()).toEqual(["Secret", "Secret", 2]);
});

test("a private text may be longer than a push, since it is never on the wire", async () => {
  const { app, post, inbox } = await setUp();
  const device = await app.subscribe({ userId: "ana" });
  const body = "あ".repeat(5000);
  await post("Long", { private: true, body });
  expect([device.titles(), (await inbox()).data[0].body]).toEqual([["New notification"], body]);
  for (const fields of [{ body: body + body }, { tag: body.slice(0, 1400) }]) {
    const answer = await app.api("POST", "/notify", { ...HELLO, inbox: true, private: true, ...fields });
    expect(answer.body.code).toBe("PAYLOAD_TOO_LARGE");
  }
});

test("a click on the push marks the entry read", async () => {
  const { world, app, seen } = await setUp();
  const device = await app.subscribe({ userId: "ben" });
  const messages = ["ana", "ben"].map((userId) => ({ ...HELLO, inbox: true, to: { userIds: [userId] } }));
  await app.ok("POST", "/notify/bulk", { messages });
  await world.drain();
  await world.request("POST", "/api/v1/receipts", { receipt: device.received()[0].shirase.receipt, event: "clicked" });
  await world.drain();
  expect([await seen(), await seen("ben")]).toEqual([
    ["Hello", 1],
    ["Hello", 0],
  ]);
});

test("pushes that do not fit are skipped with a warning and the entries stored; entries that do not fit refuse the send", async () => {
  const { world, app, seen } = await setUp({ plan: "free" });
  await app.subscribeMany(2, () => ({ userId: "ana" }));
  await app.use({ sends: 29_999, inboxEntries: 29_999 });
  const send = () => app.api("POST", "/notify", { ...HELLO, inbox: true, to: { userIds: ["ana"] } });
  const { id, warnings } = (await send()).body;
  await world.drain();

  expect(warnings).toEqual([expect.stringContaining("still stored")]);
  expect([await seen(), (await app.deliveries(id)).map(({ code }) => code)]).toEqual([
    ["Hello", 1],
    ["accepted", "monthly_limit"],
  ]);
  expect((await send()).body.code).toBe("MONTHLY_LIMIT_EXCEEDED");
});

test("entries leave with the app's retention, and the unread count with them", async () => {
  const { world, app, post, seen } = await setUp();
  await post("Old", { resources: ["shop"] });
  world.advance(5 * DAY);
  await post("New");
  await world.cron();
  expect(await seen()).toEqual(["New", "Old", 2]);
  await app.ok("PATCH", `/apps/${app.id}`, { inboxRetentionDays: 3 });
  await world.cron();
  expect(await seen()).toEqual(["New", 1]);
  world.advance(3 * DAY);
  await world.cron();
  expect(await dump()).toMatchObject({
    inboxEntries: [],
    inboxContents: [],
    entryResources: [],
    users: [{ unread: 0 }],
  });
});
