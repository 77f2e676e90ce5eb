import { expect, test } from "vitest";
import { HELLO, SITE } from "../../../../../tests/harness/tenant.ts";
import { createWorld } from "../../../../../tests/harness/world.ts";

const ONLY_INBOX = { ...HELLO, inbox: true, push: false };
const toAna = { to: { userIds: ["ana"] } };

async function setUp() {
  const world = await createWorld();
  const app = await world.tenant();
  const devices = [
    await app.subscribe({ userId: "ana", topics: ["news"] }),
    await app.subscribe({ userId: "ana", topics: ["news"] }),
    await app.subscribe({ topics: ["news"] }),
  ];
  const list = async (query = "", userId = "ana") => (await app.me(userId, "GET", `/inbox?${query}`)).body;
  const titles = async (query = "", userId = "ana") => (await list(query, userId)).data.map(({ title }) => title);
  return { world, app, list, titles, pushes: () => devices.flatMap((device) => device.received()) };
}

test.each([
  ["a user", toAna],
  ["a topic, which only devices have", { to: { topics: ["news"] } }],
  ["everyone", {}],
  ["a local time", { localTime: "2027-03-10T12:15" }],
  ["a spread", { spreadOver: 600 }],
])("push: false to %s stores one entry, and pushes and charges no send", async (_, fields) => {
  const { world, app, titles, pushes } = await setUp();
  const { id, queued, warnings } = await app.ok("POST", "/notify", { ...ONLY_INBOX, ...fields });
  await world.settle();
  expect([queued, warnings, await titles(), pushes()]).toEqual([0, undefined, ["Hello"], []]);
  const done = { status: "done", counts: { targeted: 0 }, inbox: { stored: 1 }, payload: { push: false } };
  expect(await app.notification(id)).toMatchObject(done);
  expect(await world.sql("SELECT sends, inboxEntries FROM usage")).toEqual([{ sends: 0, inboxEntries: 1 }]);
  const { data } = await app.ok("GET", `/trace?userId=ana&notificationId=${id}`);
  expect(data).toMatchObject([{ outcome: "inbox_only", code: "not_pushed", inferred: false }]);
});

test("in a bulk, push: false holds for its own message only", async () => {
  const { world, app, titles, pushes } = await setUp();
  const messages = [ONLY_INBOX, { ...HELLO, title: "Pushed" }].map((message) => ({ ...message, ...toAna }));
  expect((await app.ok("POST", "/notify/bulk", { messages })).queued).toBe(2);
  await world.drain();
  expect([await titles(), pushes().map(({ notification }) => notification.title)]).toEqual([
    ["Hello"],
    ["Pushed", "Pushed"],
  ]);
});

test("a digest with push: false closes into one entry and no push", async () => {
  const { world, app, titles, pushes } = await setUp();
  const like = { ...ONLY_INBOX, ...toAna, title: "{{ digest.count }} likes", digest: { key: "likes", window: 60 } };
  for (const _ of [1, 2]) await app.send(like);
  await world.settle();
  expect([await titles(), pushes()]).toEqual([["2 likes"], []]);
});

test("push: false needs an inbox, also under a template, and has room for more than a push", async () => {
  const { app, list } = await setUp();
  await app.ok("PUT", "/templates/plain", { payload: HELLO });
  for (const send of [HELLO, { template: "plain" }])
    expect((await app.api("POST", "/notify", { ...send, push: false })).body.issues).toMatchObject([{ path: "push" }]);
  await app.send({ ...ONLY_INBOX, body: "x".repeat(8000) });
  expect((await list()).data[0].body).toHaveLength(8000);
  expect((await app.api("POST", "/notify", { ...ONLY_INBOX, body: "x".repeat(17_000) })).status).toBe(413);
});

test("an entry keeps its buttons in the reader's language, with whole URLs", async () => {
  const { app, list } = await setUp();
  const actions = [
    { action: "accept", title: "Accept", url: "/yes" },
    { action: "decline", title: "Decline" },
  ];
  const locales = { ja: { ...HELLO, actions: [{ action: "accept", title: "承諾" }] } };
  await app.send({ inbox: true, url: "/lunch", category: "invitations", tag: "lunch", actions, locales });
  expect((await list()).data).toMatchObject([
    {
      category: "invitations",
      tag: "lunch",
      actions: [
        { ...actions[0], url: `${SITE}yes` },
        { ...actions[1], url: null },
      ],
    },
  ]);
  expect((await list("locale=ja")).data[0].actions).toEqual([
    { action: "accept", title: "承諾", url: null, icon: null },
  ]);
});

test("filters combine and page, the count stays the whole inbox's, and an entry can be unread again", async () => {
  const { app, list, titles } = await setUp();
  for (const [title, category] of Object.entries({ A: "orders", B: "news", C: "orders", D: "orders", E: undefined }))
    await app.send({ title, category, inbox: true });
  const [, d, c] = (await list()).data;
  await app.me("ana", "POST", `/inbox/${c.id}/read`);
  await app.me("ana", "POST", `/inbox/${d.id}/archive`);
  const expected = {
    "unread=true": "EBA",
    "unread=false": "C",
    "archived=false": "ECBA",
    "archived=true&unread=true": "D",
    "category=orders": "CA",
    "category=orders&unread=true": "A",
    "category=none": "",
  };
  for (const [query, found] of Object.entries(expected)) expect((await titles(query)).join(""), query).toBe(found);
  const { nextCursor, unread } = await list("category=orders&limit=1");
  expect([unread, await titles(`category=orders&cursor=${nextCursor}`)]).toEqual([3, ["A"]]);
  expect((await list("archived=true")).data).toMatchObject([{ archived: true }]);
  expect((await list("unread=maybe")).error).toContain("must be true or false");

  expect((await app.me("ben", "POST", `/inbox/${c.id}/unread`)).status).toBe(404);
  for (const _ of ["first", "again"])
    expect((await app.me("ana", "POST", `/inbox/${c.id}/unread`)).body).toEqual({ unread: 4 });
  await app.me("ana", "POST", "/inbox/read-all", { category: "orders" });
  expect(await titles("unread=true")).toEqual(["E", "B"]);
});
