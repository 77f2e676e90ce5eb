import { generateKeyPairSync } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { afterAll, beforeAll, expect, test } from "vitest";
import { importFile } from "../../packages/migrate/src/import.ts";
import { shirase } from "../support/cli.ts";
import { newCustomer } from "../support/customer.ts";
import { startTestStack, type TestStack } from "../support/stack.ts";

const PATIENT = { timeout: 30_000 };
const SAMPLES = join(import.meta.dirname, "../../packages/migrate/samples");
const folder = mkdtempSync(join(tmpdir(), "shirase-migrate-"));
let [first, second]: TestStack[] = [];

beforeAll(async () => {
  first = await startTestStack();
  second = await startTestStack({ plan: "free", vars: { EXTRA_PUSH_ORIGINS: first.push.url } });
});
afterAll(async () => {
  await Promise.all([first?.stop(), second?.stop()]);
  rmSync(folder, { recursive: true });
});

const cli = (stack: TestStack, ...args: string[]) =>
  shirase(args, { cwd: folder, env: { SHIRASE_URL: stack.url, SHIRASE_API_KEY: stack.keys.full } });
const apiOf = (stack: TestStack) => async (method, path, body?) => {
  const reply = await stack.api(method, path, body);
  expect(reply.status, JSON.stringify(reply.body)).toBeLessThan(300);
  return reply.body;
};
const save = (name: string, content) => writeFileSync(join(folder, name), content);
const heard = (device) => device.messages.map(({ text }) => JSON.parse(text));
const activeIn = async (stack: TestStack) => (await apiOf(stack)("GET", "/stats")).activeSubscribers;

/** A OneSignal export is checked, imported once, and reached with its old key, which may come after it. */
async function importFromOneSignal() {
  const pair = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const publicKey = pair.publicKey.export({ type: "spki", format: "der" }).subarray(-65).toString("base64url");
  const [stays, left] = [first.push.addDevice(publicKey), first.push.addDevice(publicKey)];
  const line = ({ endpoint, keys }, invalid, user) => [endpoint, invalid, user, keys.auth, keys.p256dh].join(";");
  const lines = [
    "Identifier;Invalid_Identifier;external_user_id;web_auth;web_p256",
    line(stays.subscription, "f", "earlier"),
    line({ ...stays.subscription, endpoint: "https://permanently-removed.invalid/x" }, "f", ""),
    line(left.subscription, "t", ""),
    "reader@example.com;f;;;",
    line(left.subscription, "f", ""),
    line(stays.subscription, "f", "007"),
  ];
  save("onesignal.csv.gz", gzipSync(lines.join("\r\n")));
  const counts = { rows: 6, created: 2, updated: 0, unchanged: 0, skipped: 3, rejected: 1 };

  const dry = await cli(first, "import", "onesignal.csv.gz", "--dry-run", "--json");
  expect(JSON.parse(dry.stdout)).toMatchObject({ source: "OneSignal", ...counts, needsKey: true });
  expect(await activeIn(first)).toBe(0);
  const real = await cli(first, "import", "onesignal.csv.gz");
  expect(real).toMatchObject({ code: 2, stdout: expect.stringMatching(/created +2\n.*skipped +3\n +rejected +1/s) });
  expect(real.stderr).toMatch(/Rejected line 3: endpoint: must be .*shirase vapid import/s);

  save("key.der", pair.privateKey.export({ type: "sec1", format: "der" }));
  expect((await cli(first, "vapid", "import", "key.der")).stdout).toContain(publicKey);
  const again = await cli(first, "import", "onesignal.csv.gz", "--json");
  expect(JSON.parse(again.stdout)).toMatchObject({ ...counts, created: 0, unchanged: 2, needsKey: false });

  expect(await apiOf(first)("POST", "/notify", { title: "Moved", body: "In" })).toMatchObject({ queued: 1 });
  await expect.poll(() => heard(stays), PATIENT).toMatchObject([{ title: "Moved", alert: "In" }]);
  expect(left.requests).toEqual([]);
  return stays;
}

/** An export imports into another Shirase with nothing lost, and its devices are reached from there. */
async function moveToSecond(imported) {
  const api = apiOf(first);
  const formula = '=HYPERLINK("x"), 京';
  const user = `/users/${encodeURIComponent(formula)}`;
  await api("POST", "/vapid-key/rotate");
  const preferences = { categories: { offers: false }, quietHours: { start: "03:00", end: "03:01" } };
  const replaced = await first.subscribe({ deviceId: "-laptop", preferences });
  const own = await first.subscribe({
    deviceId: "-laptop",
    userId: formula,
    tags: ["@a,b"],
    topics: ["'news"],
    timezone: "Asia/Tokyo",
    locale: "ja",
    preferences: { categories: null, quietHours: null },
  });
  await api("POST", "/subscriptions", { expoToken: "ExponentPushToken[a]", userId: formula, timezone: "Asia/Dubai" });
  await api("DELETE", "/subscriptions", { expoToken: "ExponentPushToken[a]" });
  await api("PUT", user, { tags: ["+vip"], preferences: { categories: { news: false } } });
  const rule = { time: "04:00", days: ["sun"], payload: { title: "-1", body: 'Two\r\n"lines"', data: { n: [1] } } };
  await api("PUT", `${user}/reminders/lunch`, rule);
  await api("PUT", "/feeds/blog", { url: "blog.example.com", maxPerDay: 3, enabled: false });
  await api("PUT", "/schedules/weekly", { ...rule, to: { topics: ["nobody"] } });

  expect((await cli(first, "export", "all.csv")).stdout).toContain(
    "5 subscriptions, 2 users, 1 feed, 1 schedule and 3 VAPID",
  );
  expect(statSync(join(folder, "all.csv")).mode & 0o777).toBe(0o600);
  expect(readFileSync(join(folder, "all.csv"), "utf8")).toContain(`"'=HYPERLINK(""x""), 京"`);
  const report = async (...args) => JSON.parse((await cli(second, "import", ...args, "--json")).stdout);
  const created = { source: "Shirase", rows: 12, created: 12 };
  expect(await report("all.csv", "--dry-run")).toMatchObject(created);
  expect(await report("all.csv")).toMatchObject(created);

  const [before, after] = await Promise.all([cli(first, "export"), cli(second, "export")]);
  // The first line is the key that the second app was made with.
  expect(after.stdout.split("\n").slice(1)).toEqual(before.stdout.split("\n"));
  const reminders = await api("GET", `${user}/reminders`);
  expect(await apiOf(second)("GET", `${user}/reminders`)).toEqual(reminders);
  expect(reminders.data).toMatchObject([rule]);
  save("all.jsonl", before.stdout);
  expect(await report("all.jsonl")).toMatchObject({ unchanged: 12 });

  await apiOf(second)("POST", "/notify", { title: "Tagged", body: "b", to: { tags: { all: ["+vip", "@a,b"] } } });
  await apiOf(second)("POST", "/notify", { title: "By id", body: "b", to: { userIds: ["007"] } });
  await expect.poll(() => heard(own), PATIENT).toMatchObject([{ notification: { title: "Tagged" } }]);
  await expect.poll(() => heard(imported).at(-1), PATIENT).toMatchObject({ title: "By id", alert: "b" });
  expect(replaced.requests).toEqual([]);
}

/** Exported keys import again, `-` is stdout, and a missing folder is named. */
async function moveKeysAgain() {
  const { stdout: keys } = await cli(first, "vapid", "export");
  save("keys.jsonl", keys);
  expect(JSON.parse((await cli(second, "import", "keys.jsonl", "--json")).stdout)).toMatchObject({ unchanged: 3 });
  expect((await cli(first, "export", "-")).stdout).toContain(keys);
  expect((await cli(first, "export", "no/all.csv")).stderr).toContain("no/all.csv cannot be written (ENOENT");
}

test("an audience moves in from OneSignal, and on to another Shirase", { timeout: 240_000 }, async () => {
  const imported = await importFromOneSignal();
  await moveToSecond(imported);
  await moveKeysAgain();
});

test("a file over the plan's limit stores nothing, and one that just fits can be interrupted and run again", async () => {
  const free = await newCustomer(second, "free");
  await free.subscribe();
  const { keys } = (await free.subscribe()).subscription;
  const used = await activeIn(free);
  const rowsOf = (active: number) =>
    Array.from({ length: active + 200 }, (_, n) => {
      const row = { endpoint: `${first.push.url}/many/${n}`, keys, active: n >= 200 };
      return `${JSON.stringify(row)}\n`;
    });
  save("over.jsonl", rowsOf(1001 - used).join(""));
  const over = await cli(free, "import", "over.jsonl");
  expect(over).toMatchObject({ code: 1, stderr: expect.stringContaining(`add ${1001 - used} active subscribers`) });
  expect(await activeIn(free)).toBe(used);

  const file = new Blob(rowsOf(1000 - used));
  const interruption = new AbortController();
  const onProgress = ({ step }) => step === "importing" && interruption.abort();
  await expect(importFile(apiOf(free), file, { signal: interruption.signal, onProgress })).rejects.toThrow("abort");
  expect(await importFile(apiOf(free), file)).toMatchObject({ unchanged: 1000, created: 200 - used, rejected: 0 });
  expect(await activeIn(free)).toBe(1000);

  const rest = await importFile(apiOf(free), new Blob(rowsOf(1001 - used)), { upToLimit: true });
  expect(rest.rejectedRows).toEqual([{ line: 1201 - used, reason: expect.stringContaining("limit") }]);
});

test("Laravel's User 7 and Admin 7 stay two people", async () => {
  const customer = await newCustomer(first);
  await importFile(apiOf(customer), new Blob([readFileSync(join(SAMPLES, "laravel.csv"))]));
  const { data } = await apiOf(customer)("GET", "/subscriptions?limit=2");
  expect(data.map(({ userId }) => userId)).toEqual(["Admin:7", "7"]);
});
