import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { afterAll, beforeAll, expect, test } from "vitest";
import { buildBrowser } from "../build.ts";

let outDir: string;

beforeAll(async () => {
  outDir = await mkdtemp(join(tmpdir(), "shirase-browser-"));
  await buildBrowser(outDir);
});
afterAll(() => rm(outDir, { recursive: true }));

test.each([
  ["shirase.js", 6000],
  ["shirase-sw.js", 2500],
  ["shirase/inbox.js", 10_000],
  ["shirase/audience.js", 2000],
  ["shirase/subscribe.js", 10_000],
  ["shirase/reminders.js", 10_000],
  ["shirase/preferences.js", 10_000],
])("%s is at most %i bytes gzipped", async (file, budget) => {
  expect(gzipSync(await readFile(join(outDir, file))).length).toBeLessThanOrEqual(budget);
});

test("the notices of the bundled libraries are served beside the scripts", async () => {
  const notices = await readFile(join(outDir, "shirase/licenses.txt"), "utf8");
  expect(notices).toMatch(/^# idb-keyval .*\(Apache-2\.0\)\s+Copyright 2016, Jake Archibald/m);
  expect(notices).toMatch(/^# lit-html .*\s+BSD 3-Clause License\s+Copyright \(c\) 2017 Google LLC/m);
  expect(await readFile(join(outDir, "shirase-sw.js"), "utf8")).toContain("Licences: /shirase/licenses.txt");
});

test("the module can be imported on a server, and says why it cannot start there", async () => {
  const { init } = await import("./index.ts");
  expect(() => init({ url: "https://push.example.com", key: "pk_1" })).toThrow("needs a browser");
});
