import { applyD1Migrations } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { expect, test } from "vitest";
import { fromSql } from "../../../../tests/harness/database.ts";
import { furnishedTenant } from "../../../../tests/harness/furnished.ts";
import { HELLO } from "../../../../tests/harness/tenant.ts";
import { createWorld, DAY, HOUR, MINUTE, type World } from "../../../../tests/harness/world.ts";
import released from "../../../../tests/stored/0001_counters.json";

const MB = 1e6;
const list = (count: number, make) => Array.from({ length: count }, (_, index) => make(index));
const names = (count: number, length: number, seed = "") =>
  list(count, (index) => `${seed}${index}-`.padEnd(length, "x"));
const stored = async (app) => (await app.stats()).usage.storage.used;
const sizeOnDisk = async () => (await env.DB.prepare("SELECT 1").run()).meta.size_after;
const later = (world: World) => new Date(world.now + HOUR).toISOString();
const LARGE = {
  ...HELLO,
  locales: Object.fromEntries(["de", "fr", "ja", "es"].map((tag) => [tag, { title: "T", body: "x".repeat(3000) }])),
};

/** Stands the pool at that level without storing that much. */
const fill = (world: World, app, pool: string, bytes: number) =>
  world.sql("REPLACE INTO storedBytes (appId, pool, bytes) VALUES (?, ?, ?)", app.id, pool, bytes);

const METERED = "counted in storedBytes";
const WITH_LOG = "pruned with its notification";

/** What stops each table of a team's database from growing for ever. */
const BOUNDS = {
  apiKeys: "100 for each app",
  appAudit: "5,000 for each team",
  appZones: "one for each IANA zone",
  apps: "the plan's apps",
  arrivals: "one row, during a move",
  audienceCounts: "one for each VAPID key and push service",
  batches: WITH_LOG,
  conversions: WITH_LOG,
  cronRuns: "one row",
  dailyCounts: "one for each day, outcome and reason",
  dailyResults: "101 for each day and dimension, and pruned",
  deadLetters: WITH_LOG,
  digestEvents: METERED,
  digestItems: METERED,
  digests: METERED,
  drafts: METERED,
  entryAttributes: "one for each inbox entry at most",
  entryResources: "five for each inbox entry",
  erasedHashes: METERED,
  erasureSecrets: "one for each app",
  eventKeys: "the plan's sends, and pruned",
  expoPace: "one for each app",
  feeds: METERED,
  guards: "always empty",
  inboxContents: METERED,
  inboxEntries: "the plan's inbox entries, and pruned",
  journeyCounts: "one for each step of a version",
  journeyRuns: METERED,
  journeySignals: METERED,
  journeyVersions: METERED,
  journeys: "weighed with their versions",
  knownNames: "200 of each kind for each app",
  limitWarnings: "two for each meter and month",
  moveChanges: "emptied as a move goes",
  namedRecipients: WITH_LOG,
  notifications: METERED,
  reactions: WITH_LOG,
  reminderGroups: METERED,
  reminders: METERED,
  replaceKeys: METERED,
  resourceResolutions: METERED,
  resourceRules: METERED,
  schedules: METERED,
  segments: METERED,
  serviceStates: "pruned",
  storedBytes: "one for each app and pool",
  subscriptionLabels: METERED,
  subscriptions: METERED,
  // After the table whose deletions write it.
  formerDevices: METERED,
  taggedBatches: WITH_LOG,
  templates: METERED,
  teamStates: "one for each team",
  trackedEvents: METERED,
  usage: "one for each month",
  userTags: "weighed with their user",
  users: METERED,
  vapidKeys: "100 for each app",
  vapidTokens: "pruned",
  variantCounts: WITH_LOG,
  webhookMessages: METERED,
  webhooks: "10 for each app",
  weeklyReports: "one for each app and owner",
};

const METERED_TABLES = Object.keys(BOUNDS).filter((table) => BOUNDS[table] === METERED);

test("every table has a stated bound, and those said to be counted are", async () => {
  const world = await createWorld();
  const named = async (query: string) => (await world.sqlIn(1, query)).map(({ name }) => name).sort();
  const tables = await named("SELECT name FROM sqlite_master WHERE type = 'table'");
  expect(tables.filter((name) => !/^(sqlite_|_cf_|d1_)/.test(name))).toEqual(Object.keys(BOUNDS).sort());
  expect(
    await named(
      "SELECT DISTINCT tbl_name AS name FROM sqlite_master WHERE type = 'trigger' AND sql LIKE '%storedBytes%'",
    ),
  ).toEqual(METERED_TABLES.toSorted());
});

test("whatever was done to the rows, deleting them all leaves the meter at nothing", async () => {
  const world = await createWorld();
  const app = await furnishedTenant(world, "own");
  await app.subscribe({ userId: "paused", preferences: { pausedUntil: "2030-01-01T00:00:00Z" } });
  await app.send({ to: { userIds: ["paused", ...names(100, 10)] } });
  await app.send({ ...LARGE, to: { userIds: ["ana"] }, inbox: true });
  const scheduled = await app.notify({ to: { userIds: ["ana"] }, sendAt: later(world) });
  await app.ok("PATCH", `/notifications/${scheduled}`, { title: "A longer title" });
  await app.ok("POST", `/notifications/${await app.notify({ sendAt: later(world) })}/cancel`);
  await app.ok("POST", app.fill("/dead-letters/:id/replay"));
  for (const name of ["revoke", "restore", "revoke"]) {
    await app.ok("POST", `/resources/shop/${name}`, { userIds: ["ana", "ana", "bo"] });
    await app.me("ana", "DELETE");
  }
  const visitor = world.push.device().subscription;
  for (const method of ["POST", "DELETE", "POST", "DELETE"])
    await app.ok(method, "/subscriptions", visitor, { key: app.keys.subscribe });
  await app.ok("PUT", app.fill("/users/:userId"), { tags: ["é", "other"] });
  await app.ok("PUT", app.fill("/users/:userId/reminders/:label"), { time: "03:00", payload: LARGE });
  await world.run(DAY, { tick: 3 * HOUR });
  await app.ok("DELETE", app.fill("/users/:userId"));

  const pools = () => world.sql("SELECT pool FROM storedBytes WHERE bytes <> 0 ORDER BY pool");
  expect((await pools()).map(({ pool }) => pool)).toEqual(["data", "logs", "visitors", "webhooks"]);
  for (const table of METERED_TABLES) await world.sql(`DELETE FROM ${table}`);
  expect(await pools()).toEqual([]);
});

test("the migration counts what the release stored, as the triggers would have", async () => {
  const db = env.STORED_DB;
  await fromSql(db, released.sql);
  await applyD1Migrations(db, env.MIGRATIONS);
  const counted = async () => (await db.prepare("SELECT pool FROM storedBytes WHERE bytes <> 0").raw()).flat();
  expect(await counted()).toContain("data");
  await db.batch(METERED_TABLES.map((table) => db.prepare(`DELETE FROM ${table}`)));
  expect(await counted()).toEqual([]);
});

test("a broadcast, a single send and a reminder's firing do not write to the meter", async () => {
  const world = await createWorld();
  const app = await world.tenant();
  const device = await app.subscribe({ userId: "ana" });
  await app.subscribe({ preferences: { pausedUntil: "2030-01-01T00:00:00Z" } });
  await app.ok("PUT", "/users/ana/reminders/water", { time: "12:30", timezone: "UTC", payload: HELLO });
  for (const event of ["INSERT", "UPDATE"])
    await world.sqlIn(
      1,
      `CREATE TRIGGER no_${event} BEFORE ${event} ON storedBytes BEGIN SELECT RAISE(ABORT, 'written'); END`,
    );
  try {
    await app.send();
    await app.send({ to: { userIds: ["ana"] } });
    await world.run(HOUR, { tick: 10 * MINUTE });
  } finally {
    for (const event of ["INSERT", "UPDATE"]) await world.sqlIn(1, `DROP TRIGGER no_${event}`);
  }
  expect(device.received()).toHaveLength(3);
});

test("a free team that adds all it can, of every kind, stays under 50 MB on disk", async () => {
  const world = await createWorld();
  const app = await world.tenant({ plan: "free" });
  const empty = await sizeOnDisk();
  const optOut = (round: number, index: number) => ({
    expoToken: `ExponentPushToken[${round}-${index}]`,
    status: "inactive",
    tags: names(10, 100),
    topics: names(10, 100),
  });
  const reminders = list(50, (index) => ({ label: `${index}`, time: "03:00", payload: LARGE }));
  const requests = (round: number) => [
    ["/subscriptions/import", { subscriptions: list(150, (index) => optOut(round, index)) }],
    ["/users/import", { users: names(100, 20, `t${round}-`).map((id) => ({ id, tags: names(50, 128) })) }],
    ["/users/import", { users: names(3, 20, `r${round}-`).map((id) => ({ id, reminders })) }],
    ["/notify", { ...HELLO, to: { userIds: names(3000, 30, `n${round}-`) }, sendAt: later(world) }],
    [`/resources/${"r".repeat(250)}${round}/revoke`, { userIds: names(1000, 200) }],
  ];
  let refusals = [];
  for (let round = 0; refusals.length < 5; round++) {
    expect(round).toBeLessThan(20);
    refusals = [];
    for (const [path, body] of requests(round)) {
      const response = await app.api("POST", path, body);
      if (response.status >= 300) refusals.push(response.body);
    }
  }
  for (const refusal of refusals)
    expect(refusal).toMatchObject({
      code: "PLAN_LIMIT_EXCEEDED",
      error: expect.stringContaining("32 MB of storage"),
      upgrade_url: expect.any(String),
    });
  const grown = (await sizeOnDisk()) - empty;
  expect(grown).toBeGreaterThan(25 * MB);
  expect(grown).toBeLessThan(50 * MB);
}, 120_000);

test("a team far over its storage keeps working, and can stop, shrink and erase", async () => {
  const world = await createWorld();
  const app = await world.tenant({ plan: "free" });
  const device = await app.subscribe({ userId: "ana", deviceId: "phone", tags: ["a", "b"] });
  const reminder = (time: string, payload: object) => [
    "PUT",
    "/users/ana/reminders/water",
    { time, timezone: "UTC", payload },
  ];
  await app.ok(...reminder("12:30", LARGE));
  const scheduled = await app.notify({ sendAt: later(world) });
  await fill(world, app, "data", 100 * MB);

  for (const request of [
    ["PUT", "/users/bo", {}],
    ["PUT", "/users/bo", { preferences: {} }],
    ["PUT", "/users/ana", { tags: ["more"] }],
    ["PUT", "/users/ana/reminders/other", { time: "09:00", payload: HELLO }],
    ["PUT", "/schedules/daily", { time: "09:00", payload: HELLO }],
    ["POST", "/subscriptions", world.push.device().subscription],
    ["POST", "/notify", { ...HELLO, sendAt: later(world) }],
    ["POST", "/notify", { ...HELLO, to: { userIds: ["bo"] }, inbox: true }],
    ["POST", "/notify/bulk", { messages: [{ ...HELLO, to: { userIds: ["bo"] }, sendAt: later(world) }] }],
    ["PATCH", `/notifications/${scheduled}`, { body: "Much longer than it was" }],
  ]) {
    expect.soft((await app.api(...request)).body.code, JSON.stringify(request)).toBe("PLAN_LIMIT_EXCEEDED");
  }
  expect(await stored(app)).toBe(100 * MB);

  const { warnings } = await app.ok("POST", "/notify", { ...HELLO, to: { userIds: ["ana", "bo"] } });
  expect(warnings).toEqual([expect.stringContaining("1 new user could not be stored")]);
  await app.ok(...reminder("12:10", HELLO));
  await world.run(20 * MINUTE, { tick: 5 * MINUTE });
  expect(device.received()).toHaveLength(2);

  const asVisitor = (method: string, body: object) =>
    app.ok(method, "/subscriptions", body, { key: app.keys.subscribe });
  await asVisitor("POST", world.push.device().subscription);
  const renewed = { ...world.push.device().subscription, deviceId: "phone" };
  await asVisitor("POST", renewed);
  expect(await asVisitor("POST", { ...renewed, userToken: null })).toMatchObject({ userId: null });
  await asVisitor("DELETE", renewed);
  await app.ok("PUT", "/users/ana", {
    preferences: { pausedUntil: "2030-01-01T00:00:00Z", categories: { offers: false } },
  });
  await app.ok("POST", `/notifications/${scheduled}/cancel`);
  await app.ok("DELETE", "/users/ana");
  expect(await stored(app)).toBeLessThan(100 * MB);
});

test("a revoke has room beyond the allowance, and the owners are warned on the way there", async () => {
  const world = await createWorld();
  const app = await world.tenant({ plan: "free" });
  await fill(world, app, "data", 30 * MB);
  await app.ok("PUT", "/users/ana", {});
  expect(await world.sql("SELECT meter, level FROM limitWarnings")).toEqual([{ meter: "storage", level: 80 }]);
  await fill(world, app, "data", 33 * MB);
  await app.ok("POST", "/resources/shop/revoke", { userIds: ["ana"] });
  await fill(world, app, "data", 40 * MB);
  expect((await app.api("POST", "/resources/shop/revoke", { userIds: ["bo"] })).status).toBe(403);
});

test("too many logs of sends that reached nobody are pruned early, and the other logs stay", async () => {
  const world = await createWorld();
  const app = await world.tenant({ plan: "free" });
  await app.subscribe();
  const [paid, toNobody] = [await app.send(), { ...HELLO, to: { topics: ["none"] } }];
  const unpaid = await app.send(toNobody);
  await world.cron();
  await app.notification(unpaid);

  await fill(world, app, "logs", 17 * MB);
  const { body, headers } = await app.api("POST", "/notify", toNobody);
  expect([body.code, headers.get("Retry-After")]).toEqual(["RATE_LIMITED", "60"]);
  const during = await app.send();
  await world.cron();
  expect((await app.ok("GET", "/notifications")).data.map(({ id }) => id).sort()).toEqual([paid, during].sort());
});

test("too many finished webhook messages are pruned early, and a waiting one stays", async () => {
  const world = await createWorld();
  const app = await world.tenant({ plan: "free" });
  const { id } = await app.ok("POST", "/webhooks", { url: "https://hooks.example.com/", events: ["quota.warning"] });
  await app.ok("POST", `/webhooks/${id}/test`);
  await world.drain();
  const waiting = await app.ok("POST", `/webhooks/${id}/test`);
  await fill(world, app, "webhooks", 9 * MB);
  await world.cron();
  expect(await world.sql("SELECT id FROM webhookMessages")).toEqual([{ id: waiting.id }]);
});

test("event keys beyond the month's 300,000 are remembered for 30 days", async () => {
  const world = await createWorld();
  const app = await world.tenant();
  const device = await app.subscribe();
  await app.send({ title: "Early", eventKey: "early" });
  await world.sql("UPDATE usage SET eventKeys = eventKeys + 299999");
  await app.send({ title: "Late", eventKey: "late" });
  for (const days of [29, 2]) {
    world.advance(days * DAY);
    await world.cron();
    for (const eventKey of ["early", "late"]) await app.send({ title: `${eventKey} ${days}`, eventKey });
  }
  expect(device.titles()).toEqual(["Early", "Late", "late 2"]);
});

test("what a made-up host under a push service's domain leaves is pruned", async () => {
  const world = await createWorld();
  const app = await world.tenant();
  (await app.subscribe({ endpoint: "https://made-up.notify.windows.com/{}" })).answer(429);
  await app.send();
  await world.settle();
  const rows = async () =>
    (await world.sql("SELECT origin FROM vapidTokens UNION ALL SELECT origin FROM serviceStates")).length;
  await world.cron();
  expect(await rows()).toBe(2);
  world.advance(8 * DAY);
  await world.cron();
  expect(await rows()).toBe(0);
});
