import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openDataFolder } from "./data-folder.ts";

test("a new data folder keeps its secrets out of git, and a person's own folder is not hidden", () => {
  const project = mkdtempSync(join(tmpdir(), "shirase-project-"));
  onTestFinished(() => rmSync(project, { recursive: true }));
  const git = (...args: string[]) => execFileSync("git", args, { cwd: project, encoding: "utf8" });
  git("init", "--quiet");
  for (const folder of [join(project, ".data"), project]) openDataFolder(folder).save({});
  expect(git("status", "--porcelain")).toBe("?? stack.json\n");
});
