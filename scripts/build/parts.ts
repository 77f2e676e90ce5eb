import { execFile } from "node:child_process";
import { copyFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { buildIfChanged, type Part } from "./incremental.ts";

export const ROOT: string = join(import.meta.dirname, "../..");

export const TOOLCHAIN: string[] = ["package-lock.json", "scripts/build"];
const SERVER = [...TOOLCHAIN, "packages/core", "packages/contract", "packages/webpush/src"];
const WRANGLER = "wrangler/wrangler-dist/cli.js";

const PARTS: Part[] = [
  {
    name: "api",
    inputs: [...SERVER, "workers/api", "wrangler.toml"],
    folder: "api",
    build: (outDir) => bundleWorker("wrangler.toml", outDir),
  },
  {
    name: "consumer",
    inputs: [...SERVER, "workers/consumer"],
    folder: "consumer",
    build: (outDir) => bundleWorker("workers/consumer/wrangler.toml", outDir),
  },
  {
    name: "function",
    inputs: [...TOOLCHAIN, "dashboard/functions", "dashboard/site", "dashboard/wrangler.toml", "packages/contract"],
    folder: "site",
    build: bundlePagesFunction,
  },
  {
    name: "dashboard",
    inputs: [...TOOLCHAIN, "dashboard", "packages/contract", "packages/migrate"],
    folder: "site",
    build: (outDir) => run("dashboard", "vite/bin/vite.js", "build", "--outDir", outDir),
  },
  {
    name: "site",
    inputs: [...TOOLCHAIN, "dashboard/site", "dashboard/src/styles", "docs"],
    folder: "site/site",
    build: (outDir) => run(".", "tsx/dist/cli.mjs", "dashboard/site/build/site.ts", ROOT, outDir),
  },
  {
    name: "browser",
    inputs: [...TOOLCHAIN, "packages/browser", "packages/contract"],
    folder: "site",
    build: async (outDir) => (await import("../../packages/browser/build.ts")).buildBrowser(outDir),
  },
  {
    name: "cli",
    inputs: [...TOOLCHAIN, "packages"],
    folder: "cli",
    build: async (outDir) => (await import("./cli.ts")).bundleCli(ROOT, outDir),
  },
];

/** Brings dist/ up to date. It reports on stderr, since stdout may be a script's to read. */
export async function build(): Promise<void> {
  const results = await Promise.allSettled(
    PARTS.map(async (part) => {
      if (await buildIfChanged(ROOT, part)) console.error(`Built ${part.name}`);
    }),
  );
  const failures = results.flatMap((result) => (result.status === "rejected" ? (result.reason as Error).message : []));
  if (failures.length > 0) throw new Error(`The build failed.\n${failures.join("\n")}`);
}

async function bundleWorker(config: string, outDir: string): Promise<void> {
  await run(".", WRANGLER, "deploy", "--dry-run", "--config", config, "--outdir", outDir);
  rmSync(join(outDir, "README.md"));
}

/** Pages deploys a `_worker.js` that it finds among the assets, so dist/site needs nothing beside it. */
async function bundlePagesFunction(outDir: string): Promise<void> {
  await run("dashboard", WRANGLER, "pages", "functions", "build", "--outdir", outDir);
  renameSync(join(outDir, "index.js"), join(outDir, "_worker.js"));
  copyFileSync(join(ROOT, "dashboard/functions/_routes.json"), join(outDir, "_routes.json"));
  // Pages never serves these two, and this tells the local stack not to.
  writeFileSync(join(outDir, ".assetsignore"), "_worker.js\n_routes.json\n");
}

async function run(folder: string, tool: string, ...args: string[]): Promise<void> {
  await promisify(execFile)(process.execPath, [join(ROOT, "node_modules", tool), ...args], {
    cwd: join(ROOT, folder),
    // Wrangler's banner would ask npm for the latest version.
    env: { ...process.env, NODE_ENV: "production", WRANGLER_SEND_METRICS: "false", WRANGLER_HIDE_BANNER: "true" },
  });
}
