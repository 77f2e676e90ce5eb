import { env } from "cloudflare:workers";
import { PLANS } from "@shirase/contract/plans";
import fc from "fast-check";
import { expect, test } from "vitest";
import { dump } from "../../../tests/harness/database.ts";
import { furnishedTenant } from "../../../tests/harness/furnished.ts";
import {
  accountsWorld,
  join,
  logIn,
  operatorOf,
  PASSWORD,
  setupHeader,
  signUp,
  tokenIn,
} from "../../../tests/harness/members.ts";
import { hostileText, spoiled, valuesOf } from "../../../tests/harness/requests.ts";
import { addStripe } from "../../../tests/harness/stripe.ts";
import { HELLO } from "../../../tests/harness/tenant.ts";
import { DAY, HOUR, ORIGIN } from "../../../tests/harness/world.ts";

const SEED = Number(env.FUZZ_SEED || 1);
const GOOD = 6;
const MALFORMED = 10;
/** A schema cannot say which optional fields go together, so a request that keeps to it can still be refused. */
const SPARE = 200;

/** A member with a furnished app, beside another tenant whose every row holds the word `classified`. */
async function createScene() {
  const world = await accountsWorld({}, { databases: 3 });
  addStripe(world);
  const victim = await furnishedTenant(world, "classified");
  const member = await signUp(world, "member");
  await world.changeTeam(member.teamId, { plan: "unlimited" });
  const app = await furnishedTenant(world, "own", member.teamId);
  const invited = await member.ok("POST", `${member.team}/invitations`, { email: "new@example.com", role: "viewer" });
  const withdrawn = await member.ok("POST", `${member.team}/invitations`, { email: "old@example.com", role: "viewer" });
  const [colleague, guest] = [
    await join(world, member, "colleague", "editor"),
    await join(world, member, "guest", "viewer"),
  ];
  const [newcomer, leaver] = [await signUp(world, "new"), await signUp(world, "leaver")];
  const callers = { createTeam: guest, leaveTeam: guest, acceptInvitation: newcomer, deleteAccount: leaver };

  const { subscription } = app.device;
  const soon = new Date(world.now + HOUR).toISOString();
  const scheduled = await app.notify({ sendAt: soon });
  Object.assign(app.ids, {
    teams: member.teamId,
    members: colleague.id,
    invitations: withdrawn.id,
    notifications: scheduled,
    plans: "spare",
  });
  const links = [app.feedUrl, "https://example.com/a", "https://example.com/ü?a=b#c"];
  const known = {
    ...Object.fromEntries(["url", "icon", "badge", "image", "siteUrl", "allowedOrigins"].map((name) => [name, links])),
    ...Object.fromEntries(["locale", "onlyLocales", "locales key"].map((name) => [name, ["ja", "pt_br"]])),
    ...Object.fromEntries(["sendAt", "from", "pausedUntil", "createdAt"].map((name) => [name, [soon]])),
    ...Object.fromEntries(["time", "start", "end"].map((name) => [name, ["9:00", "23:59", "00:00"]])),
    ...Object.fromEntries(["userId", "userIds", "exceptUserIds"].map((name) => [name, [app.userId, victim.userId]])),
    ...Object.fromEntries(
      ["endpoint", "endpoints"].map((name) => [name, [subscription.endpoint, `${subscription.endpoint}-2`]]),
    ),
    where: [{ tag: "own" }, { not: { field: "user.plan", op: "eq", value: "pro" } }],
    trigger: [{ event: "cart" }, { subscribed: true }],
    steps: [{ send: HELLO }, { waitFor: "paid", timeout: 60, else: [{ wait: 60 }, { send: HELLO }] }],
    subscriptionIds: [app.device.id, victim.device.id],
    p256dh: [subscription.p256dh],
    auth: [subscription.auth],
    expoToken: ["ExponentPushToken[own]"],
    timezone: ["asia/tokyo", "America/New_York"],
    localTime: [new Date(world.now + 2 * DAY).toISOString().slice(0, 16)],
    days: ["Mon", "sunday"],
    email: ["someone@example.com"],
    password: [PASSWORD],
    accessToken: ["token"],
    database: [3],
    plan: ["pro"],
    receipt: [JSON.parse(app.device.decrypt(app.device.requests[0])).shirase.receipt],
    token: [tokenIn(invited.url)],
    userToken: [await app.token(app.userId, 86_400)],
    privateKey: [Buffer.alloc(32, 9).toString("base64url")],
    subscriptions: [{ ...subscription, tags: ["a"], userId: "a", timezone: "UTC", status: "active" }],
    users: [{ id: "a", locale: "ja", reminders: [{ label: "a", time: "9:00", days: ["mon"], payload: HELLO }] }],
  };
  const operator = await operatorOf(world);
  const fire = "UPDATE reminders SET enabled = true, lastDate = '2020-01-01' WHERE appId = ?";
  const hasFired = () => Promise.all([1, 2, 3].map((database) => world.sqlIn(database, fire, app.id)));
  const plan = { name: "Pro", limits: PLANS.pro };
  const addPlan = () => operator.ok("PUT", "/v1/operator/plans/spare", plan);
  /** What an operation needs before it can succeed, which an earlier one may have changed. */
  const prepare = {
    snoozeReminder: hasFired,
    snoozeReminderAsUser: hasFired,
    pollFeed: () => app.ok("PUT", app.fill("/feeds/:label"), { url: app.feedUrl, enabled: true }),
    startCheckout: () => operator.ok("PUT", "/v1/operator/plans/pro", { ...plan, stripePriceId: "price_pro" }),
    getPlan: addPlan,
    deletePlan: addPlan,
    async getProbe() {
      app.ids.probes = (await operator.ok("POST", "/v1/operator/probes")).id;
    },
    async endLogin() {
      const { data } = await (await logIn(world, member.email)).ok("GET", "/v1/account/logins");
      app.ids.logins = data.find(({ current }) => current).id;
    },
  };
  const headersFor = async (path: string, { operationId }) => {
    if (path.endsWith("/operator/setup")) return setupHeader(world);
    if (path.includes("/operator/")) return { Origin: ORIGIN, Cookie: operator.cookie() };
    if (/^\/api\/v1\/(teams|account|invitations|apps$|.*weekly-report$)/.test(path))
      return { Origin: ORIGIN, Cookie: (callers[operationId] ?? member).cookie() };
    const { identitySecret } = await app.ok("GET", "/identity-secret");
    return {
      Authorization: `Bearer ${app.keys.full}`,
      "Shirase-User": await app.token(app.userId, 60, identitySecret),
    };
  };
  // The operator may suspend the team that it is given.
  const fill = (path: string) => app.fill(path.replace("operator/teams/:teamId", `operator/teams/${operator.teamId}`));
  return { world, victim, app, known, prepare, headersFor, fill };
}

/** Requests that break an operation's schemas in one place, then ones that keep to them, until one has been taken. */
function* requestsFor(path: string, operation, value, fill: (path: string) => string, neverTaken: Set<string>) {
  const parameters = (operation.parameters ?? []).filter((parameter) => parameter.in === "query");
  const properties = Object.fromEntries(parameters.map(({ name, schema }) => [name, schema]));
  const required = parameters.filter((parameter) => parameter.required).map(({ name }) => name);
  const schema = operation.requestBody?.content["application/json"].schema;
  const good = {
    path: fc.constant(fill(path.replace(/\{(\w+)\}/g, ":$1"))),
    query: value({ type: "object", properties, required }, ""),
    body: schema ? value(schema, "") : fc.constant(undefined),
  };
  const encoded = hostileText.map((text) => encodeURIComponent(text.toWellFormed()).replace(/^\.*$/, "%E0%A4%A"));
  const broken = [
    path.includes("{") && {
      path: encoded.map((text) => fill(path.replace(/\{\w+\}(?!.*\{)/, text).replace(/\{(\w+)\}/g, ":$1"))),
    },
    {
      query: fc.dictionary(fc.constantFrom("unknown", ...Object.keys(properties)), hostileText, {
        minKeys: 1,
        maxKeys: 1,
      }),
    },
    schema && { body: spoiled(good.body) },
  ].filter(Boolean);
  const malformed = fc.oneof(
    ...broken.map((part) => ({ arbitrary: fc.record({ ...good, ...part }), weight: part.body ? 6 : 1 })),
  );
  yield* fc.sample(malformed, { seed: SEED, numRuns: schema ? MALFORMED : 4 });
  yield* fc.sample(fc.record(good), { seed: SEED, numRuns: schema || parameters.length > 0 ? GOOD : 1 });
  for (let spare = 1; spare <= SPARE && neverTaken.has(operation.operationId); spare++)
    yield* fc.sample(fc.record(good), { seed: SEED + spare, numRuns: 1, unbiased: true });
}

test(`generated and malformed requests get no 500, nothing of another tenant's, and store nothing when refused (FUZZ_SEED=${SEED})`, {
  timeout: 300_000,
}, async () => {
  const { world, victim, app, known, prepare, headersFor, fill } = await createScene();
  const document = (await world.request("GET", "/openapi.json")).body;
  const value = valuesOf(document, known);
  const operations = Object.entries(document.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ path, method: method.toUpperCase(), operation })),
  );
  // What a DELETE removes, the other operations still need, and so does a DELETE of something inside it.
  const turn = ({ method, path }) => {
    if (path.endsWith("/erase")) return turn({ method: "DELETE", path: path.replace("/erase", "") }) + 0.5;
    if (method === "DELETE" && path.endsWith("/teams/{teamId}")) return 2000;
    return method !== "DELETE" ? 0 : path.endsWith("{appId}") ? 1000 : 500 - path.length;
  };
  const victimsRows = (tables) =>
    Object.values(tables)
      .flat()
      .filter(({ appId, id }) => (appId ?? id) === victim.id);
  let stored = await dump();
  const victimsBefore = victimsRows(stored);
  const neverTaken = new Set(operations.map(({ operation }) => operation.operationId));

  const lastRefusal = {};

  for (const { path, method, operation } of operations.toSorted((a, b) => turn(a) - turn(b))) {
    if (method === "DELETE" && operation.operationId !== "deleteTeam") {
      // A user and a reminder can each be deleted under two paths.
      await app.ok("PUT", app.fill("/users/:userId/reminders/:label"), { time: "03:00", payload: HELLO });
      stored = await dump();
    }
    if (operation.operationId in prepare) {
      await prepare[operation.operationId]();
      stored = await dump();
    }
    const headers = await headersFor(path, operation);
    for (const request of requestsFor(path, operation, value, fill, neverTaken)) {
      const url = `${request.path}?${new URLSearchParams(request.query)}`;
      const label = `${method} ${url} ${JSON.stringify(request.body)}`.slice(0, 1500);
      const { status, body } = await world.request(method, url, request.body, headers);
      expect.soft(status, label).toBeLessThan(500);
      // The victim's user id is among the inputs, and comes back as the caller's own text.
      expect.soft(JSON.stringify(body).replaceAll(victim.userId, ""), label).not.toContain("classified");
      if (status < 300) neverTaken.delete(operation.operationId);
      else lastRefusal[operation.operationId] = body.error;
      if (method === "GET") continue;
      const before = stored;
      stored = await dump();
      // A wrong password is counted.
      const counted = operation.operationId === "deleteAccount" && { mailCounts: stored.mailCounts };
      if (status >= 400) expect.soft(stored, label).toEqual({ ...before, ...counted });
    }
    if (method !== "GET") await world.drain();
    // An export is a read that the audit log records.
    stored = await dump();
  }
  expect(operations.length).toBeGreaterThan(60);
  expect([...neverTaken].map((id) => `${id}: ${lastRefusal[id]}`)).toEqual([]);
  expect(victimsRows(stored)).toEqual(victimsBefore);
  expect(victim.device.received()).toEqual([]);
});
