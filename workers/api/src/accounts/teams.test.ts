import { expect, test } from "vitest";
import {
  accountsWorld,
  join,
  lastLink,
  PASSWORD,
  signUp,
  tokenIn,
  visitor,
  WITH_EMAIL,
} from "../../../../tests/harness/members.ts";
import { DAY, ORIGIN } from "../../../../tests/harness/world.ts";

const SHOP = { name: "Shop", siteUrl: "https://shop.example.com" };
const BOB = { email: "bob@example.com", role: "editor" };

test("an e-mailed invitation lets its address in, once", async () => {
  const world = await accountsWorld(WITH_EMAIL);
  const [ann, bob] = [await signUp(world, "ann"), await signUp(world, "bob")];
  await ann.ok("PATCH", ann.team, { name: "<b>Shop</b>" });
  const { url, emailed } = await ann.ok("POST", `${ann.team}/invitations`, { ...BOB, email: "Bob@Example.com " });
  const token = tokenIn(url);
  expect([emailed, lastLink(world)]).toEqual([true, `${ORIGIN}/invite?token=${token}`]);
  expect(world.emails.at(-1)).toMatchObject({ to: [BOB.email], subject: "Join <b>Shop</b> on Shirase" });
  expect(world.emails.at(-1).html).toBeUndefined();
  expect(await visitor(world).ok("POST", "/v1/invitations/preview", { token })).toEqual({
    teamName: "<b>Shop</b>",
    ...BOB,
  });

  expect(await ann.code("POST", "/v1/invitations/accept", { token })).toBe("INSUFFICIENT_SCOPE");
  const eve = { name: "Eve", email: "eve@example.com", password: PASSWORD, invitation: token };
  expect(await visitor(world).code("POST", "/auth/sign-up/email", eve)).toBe("INVALID_INVITATION");
  expect(await bob.ok("POST", "/v1/invitations/accept", { token })).toMatchObject({ id: ann.teamId, role: "editor" });
  expect(await bob.code("POST", "/v1/invitations/accept", { token })).toBe("NOT_FOUND");
  expect(await ann.code("POST", `${ann.team}/invitations`, BOB)).toBe("CONFLICT");
  expect((await ann.ok("GET", `${ann.team}/invitations`)).data).toEqual([]);

  const [own, shared] = [
    await bob.ok("POST", "/v1/apps", SHOP),
    await bob.ok("POST", "/v1/apps", { ...SHOP, teamId: ann.teamId }),
  ];
  expect([own.teamId, shared.teamId]).toEqual([bob.teamId, ann.teamId]);
  const first = await bob.ok("GET", "/v1/apps?limit=1");
  const second = await bob.ok("GET", `/v1/apps?limit=1&cursor=${first.nextCursor}`);
  expect(new Set([...first.data, ...second.data])).toEqual(new Set([own, shared]));
  expect(await ann.code("POST", "/v1/apps", { ...SHOP, teamId: bob.teamId })).toBe("NOT_FOUND");
});

test.each([
  ["no e-mail is set up", {}],
  ["the e-mail fails", { ...WITH_EMAIL, EMAIL: { send: () => Promise.reject(new Error("Daily limit")) } }],
])("an invitation is a link to copy when %s", async (_, vars) => {
  const world = await accountsWorld(vars);
  world.expectsErrors = "EMAIL" in vars;
  const ann = await signUp(world, "ann");
  const { url, emailed } = await ann.ok("POST", `${ann.team}/invitations`, BOB);
  const bob = await signUp(world, "bob", { invitation: tokenIn(url) });
  expect(emailed).toBe(false);
  expect((await bob.ok("GET", "/v1/account")).teams).toMatchObject([{ id: ann.teamId, role: "editor" }]);
});

test("an invitation ends when it is replaced, withdrawn or old, or its sender is no owner any more", async () => {
  const world = await accountsWorld();
  const ann = await signUp(world, "ann");
  const cat = await join(world, ann, "cat", "owner");
  const invite = (owner = ann) => owner.ok("POST", `${ann.team}/invitations`, BOB);
  const isOpen = async ({ url }) => !(await ann.code("POST", "/v1/invitations/preview", { token: tokenIn(url) }));

  for (const end of [
    () => invite(),
    ({ id }) => ann.ok("DELETE", `${ann.team}/invitations/${id}`),
    () => world.advance(7 * DAY),
    () => ann.ok("PATCH", `${ann.team}/members/${cat.id}`, { role: "editor" }),
  ]) {
    const invitation = await invite(cat);
    expect(await isOpen(invitation)).toBe(true);
    await end(invitation);
    expect(await isOpen(invitation)).toBe(false);
  }
});

test("a team can have 50 open invitations, and 50 e-mailed in an hour", async () => {
  const world = await accountsWorld(WITH_EMAIL);
  const ann = await signUp(world, "ann");
  const invite = async (index: number) =>
    (await ann.call("POST", `${ann.team}/invitations`, { ...BOB, email: `${index}@example.com` })).body;
  for (let index = 0; index < 50; index++) expect((await invite(index)).emailed).toBe(true);
  expect((await invite(50)).error).toContain("50 open invitations");
  expect((await invite(0)).emailed).toBe(false);
});

test("a new role and a removal hold from the next request, and a member with no team can make one", async () => {
  const world = await accountsWorld();
  const ann = await signUp(world, "ann");
  const bob = await join(world, ann, "bob", "viewer");
  const app = `/v1/apps/${(await ann.ok("POST", "/v1/apps", SHOP)).id}`;
  expect(await bob.code("PATCH", app, { name: "Bob's" })).toBe("INSUFFICIENT_SCOPE");
  expect(await bob.code("POST", "/v1/apps", SHOP)).toBe("INSUFFICIENT_SCOPE");
  expect(await bob.code("POST", "/v1/apps", { ...SHOP, teamId: ann.teamId })).toBe("INSUFFICIENT_SCOPE");

  await ann.ok("PATCH", `${ann.team}/members/${bob.id}`, { role: "editor" });
  await bob.ok("PATCH", app, { name: "Bob's" });
  expect((await bob.ok("GET", `${ann.team}/members`)).data).toContainEqual(expect.objectContaining(BOB));
  await ann.ok("DELETE", `${ann.team}/members/${bob.id}`);
  expect(await bob.code("GET", app)).toBe("NOT_FOUND");

  expect(await bob.ok("POST", "/v1/teams", { name: "Own" })).toMatchObject({ plan: "free", role: "owner" });
  expect(await bob.code("POST", "/v1/teams", { name: "Another" })).toBe("CONFLICT");
});

test("a team keeps an owner, also when two leave at once", async () => {
  const world = await accountsWorld();
  const ann = await signUp(world, "ann");
  expect(await ann.code("PATCH", `${ann.team}/members/${ann.id}`, { role: "editor" })).toBe("CONFLICT");
  expect(await ann.code("DELETE", `${ann.team}/members/${ann.id}`)).toBe("CONFLICT");
  const bob = await join(world, ann, "bob", "owner");
  const codes = await Promise.all([ann, bob].map((owner) => owner.code("POST", `${ann.team}/leave`)));
  expect(codes.sort()).toEqual(["CONFLICT", undefined]);
});

test.each([
  ["", () => null],
  ["mailto:sales@example.com", () => "mailto:sales@example.com"],
  [
    "https://pay.example.com/?ref={teamId}&for={email}",
    (id) => `https://pay.example.com/?ref=${id}&for=ann%2Bx%40example.com`,
  ],
])("the checkout link %j reaches the team's page", async (CHECKOUT_URL, expected) => {
  const ann = await signUp(await accountsWorld({ CHECKOUT_URL }), "ann+x");
  expect((await ann.ok("GET", ann.team)).checkoutUrl).toBe(expected(ann.teamId));
});
