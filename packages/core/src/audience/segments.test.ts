import { expect, test } from "vitest";
import { HELLO } from "../../../../tests/harness/tenant.ts";
import { createWorld, DAY, HOUR } from "../../../../tests/harness/world.ts";

const TAG = { tag: "a" };
const list = (count: number, make) => Array.from({ length: count }, (_, index) => make(index));
const tags = (count: number) => ({ any: list(count, (index) => ({ tag: `t${index}` })) });
const nested = (levels: number, filter: object = TAG) => (levels === 1 ? filter : { not: nested(levels - 1, filter) });
const is = (field: string, op: string, value?: unknown) => ({ field, op, value });
const RULE = { time: "09:00", timezone: "UTC", payload: HELLO };

async function start() {
  const world = await createWorld();
  const app = await world.tenant();
  const save = (label: string, where: object) => app.api("PUT", `/segments/${label}`, { where });
  const later = new Date(world.now + HOUR).toISOString();
  return { world, app, save, later };
}

test("a filter at fault is refused with its place wherever `to` is taken, and nobody is reached", async () => {
  const { world, app, save } = await start();
  const device = await app.subscribe();
  await save("wide", tags(30));
  await save("deep", nested(8));
  for (const [where, place, words] of [
    [{}, "", "one of all, any"],
    [null, "", "must be an object"],
    [[TAG], "", "must be an object"],
    [{ all: [] }, ".all", "empty"],
    [{ not: { any: [] } }, ".not.any", "empty"],
    [{ all: [TAG, null] }, ".all.1", "must be an object"],
    [{ tag: "a", topic: "b" }, ".topic", "join with all"],
    [{ any: [TAG, is("plan", "eq", "pro")] }, ".any.1.field", "user.NAME"],
    [is("user.", "exists"), ".field", "user.NAME"],
    [is("constructor", "exists"), ".field", "user.NAME"],
    [is("user.plan", "like", "p"), ".op", "one of eq"],
    [is("user.plan", "ne"), ".value", "is required"],
    [is("user.plan", "ne", null), ".value", "text, a number"],
    [is("user.plan", "exists", false), ".value", "takes no value"],
    [is("user.plan", "in", []), ".value", "empty"],
    [is("user.plan", "in", ["a", {}]), ".value.1", "text, a number"],
    [is("user.plan", "in", list(251, String)), ".value", "at most 250"],
    [is("user.age", "lt", true), ".value", "a number or text"],
    [is("country", "within", 60), ".op", "for country"],
    [is("country", "eq", "Germany"), ".value", "two-letter"],
    [is("lastSeenAt", "gt", "yesterday"), ".value", "ISO 8601"],
    [is("lastSeenAt", "within", "7d"), ".value", "a number"],
    [{ event: "buy", within: null }, ".within", "a number"],
    [{ event: "buy", atLeast: 0 }, ".atLeast", "at least 1"],
    [tags(51), ".any", "at most 50"],
    [{ all: [tags(30), tags(30)] }, ".all.1.any.20", "50 conditions"],
    [nested(9), ".not".repeat(8), "8 levels"],
    [nested(1000), ".not".repeat(8), "8 levels"],
    [
      is(
        "user.a",
        "in",
        list(100, () => "x".repeat(200)),
      ),
      "",
      "16,384 bytes",
    ],
    [{ not: { segment: "none" } }, ".not.segment", "none, which does not exist"],
    [{ all: [tags(21), { segment: "wide" }] }, ".all.1.segment", "50 conditions"],
    [{ not: { segment: "deep" } }, ".not.segment", "8 levels"],
  ]) {
    for (const [method, path, body, root] of [
      ["POST", "/notify", { ...HELLO, to: { where } }, "to.where"],
      ["PUT", "/schedules/daily", { ...RULE, to: { where } }, "to.where"],
      ["POST", "/audience/count", { to: { where }, estimate: true }, "to.where"],
      ["POST", "/subscriptions/remove", { to: { where } }, "to.where"],
      ["PUT", "/segments/new", { where }, "where"],
    ]) {
      const response = await app.api(method, path, body);
      expect
        .soft([response.status, response.body.issues], `${path} ${place} ${words}`)
        .toEqual([400, [{ path: root + place, message: expect.stringContaining(words) }]]);
    }
  }
  const unknown = await app.api("POST", "/notify", { ...HELLO, to: { userIds: ["ana"], segment: "none" } });
  expect(unknown.body.error).toBe("to.segment: names the segment none, which does not exist");
  await world.run(DAY, { tick: 6 * HOUR });
  expect(device.received()).toEqual([]);
  expect((await app.ok("GET", `/subscriptions/${device.id}`)).status).toBe("active");
});

test("a segment is saved in its one spelling, listed, changed and deleted, in its own app only", async () => {
  const { world, app, save } = await start();
  const other = await world.tenant();
  const { body: first } = await save("germans", is("country", "eq", "de"));
  expect(first).toMatchObject({ label: "germans", where: is("country", "eq", "DE") });
  world.advance(HOUR);
  expect((await save("germans", is("country", "eq", "DE"))).body).toEqual(first);
  const { body: changed } = await save("germans", TAG);
  expect(changed).toEqual({ ...first, where: TAG, updatedAt: new Date(world.now).toISOString() });
  await save("all", { segment: "germans" });
  expect(await app.ok("GET", "/segments?limit=1")).toMatchObject({ data: [{ label: "all" }], nextCursor: "all" });
  expect(await app.ok("GET", "/segments?cursor=all")).toEqual({ data: [changed], nextCursor: null });

  expect((await other.api("POST", "/audience/count", { to: { segment: "all" } })).status).toBe(400);
  await other.ok("DELETE", "/segments/all");
  await app.ok("GET", "/segments/all");
  for (const _ of ["once", "again"]) await app.ok("DELETE", "/segments/all");
  expect((await app.api("GET", "/segments/all")).status).toBe(404);
});

test("segments cannot make a circle, even when two are changed at once", async () => {
  const { save } = await start();
  expect((await save("a", { not: { segment: "a" } })).body.error).toBe(
    "where.not.segment: makes a circle of segments: a → a",
  );
  await save("a", TAG);
  await save("b", { segment: "a" });
  expect((await save("a", { any: [TAG, { segment: "b" }] })).body.error).toBe(
    "where.any.1.segment: makes a circle of segments: a → b → a",
  );
  await save("b", TAG);
  const both = await Promise.all([save("a", { segment: "b" }), save("b", { segment: "a" })]);
  expect(both.map(({ status }) => status).sort()).toEqual([200, 400]);
});

test("a segment in use cannot be deleted, nor grow past the limits of what uses it", async () => {
  const { app, save, later } = await start();
  await save("base", TAG);
  const where = { all: [{ not: { segment: "base" } }, tags(40)] };
  async function isHeldBy(owner: string) {
    expect((await app.api("DELETE", "/segments/base")).body).toMatchObject({
      code: "CONFLICT",
      error: `This segment is used by ${owner}. Change or remove that first.`,
    });
  }
  async function limits(owner: string) {
    await isHeldBy(owner);
    expect((await save("base", tags(11))).body.error).toContain(`is used by ${owner}, and there it makes more than 50`);
    expect((await save("base", tags(10))).status).toBe(200);
  }

  await save("outer", where);
  await limits("the segment outer");
  await app.ok("DELETE", "/segments/outer");

  await app.ok("PUT", "/schedules/daily", { ...RULE, enabled: false, to: { where } });
  await limits("the schedule daily");
  await app.ok("PUT", "/schedules/daily", { ...RULE, to: { segment: "base" } });
  await isHeldBy("the schedule daily");
  await app.ok("DELETE", "/schedules/daily");

  const id = await app.notify({ sendAt: later, to: { topics: ["news"], where } });
  await limits(`the notification ${id}`);
  await app.ok("POST", `/notifications/${id}/cancel`);

  await app.ok("PUT", "/drafts/sale", { send: { title: "Sale", to: { where: { all: [{ segment: "base" }, {}] } } } });
  await isHeldBy("the draft Sale");
  expect((await save("base", TAG)).status).toBe(200);
  await app.ok("DELETE", "/drafts/sale");

  await app.send({ to: { segment: "base" } });
  await app.notify({ sendAt: later, data: { segment: "base" }, to: { where: is("user.segment", "eq", "base") } });
  await app.ok("DELETE", "/segments/base");
});

test.each([
  ["POST", "/notify", { ...HELLO, sendAt: "2027-04-01T00:00:00Z" }],
  ["PUT", "/schedules/daily", RULE],
])("a segment that is deleted while %s %s is checked is not stored as its audience", async (method, path, body) => {
  const { world, app, save } = await start();
  await save("base", TAG);
  world.limits.intercept = async ({ queries = [] }, perform) => {
    if (queries.some((query) => /^insert into "(notifications|schedules)"/.test(query)))
      await world.sql("DELETE FROM segments");
    return perform();
  };
  expect((await app.api(method, path, { ...body, to: { segment: "base" } })).body.error).toContain("does not exist");
});

test("a stored send whose segment has gone reaches nobody, even under a not", async () => {
  const { world, app, save, later } = await start();
  const device = await app.subscribe();
  await save("base", TAG);
  await app.notify({ sendAt: later, to: { where: { not: { segment: "base" } } } });
  await world.sql("DELETE FROM segments");
  await world.run(2 * HOUR);
  expect(device.received()).toEqual([]);
});

test("a scheduled send and a schedule follow the segment and the people as they are when it goes out", async () => {
  const { world, app, save, later } = await start();
  const [first, second] = [await app.subscribe({ tags: ["a"] }), await app.subscribe({ userId: "bo" })];
  await save("base", TAG);
  await app.notify({ title: "Later", sendAt: later, to: { segment: "base" } });
  await app.ok("PUT", "/schedules/daily", { ...RULE, to: { segment: "base" } });
  await save("base", { tag: "b" });
  await app.ok("PUT", "/users/bo", { tags: ["b"] });
  await world.run(DAY, { tick: HOUR });
  expect([first.titles(), second.titles()]).toEqual([[], ["Later", "Hello"]]);
});

test("the largest segment and the largest filter together stay within D1's limits", async () => {
  const { app, save } = await start();
  await app.subscribe({ userId: "ana", tags: ["a"], topics: ["news"] });
  const leaves = [{ event: "buy", within: 60, atLeast: 2 }, is("user.a", "in", [true, 1]), is("user.a", "within", 60)];
  for (const leaf of [...leaves, is("locale", "in", ["de"]), { tag: "b" }]) {
    const wrap = (levels: number) =>
      levels === 0 ? { not: leaf } : { any: [...list(8, () => leaf), wrap(levels - 1)] };
    for (const where of [{ all: [{ not: leaf }, wrap(5)] }, { not: { any: list(50, () => leaf) } }]) {
      expect((await save("large", where)).status).toBe(200);
      for (const keys of [{}, { topics: ["news"] }, { userIds: ["ana"], topics: ["news"] }]) {
        const to = { ...keys, tags: { all: ["a"], any: ["a"], none: ["b"] }, segment: "large", where };
        const id = await app.send({ to, inbox: true, eventKey: crypto.randomUUID(), exceptUserIds: ["bo"] });
        expect((await app.counts(id)).sent).toBe(1);
      }
    }
  }
  expect((await app.ok("GET", "/trace?userId=ana")).data).toHaveLength(30);
});
