import { expect, test } from "vitest";
import { FEED_URL, serveBlog } from "../../../../../tests/harness/blog.ts";
import { findStored } from "../../../../../tests/harness/database.ts";
import { BLOG, rss, SITES } from "../../../../../tests/harness/feed-shapes.ts";
import { createWorld, DAY, HOUR, MINUTE } from "../../../../../tests/harness/world.ts";

const NOW = Date.parse("2027-03-10T12:00:00Z");
const post = (slug: string, hoursAgo = 0, more = {}) => ({ slug, date: NOW - hoursAgo * HOUR, ...more });
const OLD = [post("b", 24), post("a", 48)];

async function setUp(settings = {}, posts = OLD, options = {}) {
  const world = await createWorld(options);
  const app = await world.tenant();
  const device = await app.subscribe({ userId: "ana" });
  const blog = serveBlog(world, posts);
  const feed = await app.ok("PUT", "/feeds/blog", { url: FEED_URL, ...settings });
  async function poll(listed?) {
    if (listed) blog.list(listed);
    const result = await app.ok("POST", "/feeds/blog/poll");
    await world.drain();
    return result;
  }
  return { world, app, device, blog, feed, poll, read: () => app.ok("GET", "/feeds/blog") };
}

test("the first read sends nothing, and cron then pushes each new post once", async () => {
  const { world, app, device, blog, feed, read } = await setUp();
  expect(feed).toMatchObject({ feedUrl: FEED_URL, title: "The Bakery", items: 2, error: null, posts: [] });
  blog.list([post("c", 0, { title: "{{ 1 }} new" }), ...OLD]);
  await world.run(21 * MINUTE, { tick: MINUTE });

  expect(blog.requests.map(({ at }) => (at - NOW) / MINUTE)).toEqual([0, 5, 10, 15, 20]);
  expect(device.received()).toMatchObject([
    { notification: { title: "{{ 1 }} new", body: "About c", navigate: `${BLOG}/c` } },
  ]);
  const [{ notificationId }] = (await read()).posts;
  expect((await app.ok("GET", "/notifications?kind=feed")).data).toMatchObject([
    { id: notificationId, title: "{{ 1 }} new", counts: { sent: 1 } },
  ]);
  expect((await app.ok("GET", "/trace?userId=ana")).data).toMatchObject([{ notificationId }]);
  expect(await app.stats()).toMatchObject({ monthlySent: 1 });
  expect((await app.ok("GET", "/reports?by=label")).data).toMatchObject([{ key: "blog", sent: 1 }]);
});

test("a post that was there before is not new, whatever has changed about it", async () => {
  const bare = (slug, hoursAgo, more = {}) => post(slug, hoursAgo, { guid: null, ...more });
  const withGuid = (guid) => OLD.map((old) => ({ ...old, guid: guid + old.slug, link: `${BLOG}/${old.slug}/` }));
  const { poll, read } = await setUp({}, [...withGuid("http://blog.example.com/?p="), bare("x", 3)]);
  for (const [change, listed] of Object.entries({
    "ids in https, with new dates": [post("b", 1), post("a", 2)],
    "another order": OLD.toReversed(),
    "a new title": [post("b", 24, { title: "Corrected" })],
    "an empty feed": [],
    "the ids of other software": withGuid("tag:other,"),
    "no id, and a new title": [bare("x", 3, { title: "Corrected" })],
    "no id, and a new date": [bare("x", 0)],
    "last year's sliding in": [...OLD, post("ancient", 365 * 24)],
  })) {
    expect.soft(await poll(listed), change).toEqual({ items: listed.length, sent: 0 });
  }
  expect((await read()).posts).toMatchObject([{ title: "ancient", outcome: "too_old", notificationId: null }]);
});

test("a backdated post is new, and so are posts that share a link, but not one that is listed twice", async () => {
  const { device, poll } = await setUp({}, [post("now"), ...OLD]);
  const link = `${BLOG}/status`;
  await poll([post("now"), post("earlier", 2), post("earlier", 2), ...OLD]);
  await poll([post("down", 0, { link }), post("up", 0, { link })]);
  await poll([post("slow", 0, { link, guid: null }), post("fast", 0, { link, guid: null })]);
  await poll([{ slug: "undated" }]);
  expect(device.titles().sort()).toEqual(["down", "earlier", "fast", "slow", "undated", "up"]);
});

test("of fifty new posts the newest five are sent, and all are seen", async () => {
  const { device, poll, read } = await setUp();
  const fifty = Array.from({ length: 50 }, (_, index) => post(`p${index}`, 50 - index));
  expect(await poll(fifty)).toEqual({ items: 50, sent: 5 });
  expect(await poll()).toEqual({ items: 50, sent: 0 });
  expect(device.titles()).toEqual(["p45", "p46", "p47", "p48", "p49"]);
  expect((await read()).posts[5]).toMatchObject({ title: "p44", outcome: "too_many" });
});

test("maxPerDay holds over any 24 hours, and what it held back is not sent later", async () => {
  const { world, device, poll, read } = await setUp({ maxPerDay: 2 });
  await poll([post("c")]);
  world.advance(23 * HOUR);
  const listed = [post("e", -2), post("d", -1), post("c")];
  expect((await poll(listed)).sent).toBe(1);
  expect((await read()).posts[1]).toMatchObject({ title: "d", outcome: "daily_limit" });
  world.advance(HOUR);
  await poll([post("f", -3), ...listed]);
  expect(device.titles()).toEqual(["c", "e", "f"]);
});

test("reads that overlap send a post once", async () => {
  const { world, device, blog, poll } = await setUp();
  blog.list([post("c"), ...OLD]);
  world.advance(5 * MINUTE);
  await world.cron();
  await Promise.all([poll(), poll(), world.drain()]);
  expect(device.titles()).toEqual(["c"]);
});

test("it asks only for what has changed", async () => {
  const { blog, poll } = await setUp();
  const headers = { ETag: '"1"', "Last-Modified": "Wed, 10 Mar 2027 11:00:00 GMT" };
  blog.pages["/feed.xml"] = () => new Response(rss(OLD), { headers });
  await poll();
  blog.pages["/feed.xml"] = () => new Response(null, { status: 304 });
  expect(await poll()).toEqual({ items: 2, sent: 0 });
  expect(Object.fromEntries(blog.requests.at(-1).headers)).toMatchObject({
    "if-none-match": headers.ETag,
    "if-modified-since": headers["Last-Modified"],
  });
  expect((await poll([post("c"), ...OLD])).sent).toBe(1);
});

test("a failing feed says why, is read less often, is mailed about once, and loses nothing", async () => {
  const { world, app, device, blog, poll, read } = await setUp({}, OLD, {
    vars: { EMAIL_FROM: "shirase@example.com" },
  });
  await world.sql(
    "INSERT INTO members (id, name, email, createdAt, updatedAt) VALUES ('m', '', 'owner@example.com', 0, 0)",
  );
  await world.sql("INSERT INTO memberships (teamId, memberId, role, joinedAt) VALUES (?, 'm', 'owner', 0)", app.teamId);
  blog.pages["/feed.xml"] = "<!DOCTYPE html><h1>Error establishing a database connection</h1>";
  const error = `${FEED_URL} gave a web page in place of an RSS, Atom or JSON feed.`;
  expect(await app.api("POST", "/feeds/blog/poll")).toMatchObject({ status: 400, body: { error } });
  await world.run(40 * MINUTE, { tick: MINUTE });
  expect(blog.requests.map(({ at }) => (at - NOW) / MINUTE)).toEqual([0, 0, 5, 15, 35]);
  expect(await read()).toMatchObject({ error, failingSince: new Date(NOW).toISOString() });
  expect(world.emails).toEqual([]);

  await world.run(DAY, { tick: 3 * HOUR });
  expect(world.emails).toMatchObject([{ to: ["owner@example.com"], text: expect.stringContaining(error) }]);
  await poll([post("c"), ...OLD]);
  expect(device.titles()).toEqual(["c"]);
  expect(await read()).toMatchObject({ error: null, failingSince: null });

  blog.pages["/feed.xml"] = () => new Response(null, { status: 429, headers: { "Retry-After": "3600" } });
  await app.api("POST", "/feeds/blog/poll");
  expect(Date.parse((await read()).nextReadAt)).toBe(world.now + HOUR);
});

test("a site that is down when it is added is searched later, and that read is the first", async () => {
  const { world, app, device, blog, read } = await setUp();
  expect(await app.ok("PUT", "/feeds/blog", { url: `${BLOG}/` })).toMatchObject({
    feedUrl: null,
    error: expect.stringContaining("404"),
  });
  const { home, path, feed } = SITES.Ghost;
  blog.pages = { "/": home, [path]: feed };
  await world.run(6 * MINUTE, { tick: MINUTE });
  expect(await read()).toMatchObject({ feedUrl: BLOG + path, error: null, items: 2 });
  expect(device.titles()).toEqual([]);
});

test("a change keeps what was seen, and a pause or a suspension reads nothing", async () => {
  const { world, app, device, blog, poll } = await setUp();
  blog.list([post("c"), ...OLD]);
  await app.ok("PUT", "/feeds/blog", { url: FEED_URL, maxPerDay: 9 });
  await poll();
  await app.ok("PATCH", "/feeds/blog", { enabled: false });
  expect(await app.ok("PUT", "/feeds/blog", { url: FEED_URL })).toMatchObject({ enabled: false, nextReadAt: null });
  expect((await app.api("POST", "/feeds/blog/poll")).status).toBe(409);
  blog.list([post("during-the-pause")]);
  await world.run(HOUR, { tick: 10 * MINUTE });
  expect(blog.requests).toHaveLength(2);
  await app.ok("PATCH", "/feeds/blog", { enabled: true });
  await poll([post("d"), post("during-the-pause")]);
  expect(device.titles()).toEqual(["c", "d"]);

  await world.changeTeam(app.teamId, { suspended: true });
  await world.run(HOUR, { tick: 10 * MINUTE });
  expect(blog.requests).toHaveLength(4);
});

test("a payload sees the item and the person, over the defaults and its template", async () => {
  const { app, device, poll, read } = await setUp({ payload: { title: "{{ user.id }}: {{ item.title | upcase }}" } });
  await poll([post("c")]);
  await app.ok("PUT", "/templates/post", { payload: { title: "New: {{ item.title }}", body: "Read it" } });
  await app.ok("PUT", "/feeds/blog", { url: FEED_URL, payload: { template: "post" } });
  await poll([post("d")]);
  expect(device.received().map(({ notification }) => notification)).toMatchObject([
    { title: "ana: C", body: "About c", navigate: `${BLOG}/c` },
    { title: "New: d", body: "Read it", navigate: `${BLOG}/d` },
  ]);
  const refused = await app.api("PUT", "/feeds/blog", { url: FEED_URL, payload: { title: "{{ item.title | nope }}" } });
  expect(refused).toMatchObject({ status: 400, body: { issues: [{ path: "payload.title" }] } });
  expect((await read()).payload).toEqual({ template: "post" });
});

test("a post past the monthly limit is logged as skipped", async () => {
  const { app, poll, read } = await setUp();
  await app.use({ sends: 5_000_000 });
  await poll([post("c")]);
  expect(await app.deliveries((await read()).posts[0].notificationId)).toMatchObject([{ code: "monthly_limit" }]);
});

test("a user's export names the feed, and erasing them takes them out of it and its posts", async () => {
  const { app, device, poll, read } = await setUp({ to: { userIds: ["someone-erased"] } });
  await poll([post("c")]);
  expect((await app.ok("GET", "/users/someone-erased/export")).feeds).toEqual([{ label: "blog" }]);
  await app.ok("DELETE", "/users/someone-erased");
  expect(await findStored("someone-erased")).toEqual([]);
  expect((await read()).to).toEqual({ userIds: [] });
  await poll([post("d")]);
  expect(device.titles()).toEqual([]);
});

test("a feed goes to its segment, which cannot be deleted meanwhile", async () => {
  const { app, device, poll } = await setUp();
  const reader = await app.subscribe({ topics: ["news"] });
  const feed = { url: FEED_URL, to: { segment: "readers" } };
  expect((await app.api("PUT", "/feeds/blog", feed)).status).toBe(400);
  await app.ok("PUT", "/segments/readers", { where: { topic: "news" } });
  await app.ok("PUT", "/feeds/blog", feed);
  await poll([post("c")]);
  expect([reader.titles(), device.titles()]).toEqual([["c"], []]);
  expect((await app.api("DELETE", "/segments/readers")).body.error).toContain("the feed blog");
});
