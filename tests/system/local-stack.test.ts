import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { devCommand } from "../../packages/sandbox/src/dev-command.ts";
import { freePort, listen, portOf } from "../../packages/sandbox/src/loopback.ts";
import { startPushService } from "../../packages/sandbox/src/push-service/service.ts";
import { bearer, call } from "../../packages/sandbox/src/stack/http.ts";
import { npmStart } from "../support/npm-start.ts";
import { startTestStack, type TestStack } from "../support/stack.ts";

const PATIENCE = { timeout: 30_000 };
const scratch = mkdtempSync(join(tmpdir(), "shirase local stack "));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

function start(...flags) {
  const run = npmStart(...flags);
  onTestFinished(() => run.signal("SIGKILL"));
  return run;
}

async function ready(run) {
  const info = JSON.parse((await run.printed(/^.*\n/))[0]);
  const api = (method, path, body) => call(method, `${info.url}/api/v1${path}`, bearer(info.keys.full), body);
  return { info, api };
}

/** Every Node process holds the output open, and workerd holds the port. */
async function expectGone(run, url) {
  await run.ended;
  await expect.poll(() => freePort(portOf(url)), PATIENCE).toBe(portOf(url));
}

describe("npm start", () => {
  test("shows a delivered notification and a request that works, and Ctrl-C leaves no process", async () => {
    const run = start("--port", "0", "--data", join(scratch, "person"));
    await run.printed(/Ctrl-C/);
    expect(run.stdout).toContain('decrypted {"title":"Hello from Shirase","body":"Your stack works."}');

    const [, url, key, json] = /curl (\S+) -H 'Authorization: Bearer (\S+)' .* -d '(.*)'/.exec(run.stdout);
    expect((await call("POST", url, bearer(key), JSON.parse(json))).status).toBe(202);
    await run.printed(/decrypted .*Sent with curl/);
    const [, demoUrl] = /Demo site +(\S+)/.exec(run.stdout);
    expect(await (await fetch(demoUrl)).text()).toContain(`${new URL(url).origin}/shirase.js`);

    run.signal("SIGINT");
    await expectGone(run, url);
  });

  test("after SIGKILL it comes back with the same keys and finishes what it had accepted", async () => {
    const outside = await startPushService();
    onTestFinished(outside.stop);
    const flags = ["--json", "--data", join(scratch, "script"), "--tick", "0.2", "--var", "STALL_AFTER=0.5"];
    flags.push("--var", `EXTRA_PUSH_ORIGINS=${outside.url}`, "--var", "RETRY_DELAYS=2,2,2");

    const first = start(...flags, "--port", "0", "--plan", "free");
    const { info, api } = await ready(first);
    expect(Object.keys(info)).toEqual(["url", "appId", "keys", "identitySecret", "email", "password"]);
    expect((await api("GET", "/stats")).body).toMatchObject({ activeSubscribers: 0, monthlySent: 0 });
    expect((await api("GET", "/stats")).body.usage.plan).toBe("free");
    const device = outside.addDevice((await api("GET", "/vapid-public-key")).body.publicKey);
    expect((await api("POST", "/subscriptions", device.subscription)).status).toBe(201);
    device.answerAlways({ status: 503 });
    const { id } = (await api("POST", "/notify", { title: "Kept", body: "Across a crash" })).body;
    const attempts = async () => (await api("GET", `/notifications/${id}/deliveries`)).body.data[0]?.attempts;
    await expect.poll(attempts, PATIENCE).toBeGreaterThan(0);
    first.signal("SIGKILL");
    await first.ended;
    device.answerAlways();

    const second = start(...flags, "--port", String(portOf(info.url)));
    expect((await ready(second)).info).toEqual(info);
    await expect.poll(() => device.messages.length, PATIENCE).toBe(1);
    expect((await api("GET", "/stats")).body.usage.plan).toBe("pro");

    await expect(startTestStack({ data: join(scratch, "script") })).rejects.toThrow(/Another stack .* is using/);
    second.signal("SIGTERM", "npm");
    await expectGone(second, info.url);
    expect(second.stdout).toBe(`${JSON.stringify(info)}\n`);
  });

  test("a busy port gets a plain message", async () => {
    const other = createServer();
    onTestFinished(() => other.close());
    const port = await listen(other, 0);
    const run = start("--port", String(port), "--data", join(scratch, "busy"));

    expect(await run.ended).toBe(1);
    expect(run.stdout).toBe("");
    expect(run.stderr).toContain(
      `Port ${port} is already in use. Stop what is using it, or choose another with --port.`,
    );
    expect(run.stderr).not.toMatch(/^\s+at /m);
  });

  test.each([
    ["--port", "eighty"],
    ["--port", "65536"],
    ["--plan", "gold"],
    ["--var", "SEND_TIMEOUT"],
    ["--databases", "0"],
    ["--databases", "501"],
    ["--databases", "2.5"],
    ["--tick", "0"],
    ["--data", ""],
  ])("%s %j is refused by name", async (flag, value) => {
    const command = devCommand({ root: scratch })
      .exitOverride()
      .configureOutput({ writeErr: () => {} });

    await expect(command.parseAsync([flag, value], { from: "user" })).rejects.toThrow(new RegExp(`${flag} .* invalid`));
  });
});

describe("a stack that cannot start", () => {
  test("names a bad setting", async () => {
    const starting = startTestStack({ vars: { VAPID_SUBJECT: "mailto:a@localhost" } });

    await expect(starting).rejects.toThrow(/^Bad setting. VAPID_SUBJECT: must name a public domain/);
  });

  test("leaves a damaged state file as it is", async () => {
    const data = mkdtempSync(join(scratch, "damaged"));
    writeFileSync(join(data, "stack.json"), '{"masterKey": "abc');

    await expect(startTestStack({ data })).rejects.toThrow("stack.json cannot be read");
    expect(readFileSync(join(data, "stack.json"), "utf8")).toBe('{"masterKey": "abc');
  });

  test("makes no new master key for an old database", async () => {
    const data = join(scratch, "keyless");
    mkdirSync(join(data, "d1"), { recursive: true });

    await expect(startTestStack({ data })).rejects.toThrow("stack.json is missing");
  });
});

describe("a running stack", () => {
  const options = { data: join(scratch, "running"), vars: { RETRY_DELAYS: "0,0,0" } };
  let stack: TestStack;
  beforeAll(async () => {
    stack = await startTestStack(options);
  });
  afterAll(() => stack?.stop());

  test.each([
    ["/healthz", "json"],
    ["/api/v1/no-such-route", "json"],
    ["/shirase.js", "javascript"],
    ["/shirase-sw.js", "javascript"],
    ["/apps/app_x/compose", "html"],
    ["/_worker.js", "html"],
  ])("serves %s as %s from the one origin", async (path, type) => {
    expect((await call("GET", stack.url + path, {})).headers.get("Content-Type")).toContain(type);
  });

  test("leads a page opened on localhost to the origin on which logging in works", async () => {
    const headers = { Host: `localhost:${portOf(stack.url)}`, "Sec-Fetch-Mode": "navigate" };
    const [response] = await once(get(`${stack.url}/login?next=a`, { headers }), "response");

    expect(response.resume().headers.location).toBe(`${stack.url}/login?next=a`);
  });

  test("answers a huge request with its refusal, not with a reset connection", async () => {
    const huge = { title: "x".repeat(10_000_000), body: "y" };

    for (let round = 0; round < 8; round++) expect((await stack.api("POST", "/notify", huge)).status).toBe(413);
  });

  test("retries three times through the real queues, dead-letters, and replays to that device alone", async () => {
    const [healthy, failing] = [await stack.subscribe({ userId: "ann" }), await stack.subscribe({ userId: "ann" })];
    failing.answerAlways({ status: 503 });
    const { id } = (
      await stack.api("POST", "/notify", { title: "Outage", body: "Soon over", to: { userIds: ["ann"] } })
    ).body;
    const counts = async () => (await stack.api("GET", `/notifications/${id}`)).body.counts;
    const deadLetters = async () => (await stack.api("GET", "/dead-letters")).body.data;

    await expect.poll(deadLetters, PATIENCE).toMatchObject([{ notificationId: id, recipients: 1 }]);
    expect(await counts()).toMatchObject({ sent: 1, failed: 1, pending: 0 });
    expect(failing.requests).toHaveLength(4);

    failing.answerAlways();
    expect((await stack.api("POST", `/dead-letters/${(await deadLetters())[0].id}/replay`)).status).toBe(202);
    await expect.poll(counts, PATIENCE).toMatchObject({ sent: 2, failed: 0, pending: 0 });
    expect([healthy.requests.length, failing.messages.length]).toEqual([1, 1]);
  });

  test("more databases move nothing, are remembered, and cannot be made fewer", async () => {
    const column = async (number, sql) => (await (await stack.db(number)).prepare(sql).raw()).flat();
    const { appId } = stack;
    await stack.stop();
    await (await startTestStack({ ...options, databases: 3 })).stop();
    await expect(startTestStack({ ...options, databases: 2 })).rejects.toThrow("There are 3 databases already");
    stack = await startTestStack(options);

    const migrations = "SELECT name FROM d1_migrations";
    expect(await column(3, migrations)).toEqual(await column(1, migrations));
    expect(await Promise.all([1, 2, 3].map((n) => column(n, "SELECT id FROM apps")))).toEqual([[appId], [], []]);
  });

  test("a restart keeps its virtual devices, and replaces only a key that was revoked", async () => {
    const { endpoint } = await stack.subscribe();
    const before = stack.keys;
    const { id } = (await stack.api("GET", "/keys")).body.data.find(({ scope }) => scope === "notify");
    await stack.api("DELETE", `/keys/${id}`);
    await stack.stop();
    stack = await startTestStack(options);

    expect(stack.keys).toMatchObject({ subscribe: before.subscribe, full: before.full });
    expect(
      (await stack.api("POST", "/notify", { endpoint, title: "Again", body: "Hi" }, stack.keys.notify)).status,
    ).toBe(202);
    await expect.poll(async () => (await (await fetch(endpoint)).json()).messages, PATIENCE).toHaveLength(1);
  });
});
