import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { build, ROOT } from "../../scripts/build/parts.ts";

export const BINARY: string = join(ROOT, "dist/cli/shirase.js");

export interface Ran {
  code: number | null;
  stdout: string;
  stderr: string;
}

let built: Promise<void> | undefined;

/** Runs the built command. It sees `env` and PATH alone, so no login of the person who runs the tests. */
export async function shirase(
  args: string[],
  { env = {}, cwd, input = "" }: { env?: Record<string, string>; cwd?: string; input?: string } = {},
): Promise<Ran> {
  built ??= build();
  await built;
  const child = spawn(process.execPath, [BINARY, ...args], {
    cwd,
    env: { PATH: process.env.PATH, XDG_CONFIG_HOME: join(ROOT, "dist/no-login"), ...env },
  });
  child.stdin.end(input);
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  return { code, stdout, stderr };
}
