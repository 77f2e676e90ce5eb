import { LIMITS } from "@shirase/contract/limits";
import { expect, test } from "vitest";
import { copyRow } from "../../../tests/harness/database.ts";
import { PRODUCTION } from "../../../tests/harness/limits.ts";
import { HANG } from "../../../tests/harness/push-service.ts";
import { HELLO } from "../../../tests/harness/tenant.ts";
import { createTimeline } from "../../../tests/harness/timeline.ts";
import { createWorld, DAY, HOUR, MINUTE } from "../../../tests/harness/world.ts";

// The harness fails any test in which an invocation passes a limit. These tests bring each limit as close as it comes.

test("the harness notices an invocation that passes any limit", async () => {
  const world = await createWorld();
  const { DB, BULK_QUEUE } = world.env;
  await world.limits.invoke("greedy", async () => {
    world.limits.intercept = async ({ to }, perform) => to === "queue" && perform();
    await Promise.all(Array.from({ length: 9000 }, () => world.runtime.fetch("https://example.com/", {})));
    const statement = DB.prepare(`SELECT ? -- ${"x".repeat(100_000)}`).bind(
      "é".repeat(1_000_001),
      ...Array(100).fill(0),
    );
    for (let queries = 0; queries < 1001; queries++) await statement.all();
    await DB.prepare("DELETE FROM apps").run();
    await BULK_QUEUE.send("x".repeat(128_000), { delaySeconds: 86_401 });
    await BULK_QUEUE.sendBatch(Array(101).fill({ body: "x".repeat(2500) }));
    world.advance(15 * MINUTE + 1);
  });
  expect(
    world.limits
      .breaches()
      .map((breach) => breach.split(" ")[1])
      .sort(),
  ).toEqual(Object.keys(PRODUCTION).sort());
  world.limits.invocations = [];
});

test("when every endpoint, Expo and every webhook hang, no invocation lasts a minute, and all ends recorded", async () => {
  const world = await createWorld({ vars: { EXPO_URL: "https://expo.example.com" } });
  const app = await world.tenant();
  await app.subscribeMany(500);
  const subscriptions = Array.from({ length: 500 }, (_, index) => ({ expoToken: `ExponentPushToken[${index}]` }));
  await app.ok("POST", "/subscriptions/import", { subscriptions });
  for (let index = 0; index < LIMITS.webhooksPerApp; index++)
    await app.ok("POST", "/webhooks", { url: `https://hooks.example.com/${index}`, events: ["subscription.created"] });
  for (let index = 0; index < 10; index++) await app.subscribe();
  world.push.reply = HANG;
  const id = await app.notify({ ttl: 600 });
  await createTimeline(world).run(15 * MINUTE);

  expect(world.limits.most("callsInFlight")).toBe(6);
  for (const queue of ["queue bulk", "queue webhooks"]) {
    expect(world.limits.most("wallTime", queue)).toBeGreaterThan(10_000);
    expect(world.limits.most("wallTime", queue)).toBeLessThan(MINUTE);
  }
  expect(await app.counts(id)).toMatchObject({ targeted: 1010, pending: 0, sent: 0 });
  expect((await app.stats()).activeSubscribers).toBe(1010);
});

test("a full batch in which every device has a host of its own takes a handful of queries", async () => {
  const world = await createWorld();
  const app = await world.tenant();
  await app.subscribeMany(500, (index) => ({ endpoint: `https://wns2-${index}.notify.windows.com/w/?token={}` }));
  expect(await app.counts(await app.send())).toMatchObject({ sent: 500 });
  expect(world.limits.most("queries", "queue")).toBeLessThan(20);
});

test("a hundred receipts for a hundred batches are counted in one invocation", async () => {
  const world = await createWorld();
  const app = await world.tenant();
  const device = await app.subscribe();
  for (let index = 0; index < 100; index++) await app.send();
  for (const { shirase } of device.received())
    await world.request("POST", "/api/v1/receipts", { receipt: shirase.receipt, event: "clicked" });
  await world.drain();
  expect(await world.sql("SELECT sum(clicked) AS clicked FROM notifications")).toEqual([{ clicked: 100 }]);
  expect(world.limits.invocations.filter(({ name }) => name === "queue events")).toHaveLength(1);
});

test("the largest requests, with the longest ids, texts and answers, fit D1's rows and parameters", async () => {
  const world = await createWorld();
  const app = await world.tenant();
  const userOf = (index: number) => String(index).padEnd(LIMITS.keyLength, "語");
  await app.subscribeMany(500, (index) => ({ userId: userOf(index) }));
  world.push.reply = { status: 400, body: "語".repeat(5000) };

  const text = (length: number) => ({ title: "語", body: "語".repeat(length) });
  const locales = Object.fromEntries(["ja", "ko", "zh", "de"].map((locale) => [locale, text(1000)]));
  const reminders = [{ label: "long", time: "12:05", payload: { ...text(1000), locales } }];
  for (const first of [0, 250]) {
    const users = Array.from({ length: 250 }, (_, index) => ({
      id: userOf(first + index),
      timezone: "UTC",
      reminders,
    }));
    expect((await app.ok("POST", "/users/import", { users })).rejected).toEqual([]);
  }
  const messages = Array.from({ length: LIMITS.bulkMessages }, (_, index) => ({
    ...text(350),
    to: { userIds: [userOf(index)] },
    inbox: true,
    eventKey: "bulk",
  }));
  await app.ok("POST", "/notify/bulk", { messages });
  const userIds = Array.from({ length: LIMITS.userIds }, (_, index) => String(index).padEnd(90, "x"));
  await app.notify({ to: { userIds }, inbox: true, eventKey: "e".repeat(LIMITS.keyLength), resources: [..."abcde"] });
  await world.run(6 * MINUTE, { tick: MINUTE });

  expect(await app.stats()).toMatchObject({ totalFailed: 1000 });
  const [{ widest }] = await world.sql(
    "SELECT max(length(CAST(deliveries || coalesce(messages, '') AS BLOB))) AS widest FROM batches",
  );
  expect(widest).toBeGreaterThan(PRODUCTION.valueBytes / 2);
  expect(widest).toBeLessThan(PRODUCTION.valueBytes);
});

test("work that is further off than the longest delay goes out on time", async () => {
  const world = await createWorld();
  const app = await world.tenant();
  const device = await app.subscribe();
  const times = [DAY, DAY + 1000, 3 * DAY].map((ms) => world.now + ms);
  for (const at of times) await app.notify({ sendAt: new Date(at).toISOString() });
  device.answer({ status: 429, headers: { "Retry-After": String(2 * 86_400) } });
  await app.send({ ttl: LIMITS.ttl });
  times.push(world.now, world.now + 2 * DAY);

  for (let day = 0; day < 3; day++) {
    await world.run(DAY - (day ? 4 : 2) * MINUTE);
    await world.run(4 * MINUTE, { tick: MINUTE });
  }
  expect(device.requests.map(({ at }) => at)).toEqual(times.sort());
  expect(world.limits.most("delaySeconds")).toBe(PRODUCTION.delaySeconds);
});

test("cron stays within an invocation's queries when every duty has more to do than it can", async () => {
  const world = await createWorld();
  const app = await world.tenant();
  await app.subscribe({ userId: "ana" });
  await app.use({ sends: 3_999_999 });
  await app.notify();
  await app.ok("PUT", "/users/ana/reminders/lunch", { time: "13:00", payload: HELLO });
  await app.ok("PUT", "/schedules/news", {
    time: "13:00",
    timezone: "UTC",
    payload: HELLO,
    to: { tags: { all: ["a", "b"] } },
  });
  await copyRow(world, "notifications", 1100, { id: "'ntf_' || i" });
  await copyRow(world, "reminders", 2100, { id: "1 + i", label: "i", groupKey: "NULL", nextAt: "nextAt - i * 60000" });
  await copyRow(world, "schedules", 1000, { id: "1 + i", label: "i" });
  await copyRow(world, "limitWarnings", 100, { allowance: "i" });
  await copyRow(world, "apps", 20, { id: "'app_' || i", deletedAt: "iif(i % 2, 1, NULL)", inboxPruneAt: 0 });
  world.env = {
    ...world.env,
    PREVIOUS_MASTER_KEY: world.env.MASTER_KEY,
    MASTER_KEY: "another master key, also for tests only",
  };
  await world.sql(
    "UPDATE apps SET sealedIdentitySecret = ? || '.' WHERE id <> ?",
    await world.core.keyring.version(),
    app.id,
  );
  await world.sql(
    "INSERT INTO members (id, name, email, emailVerified, createdAt, updatedAt) VALUES ('m', '', 'a@example.com', 1, 0, 0)",
  );
  await world.sql("INSERT INTO memberships (teamId, memberId, role, joinedAt) VALUES (?, 'm', 'owner', 0)", app.teamId);
  await world.sql(
    "INSERT INTO trackedEvents (appId, person, name, createdAt) VALUES (?, 'user:ana', 'old', 0)",
    app.id,
  );
  // A real backlog for every step of pruning would be half a million rows, so each step is told that it deleted one.
  world.limits.intercept = async ({ queries = [] }, perform) => {
    const result = await perform();
    if (/^DELETE .* RETURNING 1$/s.test(queries.at(-1))) result.at(-1).results.push({});
    if (queries.at(-1)?.endsWith("AS place")) result.at(-1).results = [{ place: 0 }];
    return result;
  };
  world.advance(HOUR);
  await world.cron();

  expect(world.queues.waiting.flatMap(({ body }) => body.duty ?? [])).toEqual([
    "createDueReminderRuns",
    "createDueScheduleRuns",
    "sweep",
    "sendLimitWarnings",
    "pruneLogs",
    "pruneAudience",
    "pruneInboxes",
    "purgeDeletedApps",
  ]);
  expect(world.limits.most("sendBatchMessages", "cron")).toBe(PRODUCTION.sendBatchMessages);
});
