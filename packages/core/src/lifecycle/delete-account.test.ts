import { expect, test } from "vitest";
import { dump } from "../../../../tests/harness/database.ts";
import {
  accountsWorld,
  findStoredOrCached,
  join,
  logIn,
  operatorOf,
  PASSWORD,
  setupHeader,
  signUp,
  tokenIn,
  visitor,
  WITH_EMAIL,
} from "../../../../tests/harness/members.ts";
import { MINUTE } from "../../../../tests/harness/world.ts";

const leave = (member, body: object = { password: PASSWORD }) => member.call("DELETE", "/v1/account", body);

test("a deleted account takes its sole team along, leaves the shared one, and its name and address are stored nowhere", async () => {
  const world = await accountsWorld(WITH_EMAIL, { databases: 2 });
  const [bob, cat] = [await signUp(world, "bob"), await signUp(world, "cat")];
  const leaver = await signUp(world, "quillfeather");
  await logIn(world, leaver.email);
  const app = await world.tenant({ teamId: leaver.teamId });
  const invitation = { email: leaver.email, role: "owner" };
  const { url } = await bob.ok("POST", `${bob.team}/invitations`, invitation);
  await leaver.ok("POST", "/v1/invitations/accept", { token: tokenIn(url) });
  await cat.ok("POST", `${cat.team}/invitations`, invitation);
  await leaver.ok("POST", `${bob.team}/invitations`, { email: "their-guest@example.com", role: "viewer" });
  await leaver.ok("POST", "/auth/request-password-reset", { email: leaver.email });
  await leaver.ok("POST", "/auth/change-email", { newEmail: "quillfeather@example.net" });
  const ofMember = ["quillfeather", leaver.id, "their-guest"];
  expect(await findStoredOrCached(world, ...ofMember)).toContain("KV: quillfeather");

  expect((await leave(leaver)).status).toBe(204);
  // Audit logs keep the id, which no longer leads to anyone.
  const inAuditLog = ["target", "actorId"].map((column) => `teamAudit.${column}: ${leaver.id}`);
  expect(new Set(await findStoredOrCached(world, ...ofMember))).toEqual(new Set(inAuditLog));
  expect((await leave(leaver)).status).toBe(401);
  expect((await app.api("GET", "/app")).status).toBe(401);
  await world.run(2 * MINUTE, { tick: MINUTE });
  expect(await findStoredOrCached(world, leaver.teamId, app.id)).toEqual([]);
  expect((await bob.ok("GET", `${bob.team}/members`)).data).toMatchObject([{ id: bob.id }]);
  await signUp(world, "quillfeather");
});

test("a wrong password, a team left with no owner, a move and a failing KV each refuse, and lose nothing", async () => {
  const world = await accountsWorld();
  const ann = await signUp(world, "ann");
  const bob = await join(world, ann, "bob", "editor");
  const refusal = async (body?: object) => {
    const before = await dump();
    const { code, error } = (await leave(ann, body)).body;
    // Only the count of wrong passwords may change.
    expect(await dump()).toEqual({ ...before, mailCounts: expect.any(Array) });
    await ann.ok("GET", "/v1/account");
    return `${code} ${error}`;
  };
  expect(await refusal({})).toMatch(/^MISSING_FIELDS password/);
  expect(await refusal({ password: "another" })).toMatch(/^INVALID_INPUT password/);
  expect(await refusal()).toMatch(/^CONFLICT You are the only owner of "ann"/);
  expect((await leave(bob)).status).toBe(204);

  await world.sql("UPDATE teams SET movingTo = 2");
  expect(await refusal()).toMatch(/^CONFLICT .* moved/);
  await world.sql("UPDATE teams SET movingTo = NULL");

  world.expectsErrors = true;
  const kv = world.env.SESSIONS;
  const down = () => Promise.reject(new Error("KV is down"));
  world.env = { ...world.env, SESSIONS: { get: (...key) => kv.get(...key), put: down, delete: down } };
  expect(await refusal()).toMatch(/^INTERNAL_ERROR/);
});

test("of two owners who leave at once, one stays for the other members", async () => {
  const world = await accountsWorld();
  const ann = await signUp(world, "ann");
  const bob = await join(world, ann, "bob", "owner");
  await join(world, ann, "cat", "viewer");
  const responses = await Promise.all([leave(ann), leave(bob)]);
  expect(responses.map(({ status }) => status).sort()).toEqual([204, 409]);
});

test("an account with no password needs a recent login", async () => {
  const world = await accountsWorld();
  const ann = await signUp(world, "ann");
  await world.sql("UPDATE credentials SET providerId = 'github', password = NULL");
  expect((await ann.ok("GET", "/v1/account")).hasPassword).toBe(false);
  world.advance(11 * MINUTE);
  expect((await leave(ann, {})).body.error).toContain("log in with GitHub");
  await world.sql("UPDATE logins SET createdAt = ?", world.now);
  expect((await leave(ann, {})).status).toBe(204);
});

test("the operator can leave only once there is another", async () => {
  const world = await accountsWorld();
  const operator = await operatorOf(world);
  expect((await leave(operator)).body.error).toContain("only operator");
  const next = { email: "next@example.com", password: PASSWORD };
  await visitor(world).ok("POST", "/v1/operator/setup", next, await setupHeader(world));
  expect((await leave(operator)).status).toBe(204);
});
