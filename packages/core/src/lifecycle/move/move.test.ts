import { describe, expect, test } from "vitest";
import { furnishedTenant } from "../../../../../tests/harness/furnished.ts";
import type { Call } from "../../../../../tests/harness/limits.ts";
import {
  asks,
  before,
  moveTeam,
  rowsOfTeam,
  SET_FENCE,
  SWITCH,
  untilPurged,
} from "../../../../../tests/harness/moves.ts";
import { HELLO } from "../../../../../tests/harness/tenant.ts";
import { createWorld, DAY, HOUR, MINUTE, SECOND, type World } from "../../../../../tests/harness/world.ts";
import { runMove } from "./run-move.ts";
import { startMove } from "./start-move.ts";
import { TEAM_TABLES } from "./tables.ts";

const writesTo = (table: string) => (call: Call) => asks(call, new RegExp(`^INSERT OR REPLACE INTO "${table}"`));
const fencing = (call: Call) => asks(call, SET_FENCE);
const switching = (call: Call) => asks(call, SWITCH);
const databaseOf = async (world: World, teamId: string) =>
  (await world.sql('SELECT "database", movingTo FROM teams WHERE id = ?', teamId))[0];
const triggersIn = (world: World, database: number) =>
  world.sqlIn(database, "SELECT name, sql FROM sqlite_master WHERE type = 'trigger' ORDER BY name");

async function setUp(options = {}) {
  const world = await createWorld({ databases: 3, ...options });
  const app = await world.tenant();
  const rowsIn = (database: number, ...others: string[]) =>
    rowsOfTeam(world, database, app.teamId, [app.id, ...others]);
  return { world, app, rowsIn };
}

test("every table of a team's database is moved, or holds no team's rows", async () => {
  const world = await createWorld();
  const tables = await world.sql("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB '_cf_*'");
  const ofDatabase = ["arrivals", "cronRuns", "d1_migrations", "guards", "moveChanges", "sqlite_sequence"];
  expect([...TEAM_TABLES.map(({ name }) => name), ...ofDatabase].sort()).toEqual(tables.map(({ name }) => name).sort());
});

test("a team arrives row for row, its neighbour stays as it was, and the source is purged", async () => {
  const world = await createWorld({ databases: 3 });
  const [app, neighbour] = [await furnishedTenant(world, "mover"), await furnishedTenant(world, "stayer")];
  const rowsOf = ({ teamId, id }, database: number) => rowsOfTeam(world, database, teamId, [id]);
  await world.sql("UPDATE users SET locale = ?", 'a\u0000"\\ \u{1F600} [1]');
  await world.sql("UPDATE users SET timezone = '0123', deviceLocale = '{\"a\": 1}'");
  const [own, others, triggers] = [await rowsOf(app, 1), await rowsOf(neighbour, 1), await triggersIn(world, 1)];
  expect(Object.keys(own).length).toBeGreaterThan(20);

  await moveTeam(world, app.teamId, 3);
  expect(await rowsOf(app, 3)).toEqual(own);
  expect(await rowsOf(neighbour, 3)).toEqual({});
  expect(await databaseOf(world, app.teamId)).toEqual({ database: 3, movingTo: 3 });
  expect([await triggersIn(world, 1), await triggersIn(world, 3)]).toEqual([triggers, triggers]);

  await untilPurged(world);
  expect(Object.keys(await rowsOf(app, 1))).toEqual(["teamStates"]);
  expect(await rowsOf(neighbour, 1)).toEqual(others);
  expect(await world.sql("SELECT * FROM moveChanges")).toEqual([]);
  expect(await databaseOf(world, app.teamId)).toEqual({ database: 3, movingTo: null });
  expect((await app.subscribe()).id).toBe("sub_3");
});

test("many rows and rows near D1's limit go in pages that production allows", async () => {
  const { world, app, rowsIn } = await setUp();
  const upTo = (count: number) => `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${count})`;
  await world.sql(`${upTo(5100)} INSERT INTO erasedHashes SELECT ?, 'hash' || i FROM n`, app.id);
  const quotes = '"'.repeat(1_900_000);
  for (const origin of "abc")
    await world.sql("INSERT INTO serviceStates (appId, origin, holdReason) VALUES (?, ?, ?)", app.id, origin, quotes);
  let pages = 0;
  world.limits.intercept = (call, perform) => {
    if (writesTo("serviceStates")(call)) pages++;
    return perform();
  };
  await moveTeam(world, app.teamId, 2);
  expect(JSON.stringify(await rowsIn(2)) === JSON.stringify(await rowsIn(1))).toBe(true);
  expect(pages).toBe(3);
});

describe.each([
  ["the apps have been copied", writesTo("apiKeys")],
  ["all has been compared", fencing],
])("once %s", (_, moment) => {
  test("new apps, keys and plans, erasures and deletions still arrive", async () => {
    const { world, app, rowsIn } = await setUp();
    const doomed = await world.tenant({ teamId: app.teamId });
    await app.subscribe({ userId: "erased" });
    const replaced = await app.subscribe({ userId: "kept" });
    let [sibling, key] = [];
    before(world, moment, async () => {
      await app.ok("DELETE", "/users/erased");
      await app.ok("DELETE", `/subscriptions/${replaced.id}`);
      await app.ok("POST", "/subscriptions", { ...replaced.subscription, userId: "other" });
      await world.sql("UPDATE apps SET deletedAt = 1 WHERE id = ?", doomed.id);
      await world.cron();
      sibling = await world.tenant({ teamId: app.teamId });
      ({ key } = await app.ok("POST", "/keys", { name: "New", scope: "full" }));
      await world.changeTeam(app.teamId, { plan: "free" });
    });
    await moveTeam(world, app.teamId, 2);

    const arrived = await rowsIn(2, sibling.id, doomed.id);
    expect(arrived).toEqual(await rowsIn(1, sibling.id, doomed.id));
    expect(arrived.apps.map(({ id }) => id)).toEqual([app.id, sibling.id]);
    await untilPurged(world);
    expect(await app.ok("GET", "/stats", undefined, { key })).toMatchObject({ activeSubscribers: 1 });
    expect((await sibling.stats()).usage).toMatchObject({ plan: "free" });
  });
});

test("the comparison mends a copy that differs", async () => {
  const { world, app, rowsIn } = await setUp();
  await app.subscribeMany(3);
  const comparing = (call: Call) => call.binding === "DB_2" && asks(call, /^SELECT rowid AS _rowid_/);
  const damaged = before(world, comparing, async () => {
    await world.sqlIn(2, "UPDATE subscriptions SET auth = 'wrong', id = iif(id = 2, 0, id)");
    await world.sqlIn(2, "DELETE FROM subscriptions WHERE id = 0");
  });
  await moveTeam(world, app.teamId, 2);
  expect(damaged()).toBe(true);
  expect(await rowsIn(2)).toEqual(await rowsIn(1));
});

test("under the fence the team can read, its writes are told to wait, and its neighbour notices nothing", async () => {
  const { world, app } = await setUp();
  const neighbour = await world.tenant();
  const answers = [];
  before(world, switching, async () => {
    answers.push(await app.api("POST", "/notify", HELLO), await app.api("GET", "/stats"));
    answers.push(await neighbour.api("POST", "/notify", HELLO));
  });
  await moveTeam(world, app.teamId, 2);
  expect(answers.map(({ status }) => status)).toEqual([429, 200, 202]);
  expect(answers[0].headers.get("Retry-After")).toBe("2");
  expect((await app.api("POST", "/notify", HELLO)).status).toBe(202);
});

test("a write that passes the fence holds the switch back until it is copied", async () => {
  const { world, app, rowsIn } = await setUp();
  before(world, switching, () => world.sql("UPDATE apps SET name = 'Late'"));
  await moveTeam(world, app.teamId, 2);
  expect((await rowsIn(2)).apps).toMatchObject([{ name: "Late" }]);
});

test("pending work goes out once and on time, with no cron run to find it", async () => {
  const { world, app } = await setUp();
  const device = await app.subscribe({ userId: "ana" });
  device.answer(503);
  await app.send({ title: "Retried" });
  await app.notify({ title: "Soon", sendAt: new Date(world.now + MINUTE) });
  await app.notify({ title: "Unplanned" });
  world.queues.waiting = [];
  await moveTeam(world, app.teamId, 2);
  expect(device.titles()).toEqual(["Unplanned"]);
  await world.run(5 * MINUTE);
  expect(device.titles().sort()).toEqual(["Retried", "Soon", "Unplanned"]);
});

test("a message for the old database does not plan from what was left there", async () => {
  const { world, app } = await setUp();
  await app.notify({ sendAt: new Date(world.now + MINUTE) });
  await moveTeam(world, app.teamId, 2);
  const device = await app.subscribe();
  await world.run(2 * MINUTE);
  expect(device.titles()).toEqual(["Hello"]);
});

test("a push and a webhook that are in flight during the switch are recorded, and not repeated", async () => {
  const { world, app } = await setUp({ databases: 4 });
  const device = await app.subscribe();
  await app.ok("POST", "/webhooks", { url: "https://hooks.example.com/", events: ["notification.done"] });
  const targets = [2, 3];
  world.fetch = async (url, init) => {
    const target = targets.shift();
    await world.sql("UPDATE teams SET movingTo = NULL");
    await startMove(world.control, app.teamId, target);
    await world.limits.invoke("move", () => runMove(world.control, target));
    await world.limits.invoke("move", () => runMove(world.control, target));
    return world.push.fetch(url, init);
  };
  const id = await app.send();
  await world.run(10 * MINUTE, { tick: MINUTE });
  expect(world.push.requests).toHaveLength(2);
  expect(device.titles()).toEqual(["Hello"]);
  expect(await app.counts(id)).toMatchObject({ sent: 1, pending: 0 });
  expect(await world.sqlIn(3, "SELECT status FROM webhookMessages")).toEqual([{ status: "delivered" }]);
});

test("neither database's cron acts for a team that it does not serve", async () => {
  const { world, app } = await setUp({ vars: { EMAIL_FROM: "push@example.com" } });
  const device = await app.subscribe({ userId: "ana" });
  const rule = (title: string) => ({ time: "12:02", timezone: "UTC", payload: { ...HELLO, title } });
  world.advance(-HOUR);
  await app.ok("PUT", "/users/ana/reminders/water", rule("Reminder"));
  await app.ok("PUT", "/schedules/digest", rule("Schedule"));
  await world.sql("INSERT INTO limitWarnings VALUES (?, 'sends', '2027-03', 10, 80, 8, 0, 1)", app.teamId);
  world.advance(HOUR);
  const acted = (database: number) =>
    world.sqlIn(database, "SELECT id FROM notifications UNION ALL SELECT meter FROM limitWarnings WHERE attempts > 0");
  before(world, switching, async () => {
    await world.cron();
    for (const message of world.queues.waiting.filter(({ body }) => body.kind === "cron"))
      await world.queues.deliver(message);
    expect([await acted(1), await acted(2)]).toEqual([[], []]);
  });
  await moveTeam(world, app.teamId, 2);
  await world.run(4 * MINUTE, { tick: MINUTE });
  expect(device.titles().sort()).toEqual(["Reminder", "Schedule"]);
  expect([await acted(1), await acted(2)].map(({ length }) => length)).toEqual([0, 3]);
});

test("a target that goes down does not keep the fence up, and the move goes on when it is back", async () => {
  const { world, app } = await setUp();
  world.expectsErrors = true;
  let down = false;
  world.limits.intercept = (call, perform) =>
    down && call.binding === "DB_2" ? Promise.reject(new Error("D1 is down")) : perform();
  before(world, fencing, async () => {
    down = true;
  });
  await moveTeam(world, app.teamId, 2);
  const device = await app.subscribe();
  await world.run(2 * MINUTE, { tick: MINUTE });
  expect(await world.sql("SELECT error FROM moves")).toEqual([{ error: "Error: D1 is down" }]);
  down = false;
  await world.run(MINUTE, { tick: MINUTE });
  expect(await databaseOf(world, app.teamId)).toMatchObject({ database: 2 });
  await app.send();
  expect(device.titles()).toEqual(["Hello"]);
});

test.each([
  ["before its first write", writesTo("teamStates")],
  ["with a page in hand", writesTo("subscriptions")],
  ["before it starts the log", (call: Call) => asks(call, /^CREATE TRIGGER IF NOT EXISTS/)],
  ["before it fences", fencing],
  ["before it switches", switching],
])("a runner that stalls %s until the move is over changes nothing", async (_, moment) => {
  const { world, app, rowsIn } = await setUp();
  const device = await app.subscribe();
  const triggers = await triggersIn(world, 1);
  let after: object;
  before(world, moment, async () => {
    await world.run(MINUTE + 5 * SECOND, { tick: MINUTE });
    await app.ok("POST", "/subscriptions", { ...device.subscription, tags: ["since"] });
    after = await rowsIn(2);
  });
  await moveTeam(world, app.teamId, 2);
  expect(after.subscriptions).toMatchObject([{ tags: '["since"]' }]);
  expect(await rowsIn(2)).toEqual(after);
  expect(await triggersIn(world, 1)).toEqual(triggers);
  expect((await app.api("POST", "/notify", HELLO)).status).toBe(202);
});

test("after two moves and their purges, keys and receipts from each database still work", async () => {
  const { world, app } = await setUp();
  const device = await app.subscribe();
  const ids = [];
  for (const database of [2, 3]) {
    ids.push(await app.send());
    await moveTeam(world, app.teamId, database);
    await untilPurged(world);
  }
  for (const { shirase } of device.received())
    await app.ok("POST", "/receipts", { receipt: shirase.receipt, event: "clicked" });
  await world.run(DAY);
  for (const id of ids) expect(await app.counts(id)).toMatchObject({ sent: 1, clicked: 1 });
  expect(await databaseOf(world, app.teamId)).toEqual({ database: 3, movingTo: null });
});

test("a master key that is changed during a move ends up sealing everything in the new database", async () => {
  const { world, app } = await setUp();
  const device = await app.subscribe();
  const { MASTER_KEY } = world.env;
  const next = "another master key, also for tests only";
  world.env = { ...world.env, MASTER_KEY: next, PREVIOUS_MASTER_KEY: MASTER_KEY };
  before(world, fencing, world.cron);
  await moveTeam(world, app.teamId, 2);
  await world.run(MINUTE, { tick: MINUTE });
  world.env = { ...world.env, PREVIOUS_MASTER_KEY: undefined };
  await app.send();
  expect(device.titles()).toEqual(["Hello"]);
});
