import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { keyId } from "../../packages/cli/src/deploy/master-key.ts";
import { type PushService, startPushService } from "../../packages/sandbox/src/push-service/service.ts";
import type { VirtualDevice } from "../../packages/sandbox/src/push-service/virtual-device.ts";
import { bearer, bodyOf, call } from "../../packages/sandbox/src/stack/http.ts";
import { signUserToken } from "../../packages/sdk/src/user-token.ts";
import { shirase } from "../support/cli.ts";
import { ACCOUNT_ID, startCloudflare, TOKEN } from "../support/cloudflare/api.ts";
import { DATABASE_IDS } from "../support/cloudflare/runtime.ts";
import { type Computer, offlineComputer } from "../support/offline.ts";

const WORKERS = ["shirase-consumer", "shirase-api"];
const LOGIN = { email: "operator@example.com", password: "a long password" };
const SLOW = 180_000;

async function deploy(computer, args: string[], env = {}) {
  const ran = await shirase(["deploy", ...args], { env: { ...computer.env, ...env }, cwd: computer.home });
  expect(computer.refused()).toBe("");
  expect(readdirSync(computer.env.TMPDIR)).toEqual([]);
  return ran;
}

test("a dry run needs no account and no network, and prints the plan", { timeout: SLOW }, async () => {
  const computer = offlineComputer();
  onTestFinished(computer.discard);
  const { code, stdout, stderr } = await deploy(computer, ["--dry-run", "--databases=3", "--var", "retention_days=7"]);
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  for (const part of [
    "shirase-dead",
    "shirase-db3",
    "shirase-sessions",
    "0001_counters.sql",
    "Set RETENTION_DAYS to 7",
  ]) {
    expect(stdout).toContain(part);
  }
  expect(existsSync(join(computer.home, ".config/shirase"))).toBe(false);
});

describe("with real Wrangler and a stand-in for Cloudflare", { timeout: SLOW }, () => {
  let cloudflare: Awaited<ReturnType<typeof startCloudflare>>;
  let push: PushService;
  let device: VirtualDevice;
  let laptop: Computer;
  let elsewhere: Computer;
  let masterKey: string;
  let apiKey: string;
  beforeEach(async () => {
    [cloudflare, push] = await Promise.all([startCloudflare(), startPushService({ port: 0 })]);
    [laptop, elsewhere] = [offlineComputer(), offlineComputer()];
    return () => Promise.all([cloudflare.stop(), push.stop(), laptop.discard(), elsewhere.discard()]);
  });

  async function run(computer, args: string[], { env = {}, failing = undefined, pagesStage = undefined } = {}) {
    Object.assign(cloudflare, { failing, pagesStage, writes: [] });
    const ran = await deploy(computer, args, { ...cloudflare.env, ...env });
    expect(cloudflare.unknown).toEqual([]);
    return ran;
  }
  const install = (computer, args = [], { env = {}, failing = undefined } = {}) =>
    run(computer, ["--email", " Operator@Example.com", ...args], {
      env: { SHIRASE_OPERATOR_PASSWORD: LOGIN.password, ...env },
      failing,
    });
  const keyFile = () => join(laptop.home, `.config/shirase/master-keys-${ACCOUNT_ID}.txt`);
  const onBoth = (name: string) => WORKERS.map((worker) => cloudflare.settingsOf(worker)[name]);
  const boundTo = (worker: string) =>
    cloudflare.account.workers[worker].metadata.bindings.flatMap(({ type, name, id }) =>
      type === "d1" ? `${name} ${cloudflare.account.databases.find(({ uuid }) => uuid === id).name}` : [],
    );
  const inDatabase = async (number: number, sql: string) =>
    (await cloudflare.execute(cloudflare.account.databases[number - 1].uuid, sql)).at(-1).results;
  const logIn = () => call("POST", `${cloudflare.url}/api/auth/sign-in/email`, { Origin: cloudflare.url }, LOGIN);
  const api = async (method, path, body) =>
    bodyOf(await call(method, `${cloudflare.url}/api/v1${path}`, bearer(apiKey), body));

  async function expectDelivery(title: string) {
    await api("POST", "/notify", { title, body: "From the uploaded Workers" });
    await expect.poll(() => device.messages.at(-1)?.text, { timeout: 30_000 }).toContain(title);
  }

  test.each([
    [{ subdomain: undefined }, "This account has no workers.dev subdomain yet"],
    [{ projects: [{ name: "shirase", canonical_deployment: {} }] }, "serves a site that this would replace"],
  ])("an account with %o is told so, and left as it is", async (trouble, cause) => {
    Object.assign(cloudflare.account, trouble);
    const { code, stderr } = await install(laptop);
    expect(stderr).toContain(cause);
    expect([code, cloudflare.writes]).toEqual([1, []]);
  });

  /** A first run that fails between the Workers has saved the key that one of them got. */
  async function failFirstRun() {
    const { code, stdout, stderr } = await install(
      laptop,
      ["--location=apac", `--var=EXTRA_PUSH_ORIGINS=${push.url}`],
      {
        failing: /^PUT .*shirase-api$/,
      },
    );
    expect(stderr).toContain("An unknown error has occurred [code: 10013]");
    expect(stderr).toContain(`Made a master key, and saved it in ${keyFile()}. Keep a copy`);
    expect([code, stdout]).toEqual([1, ""]);

    masterKey = readFileSync(keyFile(), "utf8").trim();
    expect(stderr).not.toContain(masterKey);
    expect(statSync(keyFile()).mode & 0o777).toBe(0o600);
    expect(cloudflare.account.databases).toMatchObject([{ name: "shirase", primary_location_hint: "apac" }]);
    expect(Object.keys(cloudflare.account.workers)).toEqual(["shirase-consumer"]);
    expect(cloudflare.settingsOf("shirase-consumer")).toMatchObject({
      MASTER_KEY: masterKey,
      PUBLIC_URL: "https://shirase-7xq.pages.dev",
      VAPID_SUBJECT: "mailto:operator@example.com",
    });
  }

  /** Another computer, logged in with a browser, asks for that key and makes none. */
  async function askForKey() {
    const login = join(elsewhere.home, ".config/.wrangler/config");
    mkdirSync(login, { recursive: true });
    writeFileSync(join(login, "default.toml"), `oauth_token = "${TOKEN}"\nexpiration_time = "2999-01-01T00:00:00Z"`);
    const { code, stderr } = await install(elsewhere, [], { env: { CLOUDFLARE_API_TOKEN: undefined } });
    expect(stderr).toContain("will not replace it. Give your copy in SHIRASE_MASTER_KEY");
    expect([code, cloudflare.writes]).toEqual([1, []]);
  }

  /** Given the key, it finishes the installation, which delivers a push. */
  async function finishInstalling() {
    const { code, stdout, stderr } = await install(elsewhere, [`--var=PUBLIC_URL=${cloudflare.url}`], {
      env: { SHIRASE_MASTER_KEY: `${masterKey}\n` },
    });
    expect(code, stderr).toBe(0);
    expect(stderr).not.toMatch(/Creating|Applying|Made/);
    expect(stdout.trim().split("\n").at(-1)).toBe(`Shirase is running at ${cloudflare.url}`);
    expect(onBoth("MASTER_KEY")).toEqual([masterKey, masterKey]);

    const { workers, queues, site } = cloudflare.account;
    for (const { exposed, metadata } of Object.values(workers)) {
      expect(exposed).toEqual({ enabled: false, previews_enabled: false });
      expect(metadata.limits).toEqual({ cpu_ms: 30_000 });
      expect(metadata.bindings.map(({ type }) => type)).not.toContain("send_email");
    }
    expect(workers["shirase-api"].metadata.placement).toEqual({ mode: "smart" });
    expect(workers["shirase-consumer"].crons).toEqual([{ cron: "* * * * *" }]);
    expect(queues.map(({ consumers }) => consumers[0].script)).toEqual(Array(9).fill("shirase-consumer"));
    expect(site.headers).toContain("Content-Security-Policy");
    expect(await (await fetch(`${cloudflare.url}/shirase.js`)).text()).toBe(
      readFileSync("dist/site/shirase.js", "utf8"),
    );

    const Cookie = (await logIn()).headers
      .getSetCookie()
      .map((header) => header.split(";")[0])
      .join("; ");
    const asOperator = async (method, path, body) =>
      bodyOf(await call(method, `${cloudflare.url}/api/v1${path}`, { Cookie, Origin: cloudflare.url }, body));
    expect((await asOperator("GET", "/operator/teams")).data).toMatchObject([{ plan: "unlimited" }]);
    const app = await asOperator("POST", "/apps", { name: "Shop", siteUrl: "https://shop.example.com" });
    apiKey = (await asOperator("POST", `/apps/${app.id}/keys`, { name: "Server", scope: "full" })).key;
    device = push.addDevice((await api("GET", "/vapid-public-key")).publicKey);
    await api("POST", "/subscriptions", device.subscription);
    await expectDelivery("Installed");
    await cloudflare.tick();
    const doctor = await shirase(["doctor", "--no-site"], {
      env: { SHIRASE_URL: cloudflare.url, SHIRASE_API_KEY: apiKey },
    });
    expect(doctor.stdout).toContain("0 faults, 0 warnings");
  }

  /** A run that stops while it adds databases binds none of them, and the service goes on. */
  async function stopAddingDatabases() {
    const { code } = await run(laptop, ["--databases=3"], { failing: new RegExp(`${DATABASE_IDS[2]}/import`) });
    expect([code, cloudflare.account.databases.length]).toEqual([1, 3]);
    expect(WORKERS.map(boundTo)).toEqual(Array(2).fill(["DB shirase"]));
    await expectDelivery("Growing");
  }

  /** A rotation that stops between the Workers leaves the service whole. */
  async function stopRotating() {
    const { stderr } = await run(laptop, ["--rotate-master-key"], { failing: /^POST .*shirase-api\/versions/ });
    expect(stderr).toContain("[code: 10013]");
    const [old, next, ...more] = readFileSync(keyFile(), "utf8").trim().split("\n");
    expect([old, more]).toEqual([masterKey, []]);
    expect(onBoth("MASTER_KEY")).toEqual([next, old]);
    await cloudflare.tick();
    expect(WORKERS.map(boundTo).map(({ length }) => length)).toEqual([3, 1]);
    await expectDelivery("Half way");
    masterKey = next;
  }

  /** Repeating the command finishes that rotation, and keeps the settings and the password. */
  async function finishRotating() {
    const github = { SHIRASE_GITHUB_CLIENT_SECRET: "a client secret", SHIRASE_OPERATOR_PASSWORD: "another password" };
    const args = [
      "--rotate-master-key",
      "--var=EMAIL_FROM=Push <push@example.com>",
      "--var=GITHUB_CLIENT_ID=1",
      "--json",
    ];
    const { code, stdout, stderr } = await run(laptop, args, { env: github });
    expect(code, stderr).toBe(0);
    expect(JSON.parse(stdout)).toEqual({
      url: cloudflare.url,
      operator: null,
      masterKeyFile: keyFile(),
      rotating: true,
    });
    expect(onBoth("MASTER_KEY")).toEqual([masterKey, masterKey]);
    expect(onBoth("EXTRA_PUSH_ORIGINS")).toEqual([push.url, push.url]);
    expect(onBoth("GITHUB_CLIENT_SECRET")).toEqual([undefined, "a client secret"]);
    expect(cloudflare.account.workers["shirase-api"].metadata.bindings).toContainEqual({
      name: "EMAIL",
      type: "send_email",
    });
    await cloudflare.tick();
    const rotated = () => [...cloudflare.logs.join("").matchAll(/master_key\.rotated.*?"database":(\d)/g)];
    await expect.poll(() => new Set(rotated().map(([, id]) => id)), { timeout: 30_000 }).toEqual(new Set("123"));
  }

  /** Those runs finished adding the databases, with no flag, and moved nothing. */
  async function checkDatabases() {
    expect(WORKERS.map(boundTo)).toEqual(Array(2).fill(["DB shirase", "DB_2 shirase-db2", "DB_3 shirase-db3"]));
    const migrations = "SELECT name FROM d1_migrations";
    expect(await inDatabase(3, migrations)).toEqual(await inDatabase(1, migrations));
    expect(await inDatabase(1, "SELECT name FROM apps")).toEqual([{ name: "Shop" }]);
  }

  /** The old key stays while the last database needs it, and a dashboard that did not go up is a failure. */
  async function keepOldKey() {
    const [old] = onBoth("PREVIOUS_MASTER_KEY");
    await inDatabase(3, `CREATE TABLE later (sealedSecret); INSERT INTO later VALUES ('${keyId(old)}.x')`);
    const { code, stderr } = await run(elsewhere, [], { pagesStage: { name: "initialize", status: "failure" } });
    await inDatabase(3, "DROP TABLE later");
    expect(onBoth("PREVIOUS_MASTER_KEY")).toEqual([old, old]);
    expect(stderr).toContain("The Workers are deployed, but the dashboard is not");
    expect(code).toBe(1);
  }

  /** An upgrade needs no key and no local state, and retires the old key. */
  async function upgrade() {
    // As the first release left it, which had no Durable Objects.
    cloudflare.account.workers["shirase-consumer"].applied = { classes: [] };
    const before = WORKERS.map(cloudflare.settingsOf);
    const { code, stderr } = await run(elsewhere, ["--unset=EMAIL_FROM"]);
    expect(code, stderr).toBe(0);
    const gone = { EMAIL_FROM: undefined, PREVIOUS_MASTER_KEY: undefined, PREVIOUS_MASTER_KEY_ID: undefined };
    expect(WORKERS.map(cloudflare.settingsOf)).toEqual(before.map((settings) => ({ ...settings, ...gone })));
    expect((await logIn()).status).toBe(200);
    await expectDelivery("Upgraded");

    const { identitySecret } = await api("GET", "/identity-secret");
    const user = { ...bearer(apiKey), "Shirase-User": await signUserToken("ana", { identitySecret }) };
    const ticket = bodyOf(await call("POST", `${cloudflare.url}/api/v1/me/inbox/ticket`, user));
    const [socket, heard] = [await cloudflare.openSocket(ticket.url), []];
    socket.addEventListener("message", ({ data }) => heard.push(data));
    socket.accept();
    await api("POST", "/notify", { title: "Live", body: "Inbox", inbox: true, to: { userIds: ["ana"] } });
    await expect.poll(() => heard, { timeout: 30_000 }).toEqual(['{"type":"changed"}']);
    socket.close();
  }

  async function refuseBadFlags() {
    for (const [args, cause] of [
      [["--var=EMAIL_FROM=nobody"], "EMAIL_FROM: must be an address"],
      [["--email=second@example.com"], "Give a password for second@example.com in SHIRASE_OPERATOR_PASSWORD"],
      [["--database=shirsae"], "The database shirsae is missing or empty"],
      [["--databases=2"], "There are 3 databases already"],
      [["--restore=backup.sql"], "The database shirase is not empty"],
    ]) {
      const { code, stderr } = await run(laptop, args);
      expect(stderr).toContain(cause);
      expect([code, cloudflare.writes], cause).toEqual([1, []]);
    }
  }

  /** A Worker that cannot be read is not taken for a missing one. */
  async function refuseUnreadableWorker() {
    const { code, stderr } = await run(elsewhere, [], { failing: /^GET .*settings$/ });
    expect(stderr).toContain("Cloudflare refused GET");
    expect([code, cloudflare.writes]).toEqual([1, []]);
  }

  /** An older version will not run over a newer database. */
  async function refuseNewerDatabase() {
    await cloudflare.execute(
      cloudflare.account.databases[0].uuid,
      "INSERT INTO d1_migrations (name) VALUES ('9999_next.sql')",
    );
    const { code, stderr } = await run(laptop, []);
    expect(stderr).toContain("is from a newer Shirase, which applied 9999_next.sql");
    expect([code, cloudflare.writes]).toEqual([1, []]);
  }

  test("an account is installed, grown, rotated and upgraded, through a failure at each stage", {
    timeout: 4 * SLOW,
  }, async () => {
    await failFirstRun();
    await askForKey();
    await finishInstalling();
    await stopAddingDatabases();
    await stopRotating();
    await finishRotating();
    await checkDatabases();
    await keepOldKey();
    await upgrade();
    await refuseBadFlags();
    await refuseUnreadableWorker();
    await refuseNewerDatabase();
  });
});
