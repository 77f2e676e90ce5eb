import { expect, test } from "vitest";
import { dump } from "../../../../tests/harness/database.ts";
import {
  accountsWorld,
  lastLink,
  logIn,
  PASSWORD,
  signUp,
  tokenIn,
  visitor,
  WITH_EMAIL,
} from "../../../../tests/harness/members.ts";
import { DAY, HOUR, ORIGIN } from "../../../../tests/harness/world.ts";

const ANN = { name: "Ann", email: "ann@example.com", password: PASSWORD };
const SHOP = { name: "Shop", siteUrl: "https://shop.example.com" };

test("signing up makes a free team and logs in, and a script goes on to an app and a working key", async () => {
  const world = await accountsWorld();
  const { headers } = await visitor(world).call("POST", "/auth/sign-up/email", {
    ...ANN,
    email: " Ann@Example.com ",
    operator: true,
  });
  const [setCookie] = headers.getSetCookie();
  expect(setCookie).toMatch(/^__Secure-.*HttpOnly; Secure; SameSite=Lax/);
  expect(headers.get("Cache-Control")).toBe("no-store");
  const script = async (method, path, body?) =>
    (await world.request(method, `/api/v1${path}`, body, { Cookie: setCookie.split(";")[0] })).body;

  expect(await script("GET", "/account")).toMatchObject({
    email: ANN.email,
    emailVerified: false,
    operator: false,
    teams: [{ name: "Ann", plan: "free", role: "owner" }],
  });
  const app = await script("POST", "/apps", SHOP);
  const { key } = await script("POST", `/apps/${app.id}/keys`, { name: "Server", scope: "notify" });
  expect((await world.request("GET", "/api/v1/app", undefined, { Authorization: `Bearer ${key}` })).body).toEqual(app);
  expect(await script("POST", "/apps", SHOP)).toMatchObject({
    code: "PLAN_LIMIT_EXCEEDED",
    upgrade_url: `${ORIGIN}/plan?team=${app.teamId}`,
  });
  expect(world.emails).toEqual([]);
  expect(JSON.stringify(await dump())).not.toContain(PASSWORD);
});

test("bad input is refused with its cause, and nothing is stored", async () => {
  const world = await accountsWorld();
  await signUp(world, "ann");
  const before = await dump();
  const bob = { ...ANN, email: "bob@example.com" };
  for (const [path, body, code, headers] of [
    ["/sign-up/email", ANN, "USER_ALREADY_EXISTS_USE_ANOTHER_EMAIL"],
    ["/sign-up/email", { ...bob, password: "short" }, "PASSWORD_TOO_SHORT"],
    ["/sign-up/email", { ...bob, password: "a".repeat(129) }, "PASSWORD_TOO_LONG"],
    ["/sign-up/email", { ...bob, email: "bob" }, "INVALID_INPUT"],
    ["/sign-up/email", "{", "INVALID_INPUT"],
    ["/sign-up/email", bob, "ORIGIN_NOT_ALLOWED", { Origin: "https://example.net" }],
    ["/sign-in/email", { ...ANN, password: "not her password" }, "INVALID_EMAIL_OR_PASSWORD"],
    ["/sign-in/email", { ...ANN, callbackURL: "https://example.net" }, "INVALID_CALLBACK_URL"],
    ["/sign-in/social", { provider: "github" }, "PROVIDER_NOT_FOUND"],
    ["/request-password-reset", ANN, "CONFLICT"],
    ["/delete-user", {}, "NOT_FOUND"],
  ]) {
    const text = expect.any(String);
    expect((await visitor(world).call("POST", `/auth${path}`, body, headers)).body).toMatchObject({
      code,
      error: text,
      message: text,
      requestId: text,
    });
  }
  // All that is kept is the count of the two failed logins.
  expect(await dump()).toEqual({ ...before, mailCounts: [expect.objectContaining({ count: 2 })] });
});

test("a login is in KV, and ends at once even where KV is behind or refuses writes", async () => {
  const world = await accountsWorld();
  const ann = await signUp(world, "ann");
  const [{ token }] = await world.sql("SELECT token FROM logins");
  const kv = world.env.SESSIONS;
  expect(await kv.get(token)).toContain(ann.id);

  const refuse = () => Promise.reject(new Error("KV PUT failed: 429 Too Many Requests"));
  world.env = { ...world.env, SESSIONS: { get: (key) => kv.get(key), put: refuse, delete: refuse } };
  const unseenByKv = await logIn(world, ann.email);
  const stale = { Cookie: ann.cookie() };
  await ann.ok("POST", "/auth/sign-out");

  expect(await ann.code("GET", "/v1/account", undefined, stale)).toBe("INVALID_SESSION");
  expect(await ann.code("POST", "/auth/update-user", { name: "Eve" }, stale)).toBe("UNAUTHORIZED");
  expect(await ann.ok("GET", "/auth/get-session", undefined, stale)).toBeNull();
  await unseenByKv.ok("POST", "/auth/update-user", { name: "Anne" });
  expect((await unseenByKv.ok("GET", "/v1/account")).name).toBe("Anne");
});

test("a visit extends a login, and cron removes what has expired", async () => {
  const world = await accountsWorld(WITH_EMAIL);
  const ann = await signUp(world, "ann");
  const [{ token }] = await world.sql("UPDATE logins SET expiresAt = ? RETURNING token", world.now + DAY);
  const cached = await world.env.SESSIONS.get(token, "json");
  cached.session.expiresAt = new Date(world.now + DAY);
  await world.env.SESSIONS.put(token, JSON.stringify(cached));
  expect((await ann.call("GET", "/v1/account")).headers.get("Set-Cookie")).toContain("Max-Age=2592000");

  await ann.ok("POST", "/auth/request-password-reset", ANN);
  await ann.ok("POST", `${ann.team}/invitations`, { email: "bob@example.com", role: "viewer" });
  const keptAfter = async (ms: number) => {
    world.advance(ms);
    await world.cron();
    const rows = await dump();
    return ["logins", "invitations", "oneTimeTokens", "mailCounts"].filter((table) => rows[table].length > 0);
  };
  expect(await keptAfter(0)).toHaveLength(4);
  expect(await keptAfter(2 * DAY)).toEqual(["logins", "invitations"]);
  expect(await keptAfter(29 * DAY)).toEqual([]);
});

test("a reset link works once, also when used twice at a time, and ends the other logins", async () => {
  const world = await accountsWorld(WITH_EMAIL);
  const ann = await signUp(world, "ann");
  const ask = (email: string) => visitor(world).ok("POST", "/auth/request-password-reset", { email });
  expect(await ask("nobody@example.com")).toEqual(await ask(ann.email));
  expect(world.emails.slice(1)).toMatchObject([
    { from: { name: "Example Push", email: "push@example.com" }, to: [ann.email] },
  ]);
  const token = tokenIn(lastLink(world));
  expect(lastLink(world)).toBe(`${ORIGIN}/reset-password?token=${token}`);
  expect(JSON.stringify(await dump())).not.toContain(token);

  const reset = () => visitor(world).code("POST", "/auth/reset-password", { token, newPassword: "a new password" });
  expect((await Promise.all([reset(), reset()])).sort()).toEqual(["INVALID_TOKEN", undefined]);
  expect(await ann.code("GET", "/v1/account")).toBe("INVALID_SESSION");
  expect(await ann.code("POST", "/auth/sign-in/email", ANN)).toBe("INVALID_EMAIL_OR_PASSWORD");
  await logIn(world, ann.email, "a new password");
});

test("changing the password can end the other logins and keeps this one", async () => {
  const world = await accountsWorld();
  const [here, there] = [await signUp(world, "ann"), await logIn(world, ANN.email)];
  await here.ok("POST", "/auth/change-password", {
    currentPassword: PASSWORD,
    newPassword: "a new password",
    revokeOtherSessions: true,
  });
  expect([await here.code("GET", "/v1/account"), await there.code("GET", "/v1/account")]).toEqual([
    undefined,
    "INVALID_SESSION",
  ]);
});

test("a new master key logs people out, and passwords and every kind of link go on working", async () => {
  const world = await accountsWorld(WITH_EMAIL);
  const ann = await signUp(world, "ann");
  const verification = lastLink(world);
  await ann.ok("POST", "/auth/request-password-reset", ANN);
  const reset = lastLink(world);
  const invitation = await ann.ok("POST", `${ann.team}/invitations`, { email: "bob@example.com", role: "viewer" });
  world.env = {
    ...world.env,
    MASTER_KEY: "the master key that comes after the first",
    PREVIOUS_MASTER_KEY: world.env.MASTER_KEY,
  };

  expect(await ann.code("GET", "/v1/account")).toBe("INVALID_SESSION");
  expect(await ann.open(verification.replace("token=", "token=x"))).toBe("/verified?error=INVALID_TOKEN");
  expect(await ann.open(verification)).toBe("/verified");
  expect((await (await logIn(world, ann.email)).ok("GET", "/v1/account")).emailVerified).toBe(true);
  await ann.ok("POST", "/auth/reset-password", { token: tokenIn(reset), newPassword: "a new password" });
  expect((await signUp(world, "bob", { invitation: tokenIn(invitation.url) })).teamId).toBe(ann.teamId);
});

test("one address gets five reset e-mails an hour", async () => {
  const world = await accountsWorld(WITH_EMAIL);
  const ann = await signUp(world, "ann");
  world.emails.length = 0;
  for (let asked = 0; asked < 5; asked++) await ann.ok("POST", "/auth/request-password-reset", ANN);
  expect(await ann.code("POST", "/auth/request-password-reset", ANN)).toBe("RATE_LIMITED");
  expect(world.emails).toHaveLength(5);
  world.advance(HOUR);
  await ann.ok("POST", "/auth/request-password-reset", ANN);
  expect(world.emails).toHaveLength(6);
});

test("attempts are limited for each IP address", async () => {
  const world = await accountsWorld({
    LOGIN_LIMITER: { limit: async ({ key }) => ({ success: key !== "203.0.113.9" }) },
  });
  const from = (address: string, path: string) =>
    visitor(world).call("POST", path, ANN, { "CF-Connecting-IP": address });
  for (const path of [
    "/auth/sign-up/email",
    "/auth/sign-in/email",
    "/auth/request-password-reset",
    "/auth/reset-password",
    "/auth/change-password",
    "/v1/operator/setup",
  ]) {
    const { status, body, headers } = await from("203.0.113.9", path);
    expect([status, body.code, headers.get("Retry-After")], path).toEqual([429, "RATE_LIMITED", "60"]);
  }
  expect((await from("203.0.113.8", "/auth/sign-up/email")).status).toBe(200);
});

test("a database failure is a 500, and the log holds none of the query's values", async () => {
  const world = await accountsWorld();
  world.expectsErrors = true;
  const run = (statement: string) => world.env.CONTROL_DB.prepare(statement).run();
  await run("CREATE TRIGGER broken BEFORE INSERT ON logins BEGIN SELECT raise(FAIL, 'disk full'); END");
  const { status, body } = await visitor(world)
    .call("POST", "/auth/sign-up/email", ANN)
    .finally(() => run("DROP TRIGGER broken"));
  expect([status, body.code]).toEqual([500, "INTERNAL_ERROR"]);
  expect(JSON.stringify(world.logs)).toContain("disk full");
  expect(JSON.stringify(world.logs)).not.toContain("mem_");
});

test.each([
  ["EMAIL_FROM", "Shirase"],
  ["GITHUB_CLIENT_ID", "with no secret"],
  ["CHECKOUT_URL", "javascript:alert(1)"],
])("the setting %s=%s is refused by name", async (name, value) => {
  const world = await accountsWorld({ [name]: value });
  world.expectsErrors = true;
  expect((await visitor(world).call("GET", "/v1/login-options")).body.error).toContain(name);
});
