import type { Channel, Push } from "@shirase/core/delivery/send/channel";
import { type Control, openControl, type Runtime, workerRuntime } from "@shirase/core/platform/core";
import type { QueueMessage } from "@shirase/core/platform/messages";
import { MINUTE } from "@shirase/core/platform/time";
import { PLUGINS } from "@shirase/core/plugins";
import { createApi } from "../../../workers/api/src/app.ts";
import type { ApiEnv } from "../../../workers/api/src/http/context.ts";
import { runCron } from "../../../workers/consumer/src/cron.ts";
import { consume } from "../../../workers/consumer/src/queue.ts";
import type { Assumptions } from "../../rig/assumptions.ts";
import type { Clock } from "./clock.ts";
import { type ConsumerConfig, type ModelQueue, modelQueue } from "./queue.ts";

export interface Platform {
  control(): Control;
  queues: Map<string, ModelQueue>;

  call(key: string, method: string, path: string, body: unknown): Promise<void>;
  /** Rejects with the first refusal, or error that either Worker logs or throws. */
  failed: Promise<never>;
  startCron(): void;
}

export interface Setting {
  db: D1Database;
  consumers: ConsumerConfig[];
  assumed: Assumptions;
}

const ORIGIN = "https://push.example.com";
const UNLIMITED = { limit: async () => ({ success: true }) };
const CONTEXT = { waitUntil() {}, passThroughOnException() {} } as unknown as ExecutionContext;

/** Both Workers' own code. Only the encryption and the request of a push are stood in for, by a wait. */
export function modelPlatform(
  { db, consumers, assumed }: Setting,
  clock: Clock,
  onPush: (push: Push) => void,
): Platform {
  const failure = Promise.withResolvers<never>();
  const runtime: Runtime = {
    ...workerRuntime,
    now: clock.now,
    sleep: clock.wait,
    random: () => 0.5,
    fetch: () => Promise.reject(new Error("The model has no network.")),
    log(level, event, fields) {
      if (level === "error") failure.reject(new Error(`${event}: ${JSON.stringify(fields)}`));
    },
  };
  const webpush: Channel = {
    ...PLUGINS.channels.webpush,
    async open(...args) {
      await PLUGINS.channels.webpush.open(...args);
      return async (pushes) => async () => {
        await clock.wait(assumed.push);
        pushes.forEach(onPush);
        return [{ verdict: "sent", code: "accepted" }];
      };
    },
  };
  const plugins = { ...PLUGINS, channels: { ...PLUGINS.channels, webpush } };
  const open = (env: ApiEnv): Control => openControl(env, runtime, plugins, { type: "system" });

  async function invoke(queue: string, bodies: unknown[]): Promise<void> {
    const env = consumerIsolate();
    const messages = bodies.map((body) => ({ body, attempts: 1, ack() {}, retry() {} }));
    await consume(open(env), { queue, messages } as unknown as MessageBatch<QueueMessage>, env).catch(failure.reject);
  }
  const queues = new Map(
    consumers.map((config) => [
      config.queue.replace("shirase-", ""),
      modelQueue(config, clock, assumed, (bodies) => invoke(config.queue, bodies)),
    ]),
  );
  const bindings = {
    ...Object.fromEntries([...queues].map(([name, queue]) => [`${name.toUpperCase()}_QUEUE`, queue])),
    ...{ DB: db, IP_LIMITER: UNLIMITED, APP_LIMITER: UNLIMITED, LOGIN_LIMITER: UNLIMITED },
    ...{ MASTER_KEY: "a master key for the model, and for nothing else", PUBLIC_URL: ORIGIN },
    VAPID_SUBJECT: "mailto:push@example.com",
  };

  /** What the product keeps in memory, it keeps for each object of bindings. */
  function isolates(): () => ApiEnv {
    const envs = Array.from({ length: assumed.isolates }, () => ({ ...bindings }) as unknown as ApiEnv);
    let turn = 0;
    return () => envs[turn++ % envs.length] as ApiEnv;
  }
  const [apiIsolate, consumerIsolate] = [isolates(), isolates()];
  const api = createApi(runtime);

  function startCron(): void {
    const env = consumerIsolate();
    runCron(open(env), env).catch(failure.reject);
    clock.after(MINUTE, startCron);
  }

  return {
    control: () => open(apiIsolate()),
    queues,
    failed: failure.promise,
    startCron,
    async call(key, method, path, body) {
      const headers = { Authorization: `Bearer ${key}`, "Content-Type": "application/json" };
      const request = new Request(`${ORIGIN}/api/v1${path}`, { method, headers, body: JSON.stringify(body) });
      const response = await api.fetch(request, apiIsolate(), CONTEXT);
      if (!response.ok) failure.reject(new Error(`${method} ${path}: ${await response.text()}`));
    },
  };
}
