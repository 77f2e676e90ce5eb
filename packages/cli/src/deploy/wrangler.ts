import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { constants, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { stripVTControlCharacters } from "node:util";

export interface Wrangler {
  /** A private folder that goes when the command ends. The installation itself may be read-only. */
  folder: string;
  /** Writes a file under `folder`, and gives its path. */
  write(name: string, contents: string): string;
  /** Runs with `config` as its configuration file, and resolves to its stdout. */
  run(args: string[], config?: object, accountId?: string): Promise<string>;
  /** The last entry of a type in the record that Wrangler keeps for other programs. */
  reported(type: string): Record<string, unknown> | undefined;
  /** Hands the terminal to `wrangler login`. */
  logIn(): Promise<void>;
}

/** Our secrets, and what would turn Wrangler to another Worker than the one named. */
const WITHHELD = /^(SHIRASE_.*|CLOUDFLARE_ENV|WRANGLER_CI_OVERRIDE_NAME|WRANGLER_CI_MATCH_TAG)$/;
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export async function withWrangler(root: string, work: (wrangler: Wrangler) => Promise<void>): Promise<void> {
  const home = dirname(createRequire(join(root, "package.json")).resolve("wrangler/package.json"));
  const program = ["--no-warnings", join(home, "wrangler-dist/cli.js")];
  const folder = mkdtempSync(join(tmpdir(), "shirase-deploy-"));
  const env = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !WITHHELD.test(name))),
    WRANGLER_SEND_METRICS: "false",
    WRANGLER_SEND_ERROR_REPORTS: "false",
    // The banner asks npm for a newer version.
    WRANGLER_HIDE_BANNER: "true",
    WRANGLER_LOG: "log",
    // Its log repeats all that it prints, the access token included.
    WRANGLER_LOG_PATH: join(folder, "logs"),
    WRANGLER_OUTPUT_FILE_PATH: join(folder, "output.jsonl"),
    WRANGLER_CACHE_DIR: join(folder, "cache"),
  };

  const ending = new AbortController();
  const end = (): void => {
    ending.abort();
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  };
  process.once("exit", end);
  for (const signal of SIGNALS) process.once(signal, () => process.exit(128 + constants.signals[signal]));

  function write(name: string, contents: string): string {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, contents, { mode: 0o600 });
    return path;
  }

  async function run(args: string[], config: object = {}, accountId?: string): Promise<string> {
    // Pages takes no --config, so the file stands where Wrangler looks for one.
    write("wrangler.json", JSON.stringify(config));
    const child = spawn(process.execPath, [...program, ...args], {
      cwd: folder,
      env: { ...env, CLOUDFLARE_ACCOUNT_ID: accountId },
      stdio: ["ignore", "pipe", "pipe"],
      signal: ending.signal,
    });
    const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
    if (code === 0) return stdout;
    const said = stripVTControlCharacters(stderr).split("\n");
    const lines = said.filter((line) => line.trim() && !line.includes("Logs were written to"));
    throw new Error([`\`wrangler ${args.join(" ").split(" --")[0]}\` failed:`, ...lines].join("\n"));
  }

  function reported(type: string): Record<string, unknown> | undefined {
    const lines = readFileSync(env.WRANGLER_OUTPUT_FILE_PATH, "utf8").trim().split("\n");
    return lines.map((line) => JSON.parse(line) as Record<string, unknown>).findLast((entry) => entry.type === type);
  }

  async function logIn(): Promise<void> {
    await once(spawn(process.execPath, [...program, "login"], { cwd: folder, env, stdio: "inherit" }), "close");
  }

  await work({ folder, write, run, reported, logIn }).finally(end);
}
