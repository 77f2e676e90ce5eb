import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export interface Computer {
  home: string;
  env: Record<string, string>;
  /** The hosts beyond loopback that a process with `env` tried to reach. */
  refused(): string;
  discard(): void;
}

/** An empty home folder, and an environment in which Node connects to loopback alone. */
export function offlineComputer(): Computer {
  const home = mkdtempSync(join(tmpdir(), "shirase-home-"));
  const refused = join(home, "refused");
  writeFileSync(refused, "");
  mkdirSync(join(home, "tmp"));
  return {
    home,
    env: {
      HOME: home,
      XDG_CONFIG_HOME: join(home, ".config"),
      TMPDIR: join(home, "tmp"),
      NODE_OPTIONS: `--require ${JSON.stringify(join(import.meta.dirname, "loopback-only.cjs"))}`,
      REFUSED_CONNECTIONS: refused,
      CLOUDFLARE_API_BASE_URL: "http://127.0.0.1:1",
    },
    refused: () => readFileSync(refused, "utf8"),
    discard: () => rmSync(home, { recursive: true, force: true }),
  };
}
