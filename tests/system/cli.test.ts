import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { BINARY, shirase } from "../support/cli.ts";
import { newCustomer } from "../support/customer.ts";
import { startTestStack, type TestStack } from "../support/stack.ts";

let stack: TestStack;
let env: Record<string, string>;
beforeAll(async () => {
  stack = await startTestStack({ vars: { RETRY_DELAYS: "0,0,0" } });
  env = { SHIRASE_URL: stack.url, SHIRASE_API_KEY: stack.keys.full };
  return () => stack.stop();
});

const run = (...args: string[]) => shirase(args, { env });
const send = (...args: string[]) => run("send", "--title", "Hello", "--body", "World", ...args);
const received = (device) => device.messages.map(({ text }) => JSON.parse(text).notification);
const latestId = async (app = stack) => (await app.api("GET", "/notifications?limit=1")).body.data[0]?.id;
const saying = (text: string) => expect.stringContaining(text);

async function json(...args: string[]) {
  const { code, stdout, stderr } = await run(...args, "--json");
  expect(code, stderr).toBe(0);
  return JSON.parse(stdout);
}

describe("send", () => {
  test("with no audience it reaches everyone, and --wait returns once it has", async () => {
    const own = await newCustomer(stack);
    const devices = [await own.subscribe(), await own.subscribe()];
    const flags = ["--wait", "--url", "/orders/7", "--data", '{"n":7}', "--extra", '{"tag":"o7"}', "--ttl", "90"];
    const ran = await shirase(["send", "--title", "Hello", "--body", "World", ...flags], {
      env: { ...env, SHIRASE_API_KEY: own.keys.full },
    });
    expect(ran).toEqual({ code: 0, stdout: saying("2 sent"), stderr: saying(`Accepted ${await latestId(own)}`) });
    const content = { title: "Hello", body: "World", navigate: `${stack.url}/orders/7`, tag: "o7" };
    expect(devices.map(received)).toMatchObject([[content], [content]]);
    expect(devices[0].messages[0].text).toContain('{"n":7}');
    expect(Number(devices[0].messages[0].headers.ttl)).toBeLessThanOrEqual(90);
  });

  test("each audience flag selects just its devices", async () => {
    const devices = {
      a: await stack.subscribe({ userId: "a", tags: ["red", "big"], topics: ["news"], locale: "ja" }),
      b: await stack.subscribe({ userId: "b", tags: ["red"], topics: ["news"], locale: "en" }),
      c: await stack.subscribe({ userId: "c", tags: ["blue", "big"] }),
    };
    const audiences = {
      "--user a --user c": "ac",
      "--tag red --tag big": "a",
      "--any-tag red --any-tag blue --not-tag big": "b",
      "--topic news --except-user a": "b",
      "--topic news --locale ja": "a",
      [`--endpoint ${devices.c.endpoint}`]: "c",
    };
    const reached = {};
    for (const flags of Object.keys(audiences)) {
      const { id, counts } = await json("send", "--title", "T", "--body", "B", "--wait", ...flags.split(" "));
      const names = Object.keys(devices).filter((name) => received(devices[name]).some(({ tag }) => tag === id));
      expect(counts.targeted).toBe(names.length);
      reached[flags] = names.join("");
    }
    expect(reached).toEqual(audiences);
  });

  test.each([
    [["--users", "a"], "Did you mean --user?"],
    [["user", "a"], "too many arguments"],
    [["—user", "a"], "too many arguments"],
    [["--", "--user", "a"], "too many arguments"],
    [["--user"], "argument missing"],
    [["--user", ""], "It is empty"],
    [["--topic="], "It is empty"],
    [["--tag", " "], "It is empty"],
    [["--endpoint", ""], "It is empty"],
    [["--except-user", ""], "It is empty"],
    [["--except-user", "--wait"], "That is a flag"],
    [["--category", "--user=a"], "That is a flag"],
    [["--user", "a", "--endpoint", "https://fcm.googleapis.com/a"], "cannot be used with endpoint"],
    [["--extra", '{"too":{"userIds":["a"]}}'], "too"],
    [["--extra", '{"to":null}'], "cannot set to"],
    [["--in", "30"], "such as 30m"],
    [["--in", "1h", "--at", "2027-01-05T09:00Z"], "cannot be used with"],
    [["--at", ""], "It is empty"],
    [["--at", "tomorrow"], "ISO 8601"],
  ])("%j is refused, and nothing is sent", async (flags, message) => {
    const before = await latestId();
    expect(await send(...flags)).toEqual({ code: 1, stdout: "", stderr: saying(message) });
    expect(await latestId()).toBe(before);
  });

  test("--dry-run only counts, and a repeated --idempotency-key sends once", async () => {
    const device = await stack.subscribe({ userId: "once" });
    expect((await send("--user", "once", "--dry-run")).stdout).toContain("has 1 device.");
    for (const _ of [1, 2]) expect((await send("--user", "once", "--idempotency-key", "k", "--wait")).code).toBe(0);
    expect(device.messages).toHaveLength(1);
  });

  test("reaching nobody is a bad outcome, but a device that is gone beside one that is reached is not", async () => {
    const nobody = await send("--user", "a,b", "--wait");
    expect(nobody).toMatchObject({ code: 2, stderr: expect.stringMatching(/Repeat the flag.*reached nobody/s) });
    expect((await send("--user", "deviceless", "--inbox", "--wait")).code).toBe(0);
    (await stack.subscribe({ userId: "two" })).unsubscribe();
    await stack.subscribe({ userId: "two" });
    expect(await send("--user", "two", "--wait")).toMatchObject({ code: 0, stdout: saying("1 sent, 1 gone") });
  });

  test("a scheduled send outlasts the wait, is listed, and can be canceled", async () => {
    const day = new Date(Date.now() + 3 * 86_400_000).toISOString().slice(0, 10);
    await stack.subscribe({ userId: "patient" });
    expect((await send("--user", "patient", "--in", "48h")).stdout).toMatch(/^Scheduled ntf_\w+ for 1 device.\n$/);
    const { sendAt, createdAt, sentBy } = await json("status", await latestId());
    expect((Date.parse(sendAt) - Date.parse(createdAt)) / 3_600_000).toBeCloseTo(48, 1);

    const ran = await send("--user", "patient", "--at", `${day}T09:00+09:00`, "--wait", "--timeout", "1");
    expect(ran).toMatchObject({ code: 3, stdout: saying(`${day} 00:00:00Z`) });
    expect(ran.stdout).toMatch(new RegExp(`^Sent by +${sentBy.id}$`, "m"));
    const id = await latestId();
    expect((await run("status", "--limit", "1")).stdout).toMatch(new RegExp(`^ID .*\n${id} .* scheduled .* Hello\n$`));
    expect((await run("cancel", id)).stdout).toContain("Canceled");
    expect(await run("status", id, "--wait")).toMatchObject({ code: 2, stderr: saying("It was canceled") });
  });
});

test("a failed push is explained, traced, and delivered by replaying its dead letter", async () => {
  const device = await stack.subscribe({ userId: "unlucky" });
  device.answerAlways({ status: 503 });
  const why = expect.stringMatching(/failed: The push service had a fault.*\n.*replay the dead letter/);
  expect(await send("--user", "unlucky", "--wait")).toMatchObject({ code: 2, stdout: why });
  expect(await run("trace", "--device", device.endpoint)).toMatchObject({ code: 0, stdout: why });

  const [letter] = (await json("dead-letters")).data;
  expect((await run("dead-letters")).stdout).toContain(letter.id);
  expect(await run("dead-letters", "replay", "dead_unknown")).toMatchObject({ code: 1, stderr: saying("NOT_FOUND") });
  device.answerAlways();
  expect((await run("dead-letters", "replay", "--all")).stdout).toContain(`Replayed ${letter.id}: 1 device`);
  expect((await json("status", letter.notificationId, "--wait")).counts).toMatchObject({ sent: 1, failed: 0 });
  expect(device.messages).toHaveLength(1);
});

test("trace also explains what left no delivery", async () => {
  for (const userId of ["picky", "bystander"]) await stack.subscribe({ userId });
  await stack.api("PUT", "/users/picky", { preferences: { categories: { ads: false } } });
  await send("--user", "picky", "--category", "ads", "--wait");
  const id = await latestId();
  expect(await json("trace", "--user", "picky", "--notification", id)).toMatchObject({
    deliveries: [{ notificationId: id, outcome: "skipped", code: "category_off" }],
    findings: ["picky has turned off: ads."],
  });

  const findings = async (user: string) => (await json("trace", "--user", user, "--notification", id)).findings.join();
  await stack.subscribe({ userId: "late" });
  await stack.api("PUT", "/users/unsubscribed", {});
  expect(await findings("late")).toContain("subscribed after");
  expect(await findings("bystander")).toContain("was for: 1 user");
  expect(await findings("unsubscribed")).toContain("no active device. The person has to subscribe");
  await send("--user", "unsubscribed", "--wait");
  expect((await run("trace", "--user", "unsubscribed")).stdout).toMatch(
    /no_push +no_device.*They had no active device/s,
  );
  expect(await run("trace", "--user", "Picky")).toMatchObject({ code: 1, stderr: saying('no user "Picky"') });

  const weak = await shirase(["trace", "--user", "picky"], { env: { ...env, SHIRASE_API_KEY: stack.keys.notify } });
  expect(weak.stdout).toMatch(/needs a full key.*turned this category off/s);
});

test("users' text cannot steer the terminal, stays whole in JSON, and keeps columns straight", async () => {
  const title = "\x1b]0;x\x07\r\x9b\u202e\nfake";
  await stack.api("POST", "/notify", { title, body: "B", to: { userIds: ["nobody"] } });
  expect((await run("status", "--limit", "1")).stdout).toMatch(/ {2}\\u001b\]0;x\\u0007\\u000d\\u009b\\u202e fake\n$/);
  const { stdout } = await run("status", await latestId(), "--json");
  expect(stdout).toMatch(/^[ -~]+\n$/);
  expect(JSON.parse(stdout).title).toBe(title);

  for (const userId of ["知らせ", "sixsix"]) await stack.subscribe({ userId, tags: ["wide"] });
  expect((await run("subscribers", "--tag", "wide")).stdout).toMatch(/sixsix {2}wide.*知らせ {2}wide/s);
});

test("subscribers are paged, shown and deleted", async () => {
  const ids = [];
  for (const _ of [1, 2, 3]) ids.unshift((await stack.subscribe({ userId: "many" })).id);
  const list = async (...flags: string[]) =>
    (await json("subscribers", "--user", "many", ...flags)).data.map(({ id }) => id);
  const [, cursor] = /--cursor (\S+)/.exec((await run("subscribers", "--user", "many", "--limit", "2")).stderr);
  expect(await list("--cursor", cursor)).toEqual([ids[2]]);
  expect((await run("subscribers", "show", ids[0])).stdout).toMatch(/userId +many/);
  await json("subscribers", "delete", ids[0]);
  expect(await list("--status", "active", "--all")).toEqual(ids.slice(1));
});

test("a reminder is set, skipped, paused and deleted", async () => {
  const reminders = (...args: string[]) => json("reminders", ...args, "--user", "eater");
  const flags = ["--time", "9:05", "--days", "Friday,", "--timezone", "UTC", "--title", "Lunch", "--body", "Log it"];
  const { nextAt } = await reminders("set", "lunch", ...flags);
  expect((await run("reminders", "--user", "eater")).stdout).toMatch(/lunch +09:05 +fri +UTC .* Lunch/);
  expect(Date.parse((await reminders("skip", "lunch")).nextAt) - Date.parse(nextAt)).toBe(7 * 86_400_000);
  expect((await reminders("unskip", "lunch")).nextAt).toBe(nextAt);
  expect((await reminders("skip", "lunch", "--date", "2100-01-01")).skippedDates).toEqual(["2100-01-01"]);
  expect((await run("reminders", "pause", "lunch", "--user", "eater")).stdout).toContain("lunch is paused.");
  expect((await run("reminders", "--user", "eater")).stdout).toMatch(/UTC +paused/);
  expect((await reminders("resume", "lunch")).nextAt).toBe(nextAt);
  await stack.api("PUT", "/users/eater", { preferences: { quietHours: { start: "09:00", end: "11:00" } } });
  for (const args of [
    ["get", "lunch"],
    ["set", "lunch", ...flags],
  ]) {
    expect((await run("reminders", ...args, "--user", "eater")).stdout).toMatch(/Warning: 09:05 .* quiet hours/);
  }
  expect(await run("reminders", "delete", "lnuch", "--user", "eater")).toMatchObject({ code: 1, stdout: "" });
  await reminders("delete", "lunch");
  expect((await reminders()).data).toEqual([]);
});

test("stats shows the API's figures", async () => {
  for (const userId of ["counted", "uncounted"]) await stack.subscribe({ userId });
  await send("--user", "counted", "--wait");
  const { activeSubscribers, totalSent } = (await stack.api("GET", "/stats")).body;
  expect((await run("stats")).stdout).toMatch(
    new RegExp(`Active subscribers +${activeSubscribers}\n.*Sent +${totalSent}\n`, "s"),
  );
  expect((await run("stats", "--days", "2")).stdout).toMatch(/^DATE.*\n(\d{4}-.*\n){2}\nCOUNT/);
});

test("a key is printed alone, has its scope, and stops working when revoked", async () => {
  const key = (await run("keys", "create", "--name", "Blog")).stdout.trim();
  const using = (name: string) => shirase([name], { env: { ...env, SHIRASE_API_KEY: key } });
  expect((await using("stats")).code).toBe(0);
  expect(await using("keys")).toEqual({ code: 1, stdout: "", stderr: saying("INSUFFICIENT_SCOPE") });
  const [, id] = /^(\S+) +Blog +notify/m.exec((await run("keys")).stdout);
  expect((await run("keys", "revoke", "key_unknown")).code).toBe(1);
  await json("keys", "revoke", id);
  expect((await using("stats")).stderr).toContain("INVALID_API_KEY");
});

test("a member makes an app, whose key then changes it, and no login is left behind", async () => {
  const logins = async () =>
    (await (await stack.miniflare.getKVNamespace("SESSIONS", "shirase-api")).list()).keys.length;
  const before = await logins();
  const as = (password: string, ...args: string[]) =>
    shirase(["apps", ...args, "--email", stack.email], { env: { SHIRASE_URL: stack.url, SHIRASE_PASSWORD: password } });
  const create = ["create", "--name", "Shop", "--site-url", "shop.example.com", "--json"];
  expect(await as("", ...create)).toMatchObject({ code: 1, stderr: saying("Set SHIRASE_PASSWORD") });
  expect(await as("not the password", ...create)).toMatchObject({
    code: 1,
    stderr: saying("The e-mail address or the password is wrong"),
  });
  const { id, keys } = JSON.parse((await as(stack.password, ...create)).stdout);
  expect((await stack.api("GET", "/vapid-public-key", undefined, keys.subscribe)).status).toBe(200);
  expect((await as(stack.password)).stdout).toMatch(/Shop.*Demo|Demo.*Shop/s);
  expect(await logins()).toBe(before);

  const own = { env: { ...env, SHIRASE_API_KEY: keys.full } };
  for (const origin of ["a.example.com", "https://b.example.com/page"]) {
    await shirase(["apps", "update", "--allow-origin", origin], own);
  }
  expect(JSON.parse((await shirase(["apps", "--json"], own)).stdout).data).toMatchObject([
    { id, allowedOrigins: ["https://a.example.com", "https://b.example.com"] },
  ]);
});

test("login keeps a working key for its owner and its URL alone", async () => {
  const XDG_CONFIG_HOME = mkdtempSync(join(tmpdir(), "shirase-login-"));
  onTestFinished(() => rmSync(XDG_CONFIG_HOME, { recursive: true }));
  const file = join(XDG_CONFIG_HOME, "shirase/login.json");
  const login = (input: string) =>
    shirase(["login", "--url", `${new URL(stack.url).host}/apps/`], { env: { XDG_CONFIG_HOME }, input });
  const stats = (more = {}) => shirase(["stats"], { env: { XDG_CONFIG_HOME, ...more } });

  expect(await login("sk_wrong")).toMatchObject({ code: 1, stderr: saying("INVALID_API_KEY") });
  expect(await login(stack.keys.subscribe)).toMatchObject({ code: 1, stderr: saying("public key") });
  expect((await stats()).stderr).toContain("Not logged in");

  expect(await login(`${stack.keys.notify}\r\n`)).toMatchObject({ code: 0, stdout: saying("the app Demo") });
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect((await stats()).code).toBe(0);
  expect((await stats({ SHIRASE_API_KEY: "sk_wrong" })).stderr).toContain("INVALID_API_KEY");
  expect((await stats({ SHIRASE_URL: stack.push.url })).stderr).toContain(`Not logged in to ${stack.push.url}`);

  writeFileSync(file, stack.keys.notify);
  expect((await stats()).stderr).toBe(`error: ${file} is damaged. Run \`shirase login\` to write it again.\n`);
  await shirase(["logout"], { env: { XDG_CONFIG_HOME } });
  expect((await stats()).stderr).toContain("Not logged in");
});

test("the samples in the manual run", async () => {
  const device = await stack.subscribe({ userId: "u_42" });
  const samples = [...readFileSync("docs/cli.md", "utf8").matchAll(/^```sh\n(shirase (?:send|trace).*?)^```$/gms)];
  const script = ['set -e; shirase() { "$0" "$BINARY" "$@"; }', ...samples.map(([, code]) => code)].join("\n");
  const { stdout } = await promisify(execFile)("bash", ["--norc", "-c", script, process.execPath], {
    env: { ...env, BINARY },
  });
  expect(stdout).toContain("User u_42");
  expect(received(device)).toMatchObject([{ title: "Shipped" }]);
});
