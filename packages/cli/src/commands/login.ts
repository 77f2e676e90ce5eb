import { text } from "node:stream/consumers";
import { Shirase } from "@shirase/sdk";
import type { Command } from "commander";
import { ask } from "../ask.ts";
import { command } from "../command.ts";
import { forgetLogin, loginPath, originOf, saveLogin } from "../connection.ts";
import { once } from "../flags.ts";
import { note, show } from "../output.ts";

interface LoginFlags {
  json?: boolean;
  url?: string;
  key?: string;
}

const NO_KEY = "Give a secret key on standard input, with --key, or in SHIRASE_API_KEY.";

export function loginCommand(): Command {
  return command("login", "Store a URL and an API key for the other commands", [
    "login",
    "login --url https://push.example.com --key - < key.txt",
  ])
    .option("--url <url>", "where Shirase is served (default: SHIRASE_URL, or a question)", once)
    .option("--key <key>", "a secret key, or - for standard input (default: SHIRASE_API_KEY, or a question)", once)
    .action(runLogin);
}

async function runLogin(flags: LoginFlags): Promise<void> {
  const { SHIRASE_URL, SHIRASE_API_KEY } = process.env;
  const url = originOf(flags.url || SHIRASE_URL || (await ask("text", "Where is Shirase served?", "Give --url.")));
  // A key in the environment belongs to the URL beside it, and is not offered to another.
  const inherited = SHIRASE_URL && originOf(SHIRASE_URL) !== url ? undefined : SHIRASE_API_KEY;
  const apiKey = (await readKey(flags.key || inherited)).trim();
  if (apiKey === "") throw new Error(NO_KEY);
  if (apiKey.startsWith("pk_"))
    throw new Error("That is a public key, for pages. Give a secret key, which begins sk_.");

  const app = await new Shirase({ url, apiKey, maxRetries: 0 }).apps.current();
  saveLogin({ url, apiKey });
  show(flags, { url, app, path: loginPath() }, ({ path }) => [
    `Logged in to the app ${app.name} at ${url}.`,
    `The key is in ${path}.`,
  ]);
  if ((SHIRASE_URL && originOf(SHIRASE_URL) !== url) || (SHIRASE_API_KEY && SHIRASE_API_KEY.trim() !== apiKey)) {
    note("warning: SHIRASE_URL and SHIRASE_API_KEY come before this login. Unset them to use it.");
  }
}

async function readKey(given: string | undefined): Promise<string> {
  if (given && given !== "-") return given;
  return process.stdin.isTTY ? ask("password", "A secret API key, from the dashboard", NO_KEY) : text(process.stdin);
}

export function logoutCommand(): Command {
  return command("logout", "Forget the stored key", ["logout"]).action((flags: { json?: boolean }) => {
    forgetLogin();
    show(flags, { loggedOut: true }, () => ["No key is stored now. A key works until it is revoked."]);
  });
}
