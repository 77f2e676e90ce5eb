import { join } from "node:path";
import type { D1Database } from "@cloudflare/workers-types/index.ts";
import type { PlanName } from "@shirase/contract/plans";
import type { Miniflare } from "miniflare";
import { chooseDatabaseCount, databaseNumbers } from "./databases.ts";
import { type ExpoService, startExpoService } from "./expo/service.ts";
import { freePort, isPortBusy, LOOPBACK, onLastPort, portOf } from "./loopback.ts";
import { type PushService, startPushService } from "./push-service/service.ts";
import { type DataFolder, openDataFolder } from "./stack/data-folder.ts";
import { type DemoAccount, ensureDemoAccount } from "./stack/demo-account.ts";
import { bearer, bodyOf, call, type Reply } from "./stack/http.ts";
import type { Email } from "./stack/mailbox.ts";
import { migrate } from "./stack/migrations.ts";
import { portInUse, requireFreePort, requireUnusedFolder } from "./stack/ports.ts";
import { type Runtime, type RuntimeOptions, startRuntime } from "./stack/runtime.ts";
import { STRIPE_KEYS } from "./stripe/account.ts";
import { startStripe } from "./stripe/service.ts";

export interface StackOptions extends Pick<RuntimeOptions, "adapt"> {
  /** The folder that holds dist/, migrations/ and the wrangler.toml files. */
  root: string;
  data: string;
  /** It only grows. Left out, it is as many as the folder has, or one. */
  databases?: number;
  /** 0 for any free one. */
  port: number;
  plan: PlanName;
  vars: Record<string, string>;
  onLog(line: string): void;
  onEmail(email: Email): void;
  onCrash(): void;
}

export interface Stack extends DemoAccount {
  url: string;
  push: PushService;
  expo: ExpoService;
  folder: DataFolder;
  miniflare: Miniflare;
  databases: number;
  /** A database by its number, from 1. The first unless given. */
  db(number?: number): Promise<D1Database>;
  /** Calls a path under /api/v1, with the `full` key unless given another. */
  api<Body = unknown>(method: string, path: string, body?: unknown, key?: string): Promise<Reply<Body>>;
  /** Fires the cron trigger once and waits for it. */
  tick(): Promise<void>;
  stop(): Promise<void>;
}

export async function startStack(options: StackOptions): Promise<Stack> {
  if (options.port !== 0) await requireFreePort(options.port);
  const folder = openDataFolder(options.data);
  await requireUnusedFolder(folder);
  const databases = chooseDatabaseCount(folder.state.databases, options.databases);

  const started: { stop(): Promise<void> }[] = [];
  async function stop(): Promise<void> {
    for (const part of started.splice(0).reverse()) await part.stop();
  }

  try {
    const push = await onLastPort(folder.state.ports.push, (port) => startPushService({ port }));
    started.push(push);
    folder.save({
      databases,
      address: undefined,
      owner: { pid: process.pid, path: folder.path },
      ports: { ...folder.state.ports, push: portOf(push.url) },
    });

    const expo = await startExpoService(({ to, title }) =>
      options.onLog(JSON.stringify({ event: "expo.accepted", to, title })),
    );
    started.push(expo);

    const paysElsewhere = "STRIPE_SECRET_KEY" in options.vars || "CHECKOUT_URL" in options.vars;
    const stripe = paysElsewhere ? undefined : await startStripe((): string => url);
    if (stripe) started.push(stripe);
    const standIns = { EXPO_URL: expo.url, ...(stripe && { ...STRIPE_KEYS, STRIPE_URL: stripe.url }) };

    const { runtime, url, vars } = await startWorkers(
      { ...options, databases, vars: { ...standIns, ...options.vars } },
      folder,
      push,
    );
    started.push(runtime);
    for (const number of databaseNumbers(databases)) {
      await migrate(await runtime.db(number), join(options.root, "migrations"));
    }
    // This is where a bad setting is named.
    bodyOf(await call("GET", `${url}/healthz`, {}));

    const site = { url, publicUrl: new URL(vars.PUBLIC_URL).origin, masterKey: vars.MASTER_KEY };
    const account = await ensureDemoAccount(site, folder, options.plan);
    folder.save({ address: { url, publicUrl: site.publicUrl } });
    return {
      ...account,
      url,
      push,
      expo,
      folder,
      miniflare: runtime.miniflare,
      databases,
      db: runtime.db,
      api: (method, path, body, key = account.keys.full) => call(method, `${url}/api/v1${path}`, bearer(key), body),
      tick: runtime.tick,
      stop,
    };
  } catch (error) {
    await stop();
    throw error;
  }
}

async function startWorkers(
  options: StackOptions,
  folder: DataFolder,
  push: PushService,
): Promise<{ runtime: Runtime; url: string; vars: { PUBLIC_URL: string; MASTER_KEY: string } }> {
  // The Workers are told their URL, so the port has to be chosen before they start.
  const port = options.port || (await freePort());
  const url = `http://${LOOPBACK}:${port}`;
  const vars = {
    MASTER_KEY: folder.state.masterKey,
    PUBLIC_URL: url,
    VAPID_SUBJECT: "mailto:push@example.com",
    EMAIL_FROM: "Shirase <shirase@example.com>",
    ...options.vars,
    EXTRA_PUSH_ORIGINS: `${push.url},${options.vars.EXTRA_PUSH_ORIGINS ?? ""}`,
  };
  try {
    return { runtime: await startRuntime({ ...options, data: folder.path, port, vars }), url, vars };
  } catch (error) {
    if (!isPortBusy(error)) throw error;
    if (options.port !== 0) throw portInUse(port);
    return startWorkers(options, folder, push);
  }
}
