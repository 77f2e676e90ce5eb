import { execFileSync, spawnSync } from "node:child_process";

// Each runtime has its own globals, so each has a tsconfig of its own.
const configs = execFileSync("git", ["ls-files", "--cached", "--others", "--exclude-standard", "*tsconfig*.json"], {
  encoding: "utf8",
})
  .split("\n")
  .filter((path) => path !== "" && path !== "tsconfig.base.json");

for (const config of configs) {
  if (spawnSync("tsc", ["--project", config], { stdio: "inherit", shell: true }).status !== 0) process.exitCode = 1;
}
