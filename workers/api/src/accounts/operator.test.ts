import { expect, test } from "vitest";
import {
  accountsWorld,
  join,
  lastLink,
  logIn,
  operatorOf,
  PASSWORD,
  setupHeader,
  signUp,
  tokenIn,
  visitor,
  WITH_EMAIL,
} from "../../../../tests/harness/members.ts";
import { HELLO } from "../../../../tests/harness/tenant.ts";

const BOSS = { email: "boss@example.com", password: "the operator's password" };
const ANN = { name: "Ann", email: "ann@example.com", password: PASSWORD };

test("set-up needs a fresh token under the current master key", async () => {
  const previous = "the master key that came before this one";
  const world = await accountsWorld({ PREVIOUS_MASTER_KEY: previous });
  const setUp = (headers = {}) => visitor(world).code("POST", "/v1/operator/setup", BOSS, headers);
  expect(await setUp()).toBe("UNAUTHORIZED");
  const anHourAgo = Math.floor(world.now / 1000) - 3600;
  for (const claims of [
    { key: previous },
    { aud: "other" },
    { iat: anHourAgo },
    { exp: anHourAgo },
    { exp: undefined },
  ]) {
    expect(await setUp(await setupHeader(world, claims))).toBe("INVALID_API_KEY");
  }
  expect(await world.sql("SELECT id FROM members")).toEqual([]);
});

test("set-up can be repeated, and with another password replaces the old one", async () => {
  const world = await accountsWorld();
  const setUp = async (fields = {}) =>
    visitor(world).ok("POST", "/v1/operator/setup", { ...BOSS, ...fields }, await setupHeader(world));
  const first = await setUp({ plan: "pro" });
  const boss = await logIn(world, BOSS.email, BOSS.password);
  expect([first.created, await setUp()]).toEqual([true, { ...first, created: false }]);
  expect(await boss.ok("GET", "/v1/account")).toMatchObject({
    operator: true,
    emailVerified: true,
    teams: [{ id: first.teamId, plan: "pro" }],
  });

  await setUp({ password: PASSWORD });
  expect(await boss.code("GET", "/v1/account")).toBe("INVALID_SESSION");
  await logIn(world, BOSS.email, PASSWORD);
});

test("someone who signed up under the operator's address first keeps no way in", async () => {
  const world = await accountsWorld(WITH_EMAIL);
  const early = await signUp(world, "boss");
  await early.ok("POST", "/auth/request-password-reset", BOSS);
  await visitor(world).ok("POST", "/v1/operator/setup", BOSS, await setupHeader(world));

  expect(await early.code("GET", "/v1/operator/teams")).toBe("INVALID_SESSION");
  expect(await early.code("POST", "/auth/sign-in/email", { ...BOSS, password: PASSWORD })).toBe(
    "INVALID_EMAIL_OR_PASSWORD",
  );
  expect(
    await early.code("POST", "/auth/reset-password", { token: tokenIn(lastLink(world)), newPassword: PASSWORD }),
  ).toBe("INVALID_TOKEN");
});

test("closed sign-up takes only the invited, and no new teams", async () => {
  const world = await accountsWorld();
  const operator = await operatorOf(world);
  await operator.ok("PATCH", "/v1/operator/settings", { signUpOpen: false });
  expect(await visitor(world).ok("GET", "/v1/login-options")).toEqual({
    signUpOpen: false,
    requireVerifiedEmail: false,
    github: false,
    email: false,
  });
  expect(await visitor(world).code("POST", "/auth/sign-up/email", ANN)).toBe("SIGN_UP_CLOSED");
  expect(await visitor(world).code("POST", "/auth/sign-up/email", { ...ANN, invitation: "guess" })).toBe(
    "INVALID_INVITATION",
  );
  const ann = await join(world, operator, "ann", "viewer");
  expect(await ann.code("POST", "/v1/teams", { name: "Own" })).toBe("INSUFFICIENT_SCOPE");
});

test("the operator can require a verified address, once e-mail is set up", async () => {
  const world = await accountsWorld();
  const operator = await operatorOf(world);
  const change = (settings) => operator.call("PATCH", "/v1/operator/settings", settings);
  expect((await change({ requireVerifiedEmail: true })).body.error).toContain("EMAIL_FROM");
  world.env = { ...world.env, ...WITH_EMAIL };
  await change({ requireVerifiedEmail: true });

  const ann = visitor(world);
  expect((await ann.ok("POST", "/auth/sign-up/email", ANN)).token).toBeNull();
  expect(await ann.code("GET", "/v1/account")).toBe("UNAUTHORIZED");
  expect(await ann.code("POST", "/auth/sign-in/email", ANN)).toBe("EMAIL_NOT_VERIFIED");
  await ann.open(lastLink(world));
  await logIn(world, ANN.email);

  expect((await change({ signUpOpen: false })).body).toEqual({ signUpOpen: false, requireVerifiedEmail: true });
  expect(await ann.code("POST", "/auth/sign-up/email", { ...ANN, email: "bob@example.com" })).toBe("SIGN_UP_CLOSED");
});

test("the operator sees each team's own usage, sets its plan and suspends it", async () => {
  const world = await accountsWorld();
  const [operator, ann] = [await operatorOf(world), await signUp(world, "ann")];
  const app = await world.tenant({ teamId: ann.teamId, plan: "free" });
  await app.subscribeMany(2);
  await app.send();
  const find = async (query: string) => (await operator.ok("GET", `/v1/operator/teams?${query}`)).data;
  const usage = { apps: { used: 1, limit: 1 }, subscribers: { used: 2 }, sends: { used: 2, limit: 30_000 } };
  for (const search of [ann.teamId, "ANN", "ann@ex"]) {
    expect(await find(`search=${search}`)).toMatchObject([{ id: ann.teamId, owners: [ann.email], usage }]);
  }
  expect(await find("search=%25")).toEqual([]);
  expect((await find("")).map((team) => team.usage.subscribers.used).sort()).toEqual([0, 2]);
  expect(await operator.code("GET", `/v1/apps/${app.id}`)).toBe("NOT_FOUND");

  const change = (fields) => operator.ok("PATCH", `/v1/operator/teams/${ann.teamId}`, fields);
  const newApp = () => ann.code("POST", "/v1/apps", { name: "Second", siteUrl: "https://example.com" });
  await change({ suspended: true });
  expect(await change({ plan: "pro" })).toMatchObject({ plan: "pro", suspended: true });
  expect([
    await newApp(),
    await ann.code("POST", `/v1/apps/${app.id}/notify`, HELLO),
    await ann.code("POST", `${ann.team}/invitations`, { email: "bob@example.com", role: "viewer" }),
  ]).toEqual(Array(3).fill("TEAM_SUSPENDED"));
  await change({ suspended: false });
  expect(await newApp()).toBeUndefined();
  expect(await operator.code("PATCH", "/v1/operator/teams/team_0", { plan: "free" })).toBe("NOT_FOUND");
});

test("with no e-mail, the operator hands out a reset link", async () => {
  const world = await accountsWorld();
  const [operator, ann] = [await operatorOf(world), await signUp(world, "ann")];
  expect(await operator.code("POST", "/v1/operator/reset-links", { email: "nobody@example.com" })).toBe("NOT_FOUND");
  const { url } = await operator.ok("POST", "/v1/operator/reset-links", { email: ann.email });
  await visitor(world).ok("POST", "/auth/reset-password", { token: tokenIn(url), newPassword: "a new password" });
  await logIn(world, ann.email, "a new password");
});
