// Installs the package in each way that a user can, and uses it. It needs the npm registry, so `npm test` leaves it out.
// Arguments, such as `git-global tarball-local`, choose among the four ways.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { startPushService } from "../../packages/sandbox/src/push-service/service.ts";
import { ROOT } from "../../scripts/build/parts.ts";

const scratch = mkdtempSync(join(tmpdir(), "shirase-install-"));
const push = await startPushService();

const bareEnv = (home: string) => ({ PATH: process.env.PATH, HOME: home, WRANGLER_SEND_METRICS: "false" });

async function run(cwd: string, [program, ...args]: string[], env = process.env): Promise<string> {
  return (await promisify(execFile)(program, args, { cwd, env, timeout: 600_000 })).stdout;
}

async function tarball(): Promise<string> {
  const [{ filename }] = JSON.parse(await run(ROOT, ["npm", "pack", "--json", "--pack-destination", scratch]));
  return join(scratch, filename);
}

/** A repository of the files as they are now, committed or not. */
async function gitUrl(): Promise<string> {
  const repository = join(scratch, "repository");
  const files = await run(ROOT, ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  for (const file of files.split("\0").filter((file) => file && existsSync(join(ROOT, file)))) {
    cpSync(join(ROOT, file), join(repository, file));
  }
  const git = ["git", "-c", "user.name=Check", "-c", "user.email=check@example.com", "-c", "commit.gpgsign=false"];
  for (const args of [["init"], ["add", "."], ["commit", "-m", "Snapshot"]]) await run(repository, [...git, ...args]);
  return `git+${pathToFileURL(repository)}`;
}

async function install(folder: string, source: string, global: boolean): Promise<string> {
  mkdirSync(folder);
  writeFileSync(join(folder, "package.json"), "{}");
  const where = global ? ["--global", "--prefix", folder] : [];
  await run(folder, ["npm", "install", "--no-audit", "--no-fund", "--prefer-offline", ...where, source]);
  return join(folder, global ? "bin" : "node_modules/.bin", "shirase");
}

async function use(folder: string, shirase: string): Promise<void> {
  const env = bareEnv(folder);
  const flags = ["--port", "0", "--json", "--var", `EXTRA_PUSH_ORIGINS=${push.url}`];
  const dev = spawn(shirase, ["dev", ...flags], { cwd: folder, env, timeout: 300_000 });
  const ended = once(dev, "close");
  let log = "";
  dev.stderr.on("data", (text) => {
    log += text;
  });
  try {
    const [ready] = await Promise.race([once(createInterface({ input: dev.stdout }), "line"), ended]);
    assert.equal(typeof ready, "string", `shirase dev ended:\n${log}`);
    const { url, keys } = JSON.parse(ready);

    const [, script] = /<script[^>]* src="([^"]+)"/.exec(await (await fetch(url)).text()) ?? [];
    assert.match((await fetch(url + script)).headers.get("content-type") ?? "", /javascript/, "The dashboard's script");

    const headers = { authorization: `Bearer ${keys.subscribe}` };
    const { publicKey } = await (await fetch(`${url}/api/v1/vapid-public-key`, { headers })).json();
    const device = push.addDevice(publicKey);
    await fetch(`${url}/api/v1/subscriptions`, { method: "POST", headers, body: JSON.stringify(device.subscription) });
    const connected = { ...env, SHIRASE_URL: url, SHIRASE_API_KEY: keys.full };
    await run(folder, [shirase, "send", "--title", "Installed", "--body", "It works", "--wait"], connected);
    assert.deepEqual(
      device.messages.map(({ text }) => JSON.parse(text).notification.title),
      ["Installed"],
    );
    await run(folder, [shirase, "doctor"], connected);

    const rule = { time: "09:00", timezone: "America/Vancouver", from: "2026-12-01T00:00:00Z", count: 1 };
    const request = { method: "POST", headers: { authorization: `Bearer ${keys.full}` }, body: JSON.stringify(rule) };
    const { occurrences } = await (await fetch(`${url}/api/v1/schedules/preview`, request)).json();
    assert.deepEqual(occurrences, ["2026-12-01T16:00:00.000Z"], "The zone rules of the current workerd");
  } finally {
    dev.kill();
    await ended;
  }
}

const started = Date.now();
const wanted = (name: string): boolean => process.argv.length === 2 || process.argv.includes(name);
const results = await Promise.allSettled(
  Object.entries({ tarball, git: gitUrl }).flatMap(([kind, makeSource]) => {
    let source: Promise<string> | undefined;
    return [`${kind}-local`, `${kind}-global`].filter(wanted).map(async (name) => {
      source ??= makeSource();
      const folder = join(scratch, `a ${name} install`);
      const shirase = await install(folder, await source, name.endsWith("global"));
      await use(folder, shirase);
      await run(folder, [shirase, "deploy", "--dry-run"], bareEnv(folder));
      console.log(`The ${name} install works (${Math.round((Date.now() - started) / 1000)} s)`);
    });
  }),
);
await push.stop();
rmSync(scratch, { recursive: true });
assert.equal(results.length, process.argv.length - 2 || 4, "Each name must be tarball- or git-, then local or global.");
for (const result of results) {
  if (result.status === "fulfilled") continue;
  console.error(result.reason);
  process.exitCode = 1;
}
