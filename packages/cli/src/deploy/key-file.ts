import { appendFileSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { loginPath } from "../connection.ts";

/** The master keys that this computer made for one account, a line each. Old backups need the old ones. */
export interface KeyFile {
  path: string;
  keys: string[];
  add(key: string): void;
}

export function openKeyFile(accountId: string): KeyFile {
  const path = join(dirname(loginPath()), `master-keys-${accountId}.txt`);
  const text = existsSync(path) ? readFileSync(path, "utf8") : "";
  const keys = text.split("\n").flatMap((line) => line.trim() || []);
  return {
    path,
    keys,
    add(key) {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      appendFileSync(path, `${text && !text.endsWith("\n") ? "\n" : ""}${key}\n`, { mode: 0o600, flush: true });
      keys.push(key);
    },
  };
}
