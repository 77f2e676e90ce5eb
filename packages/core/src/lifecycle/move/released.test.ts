import { applyD1Migrations } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { expect, test } from "vitest";
import { fromSql } from "../../../../../tests/harness/database.ts";
import { limitedDatabase } from "../../../../../tests/harness/limits.ts";
import { moveTeam } from "../../../../../tests/harness/moves.ts";
import { createWorld, HOUR, MINUTE } from "../../../../../tests/harness/world.ts";
import stored from "../../../../../tests/stored/0001_counters.json";
import { runMove } from "./run-move.ts";

test.each(["before a move", "after a move", "after its purge"])(
  "the first release's keys, queue messages, receipt and pending work hold %s",
  async (when) => {
    const start = new Date(stored.now).toISOString();
    const world = await createWorld({ start, whole: true, databases: 3, vars: { STALL_AFTER: "1" } });
    await fromSql(env.STORED_DB, stored.sql);
    await applyD1Migrations(env.STORED_DB, env.MIGRATIONS);
    world.env = { ...world.env, DB: limitedDatabase(env.STORED_DB, world.limits, "WHOLE_DB") };
    const select = async (query: string) => (await env.STORED_DB.prepare(query).raw()).flat();
    const [teamId] = await select("SELECT teamId FROM apps");
    const messages = [
      ...(await select("SELECT id FROM notifications WHERE planned = 0 AND startAt = createdAt")).map((id) => ({
        kind: "plan",
        id,
      })),
      ...(await select("SELECT id FROM batches WHERE dueAt IS NOT NULL")).map((id) => ({ kind: "send", id })),
    ];
    expect(messages.map(({ kind }) => kind)).toEqual(["plan", "send"]);
    const devices = Array.from({ length: 4 }, () => world.push.device());
    const call = async (method: string, path: string, body?: unknown) =>
      (await world.request(method, `/api/v1${path}`, body, { Authorization: `Bearer ${stored.keys.full}` })).body;

    // With the move's own wake-up calls lost, only the old messages can start the work.
    const { carry } = world.queues;
    world.queues.carry = (queued) => (queued.body.kind === "move" ? [queued] : []);
    if (when !== "before a move") await moveTeam(world, teamId, 3);
    if (when === "after its purge") {
      world.advance(MINUTE);
      await runMove(world.control, 3);
      expect(await select("SELECT id FROM batches UNION ALL SELECT id FROM apps")).toEqual([]);
    }
    world.queues.carry = carry;
    if (when === "after a move") world.queues.waiting = [];
    world.advance(when === "after its purge" ? 0 : MINUTE);
    for (const body of messages) await world.env.BULK_QUEUE.send(body);
    await call("POST", "/receipts", { receipt: stored.receipt, event: "clicked" });
    await world.drain();
    expect(devices.map((device) => device.titles().sort())).toEqual([
      [],
      [],
      ["Half sent"],
      ["Half sent", "Unplanned"],
    ]);
    expect(await call("GET", `/notifications/${stored.broadcastId}`)).toMatchObject({
      status: "done",
      counts: { sent: 4, clicked: 1 },
    });

    await world.run(5 * HOUR, { tick: 30 * MINUTE });
    expect(devices.slice(0, 2).map((device) => device.titles().sort())).toEqual([
      ["Later", "Reminder"],
      ["Later", "Schedule"],
    ]);
    // A new isolate knows only what the directory says.
    world.env = { ...world.env };
    expect(await call("GET", "/stats")).toMatchObject({ activeSubscribers: 4, totalSent: 12 });
  },
);
