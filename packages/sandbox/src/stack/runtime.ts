import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import type { D1Database } from "@cloudflare/workers-types/index.ts";
import { Miniflare, type SharedOptions, type WorkerOptions } from "miniflare";
import { unstable_getMiniflareWorkerOptions, unstable_readConfig } from "wrangler";
import { databaseBinding, databaseNumbers } from "../databases.ts";
import { LOOPBACK } from "../loopback.ts";
import { edgeModule } from "./edge.ts";
import { type Email, MAILBOX, mailboxWorker } from "./mailbox.ts";
import { selectCurrentWorkerd } from "./workerd.ts";

export type Layout = SharedOptions & { workers: WorkerOptions[] };

export interface RuntimeOptions {
  root: string;
  data: string;
  databases?: number;
  port: number;
  vars: Record<string, string>;
  onLog(line: string): void;
  onEmail(email: Email): void;
  /** workerd ended without being asked to. */
  onCrash(): void;
  /** Changes what Miniflare is started with, as the benchmarks do to attach their meters. */
  adapt?(layout: Layout): Layout;
}

export interface Runtime {
  miniflare: Miniflare;
  /** A database by its number, from 1. The first unless given. */
  db(number?: number): Promise<D1Database>;
  /** Fires the consumer's cron trigger and waits for it. */
  tick(): Promise<void>;
  stop(): Promise<void>;
}

const ASSETS = "local-assets";

/** The Pages project and both Workers in one workerd, each configured by the wrangler.toml that deploys it. */
export async function startRuntime({
  root,
  data,
  databases = 1,
  port,
  vars,
  onLog,
  onEmail,
  onCrash,
  adapt = (layout) => layout,
}: RuntimeOptions): Promise<Runtime> {
  const edge = { path: "dist/site/edge.js", contents: edgeModule("./_worker.js", vars.PUBLIC_URL ?? "") };
  const pages = readWorker(root, "dashboard/wrangler.toml", [edge, { path: "dist/site/_worker.js" }], {}, { ASSETS });
  const api = readWorker(root, "wrangler.toml", [{ path: "dist/api/index.js" }], vars);
  const consumer = readWorker(root, "workers/consumer/wrangler.toml", [{ path: "dist/consumer/index.js" }], vars);
  for (const worker of [api, consumer]) bindDatabases(worker, databases);
  let running = false;

  const layout: Layout = {
    host: LOOPBACK,
    port,
    // Otherwise Miniflare fetches `request.cf` from Cloudflare.
    cf: false,
    logRequests: false,
    defaultPersistRoot: data,
    handleRuntimeStdio(stdout: Readable, stderr: Readable) {
      for (const input of [stdout, stderr]) createInterface({ input }).on("line", onLog);
      stdout.on("end", () => running && onCrash());
    },
    // The first Worker gets the port.
    workers: [pages, api, consumer, assetsWorker(join(root, "dist/site")), mailboxWorker(onEmail)],
  };
  selectCurrentWorkerd();
  const miniflare = new Miniflare(adapt(layout));

  async function stop(): Promise<void> {
    running = false;
    await miniflare.dispose();
  }

  try {
    const scheduler = await miniflare.getWorker(consumer.name);
    running = true;
    return {
      miniflare,
      db: async (number = 1) => (await miniflare.getD1Database(databaseBinding(number), api.name)) as D1Database,
      stop,
      async tick() {
        const { outcome } = await scheduler.scheduled({ cron: "* * * * *" });
        if (outcome !== "ok") throw new Error(`The cron trigger ended with "${outcome}": see the Worker's log`);
      },
    };
  } catch (error) {
    // After a failed start, disposing cleans up and then throws the same error again.
    await stop().catch(() => undefined);
    throw error;
  }
}

function readWorker(
  root: string,
  configPath: string,
  modules: { path: string; contents?: string }[],
  vars: Record<string, string>,
  services: Record<string, string> = {},
): WorkerOptions {
  const config = unstable_readConfig({ config: join(root, configPath) });
  // Naming a file that is not there keeps Wrangler from reading .env and .dev.vars, which may hold real secrets.
  const options = { envFiles: ["dist/no.env"], overrides: {} };
  const { workerOptions } = unstable_getMiniflareWorkerOptions(config, undefined, options);
  const mailboxes = Object.fromEntries(config.send_email.map(({ name }: { name: string }) => [name, MAILBOX]));
  return {
    ...workerOptions,
    name: config.name,
    modulesRoot: root,
    modules: modules.map(({ path, contents }) => ({ type: "ESModule", path: join(root, path), contents })),
    bindings: { ...workerOptions.bindings, ...vars },
    email: undefined,
    // Otherwise each outgoing request passes through a second Worker, to drop a header that ours never send.
    stripCfConnectingIp: false,
    serviceBindings: { ...workerOptions.serviceBindings, ...mailboxes, ...services },
  };
}

/** The first is in wrangler.toml. Miniflare names a database's file after its id, so the ids must never change. */
function bindDatabases(worker: WorkerOptions, count: number): void {
  const others = databaseNumbers(count)
    .slice(1)
    .map((number) => [databaseBinding(number), `shirase-db${number}`]);
  worker.d1Databases = { ...worker.d1Databases, ...Object.fromEntries(others) };
}

/** Serves as Pages does: with `_headers`, and with index.html for any path that is no file. */
function assetsWorker(directory: string): WorkerOptions {
  return {
    name: ASSETS,
    compatibilityDate: "2026-04-26",
    modules: true,
    script: "export default {}",
    assets: { directory, assetConfig: { not_found_handling: "single-page-application" } },
  };
}
