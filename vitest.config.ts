import { cloudflareTest, readD1Migrations } from "@cloudflare/vitest-pool-workers";
import { defineConfig } from "vitest/config";
import { selectCurrentWorkerd } from "./packages/sandbox/src/stack/workerd.ts";

process.env.WRANGLER_SEND_METRICS = "false";
selectCurrentWorkerd();

const IN_NODE = { maxWorkers: 3, sequence: { groupOrder: 2 } };
/** Files share a process, because loading Wrangler takes longer than starting a stack. */
const WITH_A_STACK = { ...IN_NODE, isolate: false };

/** `npm test` leaves these to `.ci/run`. */
const LONG = ["tests/system/{deploy,backup,kill}.test.ts", "tests/browser/{dashboard-pages,reference}.test.ts"];

const withAStack = (name: string, include: string[], exclude: string[] = LONG) => ({
  extends: true as const,
  test: { name, include, exclude, ...WITH_A_STACK },
});

/** Libraries of hundreds of modules each, which workerd would otherwise ask for one at a time. */
const PREBUNDLED = ["drizzle-orm", "drizzle-orm/d1", "drizzle-orm/sqlite-core", "zod", "jose", "stripe", "feedsmith"];

export default defineConfig({
  test: {
    testTimeout: 60_000,
    hookTimeout: 120_000,
    projects: [
      {
        extends: true,
        plugins: [
          cloudflareTest({
            main: "packages/core/src/features/inbox/socket-hub.ts",
            miniflare: {
              compatibilityDate: "2026-04-26",
              compatibilityFlags: ["nodejs_compat"],
              cf: false,
              d1Databases: ["CONTROL_DB", "DB", "DB_2", "DB_3", "DB_4", "WHOLE_DB", "STORED_DB"],
              durableObjects: { INBOX_HUBS: { className: "InboxHub", useSQLite: true } },
              kvNamespaces: ["SESSIONS"],
              bindings: {
                MIGRATIONS: await readD1Migrations("migrations"),
                SEEDS: process.env.SEEDS ?? "",
                FUZZ_SEED: process.env.FUZZ_SEED ?? "",
              },
            },
          }),
        ],
        test: {
          name: "workerd",
          deps: { optimizer: { ssr: { enabled: true, include: PREBUNDLED } } },
          include: ["packages/{webpush,contract,core}/src/**/*.test.ts", "workers/*/src/**/*.test.ts"],
          // Each workerd serves many files: starting one and loading the modules costs more than most files' tests.
          isolate: false,
          maxWorkers: 2,
          sequence: { groupOrder: 1 },
        },
      },
      {
        extends: true,
        test: {
          name: "node",
          include: ["packages/{webpush,sdk,cli,sandbox,browser,migrate}/src/**/*.test.ts"],
          ...IN_NODE,
        },
      },
      withAStack("system", ["tests/system/**/*.test.ts"]),
      withAStack("browser", ["tests/browser/**/*.test.ts"]),
      withAStack("long", LONG, []),
    ],
  },
});
