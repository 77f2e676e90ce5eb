import { SCOPES } from "@shirase/contract/apps";
import { expect, test } from "vitest";
import { dump } from "../../../tests/harness/database.ts";
import { furnishedTenant } from "../../../tests/harness/furnished.ts";
import { createWorld } from "../../../tests/harness/world.ts";
import { pathsOf } from "./http/route.ts";
import { ROUTES } from "./route-table.ts";

const keyed = ROUTES.filter(({ access }) => access.kind === "app" || access.kind === "user");
const KEY_NAMES = { subscribe_only: "subscribe", notify: "notify", full: "full" };

/** Calls each route on each of its paths, with the owner's ids, and gives what did not end as `expected`. */
async function refusals(headersFor, expected, applies = (_route, _path) => true, database = 1) {
  const world = await createWorld({ databases: database });
  const [owner, stranger] = [await furnishedTenant(world, "classified"), await world.tenant({ database })];
  const before = await dump();
  const answers = {};
  for (const route of keyed) {
    for (const path of pathsOf(route).filter((each) => applies(route, each))) {
      const headers = {
        "Shirase-User": await owner.token(owner.userId),
        ...(await headersFor({ route, owner, stranger })),
      };
      const { status, body } = await world.request(
        route.method,
        `/api/v1${owner.fill(path)}`,
        route.body && {},
        headers,
      );
      answers[`${route.method} ${path}`] = `${status} ${body.code}`;
    }
  }
  expect(Object.keys(answers).length).toBeGreaterThan(10);
  expect(answers).toEqual(Object.fromEntries(Object.keys(answers).map((name) => [name, expected])));
  expect(await dump()).toEqual(before);
}

const bearer = (key: string) => ({ Authorization: `Bearer ${key}` });

test("only these routes are open to anyone", () => {
  const open = ROUTES.filter(({ access }) => access.kind === "open").map(({ path }) => path);
  expect(open.sort()).toEqual([
    "/invitations/preview",
    "/login-options",
    "/operator/setup",
    "/plans",
    "/receipts",
    "/site",
  ]);
});

test("every route refuses a request with no key", () => refusals(() => ({}), "401 UNAUTHORIZED"));

test("every route refuses an unknown key", () =>
  refusals(({ owner }) => bearer(`${owner.keys.full}x`), "401 INVALID_API_KEY"));

test("every route refuses a key one scope too weak", () =>
  refusals(
    ({ route, owner }) => bearer(owner.keys[KEY_NAMES[SCOPES[SCOPES.indexOf(route.access.scope) - 1]]]),
    "403 INSUFFICIENT_SCOPE",
    ({ access }) => access.scope !== "subscribe_only",
  ));

test.each([1, 2])(
  "every route under an app's id is not found for the key of another tenant in database %i",
  (database) =>
    refusals(
      ({ stranger }) => bearer(stranger.keys.full),
      "404 NOT_FOUND",
      (_, path) => path.startsWith("/apps/"),
      database,
    ),
);

test.each([
  ["missing", async () => ""],
  ["expired", ({ owner }) => owner.token(owner.userId, -1)],
  ["another app's", ({ owner, stranger }) => stranger.token(owner.userId)],
  ["unsigned", async ({ owner }) => `${btoa('{"alg":"none"}')}.${(await owner.token(owner.userId)).split(".")[1]}.`],
])("every /me route refuses a user token that is %s", (_, tokenFor) =>
  refusals(
    async (context) => ({ ...bearer(context.owner.keys.subscribe), "Shirase-User": await tokenFor(context) }),
    "401 INVALID_USER_TOKEN",
    ({ access }) => access.kind === "user",
  ),
);

/** Calls routes as their own tenant, which is then free to do whatever it asks. */
async function ownCaller() {
  const world = await createWorld();
  const owner = await furnishedTenant(world, "own");
  const headers = { "Shirase-User": await owner.token(owner.userId) };
  const call = (route, body?: unknown, query = "") =>
    owner.api(route.method, owner.fill(route.path) + query, body, { headers });
  return { world, owner, call };
}

test("every route refuses a field or a query parameter that it does not take, by name", async () => {
  const { call } = await ownCaller();
  const before = await dump();
  for (const route of keyed) {
    const responses = [await call(route, undefined, "?unheardOf=true")];
    if (route.method !== "GET") responses.push(await call(route, { unheardOf: true }));
    for (const { status, body } of responses) {
      expect.soft([status, body.error], route.id).toEqual([400, expect.stringContaining("unheardOf")]);
    }
  }
  expect(await dump()).toEqual(before);
});

test("a route with no body takes an empty one however it is written, and every list takes a limit", async () => {
  const { owner } = await ownCaller();
  for (const body of [undefined, "{}", "null", "[]", "\n"]) await owner.ok("POST", "/vapid-key/rotate", body);
  for (const body of ["true", "[1]", "dryRun=true"]) {
    expect((await owner.api("POST", "/vapid-key/rotate", body)).status, body).toBe(400);
  }
  await owner.ok("GET", "/vapid-keys?limit=100");
});

const STOPS = /\/(cancel|revoke|resolve|skip|pause|erase|remove|archive|read|read-all)$/;

test.each([
  ["TEAM_SUSPENDED", "UPDATE teamStates SET suspendedAt = 1"],
  ["STORAGE_FULL", "INSERT INTO cronRuns (id, at, nearlyFull) VALUES (1, 0, true)"],
])("under %s a team can read, stop and delete, and is refused whatever is not declared so", async (code, cause) => {
  const { world, call } = await ownCaller();
  await world.sql(cause);
  for (const route of keyed.toSorted((a, b) => Number(a.id === "deleteApp") - Number(b.id === "deleteApp"))) {
    const stops = ["GET", "DELETE"].includes(route.method) || STOPS.test(route.path);
    if (typeof route.whileSuspended === "object" && !stops) continue;
    // It would end the token that the other routes are called with.
    if (route.id === "rotateIdentitySecret") continue;
    const { body } = await call(route);
    expect.soft(body.code === code, route.id).toBe(!stops && route.whileSuspended !== true);
  }
});

test.each([1, 2])("another tenant's ids reveal and change nothing on any route, from database %i", async (database) => {
  const world = await createWorld({ databases: database });
  const [owner, stranger] = [await furnishedTenant(world, "classified"), await world.tenant({ database })];
  const ownersRows = async () =>
    Object.values(await dump()).flatMap((rows) => rows.filter(({ appId, id }) => (appId ?? id) === owner.id));
  const before = await ownersRows();

  for (const route of keyed.filter(({ path }) => !path.startsWith("/apps/"))) {
    const headers = { "Shirase-User": await stranger.token(owner.userId) };
    const { status, body } = await stranger.api(route.method, owner.fill(route.path), route.body && {}, { headers });
    if (route.path.includes(":id")) expect(status, route.id).toBe(404);
    // A user id and a resource are the caller's own text, and come back as such.
    expect(
      JSON.stringify(body).replaceAll(owner.userId, "").replace('"resource":"classified"', ""),
      route.id,
    ).not.toContain("classified");
  }
  await stranger.send({ endpoint: owner.device.endpoint });
  await stranger.send({ to: { userIds: [owner.userId] } });
  await stranger.send({ to: { tags: { any: ["classified"] } } });
  await stranger.ok("DELETE", "/subscriptions", owner.device.subscription);

  expect(owner.device.received()).toEqual([]);
  expect(await ownersRows()).toEqual(before);
});

test("a revoked key stops working at once", async () => {
  const app = await (await createWorld()).tenant();
  const { id, key } = await app.ok("POST", "/keys", { name: "CI", scope: "notify" });
  expect((await app.api("GET", "/stats", undefined, { key })).status).toBe(200);
  expect((await app.ok("GET", "/keys")).data).toContainEqual(
    expect.objectContaining({ id, hint: `${key.slice(0, 8)}…`, lastUsedAt: expect.any(String) }),
  );
  await app.ok("DELETE", `/keys/${id}`);
  expect((await app.api("GET", "/stats", undefined, { key })).body.code).toBe("INVALID_API_KEY");
});

test("no secret is stored as it is", async () => {
  const world = await createWorld();
  const app = await furnishedTenant(world, "plain");
  const stored = JSON.stringify(await dump());
  const token = /t=([^,]+)/.exec(app.device.requests[0].headers.get("Authorization"))[1];
  for (const secret of [app.keys.notify, app.keys.full, app.identitySecret, token])
    expect(stored).not.toContain(secret);

  const other = await world.tenant();
  await world.sql(
    "UPDATE apps SET sealedIdentitySecret = (SELECT sealedIdentitySecret FROM apps WHERE id = ?) WHERE id = ?",
    app.id,
    other.id,
  );
  world.expectsErrors = true;
  expect((await other.api("GET", "/identity-secret")).status).toBe(500);
});

test("pages may call the public routes, from the app's allowed origins, and no others", async () => {
  const world = await createWorld();
  const app = await world.tenant();
  const from = (Origin: string) =>
    app.api("GET", "/vapid-public-key", undefined, { key: app.keys.subscribe, headers: { Origin } });
  const preflight = async (path: string) =>
    (await world.request("OPTIONS", `/api/v1${path}`, undefined, { Origin: "https://a.example" })).headers;

  expect((await preflight("/me/inbox")).get("Access-Control-Allow-Headers")).toContain("Shirase-User");
  expect((await preflight("/subscriptions")).get("Access-Control-Allow-Origin")).toBe("*");
  expect((await preflight("/notify")).get("Access-Control-Allow-Origin")).toBeNull();
  expect((await from("https://b.example")).status).toBe(200);

  await app.ok("PATCH", `/apps/${app.id}`, { allowedOrigins: ["https://A.example/shop/"] });
  expect((await from("https://a.example")).status).toBe(200);
  const refused = await from("https://b.example");
  expect([refused.body.code, refused.headers.get("Access-Control-Allow-Origin")]).toEqual(["ORIGIN_NOT_ALLOWED", "*"]);
});

test("public keys are limited for each address and secret keys for each app", async () => {
  const world = await createWorld();
  const app = await world.tenant();
  const refusing = (refused: string) => ({ limit: async ({ key }) => ({ success: key !== refused }) });
  world.env = { ...world.env, IP_LIMITER: refusing("203.0.113.9"), APP_LIMITER: refusing(app.id) };
  const publicFrom = (address: string) =>
    app.api("GET", "/vapid-public-key", undefined, {
      key: app.keys.subscribe,
      headers: { "CF-Connecting-IP": address },
    });

  expect((await publicFrom("203.0.113.8")).status).toBe(200);
  expect((await (await world.tenant()).api("GET", "/stats")).status).toBe(200);
  for (const { body, headers } of [await publicFrom("203.0.113.9"), await app.api("GET", "/stats")]) {
    expect([body.code, headers.get("Retry-After")]).toEqual(["RATE_LIMITED", "10"]);
  }
});

test("the addresses of one IPv6 network share a limit, however they are written", async () => {
  const world = await createWorld();
  const keys: string[] = [];
  world.env = { ...world.env, IP_LIMITER: { limit: async ({ key }) => ({ success: keys.push(key) > 0 }) } };
  const networks = [
    ["2001:db8:0:7::1", "2001:DB8::7:a:b:c:d", "2001:0db8:0000:0007:ffff:ffff:ffff:ffff"],
    ["2001:db8::7", "2001:db8::", "2001:db8:0:0:1::"],
    ["2001:db8:0:8::1"],
    ["::2:3:4:5:6:7:8", "0:2:3:4::"],
    ["1:2:3:4:5:6:7:8:9::a"],
    ["::ffff:203.0.113.1"],
    ["::ffff:203.0.113.2"],
  ];
  for (const address of networks.flat())
    await world.request("POST", "/api/v1/receipts", {}, { "CF-Connecting-IP": address });

  const distinct = [...new Set(keys)];
  expect(keys.map((key) => distinct.indexOf(key))).toEqual(networks.flatMap((own, index) => own.map(() => index)));
});

test("a suspended team sends nothing, scheduled sends included, and can still read", async () => {
  const world = await createWorld();
  const app = await world.tenant();
  await app.subscribe();
  const id = await app.notify({ sendAt: new Date(world.now + 60_000).toISOString() });
  await world.sql("UPDATE teamStates SET suspendedAt = 1");
  await world.settle();
  expect((await app.api("POST", "/notify", { title: "a", body: "b" })).body.code).toBe("TEAM_SUSPENDED");
  expect(await app.deliveries(id)).toMatchObject([{ outcome: "skipped", code: "team_suspended" }]);
});
