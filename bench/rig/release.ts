import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { progress } from "./progress.ts";

/** The first release, which the benchmark runs beside today's code. */
export const RELEASE = "31156e7";

/** Checks it out and builds it once, in the temporary folder. Gives the folder that holds its dist/. */
export function buildRelease(repository: string): string {
  const root = join(tmpdir(), `shirase-release-${RELEASE}`);
  const done = join(root, "dist/.built");
  if (existsSync(done)) return root;
  progress(`building commit ${RELEASE}`);
  rmSync(root, { recursive: true, force: true });
  mkdirSync(root);
  const run = (cwd: string, command: string, ...args: string[]): void =>
    void execFileSync(command, args, { cwd, stdio: "pipe" });
  run(repository, "git", "clone", "--shared", "--no-checkout", ".", root);
  run(root, "git", "checkout", RELEASE);
  run(root, process.execPath, "scripts/setup.mjs");
  run(root, "npm", "run", "build");
  writeFileSync(done, "");
  return root;
}
