import { execFile } from "node:child_process";
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { readBackup } from "../../packages/cli/src/deploy/backup-folder.ts";
import { keyId } from "../../packages/cli/src/deploy/master-key.ts";
import { partsOf } from "../../packages/cli/src/deploy/restore-parts.ts";
import { type PushService, startPushService } from "../../packages/sandbox/src/push-service/service.ts";
import type { VirtualDevice } from "../../packages/sandbox/src/push-service/virtual-device.ts";
import { bodyOf } from "../../packages/sandbox/src/stack/http.ts";
import { shirase } from "../support/cli.ts";
import { startCloudflare } from "../support/cloudflare/api.ts";
import { splitAsD1Does } from "../support/cloudflare/statements.ts";
import { type Computer, offlineComputer } from "../support/offline.ts";
import { startTestStack, type TestStack } from "../support/stack.ts";

const WAIT = { timeout: 30_000 };
const SLOW = { timeout: 180_000 };
/** Longer than D1's longest statement, and full of what a careless cut or splitter would break. */
const LONG_TEXT = "it's 知らせ 🔔;\u2028END;\n-- ''".repeat(12_000);

let computer: Computer;
let push: PushService;
let original: TestStack;
let reached: VirtualDevice;
let waiting: VirtualDevice;
let before: object;
const at = (path: string) => join(computer.home, path);
const titles = (device) => device.messages.map(({ text }) => JSON.parse(text).notification.title);
const options = (data: string) => ({
  data: at(`${data}/v3`),
  vars: { EXTRA_PUSH_ORIGINS: push.url, STALL_AFTER: "0.1" },
});

async function wrangler(...args: string[]) {
  const env = {
    ...computer.env,
    // Wrangler's own workerd is older than the stack's, and cannot open its files.
    MINIFLARE_WORKERD_PATH: process.env.MINIFLARE_WORKERD_PATH,
    WRANGLER_SEND_METRICS: "false",
    WRANGLER_HIDE_BANNER: "true",
    CLOUDFLARE_CF_FETCH_ENABLED: "false",
  };
  const program = resolve("node_modules/wrangler/wrangler-dist/cli.js");
  await promisify(execFile)(process.execPath, [program, ...args], { cwd: computer.home, env });
  expect(computer.refused()).toBe("");
}

async function prepared(name: string) {
  const [file] = await readBackup(at(name));
  let sql = "";
  for await (const part of partsOf(file)) sql += part.sql;
  return sql;
}

async function subscribe(stack, userId: string) {
  const device = push.addDevice(stack.vapidPublicKey);
  const { id } = bodyOf(await stack.api("POST", "/subscriptions", { ...device.subscription, userId }));
  return { ...device, id };
}

async function snapshot(db) {
  const queries = {
    schema: "SELECT type, name, sql FROM sqlite_master WHERE name NOT GLOB '_cf_*' ORDER BY name",
    audience: "SELECT * FROM audienceCounts",
    days: "SELECT * FROM dailyCounts WHERE metric = 'subscribers'",
    users: "SELECT id, unread, (SELECT userCount FROM apps) AS userCount FROM users ORDER BY id",
    long: "SELECT value FROM oneTimeTokens WHERE id = 'long'",
  };
  const answers = await db.batch(Object.values(queries).map((query) => db.prepare(query)));
  return Object.fromEntries(Object.keys(queries).map((name, index) => [name, answers[index].results]));
}

// A stack is stopped with a send half delivered, and Wrangler exports its database.
beforeAll(async () => {
  computer = offlineComputer();
  push = await startPushService({ port: 0 });
  original = await startTestStack(options(".wrangler/state"));
  try {
    [reached, waiting] = [await subscribe(original, "ann"), await subscribe(original, "ben")];
    waiting.answerAlways({ status: 429, headers: { "Retry-After": "1" } });
    const { id } = bodyOf(await original.api("POST", "/notify", { title: "Before", body: "The backup", inbox: true }));
    const sent = async () => (await original.api("GET", `/notifications/${id}`)).body.counts.sent;
    await vi.waitUntil(async () => (await sent()) === 1, WAIT);

    const db = await original.db();
    const insert =
      "INSERT INTO oneTimeTokens (id, identifier, value, expiresAt, createdAt, updatedAt) VALUES ('long', 'long', ?, 4e12, 0, 0)";
    await db.prepare(insert).bind(LONG_TEXT).run();
    await vi.waitUntil(async () => (await snapshot(db)).users.every(({ unread }) => unread === 1), WAIT);
    before = await snapshot(db);
  } finally {
    await original.stop();
  }
  copyFileSync("wrangler.toml", at("wrangler.toml"));
  await wrangler("d1", "export", "shirase", "--local", "--output=backup.sql");
  return () => Promise.all([push.stop(), computer.discard()]);
}, SLOW.timeout);

test("a restored stack finishes the send in flight, repeats nothing, and goes on counting", SLOW, async () => {
  writeFileSync(at("prepared.sql"), `${await prepared("backup.sql")}DROP TABLE restoredParts;`);
  await wrangler("d1", "execute", "shirase", "--local", "--persist-to=restored", "--file=prepared.sql");
  copyFileSync(at(".wrangler/state/v3/stack.json"), at("restored/v3/stack.json"));
  const stack = await startTestStack(options("restored"));
  onTestFinished(() => stack.stop());
  expect(await snapshot(await stack.db())).toEqual(before);
  expect(stack.keys).toEqual(original.keys);

  waiting.answerAlways();
  await expect.poll(() => stack.tick().then(() => titles(waiting)), { ...WAIT, interval: 300 }).toEqual(["Before"]);

  const newcomer = await subscribe(stack, "cat");
  expect(newcomer.id).toBe("sub_100000003");
  await stack.api("POST", "/notify", { title: "After", body: "The restore", inbox: true });
  await expect
    .poll(() => [reached, waiting, newcomer].map(titles), WAIT)
    .toEqual([["Before", "After"], ["Before", "After"], ["After"]]);
  expect((await stack.api("GET", "/stats")).body.activeSubscribers).toBe(3);
  await expect
    .poll(
      async () => (await snapshot(await stack.db())).users.map(({ unread, userCount }) => [unread, userCount]),
      WAIT,
    )
    .toEqual([
      [2, 3],
      [2, 3],
      [1, 3],
    ]);
});

describe("with real Wrangler and a stand-in for Cloudflare", () => {
  let cloudflare: Awaited<ReturnType<typeof startCloudflare>>;
  beforeAll(async () => {
    cloudflare = await startCloudflare();
    return cloudflare.stop;
  });

  async function run(args: string[], { env = {}, losing = undefined } = {}) {
    Object.assign(cloudflare, { losing, writes: [] });
    const ran = await shirase(args, { env: { ...computer.env, ...cloudflare.env, ...env }, cwd: computer.home });
    expect([cloudflare.unknown, computer.refused()]).toEqual([[], ""]);
    return ran;
  }
  const idOf = (name: string) => cloudflare.account.databases.find((each) => each.name === name).uuid;
  const snapshotOf = async (name: string) => snapshot(await cloudflare.database(idOf(name)));
  const imports = () => cloudflare.writes.filter((call) => call.endsWith("/import"));
  const boundIds = () =>
    cloudflare.account.workers["shirase-api"].metadata.bindings.flatMap(({ type, id }) => (type === "d1" ? id : []));

  /** Deploy --restore fills a new database on an empty account, and wants the backup's master key. */
  async function restoreExport() {
    const args = ["deploy", "--restore=backup.sql", "--database=second", "--databases=2"];
    args.push(`--var=PUBLIC_URL=${cloudflare.url}`);
    const { masterKey } = original.folder.state;
    expect((await run(args)).stderr).toContain(`needs the master key with the id ${keyId(masterKey)}`);

    const { code, stderr } = await run(args, { env: { SHIRASE_MASTER_KEY: masterKey } });
    expect(code, stderr).toBe(0);
    expect(stderr).not.toContain("Restoring");
    expect(await snapshotOf("second")).toEqual(before);
    expect(boundIds()).toEqual(["second", "second-db2"].map(idOf));
  }

  /** A backup holds every database, and its restore goes on after a lost response. */
  async function backUpAndRestore() {
    await cloudflare.execute(idOf("second-db2"), "INSERT INTO audienceCounts VALUES ('app_x', '', 'google', 7)");
    expect(await run(["backup", "monday", "--json"])).toMatchObject({
      code: 0,
      stdout: '{"folder":"monday","databases":2}\n',
    });
    expect(readdirSync(at("monday"))).toEqual(["backup.json", "database-1.sql", "database-2.sql"]);
    expect((await run(["backup", "monday"])).stderr).toContain("Name a new folder for each backup");

    const args = ["deploy", "--restore=monday", "--database=third"];
    const stopped = await run(args, { losing: { test: () => imports().length === 2 } });
    expect(stopped.stderr).toContain("Repeat the command, and the restore goes on from here");
    expect((await run(["deploy", "--database=third"])).stderr).toContain("A restore into third has not finished");
    expect((await run(args.with(1, "--restore=backup.sql"))).stderr).toContain("was filled from another backup");

    const { code, stderr } = await run(args);
    expect(code, stderr).toBe(0);
    expect(new Set(imports())).toEqual(new Set([`POST /d1/database/${idOf("third")}/import`]));
    expect([await snapshotOf("third"), await snapshotOf("third-db2")]).toEqual([
      before,
      await snapshotOf("second-db2"),
    ]);
    expect(boundIds()).toEqual(["third", "third-db2"].map(idOf));
  }

  /** A folder with a file from another backup, or with no list of its files, is refused. */
  async function refuseSpoiltFolders() {
    copyFileSync(at("backup.sql"), at("monday/database-2.sql"));
    await expect(readBackup(at("monday"))).rejects.toThrow(
      "database-2.sql has been changed, or is from another backup",
    );
    await expect(readBackup(at(".wrangler"))).rejects.toThrow("is not a backup that was finished");
  }

  test("an export is restored, backed up and restored again, and a spoilt backup is refused", {
    timeout: 2 * SLOW.timeout,
  }, async () => {
    await restoreExport();
    await backUpAndRestore();
    await refuseSpoiltFolders();
  });
});

test("an export as it comes has a row that D1 would refuse, and tables before their parents", () => {
  const sql = readFileSync(at("backup.sql"), "utf8");
  expect(() => splitAsD1Does(sql)).toThrow("statement too long");
  expect(sql.indexOf('INSERT INTO "credentials"')).toBeLessThan(sql.indexOf("CREATE TABLE `members`"));
});

test("a backup saved with CRLF and a byte-order mark gives the same import", async () => {
  writeFileSync(at("windows.sql"), `\uFEFF${readFileSync(at("backup.sql"), "utf8").replaceAll("\n", "\r\n")}`);
  expect((await prepared("windows.sql")) === (await prepared("backup.sql"))).toBe(true);
});

test.each([
  ["cut in its rows", (sql) => sql.slice(0, sql.indexOf("DELETE FROM sqlite_sequence")), "is cut short"],
  ["of rows alone", (sql) => sql.match(/^INSERT INTO ".*$/gm).join("\n"), "is not a whole export"],
  ["of the schema alone", (sql) => sql.replace(/^INSERT INTO ".*\n/gm, ""), "is not a whole export"],
])("a backup %s is refused", async (_, spoil, cause) => {
  writeFileSync(at("spoilt.sql"), spoil(readFileSync(at("backup.sql"), "utf8")));
  await expect(readBackup(at("spoilt.sql"))).rejects.toThrow(cause);
});
