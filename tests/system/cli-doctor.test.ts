import { createServer, request as forward } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { freePort, listen } from "../../packages/sandbox/src/loopback.ts";
import { shirase } from "../support/cli.ts";
import { newCustomer } from "../support/customer.ts";
import { startTestStack, type TestStack } from "../support/stack.ts";

type File = { type?: string; body?: string; status?: number; location?: string };

let stack: TestStack;
let site: string;
let files: Record<string, File | undefined>;

const script = (body: string): File => ({ type: "text/javascript; charset=utf-8", body });
const worker = () => script(`importScripts("${stack.url}/shirase-sw.js");`);
const tag = (attributes = `data-key="${stack.keys.subscribe}"`) =>
  `<script src="${stack.url}/shirase.js" ${attributes} defer></script>`;
const page = (head: string): File => ({ type: "text/html", body: `<link rel="manifest" href="/app.json">${head}` });

beforeAll(async () => {
  stack = await startTestStack({ databases: 2 });
  const server = createServer((request, response) => {
    const { status = 200, type = "text/plain", location, body } = files[request.url] ?? { status: 404 };
    response.writeHead(status, { "content-type": type, ...(location && { location }) }).end(body);
  });
  site = `http://127.0.0.1:${await listen(server, 0)}`;
  await stack.api("PATCH", `/apps/${stack.appId}`, { siteUrl: site });
  return async () => {
    server.close();
    await stack.stop();
  };
});

beforeEach(async () => {
  // On a slow machine, one run at the start would be over three minutes old by the end.
  await stack.tick();
  files = { "/": page(tag()), "/shirase-sw.js": worker(), "/app.json": { body: '\ufeff{"display":"standalone"}' } };
});

const connection = () => ({ SHIRASE_URL: stack.url, SHIRASE_API_KEY: stack.keys.full });

/** What is not ok, as one line each. */
async function doctor(args: string[] = [], env = {}) {
  const { code, stdout, stderr } = await shirase(["doctor", "--json", ...args], { env: { ...connection(), ...env } });
  expect(stderr).toBe("");
  const found = JSON.parse(stdout).checks.filter(({ result }) => result !== "ok");
  expect(code).toBe(found.some(({ result }) => result === "fault") ? 2 : 0);
  return found.map(({ result, name, detail, fix }) => `${result} ${name}: ${detail} ${fix}`);
}

const one = (pattern: RegExp) => [expect.stringMatching(pattern)];

test("a sound deployment and site pass every check", async () => {
  const { code, stdout } = await shirase(["doctor"], { env: connection() });
  expect([...stdout.matchAll(/^ok +(.+?) {2}/gm)].map(([, name]) => name).join()).toBe(
    "service,cron,queue,scripts,api key,plan,site,snippet,public key,origin,worker file,manifest",
  );
  expect([code, stdout.split("\n").at(-2)]).toEqual([0, "0 faults, 0 warnings."]);
});

test.each<[string, () => typeof files, RegExp]>([
  ["no worker file", () => ({ "/shirase-sw.js": undefined }), /^fault worker file.*404.*importScripts/],
  ["a page for the worker", () => ({ "/shirase-sw.js": page("") }), /^fault worker file.*served as text\/html/],
  [
    "a redirected worker",
    () => ({ "/shirase-sw.js": { status: 301, location: "/sw.js" }, "/sw.js": worker() }),
    /^fault worker file.*redirects to \/sw.js/,
  ],
  ["an empty worker", () => ({ "/shirase-sw.js": script("") }), /^fault worker file.*does not import/],
  [
    "another service's worker",
    () => ({ "/shirase-sw.js": script(`importScripts("${site}/old/shirase-sw.js")`) }),
    /^fault worker file.*imports .*\/old\//,
  ],
  [
    "a worker on another origin",
    () => ({ "/": page(tag(`data-key=${stack.keys.subscribe} data-worker=${stack.url}/shirase-sw.js`)) }),
    /^fault worker file.*own origin/,
  ],
  ["an unknown key", () => ({ "/": page(tag('data-key="pk_unknown"')) }), /^fault public key.*unknown or revoked/],
  ["the placeholder key", () => ({ "/": page(tag('data-key="pk_…"')) }), /^fault public key.*not a public key/],
  ["a secret key", () => ({ "/": page(tag(`data-key="${stack.keys.full}"`)) }), /^fault public key(?!.*sk_).*Revoke/],
  ["no key", () => ({ "/": page(tag("")) }), /^fault snippet.*no data-key/],
  ["another service's script", () => ({ "/": page(tag().replace(stack.url, site)) }), /^fault snippet: It talks to/],
  ["a script in a comment", () => ({ "/": page(`<!-- ${tag()} -->`) }), /^warning snippet.*--public-key/],
  ["no manifest", () => ({ "/": { body: tag() } }), /^warning manifest.*iOS.*rel="manifest"/],
  ["a missing manifest", () => ({ "/app.json": undefined }), /^warning manifest.*404/],
  ["a page for the manifest", () => ({ "/app.json": page("") }), /^warning manifest.*not JSON/],
  ["a manifest for a tab", () => ({ "/app.json": { body: "{}" } }), /^warning manifest.*"standalone"/],
  ["a closed page", () => ({ "/": { status: 401 } }), /^fault site.*401/],
])("a site with %s is told so, and how to mend it", async (_, change, finding) => {
  Object.assign(files, change());
  expect(await doctor()).toEqual(one(finding));
});

test("a site passes with its markup written otherwise, under a sub-path, or with Shirase bundled", async () => {
  files = {
    "/blog": { status: 302, location: "/blog/" },
    "/blog/": {
      body: `<LINK HREF=m.json REL=Manifest><SCRIPT DATA-WORKER='w.js'\ndata-key=${stack.keys.subscribe} SRC='${stack.url}/shirase.js?v=2'></SCRIPT>`,
    },
    "/blog/w.js": worker(),
    "/blog/m.json": files["/app.json"],
    "/": page(""),
    "/app.json": files["/app.json"],
    "/sw.js": script(await (await fetch(`${stack.url}/shirase-sw.js`)).text()),
  };
  expect(await doctor([`${site}/blog`])).toEqual([]);
  expect(await doctor(["--public-key", stack.keys.subscribe, "--worker", "/sw.js"])).toEqual([]);
});

test("an origin that is not allowed is mended by the command that doctor gives", async () => {
  await stack.api("PATCH", `/apps/${stack.appId}`, { allowedOrigins: ["https://shop.example.com"] });
  const found = await doctor();
  expect(found).toEqual(one(/^fault origin/));
  await shirase(found[0].split("Run: shirase ")[1].split(" "), { env: connection() });
  expect(await doctor()).toEqual([]);
});

test("a page with another app's key is a fault", async () => {
  const flags = ["--email", stack.email, "--name", "Other", "--site-url", site, "--json"];
  const made = await shirase(["apps", "create", ...flags], {
    env: { ...connection(), SHIRASE_PASSWORD: stack.password },
  });
  files["/"] = page(tag(`data-key="${JSON.parse(made.stdout).keys.subscribe}"`));
  expect(await doctor()).toEqual(one(/^fault public key.*another app's/));
});

test("a wrong URL or key is a fault, and with no key the site is still checked", async () => {
  const closed = `http://127.0.0.1:${await freePort()}`;
  expect(await doctor([], { SHIRASE_URL: closed })).toEqual(one(/^fault service.*ECONNREFUSED/));
  files["/healthz"] = page("");
  expect(await doctor([], { SHIRASE_URL: site })).toEqual(one(/^fault service.*not Shirase's/));
  expect(await doctor([], { SHIRASE_API_KEY: "sk_wrong" })).toEqual(one(/^fault api key.*shirase login/));
  files["/shirase-sw.js"] = undefined;
  expect((await doctor([site], { SHIRASE_API_KEY: "" })).join()).toMatch(/^warning api key.*fault worker file/);
});

test("a silent cron and a stalled queue are faults", async () => {
  const db = await stack.db();
  const sendAt = new Date(Date.now() + 86_400_000).toISOString();
  const { body } = await stack.api("POST", "/notify", { title: "T", body: "B", sendAt });
  onTestFinished(async () => {
    await db.exec("UPDATE notifications SET sweeps = 0");
    await stack.tick();
  });
  await db.exec("UPDATE cronRuns SET at = at - 600000");
  await db.prepare("UPDATE notifications SET sweeps = 2 WHERE id = ?").bind(body.id).run();
  expect(await doctor(["--no-site"])).toEqual([...one(/^fault cron.*not run since/), ...one(/^fault queue.*stalled/)]);
});

async function probe(flags: string[], password = stack.password, url = stack.url) {
  const { code, stdout } = await shirase(["doctor", "--no-site", "--json", "--email", stack.email, ...flags], {
    env: { ...connection(), SHIRASE_URL: url, SHIRASE_PASSWORD: password },
  });
  const { checks } = JSON.parse(stdout);
  return { code, checks, named: (name: string) => checks.find((check) => check.name === name) };
}

test("the operator's probe passes through each queue, each database and cron, and times them", async () => {
  const running = probe([]);
  while (!(await Promise.race([running, sleep(500)]))) await stack.tick();
  const { code, checks, named } = await running;
  const queues = ["direct", "surge", "bulk", "backlog", "reminders", "events", "webhooks", "cron", "dead"];
  expect(checks.filter(({ ms }) => ms >= 0).map(({ name }) => name)).toEqual([
    "api",
    ...queues.map((name) => `queue ${name}`),
    ...["database 1", "database 2", "cron trigger"],
  ]);
  expect([code, named("address").detail, named("zone rules").result]).toEqual([
    0,
    expect.stringContaining("see you as 127.0.0.1"),
    "ok",
  ]);
});

test("the probe names a cron that does not fire, and a login that is refused", async () => {
  const { code, named } = await probe(["--timeout", "1"]);
  expect([code, named("cron trigger")]).toMatchObject([
    2,
    { result: "fault", detail: "No run saw the probe within 1 s.", fix: expect.stringContaining("15 minutes") },
  ]);
  expect((await probe([], "a wrong password")).named("probe")).toMatchObject({ result: "fault" });
});

/** Stands in front of the stack, and gives each read of a probe the next of `mishaps`: a status, or 0 for no response. */
async function shakyLine(mishaps: number[]): Promise<string> {
  const server = createServer((request, response) => {
    const status = request.url.includes("/probes/") ? mishaps.shift() : undefined;
    if (status !== undefined) return void (status ? response.writeHead(status).end() : response.destroy());
    const { method, headers } = request;
    const onward = forward(stack.url + request.url, { method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    request.pipe(onward);
  });
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${await listen(server, 0)}`;
}

test("the probe's wait outlasts a lost response and a server error", async () => {
  const running = probe([], stack.password, await shakyLine([0, 503]));
  while (!(await Promise.race([running, sleep(500)]))) await stack.tick();
  const { code, named } = await running;
  expect([code, named("probe"), named("cron trigger")?.result]).toEqual([0, undefined, "ok"]);
});

test("a probe that cannot be read in time does not blame the password", async () => {
  const { code, named } = await probe(["--timeout", "1"], stack.password, await shakyLine([503, 503]));
  expect([code, named("probe")]).toMatchObject([
    2,
    { detail: expect.stringContaining("HTTP 503"), fix: expect.stringContaining("API Worker's logs") },
  ]);
});

test("pushes that a push service refuses are a warning, with the remedy", async () => {
  const own = await newCustomer(stack);
  const env = { ...connection(), SHIRASE_API_KEY: own.keys.full };
  (await own.subscribe({ userId: "u" })).answerAlways({ status: 403 });
  await shirase(["send", "--title", "T", "--body", "B", "--user", "u", "--wait"], { env });
  expect(await doctor(["--no-site"], env)).toContainEqual(
    expect.stringMatching(/^warning failures.*Import the VAPID key/),
  );
});
