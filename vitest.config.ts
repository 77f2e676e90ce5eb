import { cloudflareTest, readD1Migrations } from "@cloudflare/vitest-pool-workers";
import { defineConfig } from "vitest/config";
import { selectCurrentWorkerd } from "./packages/sandbox/src/stack/workerd.ts";

process.env.WRANGLER_SEND_METRICS = "false";
selectCurrentWorkerd();

/** The slowest tests beside the source. `npm test` leaves them to `.ci/run`. */
const LONG_IN_WORKERD = [
  "packages/core/src/delivery/send/{lane,held-line}.test.ts",
  "packages/core/src/features/digests/costs.test.ts",
  "workers/api/src/{fuzz,query-costs}.test.ts",
  "workers/consumer/src/{production-limits,turns}.test.ts",
  "workers/consumer/src/simulation/*.test.ts",
];

/** What `npm test` runs from `tests`: the project's own rules, and one way through the whole stack for each kind of user. */
const QUICK_WITH_A_STACK = [
  "tests/system/{accounts,channels,layers,manual,openapi,sql-names,structure}.test.ts",
  "tests/browser/{dashboard-first-run,firefox-push}.test.ts",
];

/** Libraries of hundreds of modules each, which workerd would otherwise ask for one at a time. */
const PREBUNDLED = ["drizzle-orm", "drizzle-orm/d1", "drizzle-orm/sqlite-core", "zod", "jose", "stripe", "feedsmith"];
const MIGRATIONS = await readD1Migrations("migrations");

/** A file's tests run out of their written order, so one that needs another before it fails. */
const SHUFFLED = { shuffle: { tests: true }, seed: Number(process.env.ORDER_SEED ?? 7) };

const inWorkerd = (name: string, include: string[], exclude: string[] = []) => ({
  extends: true as const,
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
        bindings: { MIGRATIONS, SEEDS: process.env.SEEDS ?? "", FUZZ_SEED: process.env.FUZZ_SEED ?? "" },
      },
    }),
  ],
  test: {
    name,
    include,
    exclude,
    deps: { optimizer: { ssr: { enabled: true, include: PREBUNDLED } } },
    // Each workerd serves many files: starting one and loading the modules costs more than most files' tests.
    isolate: false,
    maxWorkers: 2,
    sequence: { ...SHUFFLED, groupOrder: 1 },
  },
});

/** Files that start a stack share a process, because loading Wrangler takes longer than starting one. */
const inNode = (name: string, include: string[], exclude: string[] = []) => ({
  extends: true as const,
  test: { name, include, exclude, isolate: name === "node", maxWorkers: 3, sequence: { ...SHUFFLED, groupOrder: 2 } },
});

export default defineConfig({
  test: {
    testTimeout: 120_000,
    hookTimeout: 120_000,
    sequence: SHUFFLED,
    projects: [
      inWorkerd(
        "workerd",
        ["packages/{webpush,contract,core}/src/**/*.test.ts", "workers/*/src/**/*.test.ts"],
        LONG_IN_WORKERD,
      ),
      inNode("node", ["packages/{webpush,sdk,cli,sandbox,browser,migrate}/src/**/*.test.ts"]),
      inNode("stack", QUICK_WITH_A_STACK),
      inWorkerd("workerd-long", LONG_IN_WORKERD),
      inNode("stack-long", ["tests/{system,browser}/**/*.test.ts"], QUICK_WITH_A_STACK),
    ],
  },
});
