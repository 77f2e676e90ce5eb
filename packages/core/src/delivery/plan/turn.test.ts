import { expect, test } from "vitest";
import { createWorld } from "../../../../../tests/harness/world.ts";

/** Plans, and sends nothing. Gives how many batches were enqueued, and the call for the next turn. */
async function turnsOf(broadcasts: number, devices: number) {
  const world = await createWorld();
  const app = await world.tenant({ plan: "unlimited" });
  await world.sql(
    `WITH RECURSIVE serial(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM serial WHERE n < ${devices})
     INSERT INTO subscriptions (appId, channel, service, endpoint, createdAt, updatedAt)
     SELECT ?, 'webpush', 'fcm', 'https://fcm.googleapis.com/' || n, 0, 0 FROM serial`,
    app.id,
  );
  const ids = [];
  while (ids.length < broadcasts) ids.push(await app.notify());
  const callFor = (id: string) => world.queues.waiting.find(({ body }) => body.id === id);
  async function turn(id: string) {
    const before = world.queues.sent.length;
    await world.queues.deliver(callFor(id));
    const sent = world.queues.sent.slice(before);
    return { batches: sent.filter(({ body }) => body.kind === "send"), last: sent.at(-1) };
  }
  return { world, ids, turn };
}

test("a broadcast's turns grow, and each ends with the call for the next", async () => {
  const { ids, turn } = await turnsOf(1, 30_000);
  const [first, second] = [await turn(ids[0]), await turn(ids[0])];

  expect(second.batches.length).toBeGreaterThan(first.batches.length);
  expect([first.last, second.last]).toMatchObject(Array(2).fill({ queue: "bulk", body: { kind: "plan" } }));
});

test("a team's broadcasts share one backlog, and past too many the rest go on in the overflow", async () => {
  const { world, ids, turn } = await turnsOf(2, 20_000);
  await turn(ids[0]);
  expect((await turn(ids[1])).batches).toHaveLength(8);

  await world.sql(
    `WITH RECURSIVE serial(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM serial WHERE n < 30)
     INSERT INTO notifications (id, appId, teamId, kind, audience, startAt, queue, dueAt, planned, createdAt, source)
     SELECT id || n, appId, teamId, kind, audience, startAt, queue, dueAt, planned, createdAt, source
     FROM notifications, serial WHERE id = ?`,
    ids[0],
  );
  const crowded = await turn(ids[1]);
  expect(crowded.batches).toHaveLength(4);
  expect(crowded.last).toMatchObject({ queue: "backlog", body: { kind: "plan" } });
  expect((await turn(ids[1])).batches).toMatchObject(Array(4).fill({ queue: "backlog" }));
});
