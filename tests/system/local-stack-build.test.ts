import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { buildIfChanged } from "../../scripts/build/incremental.ts";

/** A project whose one part writes a file named after its source's text. */
function project() {
  const root = mkdtempSync(join(tmpdir(), "shirase-build-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  mkdirSync(join(root, "src"));
  const write = (name, text) => writeFileSync(join(root, "src", name), text);
  write("a.ts", "one");
  const part = {
    name: "part",
    inputs: ["src"],
    folder: "site",
    async build(outDir) {
      const text = readFileSync(join(root, "src/a.ts"), "utf8");
      writeFileSync(join(outDir, text), text);
      await new Promise(setImmediate);
      if (text === "broken") throw new Error("Syntax error");
    },
  };
  return { root, write, build: () => buildIfChanged(root, part), site: () => readdirSync(join(root, "dist/site")) };
}

test("a part is built again only when a source changes or an output is missing", async () => {
  const { root, write, build } = project();
  expect([await build(), await build()]).toEqual([true, false]);

  write("a.test.ts", "not a source");
  expect(await build()).toBe(false);
  write("b.ts", "");
  expect(await build()).toBe(true);
  rmSync(join(root, "dist/site/one"));
  expect(await build()).toBe(true);
});

test("of several builds at once one does the work, which replaces only its own old files", async () => {
  const { root, write, build, site } = project();
  await build();
  writeFileSync(join(root, "dist/site/other"), "");
  write("a.ts", "two");

  expect((await Promise.all([build(), build(), build()])).sort()).toEqual([false, false, true]);
  expect(site()).toEqual(["other", "two"]);
});

test("a failed build leaves the last good one, and is tried again", async () => {
  const { write, build, site } = project();
  await build();
  write("a.ts", "broken");

  await expect(build()).rejects.toThrow("Syntax error");
  await expect(build()).rejects.toThrow("Syntax error");
  expect(site()).toEqual(["one"]);
});
