import { expect, test } from "vitest";
import { findStored } from "../../../../../tests/harness/database.ts";
import { createTimeline } from "../../../../../tests/harness/timeline.ts";
import { createWorld, DAY, HOUR, MINUTE, SECOND, type World } from "../../../../../tests/harness/world.ts";
import { planPage } from "../../delivery/plan/plan.ts";

const TITLE = "{{ digest.count }} by {{ digest.actorCount }}: {{ digest.actors | join: ',' }}";
const NIGHT = { preferences: { quietHours: { start: "12:05", end: "20:00" } } };

const like = (actor: string, { digest = {}, ...fields } = {}) => ({
  title: TITLE,
  body: `From ${actor}`,
  to: { userIds: ["ana"] },
  digest: { key: "likes", window: 600, actor, ...digest },
  ...fields,
});
const inbox = async (app, userId = "ana") =>
  (await app.ok("GET", `/users/${userId}/inbox`)).data.map(({ title }) => title);
const leftOver = (world: World) =>
  world.sql("SELECT id FROM digests UNION ALL SELECT id FROM digestEvents UNION ALL SELECT eventId FROM digestItems");

async function blog(fields = {}) {
  const world = await createWorld();
  const app = await world.tenant();
  return { world, app, ana: await app.subscribe({ userId: "ana", ...fields }) };
}

test("a window's sends become one push and one entry, worded by the last, and only that is charged", async () => {
  const { world, app, ana } = await blog();
  const start = world.now;
  const ids = [];
  for (const actor of ["a", "b", "c", "d", "b"]) {
    ids.push(await app.send(like(actor, { inbox: true })));
    world.advance(MINUTE);
  }
  await world.settle();
  expect(ana.received()).toMatchObject([{ notification: { title: "5 by 4: b,d,c", body: "From b" } }]);
  expect(ana.requests[0].at).toBe(start + 10 * MINUTE);
  expect(await inbox(app)).toEqual(["5 by 4: b,d,c"]);
  expect((await app.stats()).usage).toMatchObject({ sends: { used: 1 }, inboxEntries: { used: 1 } });

  const [event] = (await app.ok("GET", `/trace?userId=ana&notificationId=${ids[0]}`)).data;
  expect(event).toMatchObject({ outcome: "skipped", code: "digested" });
  expect(await app.counts(/ntf_\w+/.exec(event.reason)[0])).toMatchObject({ sent: 1 });
  expect(await leftOver(world)).toEqual([]);
});

test("each user and key has a digest of its own, also in a bulk and with no device", async () => {
  const { world, app, ana } = await blog();
  const id = await app.send(like("a", { to: { userIds: ["ana", "bo"] }, inbox: true }));
  const messages = [like("b"), like("c", { digest: { key: "other" } }), like("d")];
  await app.ok("POST", "/notify/bulk", { messages });
  expect((await app.ok("GET", `/trace?userId=bo&notificationId=${id}`)).data).toMatchObject([{ code: "digested" }]);
  await world.settle();
  expect(ana.titles().sort()).toEqual(["1 by 1: c", "3 by 3: d,b,a"]);
  expect(await inbox(app, "bo")).toEqual(["1 by 1: a"]);
  expect(await leftOver(world)).toEqual([]);
});

test("with leading, the first goes at once, and a closing push replaces its entry only if more came", async () => {
  const { world, app, ana } = await blog();
  const leading = { digest: { leading: true }, inbox: true };
  await app.send(like("a", leading));
  expect(ana.titles()).toEqual(["1 by 1: a"]);
  await world.settle();
  for (const actor of ["b", "c", "d"]) await app.send(like(actor, leading));
  await world.settle();
  expect(ana.titles()).toEqual(["1 by 1: a", "1 by 1: b", "3 by 3: d,c,b"]);
  expect(await inbox(app)).toEqual(["3 by 3: d,c,b", "1 by 1: a"]);
  expect(await leftOver(world)).toEqual([]);
});

test.each([false, true])("first events that race open one digest (leading: %s)", async (leading) => {
  const { world, app, ana } = await blog();
  for (const actor of "abcdef") await app.notify(like(actor, { title: "{{ digest.count }}", digest: { leading } }));
  await createTimeline(world).run();
  expect(ana.titles()).toEqual(leading ? ["1", "6"] : ["6"]);
});

test("events around the closing instant are each in one digest, though every wake-up call comes twice", async () => {
  const { world, app, ana } = await blog();
  world.queues.carry = (queued) => [queued, { ...queued }];
  const counted = like("a", { title: "{{ digest.count }}", digest: { window: 10 } });
  await app.send(counted);
  const timeline = createTimeline(world);
  for (let event = 0; event < 12; event++) timeline.start(() => app.notify(counted), 10 * SECOND - 80 + event * 8);
  await timeline.run();
  const counts = ana.titles().map(Number);
  expect(counts).toHaveLength(2);
  expect(counts[0]).toBeGreaterThan(1);
  expect(counts[0] + counts[1]).toBe(13);
});

test("a window that closes in quiet hours goes on collecting, for one push in the morning", async () => {
  const { world, app, ana } = await blog(NIGHT);
  for (const actor of ["a", "b", "c"]) {
    await app.send(like(actor, { ttl: 60 }));
    await world.run(HOUR);
  }
  await world.settle();
  expect(ana.titles()).toEqual(["3 by 3: c,b,a"]);
  expect(new Date(ana.requests[0].at).toISOString()).toBe("2027-03-10T20:00:00.000Z");
});

test("in quiet hours nothing leads, and bypassQuietHours closes on time", async () => {
  const { world, app, ana } = await blog(NIGHT);
  world.advance(HOUR);
  for (const actor of ["a", "b"]) await app.send(like(actor, { digest: { leading: true } }));
  await app.send(like("c", { digest: { key: "alarms" }, bypassQuietHours: true }));
  await world.run(HOUR);
  expect(ana.titles()).toEqual(["1 by 1: c"]);
  await world.settle();
  expect(ana.titles()).toEqual(["1 by 1: c", "2 by 2: b,a"]);
});

test("an item whose resource is revoked or resolved leaves the count, and does not word the push", async () => {
  const { world, app, ana } = await blog();
  await app.ok("POST", "/resources/post-a/resolve");
  world.advance(SECOND);
  for (const actor of ["a", "b", "c"]) await app.send(like(actor, { resources: [`post-${actor}`] }));
  await app.ok("POST", "/resources/post-b/resolve");
  await app.ok("POST", "/resources/post-c/revoke", { userIds: ["ana"] });
  await world.settle();
  expect(ana.received()).toMatchObject([{ notification: { title: "1 by 1: a", body: "From a" } }]);
});

test("a digest with every item revoked sends nothing, and says why", async () => {
  const { world, app, ana } = await blog();
  await app.send(like("a", { resources: ["post"], inbox: true }));
  await app.ok("POST", "/resources/post/revoke", {});
  await world.settle();
  expect([ana.titles(), await inbox(app)]).toEqual([[], []]);
  expect((await app.ok("GET", "/trace?userId=ana")).data.map(({ code }) => code)).toEqual([
    "resource_revoked",
    "digested",
  ]);
});

test("a repeated eventKey counts once, and a delayed send joins at its time", async () => {
  const { world, app, ana } = await blog();
  await app.send(like("late", { delay: 300 }));
  await app.send(like("a", { eventKey: "like-1" }));
  await app.send(like("a", { eventKey: "like-1" }));
  await world.settle();
  expect(ana.titles()).toEqual(["2 by 2: late,a"]);
});

test("a long digest outlives its events' logs and its lost wake-up calls", async () => {
  const world = await createWorld({ vars: { RETENTION_DAYS: "1" } });
  const app = await world.tenant();
  const ana = await app.subscribe({ userId: "ana" });
  const id = await app.send(like("a", { digest: { window: 3 * 86_400 } }));
  await world.run(4 * DAY, { tick: 2 * DAY });
  expect((await app.api("GET", `/notifications/${id}`)).status).toBe(404);
  expect(ana.titles()).toEqual(["1 by 1: a"]);
});

test("a user whose devices lie on two pages counts an event once, though the digest closes between them", async () => {
  const { world, app, ana } = await blog();
  const crowd = ["x", "y"];
  await app.subscribeMany(2000, (index) => ({ userId: crowd[index % 2] }));
  await world.sql("UPDATE users SET preferences = '{\"pausedUntil\":\"2030-01-01T00:00:00Z\"}' WHERE id <> 'ana'");
  const second = await app.subscribe({ userId: "ana" });
  const id = await app.notify(like("a", { to: { userIds: ["ana", ...crowd] } }));
  await planPage(world.core, id);
  const [wake] = world.queues.waiting.splice(0);
  await world.sql("UPDATE notifications SET sweepAt = NULL");
  world.advance(10 * MINUTE);
  await world.cron();
  await world.drain();
  world.queues.waiting.push(wake);
  await world.settle();
  expect([ana.titles(), second.titles()]).toEqual([["1 by 1: a"], ["1 by 1: a"]]);
  expect(await app.counts(id)).toMatchObject({ skipped: 2002, pending: 0 });
  expect(await leftOver(world)).toEqual([]);
});

test("a full digest closes early", async () => {
  const { world, app, ana } = await blog();
  await app.send(like("a"));
  await world.sql("UPDATE digests SET events = 9999");
  await app.send(like("b"));
  await app.send(like("c"));
  expect(ana.titles()).toEqual(["2 by 2: b,a"]);
});

test("a user's open digest is exported and erased, and another's share of it stays", async () => {
  const { world, app } = await blog();
  const bo = await app.subscribe({ userId: "bo" });
  await app.send(like("a", { to: { userIds: ["ana", "bo"] } }));
  await app.send(like("secret-admirer"));
  expect((await app.ok("GET", "/users/ana/export")).digestItems).toMatchObject([
    { key: "likes", actor: "a", closesAt: "2027-03-10T12:10:00.000Z" },
    { key: "likes", actor: "secret-admirer", content: { body: "From secret-admirer" } },
  ]);
  await app.ok("DELETE", "/users/ana");
  expect([await findStored("secret-admirer"), await findStored('"ana"')]).toEqual([[], []]);
  await world.settle();
  expect(bo.titles()).toEqual(["1 by 1: a"]);
  expect(await leftOver(world)).toEqual([]);
});

test("a closed digest is shown as it was worded, unless that depends on the user's attributes", async () => {
  const { world, app } = await blog();
  for (const actor of ["a", "b"]) await app.send(like(actor, { body: "{{ digest.count }} users" }));
  await world.settle();
  const [listed] = (await app.ok("GET", "/notifications")).data;
  expect(await app.notification(listed.id)).toMatchObject({
    title: "2 by 2: b,a",
    body: "2 users",
    payload: { title: TITLE },
  });
  expect((await app.ok("GET", `/trace?userId=ana&notificationId=${listed.id}`)).data[0].title).toBe("2 by 2: b,a");

  await app.send(like("c", { body: "Hi {{ user.name }}" }));
  await world.settle();
  expect((await app.ok("GET", "/notifications")).data[0]).toMatchObject({
    title: "1 by 1: c",
    body: "Hi {{ user.name }}",
  });
  await app.ok("DELETE", "/users/ana");
  expect(JSON.stringify(await app.ok("GET", "/notifications"))).not.toContain("b,a");
});
