import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";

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

const git = (...args: string[]) => execFileSync("git", args, { encoding: "utf8" }).trim().split("\n");
const sources = git("ls-files", "*/src/*.ts", "*/src/*.tsx", ":!*.test.*", ":!*/simulation/*");
const importsOf = (file: string) =>
  [...readFileSync(file, "utf8").matchAll(/(?:from |import\(?\s?)"([^"]+)"/g)].map(([, name]) => name);

test("imports point one way", () => {
  const wrong = sources.flatMap((file) => {
    const [workspace] = file.split("/src/");
    const allowed = (name: string) =>
      name.startsWith(".")
        ? join(dirname(file), name).startsWith(`${workspace}/`)
        : !name.startsWith("@shirase/") || MAY_IMPORT[workspace].includes(name.split("/")[1]);
    return importsOf(file).flatMap((name) => (allowed(name) ? [] : `${file} imports ${name}`));
  });
  expect(sources.length).toBeGreaterThan(100);
  expect(wrong).toEqual([]);
});

test("core's platform folder knows none of its subjects", () => {
  const platform = sources.filter((file) => file.startsWith("packages/core/src/platform/"));
  expect(platform.length).toBeGreaterThan(5);
  expect(platform.flatMap(importsOf).filter((name) => name.startsWith("../"))).toEqual([]);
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
