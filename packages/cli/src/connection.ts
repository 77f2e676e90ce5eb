import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";

export interface Connection {
  /** An origin, without a closing slash. */
  url: string;
  apiKey: string;
}

export function loginPath(): string {
  return join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "shirase", "login.json");
}

/** The environment comes first. A stored key is only ever sent to the URL that it was stored with. */
export function findConnection(): Partial<Connection> {
  const url = process.env.SHIRASE_URL?.trim() ? originOf(process.env.SHIRASE_URL) : undefined;
  const apiKey = process.env.SHIRASE_API_KEY?.trim() || undefined;
  if (url && apiKey) return { url, apiKey };
  const stored = readLogin();
  return url && url !== stored?.url ? { url } : { url: stored?.url, apiKey: apiKey ?? stored?.apiKey };
}

export function requireConnection(): Connection {
  const { url, apiKey } = findConnection();
  if (url && apiKey) return { url, apiKey };
  const missing = [url ? [] : "SHIRASE_URL", apiKey ? [] : "SHIRASE_API_KEY"].flat().join(" and ");
  throw new Error(`Not logged in${url ? ` to ${url}` : ""}. Run \`shirase login\`, or set ${missing}.`);
}

/** Takes an address as people paste it: without a scheme, or with the path of a dashboard page. */
export function webUrl(typed: string): URL {
  const text = typed.trim();
  const scheme = /^(localhost|127\.0\.0\.1|\[::1\])([:/]|$)/i.test(text) ? "http" : "https";
  const address = text.includes("://") ? text : `${scheme}://${text}`;
  if (!URL.canParse(address) || !/^https?:/i.test(address)) {
    throw new Error(`"${text}" is not a web address. Give one such as https://push.example.com.`);
  }
  return new URL(address);
}

export function originOf(typed: string): string {
  return webUrl(typed).origin;
}

/** Written aside and moved in, so that the file is the owner's alone whatever stood there before. */
export function saveLogin(connection: Connection): void {
  const path = loginPath();
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const draft = `${path}.${process.pid}`;
  writeFileSync(draft, `${JSON.stringify(connection, null, 2)}\n`, { mode: 0o600, flag: "wx" });
  renameSync(draft, path);
}

export function forgetLogin(): void {
  rmSync(loginPath(), { force: true });
}

function readLogin(): Connection | undefined {
  const path = loginPath();
  if (!existsSync(path)) return undefined;
  const text = readFileSync(path, "utf8");
  try {
    const { url, apiKey } = JSON.parse(text) as Connection;
    return { url: originOf(url), apiKey: apiKey.trim() };
  } catch {
    // The parser's own message would quote the key.
    throw new Error(`${path} is damaged. Run \`shirase login\` to write it again.`);
  }
}
