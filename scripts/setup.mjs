// Plain JavaScript, because it runs before anything that could read TypeScript is installed.
import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";

/** @param {string} path */
const changedAt = (path) => statSync(new URL(path, import.meta.url), { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (changedAt("../node_modules/.package-lock.json") < changedAt("../package-lock.json")) {
  // Under `npm install --global` or `npm pack --dry-run`, this npm would inherit those flags.
  const here = "--prefix . --no-global --location=project --no-dry-run";
  // npm's output goes to stderr, so that `npm start -- --json` prints nothing else on stdout.
  const install = spawnSync(`npm ci ${here} --include=dev --ignore-scripts --no-audit --no-fund`, {
    stdio: ["ignore", 2, 2],
    shell: true,
  });
  process.exit(install.status ?? 1);
}
