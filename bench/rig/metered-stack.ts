import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { freePort, LOOPBACK } from "@shirase/sandbox/loopback";
import { type Stack, startStack } from "@shirase/sandbox/stack";
import { bodyOf, call } from "@shirase/sandbox/stack/http";
import type { WorkerOptions } from "miniflare";
import { ROOT } from "../../scripts/build/parts.ts";
import { bundleForWorkerd } from "./bundle.ts";
import { type Heap, watchHeap } from "./inspector.ts";
import { say } from "./progress.ts";
import type { Sink } from "./sink.ts";
import { addUsage, METER, type Usage } from "./usage.ts";

/** The local stack on a database of its own, with one app on the unlimited plan. Cron fires only on `tick()`. */
export interface MeteredStack extends Stack {
  sink: Sink;
  /** Like `api`, but gives the body and throws a refusal. */
  call<Body>(method: string, path: string, body?: unknown, key?: string): Promise<Body>;
  /** A route under /api/v1/operator, as the operator. */
  operate<Body>(method: string, path: string, body?: unknown): Promise<Body>;
  /** What both Workers used while `work` ran. */
  metering<Result>(work: () => Promise<Result>): Promise<[Result, Usage]>;
  /** The same, with a consumer that drops its messages meanwhile. */
  withoutConsumer<Result>(work: () => Promise<Result>): Promise<[Result, Usage]>;
  /** The consumer's heap while `work` ran. */
  watchingHeap<Result>(work: () => Promise<Result>): Promise<[Result, Heap]>;
}

const [API, CONSUMER] = ["shirase-api", "shirase-consumer"];

function withMeter(worker: WorkerOptions): WorkerOptions {
  if (![API, CONSUMER].includes(worker.name ?? "") || !Array.isArray(worker.modules)) return worker;
  const folder = dirname(worker.modules[0]?.path ?? "");
  const entry = `import worker from "./index.js"; import { metered } from "./meter.js";
    export * from "./index.js"; export default metered(worker);`;
  const added = Object.entries({ "metered.js": entry, "meter.js": bundleForWorkerd("meter.ts") }).map(
    ([name, contents]) => ({ type: "ESModule" as const, path: join(folder, name), contents }),
  );
  return { ...worker, modules: [...added, ...worker.modules] };
}

export async function startMeteredStack(
  sink: Sink,
  vars: Record<string, string> = {},
  databases = 1,
  root = ROOT,
): Promise<MeteredStack> {
  const data = mkdtempSync(join(tmpdir(), "shirase-bench-"));
  const discard = (): void => rmSync(data, { recursive: true, force: true });
  // Miniflare ends the process on Ctrl-C before anything asynchronous can run, and a million subscribers are large.
  process.prependOnceListener("exit", discard);
  const inspectorPort = await freePort();
  const stack = await startStack({
    root,
    data,
    databases,
    port: 0,
    plan: "unlimited",
    vars: { EXTRA_PUSH_ORIGINS: sink.url, ...vars },
    adapt: (layout) => ({ ...layout, inspectorPort, workers: layout.workers.map(withMeter) }),
    onLog: (line) => /"level":"(warn|error)"/.test(line) && say(`  logged  ${line}`),
    onEmail: () => undefined,
    onCrash: () => say("  workerd ended."),
  });

  async function readMeter(worker: string, path = ""): Promise<Usage> {
    const response = await (await stack.miniflare.getWorker(worker)).fetch(METER + path);
    return (await response.json()) as Usage;
  }
  async function metering<Result>(work: () => Promise<Result>, consumerPath?: string): Promise<[Result, Usage]> {
    await readMeter(API);
    await readMeter(CONSUMER, consumerPath);
    const result = await work();
    return [result, addUsage(await readMeter(API), await readMeter(CONSUMER))];
  }

  return {
    ...stack,
    sink,
    call: async <Body>(...args: Parameters<Stack["api"]>) => bodyOf(await stack.api<Body>(...args)),
    operate: async <Body>(method: string, path: string, body?: unknown) =>
      bodyOf(
        await call<Body>(
          method,
          `${stack.url}/api/v1/operator${path}`,
          { Cookie: stack.cookie, Origin: stack.url },
          body,
        ),
      ),
    metering,
    withoutConsumer: (work) => metering(work, "/pause"),
    watchingHeap: (work) => watchHeap(`ws://${LOOPBACK}:${inspectorPort}/core:user:${CONSUMER}`, work),
    async stop() {
      await stack.stop();
      discard();
      process.off("exit", discard);
    },
  };
}
