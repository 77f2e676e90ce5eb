import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Miniflare } from "miniflare";

export const DATABASE_IDS = [1, 2, 3, 4, 5, 6].map((n) => `${n}0000000-0000-4000-8000-000000000000`);

/** Runs what was uploaded, with the bindings that were uploaded. Nothing here reads a wrangler.toml. */
export function openRuntime(account, logs: string[]) {
  const data = mkdtempSync(join(tmpdir(), "shirase-cloudflare-"));
  const storage = { name: "storage", modules: true, script: "", d1Databases: DATABASE_IDS };
  const shared = {
    cf: false,
    defaultPersistRoot: data,
    handleRuntimeStdio: (...streams) => {
      for (const stream of streams) stream.on("data", (chunk) => logs.push(String(chunk)));
    },
  };
  const miniflare = new Miniflare({ ...shared, workers: [storage] });
  let running = "";

  function workerOptions(name, { metadata, code }) {
    const bound = (type, value) =>
      Object.fromEntries(
        metadata.bindings.filter((each) => each.type === type).map((each) => [each.name, value(each)]),
      );
    const consumed = account.queues.flatMap(({ queue_name, consumers }) =>
      consumers.filter(({ script }) => script === name).map(() => [queue_name, { maxBatchTimeout: 0 }]),
    );
    return {
      name,
      modulesRoot: "/",
      modules: [{ type: "ESModule", path: `/${metadata.main_module}`, contents: code }],
      compatibilityDate: metadata.compatibility_date,
      compatibilityFlags: metadata.compatibility_flags,
      bindings: { ...bound("plain_text", ({ text }) => text), ...bound("secret_text", ({ text }) => text) },
      d1Databases: bound("d1", ({ id }) => id),
      kvNamespaces: bound("kv_namespace", ({ namespace_id }) => namespace_id),
      durableObjects: bound("durable_object_namespace", ({ class_name, script_name }) => ({
        className: class_name,
        scriptName: script_name,
        useSQLite: true,
      })),
      queueProducers: bound("queue", ({ queue_name }) => queue_name),
      queueConsumers: Object.fromEntries(consumed),
      ratelimits: bound("ratelimit", ({ simple }) => ({ simple })),
      serviceBindings: bound("service", ({ service }) => service),
    };
  }

  async function worker(name: string) {
    const uploads = { ...account.workers, site: account.site };
    const workers = Object.entries(uploads).map(([name, upload]) => workerOptions(name, upload));
    if (running !== JSON.stringify(workers)) await miniflare.setOptions({ ...shared, workers: [storage, ...workers] });
    running = JSON.stringify(workers);
    return miniflare.getWorker(name);
  }

  return {
    worker,
    database: (id: string) => miniflare.getD1Database(id, "storage"),
    async stop() {
      await miniflare.dispose();
      rmSync(data, { recursive: true, force: true });
    },
  };
}
