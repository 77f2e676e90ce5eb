import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { migrate } from "@shirase/sandbox/stack/migrations";
import { selectCurrentWorkerd } from "@shirase/sandbox/stack/workerd";
import { Miniflare } from "miniflare";
import { parse } from "smol-toml";
import { ROOT } from "../../scripts/build/parts.ts";
import { ASSUMPTIONS, type Assumptions, type ModelResult, type Scenario } from "./assumptions.ts";
import { bundleForWorkerd } from "./bundle.ts";

/** Plays a scenario in a workerd and on a database of its own, with the queues that the consumer is deployed with. */
export async function runModel(scenario: Scenario, changed: Partial<Assumptions> = {}): Promise<ModelResult> {
  const { queues } = parse(readFileSync(join(ROOT, "workers/consumer/wrangler.toml"), "utf8"));
  const data = mkdtempSync(join(tmpdir(), "shirase-model-"));
  selectCurrentWorkerd();
  const workerd = new Miniflare({
    cf: false,
    compatibilityDate: "2026-04-26",
    compatibilityFlags: ["nodejs_compat"],
    d1Databases: ["DB"],
    d1Persist: data,
    modules: [{ type: "ESModule", path: "model.js", contents: bundleForWorkerd("model/worker.ts") }],
  });
  try {
    await migrate(await workerd.getD1Database("DB"), join(ROOT, "migrations"));
    const body = JSON.stringify({ ...(queues as object), assumed: { ...ASSUMPTIONS, ...changed }, scenario });
    const response = await workerd.dispatchFetch("http://model.invalid", { method: "POST", body });
    if (!response.ok) throw new Error(await response.text());
    return (await response.json()) as ModelResult;
  } finally {
    await workerd.dispose();
    rmSync(data, { recursive: true, force: true });
  }
}
