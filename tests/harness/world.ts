import { env } from "cloudflare:workers";
import { changeTeam } from "@shirase/core/lifecycle/operator-teams";
import { openControl, openDatabase } from "@shirase/core/platform/core";
import { PLUGINS } from "@shirase/core/plugins";
import { expect, onTestFinished } from "vitest";
import { createApi } from "../../workers/api/src/app.ts";
import { runCron } from "../../workers/consumer/src/cron.ts";
import { consume } from "../../workers/consumer/src/queue.ts";
import { CONTROL_TABLES, emptyDatabases } from "./database.ts";
import { expectAsDeclared } from "./declared.ts";
import { createLimits, limitedDatabase } from "./limits.ts";
import { createPushService } from "./push-service.ts";
import { createQueues } from "./queues.ts";
import { createTenant } from "./tenant.ts";

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
export const ORIGIN = "https://push.example.com";

export type World = Awaited<ReturnType<typeof createWorld>>;

/**
 * Both Workers' real code in workerd on real D1, with the clock, the queues and the network in the test's hands. Call
 * it inside a test. An invocation that passes one of production's limits fails that test. So does an error in the
 * log, unless the test sets `expectsErrors`.
 *
 * The control tables have a database of their own, unless `whole` asks for the one database of a default installation.
 */
export async function createWorld({ vars = {}, start = "2027-03-10T12:00:00Z", databases = 1, whole = false } = {}) {
  const bindings = ["DB", "DB_2", "DB_3", "DB_4"].slice(0, databases);
  const [controlDb, ...teamDbs] = await emptyDatabases(
    whole ? ["WHOLE_DB", ...bindings.slice(1)] : ["CONTROL_DB", ...bindings],
  );
  if (whole) teamDbs.unshift(controlDb);
  const query = async (db: D1Database, text: string, params: unknown[]) =>
    (
      await db
        .prepare(text)
        .bind(...params)
        .all()
    ).results;
  const push = createPushService(() => world.now);
  const limits = createLimits(() => world.now);
  const queues = createQueues(
    () => world.now,
    limits,
    (batch) => consume(world.control, batch, world.env),
  );
  const unlimited = { limit: async () => ({ success: true }) };
  const runtime = {
    now: () => world.now,
    sleep: async (ms: number) => world.advance(ms),
    random: () => 0.5,
    keepAlive() {},
    detach() {},
    fetch: (url, init) => limits.call("network", () => world.fetch(url, init)),
    log: (level, event, fields) => void world.logs.push({ level, event, ...fields }),
  };
  const api = createApi(runtime);

  const world = {
    now: Date.parse(start),
    push,
    queues,
    limits,
    runtime,
    /** Replace it to stand in for something other than a push service. */
    fetch: push.fetch,
    logs: [] as Record<string, unknown>[],
    emails: [] as Record<string, unknown>[],
    expectsErrors: false,
    /** Replace the whole object to change a setting, since settings are read once for each. */
    env: {
      ...Object.fromEntries(
        bindings.map((name, index) => [
          name,
          limitedDatabase(teamDbs[index], limits, whole && index === 0 ? "WHOLE_DB" : name),
        ]),
      ),
      CONTROL_DB: whole ? undefined : limitedDatabase(controlDb, limits, "CONTROL_DB"),
      SESSIONS: env.SESSIONS,
      INBOX_HUBS: {
        idFromName: (name) => env.INBOX_HUBS.idFromName(name),
        get: (id) => ({ fetch: (url, init) => limits.call("hub", () => env.INBOX_HUBS.get(id).fetch(url, init)) }),
      },
      EMAIL: { send: async (email) => void world.emails.push(email) },
      DIRECT_QUEUE: queues.producer("direct"),
      SURGE_QUEUE: queues.producer("surge"),
      BULK_QUEUE: queues.producer("bulk"),
      BACKLOG_QUEUE: queues.producer("backlog"),
      REMINDERS_QUEUE: queues.producer("reminders"),
      EVENTS_QUEUE: queues.producer("events"),
      WEBHOOKS_QUEUE: queues.producer("webhooks"),
      CRON_QUEUE: queues.producer("cron"),
      DEAD_QUEUE: queues.producer("dead"),
      IP_LIMITER: unlimited,
      APP_LIMITER: unlimited,
      LOGIN_LIMITER: unlimited,
      MASTER_KEY: "a master key for tests, and for nothing else",
      PUBLIC_URL: ORIGIN,
      VAPID_SUBJECT: "mailto:push@example.com",
      ...vars,
    },
    get control() {
      return openControl(world.env, runtime, PLUGINS, { type: "system" });
    },
    /** The first database's teams. */
    get core() {
      return openDatabase(world.control, 1);
    },
    /** As the operator would. */
    changeTeam: (teamId: string, change: object) => changeTeam(world.control, teamId, change),

    tenant: (options?: Parameters<typeof createTenant>[1]) => createTenant(world, options),

    /** A string or bytes are sent as they are, anything else as JSON. */
    async request(method: string, path: string, body?: unknown, headers = {}) {
      const init = {
        method,
        headers: { "Content-Type": "application/json", ...headers },
        body: typeof body === "string" || body instanceof Uint8Array ? body : JSON.stringify(body),
      };
      const response = await limits.invoke(`${method} ${path}`, () =>
        api.fetch(new Request(ORIGIN + path, init), world.env, { waitUntil() {}, passThroughOnException() {} }),
      );
      if (response.webSocket) return { status: response.status, socket: response.webSocket };
      const text = await response.text();
      const isJson = text !== "" && response.headers.get("Content-Type")?.includes("application/json");
      const answer = { status: response.status, headers: response.headers, body: isJson ? JSON.parse(text) : text };
      expectAsDeclared(method, path, answer);
      return answer;
    },

    /** In the control database if the first table that it names is there, and else in the first database. */
    sql(text: string, ...params: unknown[]) {
      const [, table] =
        /\b(?:FROM|INTO|UPDATE) "?(\w+)/.exec(text.replace(/^WITH RECURSIVE .*?\)\s+(?=INSERT)/s, "")) ?? [];
      return query(CONTROL_TABLES.includes(table) ? controlDb : teamDbs[0], text, params);
    },
    sqlIn: (database: number, text: string, ...params: unknown[]) => query(teamDbs[database - 1], text, params),

    /** Moves the clock and runs nothing, as in an outage. */
    advance(ms: number) {
      world.now += ms;
    },
    cron: () => limits.invoke("cron", () => runCron(world.control, world.env)),
    /** Runs every message that is due now. */
    async drain() {
      for (let steps = 0; await queues.step(); steps++) if (steps > 10_000) throw new Error("The queues never run dry");
    },
    /** Lets time pass, with each message delivered on time and, if asked, cron every `tick`. */
    async run(ms: number, { tick = Number.POSITIVE_INFINITY } = {}) {
      const end = world.now + ms;
      let cronAt = world.now + tick;
      for (await world.drain(); world.now < end; await world.drain()) {
        world.now = Math.max(world.now, Math.min(end, cronAt, ...queues.waiting.map(({ at }) => at)));
        if (world.now < cronAt) continue;
        await world.cron();
        cronAt += tick;
      }
    },
    /** Lets time pass until no message is left. */
    async settle() {
      for (await world.drain(); queues.waiting.length > 0; await world.drain()) {
        world.now = Math.max(world.now, Math.min(...queues.waiting.map(({ at }) => at)));
      }
    },
  };

  onTestFinished(() => {
    expect(limits.breaches()).toEqual([]);
    if (!world.expectsErrors) expect(world.logs.filter(({ level }) => level === "error")).toEqual([]);
  });
  return world;
}
