import { APP_TABLES } from "@shirase/core/lifecycle/delete-app";
import { SEALED_COLUMNS, SEALED_CONTROL_COLUMNS } from "@shirase/core/lifecycle/reseal";
import { getTableName } from "drizzle-orm";
import { expect, test } from "vitest";
import { dump } from "../../../tests/harness/database.ts";
import { furnishedTenant } from "../../../tests/harness/furnished.ts";
import { HELLO } from "../../../tests/harness/tenant.ts";
import { createWorld, DAY } from "../../../tests/harness/world.ts";

async function tableDefinitions(world): Promise<{ name: string; sql: string }[]> {
  return world.sql("SELECT name, sql FROM sqlite_master WHERE type = 'table'");
}

test("old logs, idempotency keys and dead subscriptions are pruned; totals and unfinished work stay", async () => {
  const world = await createWorld();
  const app = await world.tenant();
  const [gone, failing] = [await app.subscribe({ topics: ["a"] }), await app.subscribe(), await app.subscribe()];
  gone.answer(410);
  failing.answer(500, 500, 500, 500);
  const send = async () => (await app.ok("POST", "/notify", HELLO, { headers: { "Idempotency-Key": "once" } })).id;
  const old = await send();
  await world.settle();
  const scheduled = await app.notify({ sendAt: new Date(world.now + 100 * DAY).toISOString() });

  world.advance(29 * DAY);
  await world.cron();
  expect([await send(), (await app.deliveries(old)).length]).toEqual([old, 3]);
  world.advance(2 * DAY);
  await world.cron();

  const tables = await dump();
  expect(tables).toMatchObject({
    notifications: [{ id: scheduled }],
    batches: [],
    deadLetters: [],
    subscriptionLabels: [],
  });
  expect(tables.subscriptions).toHaveLength(2);
  expect(await app.stats()).toMatchObject({ activeSubscribers: 2, totalSent: 1, totalFailed: 1 });
  expect(await send()).not.toBe(old);
});

test("a deleted app is out of reach at once, sends nothing more, and is removed in steps, leaving its neighbour whole", async () => {
  const world = await createWorld();
  const [app, neighbour] = [await furnishedTenant(world, "leaving"), await furnishedTenant(world, "staying")];
  await world.sql(
    `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2500)
     INSERT INTO subscriptions (appId, channel, service, endpoint, createdAt, updatedAt) SELECT ?, 'webpush', 'fcm', 'e' || i, 0, 0 FROM n`,
    app.id,
  );
  const rowsOf = async ({ id }) =>
    Object.values(await dump()).flatMap((rows) => rows.filter((row) => (row.appId ?? row.id) === id));
  const [neighbours, requests] = [await rowsOf(neighbour), world.push.requests.length];
  await app.notify();
  await app.ok("DELETE", `/apps/${app.id}`);
  expect((await app.api("GET", "/stats")).status).toBe(401);

  await world.cron();
  await world.drain();
  await world.cron();
  expect([await rowsOf(app), await rowsOf(neighbour), world.push.requests.length]).toEqual([[], neighbours, requests]);
  expect(await world.sql("SELECT sends FROM usage WHERE teamId = ?", app.teamId)).toEqual([{ sends: 1 }]);
});

test("deleting an app knows every table that has an appId, and rotation every sealed column", async () => {
  const tables = await tableDefinitions(await createWorld());
  expect(APP_TABLES.map(getTableName).sort()).toEqual(
    tables
      .filter(({ sql }) => sql.includes("`appId`"))
      .map(({ name }) => name)
      .sort(),
  );
  const sealed = (await tableDefinitions(await createWorld({ whole: true }))).flatMap(({ name, sql }) =>
    [...sql.matchAll(/`(sealed\w+)`/g)].map(([, column]) => `${name}.${column}`),
  );
  expect(
    [
      ...[...SEALED_COLUMNS, ...SEALED_CONTROL_COLUMNS].map(([{ table, name }]) => `${getTableName(table)}.${name}`),
      "vapidTokens.sealedAuthorization",
    ].sort(),
  ).toEqual(sealed.sort());
});

test("the master key can be rotated with no outage and nothing lost", async () => {
  const world = await createWorld();
  const app = await world.tenant();
  const device = await app.subscribe();
  async function expectWorking(title: string) {
    await app.send({ title });
    expect(device.titles().at(-1)).toBe(title);
    expect((await app.me("ana", "GET")).status).toBe(200);
  }
  await expectWorking("Before");

  const rotated = { ...world.env, MASTER_KEY: "another master key, also for tests only" };
  world.env = { ...rotated, PREVIOUS_MASTER_KEY: world.env.MASTER_KEY };
  await expectWorking("During");
  await world.cron();
  await world.cron();
  expect(world.logs.map(({ event }) => event).filter((event) => event.startsWith("master_key"))).toEqual([
    "master_key.rotating",
    "master_key.rotated",
  ]);

  world.env = rotated;
  world.advance(DAY);
  await expectWorking("After");
  expect((await app.api("GET", "/stats", undefined, { key: app.keys.notify })).status).toBe(200);
});
