// npm runs this before it packs the package, and that includes an install from a git URL.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { join } from "node:path";

const { env } = process;
const isGlobal = env.npm_config_global === "true" || env.npm_config_location === "global";
/** @param {string | undefined} path */
const isHere = (path) => path !== undefined && existsSync(path) && realpathSync(path) === realpathSync(".");

if (isGlobal && env._PACOTE_NO_PREPARE_) {
  // To prepare a git URL, npm runs `npm install` in a temporary clone. That inherits `--global`, so it installs nothing
  // there and puts a link to the clone where the package is about to go. The link is made a folder again here.
  // Whatever was in the folder is lost, which is why package.json bundles a dependency: npm unpacks such a package
  // before the rest of its dependencies, and not while it unpacks them.
  const lib = process.platform === "win32" ? "" : "lib";
  const home = join(env.npm_config_global_prefix ?? "", lib, "node_modules/shirase");
  if (isHere(home)) {
    unlinkSync(home);
    mkdirSync(home);
  }
} else if (isGlobal || !["install", "ci"].includes(env.npm_command ?? "") || !isHere(env.npm_config_local_prefix)) {
  // Anything but a checkout installing its own dependencies, which `npm start` and `npm test` follow with a build.
  for (const args of [["scripts/setup.mjs"], ["--import", "tsx", "scripts/build.ts"]]) {
    execFileSync(process.execPath, args, { stdio: ["ignore", 2, 2] });
  }
}
