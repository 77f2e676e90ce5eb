import { type DrizzleD1Database, drizzle } from "drizzle-orm/d1";
import { type Log, writeLog } from "./log.ts";
import { type Keyring, openKeyring } from "./secrets.ts";
import { readSettings, type Settings } from "./settings.ts";
import type { QueueMessage, QueueName } from "./wakes.ts";

/** The bindings that both Workers have. Their variables are read by `readSettings`. */
export interface CoreEnv {
  DB: D1Database;
  DIRECT_QUEUE: Queue<QueueMessage>;
  BULK_QUEUE: Queue<QueueMessage>;
  EVENTS_QUEUE: Queue<QueueMessage>;
  DEAD_QUEUE: Queue<QueueMessage>;
}

/** Time, chance, the network and the log. */
export interface Runtime {
  now(): number;
  sleep(ms: number): Promise<void>;
  random(): number;
  fetch(url: string, init: RequestInit): Promise<Response>;
  log: Log;
}

/** Everything that domain logic may touch. */
export interface Core extends Runtime {
  db: DrizzleD1Database & { $client: D1Database };
  queues: Record<QueueName, Queue<QueueMessage>>;
  settings: Settings;
  keyring: Keyring;
}

export const workerRuntime: Runtime = {
  now: () => Date.now(),
  sleep: (ms) => scheduler.wait(ms),
  random: () => Math.random(),
  fetch: (url, init) => fetch(url, init),
  log: writeLog,
};

export function createCore(env: CoreEnv, runtime: Runtime): Core {
  const settings = readSettings(env);
  return {
    ...runtime,
    db: drizzle(env.DB),
    queues: { direct: env.DIRECT_QUEUE, bulk: env.BULK_QUEUE, events: env.EVENTS_QUEUE, dead: env.DEAD_QUEUE },
    settings,
    keyring: openKeyring(settings.masterKeys),
  };
}
