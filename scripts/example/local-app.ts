import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import type { ApiKey, App, CreatedKey, Scope } from "@shirase/contract/apps";
import { openDataFolder } from "../../packages/sandbox/src/stack/data-folder.ts";
import { cookieOf, isAccepted, memberApi, signIn } from "../../packages/sandbox/src/stack/demo-account.ts";
import { isAlive } from "../../packages/sandbox/src/stack/ports.ts";

/**
 * Gives an example an app of its own on the stack that runs in `data`, as a customer would make one in the dashboard,
 * and resolves to its settings. What exists from an earlier run is kept, and what was deleted is made again.
 */
export async function setUpApp(example: string, siteUrl: string, data: string): Promise<Record<string, string>> {
  const notRunning = new Error(
    `No stack is running on ${data}. Run \`npm start\` in another terminal first. If you gave it --data, give the same here.`,
  );
  if (!existsSync(join(data, "stack.json"))) throw notRunning;
  const { address, owner, password, teamId } = openDataFolder(data).state;
  if (!address || !owner || !isAlive(owner.pid)) throw notRunning;

  const login = await signIn(address, password).catch(() => Promise.reject(notRunning));
  if (login.status !== 200 || login.body.twoFactorRedirect) {
    throw new Error("The demo login did not work. Stop `npm start` and run it again, which restores the login.");
  }
  const asMember = memberApi(address, cookieOf(login));

  const name = `Example: ${example}`;
  const { data: apps } = await asMember<{ data: App[] }>("GET", "/apps?limit=1000");
  const found = apps.find((app) => app.teamId === teamId && app.name === name);
  const { id } = await (found
    ? asMember<App>("PATCH", `/apps/${found.id}`, { siteUrl })
    : asMember<App>("POST", "/apps", { name, siteUrl, teamId }));

  const file = join(data, `example-${example}.env`);
  const last = found && existsSync(file) ? (parseEnv(readFileSync(file, "utf8")) as Record<string, string>) : {};
  const newKey = async (scope: Scope): Promise<string> =>
    (await asMember<CreatedKey>("POST", `/apps/${id}/keys`, { name, scope })).key;
  const lastKey = last.SHIRASE_API_KEY;
  const { data: keys } = await asMember<{ data: ApiKey[] }>("GET", `/apps/${id}/keys`);
  const publicKey = keys.find(({ scope, expiresAt }) => scope === "subscribe_only" && !expiresAt)?.hint;
  const { identitySecret } = await asMember<{ identitySecret: string }>("GET", `/apps/${id}/identity-secret`);
  const settings = {
    SHIRASE_URL: address.url,
    SHIRASE_API_KEY: lastKey && (await isAccepted(address, lastKey)) ? lastKey : await newKey("full"),
    SHIRASE_PUBLIC_KEY: publicKey ?? (await newKey("subscribe_only")),
    SHIRASE_IDENTITY_SECRET: identitySecret,
  };
  const lines = Object.entries(settings).map(([setting, value]) => `${setting}=${value}\n`);
  writeFileSync(file, lines.join(""), { mode: 0o600 });
  return settings;
}
