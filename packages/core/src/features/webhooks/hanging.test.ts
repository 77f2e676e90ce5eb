import { applyD1Migrations } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { expect, test } from "vitest";
import { copyRow, fromSql } from "../../../../../tests/harness/database.ts";
import { TIMEOUT } from "../../../../../tests/harness/push-service.ts";
import { createWorld, MINUTE } from "../../../../../tests/harness/world.ts";
import released from "../../../../../tests/stored/0001_counters.json";

async function listening(world, events = ["notification.clicked"]) {
  const app = await world.tenant();
  const receiver = world.push.device("https://hooks.example.com/{}");
  const { id } = await app.ok("POST", "/webhooks", { url: receiver.endpoint, events });
  return { app, receiver, raise: () => app.ok("POST", `/webhooks/${id}/test`) };
}

async function withBacklog(events: number) {
  const world = await createWorld();
  const hanging = await listening(world);
  await hanging.raise();
  await copyRow(world, "webhookMessages", events - 1, { id: "'msg_' || i" });
  return { world, ...hanging };
}

test("with one consumer, a webhook that hangs on 20,000 events holds up neither another team's click nor its webhook", async () => {
  const { world, receiver } = await withBacklog(20_000);
  const released = Promise.withResolvers();
  receiver.answerAlways(() => released.promise);
  const other = await listening(world);
  const device = await other.app.subscribe();
  const id = await other.app.notify();
  await world.queues.deliver(world.queues.waiting.at(-1));
  await world.request("POST", "/api/v1/receipts", { receipt: device.received()[0].shirase.receipt, event: "clicked" });

  // The consumer takes the next message only when the invocation before has ended or let go.
  const invocations = [];
  while (world.queues.waiting.length > 0) {
    const detached = Promise.withResolvers();
    world.runtime.detach = detached.resolve;
    invocations.push(world.queues.step());
    await Promise.race([invocations.at(-1), detached.promise]);
  }
  expect([(await other.app.counts(id)).clicked, other.receiver.requests.length]).toEqual([1, 1]);
  expect(await world.sql("SELECT count(*) AS tried FROM webhookMessages WHERE failures > 0")).toEqual([{ tried: 1 }]);
  released.resolve(TIMEOUT);
  await Promise.all(invocations);
});

test("an attempt at a webhook that hangs costs a few rows and no message of its own, whatever its backlog", async () => {
  const { world, receiver, raise } = await withBacklog(3000);
  receiver.answerAlways(() => scheduler.wait(10).then(() => TIMEOUT));
  const cost = { rows_read: 0, rows_written: 0 };
  world.limits.intercept = async ({ invocation }, perform) => {
    const results = await perform();
    for (const result of invocation.name.startsWith("queue") ? [results].flat() : [])
      for (const measure in cost) cost[measure] += result?.meta?.[measure] ?? 0;
    return results;
  };
  for (let minute = 0; minute < 5; minute++) {
    await world.run(MINUTE, { tick: MINUTE });
    await raise();
  }

  const attempts = receiver.requests.length;
  expect(attempts).toBeGreaterThan(30);
  expect(world.queues.sent.length / attempts).toBeLessThan(0.5);
  expect(cost.rows_written / attempts).toBeLessThan(4);
  expect(cost.rows_read / attempts).toBeLessThan(16);
});

test("a backlog is sent whole, once, by one wake-up call for each hundred", async () => {
  const { world, receiver } = await withBacklog(250);
  await world.drain();
  const ids = receiver.requests.map(({ headers }) => headers.get("webhook-id"));
  expect([ids.length, new Set(ids).size, world.queues.sent.length]).toEqual([250, 250, 3]);
});

test("an event that comes during a turn, or while an earlier one waits for its retry, is sent at once", async () => {
  const world = await createWorld();
  const { receiver, raise } = await listening(world);
  receiver.answer(() => raise().then(() => 500));
  await raise();
  await world.drain();
  world.advance(1);
  await raise();
  await world.drain();
  expect(receiver.requests.map(({ status }) => status)).toEqual([500, 201, 201]);
});

test("a message that version 0.1 left waiting is delivered once after the migration", async () => {
  const world = await createWorld({ start: new Date(released.now).toISOString(), whole: true });
  await fromSql(env.STORED_DB, [
    ...released.sql,
    `INSERT INTO webhookMessages (id, appId, webhookId, type, queue, dueAt, sweepAt, createdAt, data)
      SELECT 'msg_old', appId, id, 'webhook.test', 'events', ${released.now}, ${released.now}, ${released.now}, '{}' FROM webhooks`,
  ]);
  await applyD1Migrations(env.STORED_DB, env.MIGRATIONS);
  world.env = { ...world.env, DB: env.STORED_DB };
  await world.env.EVENTS_QUEUE.send({ kind: "webhook", id: "msg_old" });
  await world.run(MINUTE, { tick: MINUTE });
  expect(world.push.requests.flatMap(({ headers }) => headers.get("webhook-id") ?? [])).toEqual(["msg_old"]);
});
