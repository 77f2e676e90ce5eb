import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { importsOf, SOURCES } from "../support/sources.ts";

/** The workspaces that each one's source may import. */
const MAY_IMPORT = {
  "packages/webpush": [],
  "packages/contract": [],
  "packages/core": ["contract", "webpush"],
  "workers/api": ["core", "contract"],
  "workers/consumer": ["core"],
  "packages/browser": ["contract"],
  "packages/sdk": ["contract"],
  "packages/migrate": ["contract"],
  dashboard: ["contract", "migrate"],
  "packages/cli": ["contract", "sdk", "migrate", "sandbox"],
  "packages/sandbox": ["contract", "webpush"],
};

test("imports point one way", () => {
  const wrong = SOURCES.flatMap((file) => {
    const [workspace] = file.split("/src/");
    const allowed = (name: string) =>
      name.startsWith(".")
        ? join(dirname(file), name).startsWith(`${workspace}/`)
        : !name.startsWith("@shirase/") || MAY_IMPORT[workspace].includes(name.split("/")[1]);
    return importsOf(file).flatMap((name) => (allowed(name) ? [] : `${file} imports ${name}`));
  });
  expect(SOURCES.length).toBeGreaterThan(100);
  expect(wrong).toEqual([]);
});

test("the migrations give the schema that the code declares", () => {
  // drizzle-kit takes only a relative path.
  const copy = mkdtempSync("node_modules/.migrations-");
  onTestFinished(() => rmSync(copy, { recursive: true }));
  cpSync("migrations", copy, { recursive: true });
  const options = ["--dialect=sqlite", "--schema=./packages/core/src/**/*schema.ts", `--out=${copy}`];
  const said = execFileSync(process.execPath, ["node_modules/drizzle-kit/bin.cjs", "generate", ...options], {
    encoding: "utf8",
    input: "",
  });
  expect(readdirSync(copy), "Run `npm run migrations`").toEqual(readdirSync("migrations"));
  expect(said).toContain("No schema changes");
});
