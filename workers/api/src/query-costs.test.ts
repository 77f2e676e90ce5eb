import { expect, test } from "vitest";
import { furnishedTenant } from "../../../tests/harness/furnished.ts";
import { HELLO } from "../../../tests/harness/tenant.ts";
import { createWorld, MINUTE } from "../../../tests/harness/world.ts";
import { ROUTES } from "./route-table.ts";

const CROWD = 5000;
/** Far below the crowd, so any statement that walks a table, or one app's share of it, is over. */
const MOST_ROWS = 1000;

/** Reports the rows that D1 itself says each statement read. */
function metered(db: D1Database, report: (query: string, rows: number) => void) {
  const wrap = (query: string, statement: D1PreparedStatement) => {
    const run = async () => note(query, await statement.all());
    return {
      query,
      statement,
      bind: (...params: unknown[]) => wrap(query, statement.bind(...params)),
      run,
      all: run,
      // raw() has no meta, so a read is made twice.
      raw: async () =>
        /^select/i.test(query) ? run().then(() => statement.raw()) : (await run()).results.map(Object.values),
    };
  };
  const note = (query: string, result: D1Result) => {
    report(query, result.meta.rows_read);
    return result;
  };
  return {
    prepare: (query: string) => wrap(query, db.prepare(query)),
    batch: async (list) =>
      (await db.batch(list.map(({ statement }) => statement))).map((result, index) => note(list[index].query, result)),
  };
}

/** Copies one of the app's rows in each table many times over, under other ids. */
async function crowd(world, appId: string) {
  const other = "'other' || i";
  const far = `${world.now} + 1e10 + i * 60000`;
  const copies = {
    users: { id: other },
    userTags: { userId: other, tag: "'common'" },
    subscriptions: {
      id: "1000 + i",
      endpoint: other,
      userId: other,
      deviceId: other,
      inactiveReason: "iif(i % 2, 'gone', NULL)",
    },
    subscriptionLabels: { subscriptionId: "1000 + i", label: "'tag:common'" },
    notifications: {
      id: "'ntf_0' || i",
      finishedAt: world.now,
      dueAt: "NULL",
      sweepAt: "NULL",
      occurrence: other,
      idempotencyKey: other,
    },
    batches: {
      id: "1000 + i",
      notificationId: "'ntf_0' || i",
      firstSubscriptionId: "1000 + i",
      lastSubscriptionId: "1000 + i",
    },
    deadLetters: { id: "'dead_0' || i", notificationId: "'ntf_0' || i", replayedAt: "iif(i % 2, 1, NULL)" },
    eventKeys: { recipient: other },
    reminders: { id: "1000 + i", userId: other, nextAt: far },
    inboxContents: { id: other },
    inboxEntries: { id: "1000 + i", userId: other, contentId: other },
    entryResources: { userId: other, entryId: "1000 + i" },
    resourceRules: { id: "1000 + i", userId: other, resource: "'crowded'" },
    resourceResolutions: { resource: other },
    webhookMessages: { id: "'msg_0' || i" },
  };
  for (const [table, changed] of Object.entries(copies)) {
    const [row] = await world.sql(`SELECT * FROM ${table} WHERE appId = ? LIMIT 1`, appId);
    const values = Object.keys(row).map((column) => changed[column] ?? `"${column}"`);
    await world.sql(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${CROWD})
      INSERT INTO ${table} SELECT ${values} FROM (SELECT * FROM ${table} LIMIT 1), n`);
  }
}

test("in a large app, no statement of any route, of the pipeline or of cron reads more than its job needs", async () => {
  const world = await createWorld();
  const app = await furnishedTenant(world, "crowded");
  await crowd(world, app.id);
  const costly = new Map<string, number>();
  world.env = {
    ...world.env,
    DB: metered(world.env.DB, (query, rows) => rows > MOST_ROWS && costly.set(query.replace(/\s+/g, " "), rows)),
  };

  const { userId, device } = app;
  const theirs = { to: { userIds: [userId] } };
  const rich = { inbox: true, eventKey: "event", resources: ["crowded"], onlyLocales: ["ja"] };
  await app.ok("PUT", `/users/${userId}`, { locale: "ja", tags: ["common", "rare"], timezone: "UTC" });
  await app.subscribe({ userId, deviceId: "phone", timezone: "Asia/Seoul" });
  (await app.subscribe({ userId, deviceId: "phone" })).answer(410);
  await app.ok("POST", "/users/import", {
    users: [{ id: userId, reminders: [{ label: "soon", time: "12:21", payload: HELLO }] }],
  });
  await app.ok("PUT", "/schedules/soon", { time: "12:21", payload: HELLO, ...theirs });
  await app.ok(
    "POST",
    "/notify/bulk",
    { messages: [{ ...HELLO, ...theirs, inbox: true, eventKey: "bulk" }] },
    { headers: { "Idempotency-Key": "a" } },
  );
  for (const audience of [
    theirs,
    { endpoint: device.endpoint },
    { to: { topics: ["crowded"] } },
    { to: { tags: { any: ["rare"], none: ["absent"] } } },
  ]) {
    await app.send(audience);
    await app.send({ ...audience, ...rich });
  }
  await app.ok("POST", "/audience/count", { exceptUserIds: [userId] });
  await world.request("POST", "/api/v1/receipts", {
    receipt: device.received().at(-1).shirase.receipt,
    event: "clicked",
  });
  await world.run(2 * MINUTE, { tick: MINUTE });
  expect(device.received().length).toBeGreaterThan(7);

  const lists = [
    "subscriptions?userId=other7",
    "subscriptions?tag=rare",
    "subscriptions?tag=common&limit=5",
    "subscriptions?search=other4999",
    "users?search=other4999",
    "notifications?status=scheduled",
    `trace?userId=${userId}&limit=20`,
    `trace?subscriptionId=${device.id}&limit=20`,
  ];
  for (const list of lists) await app.ok("GET", `/${list}`);
  await world.request("GET", "/healthz");
  const routes = ROUTES.filter(({ access }) => access.kind === "app");
  const deletes = routes
    .filter(({ method }) => method === "DELETE")
    .sort((a, b) => Number(a.id === "deleteApp") - Number(b.id === "deleteApp"));
  for (const route of [...routes.filter(({ method }) => method !== "DELETE"), ...deletes]) {
    await app.api(route.method, app.fill(route.path) + (route.query?.shape.limit ? "?limit=20" : ""), route.body && {});
  }
  await world.drain();
  expect(Object.fromEntries(costly)).toEqual({});
});

test("a page of a broadcast's log reads that page, and not the batches after it", async () => {
  const world = await createWorld();
  const app = await world.tenant();
  await app.subscribeMany(2000);
  const id = await app.notify();
  await world.queues.step();
  let most = 0;
  world.env = { ...world.env, DB: metered(world.env.DB, (_, rows) => (most = Math.max(most, rows))) };

  for (const filter of ["", "&outcome=pending"]) {
    const { data } = await app.ok("GET", `/notifications/${id}/deliveries?limit=20${filter}`);
    expect(data.map(({ subscriptionId }) => subscriptionId)).toEqual(data.map((_, index) => `sub_${index + 1}`));
    expect(data).toHaveLength(20);
  }
  expect(most).toBeLessThan(100);
});
