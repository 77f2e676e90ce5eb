import { expect, test } from "vitest";
import {
  accountsWorld,
  findStoredOrCached,
  lastLink,
  logIn,
  operatorOf,
  PASSWORD,
  signUp,
  tokenIn,
  visitor,
  WITH_EMAIL,
} from "../../../../tests/harness/members.ts";
import { MINUTE } from "../../../../tests/harness/world.ts";

const newPassword = "a new password";

function breakEmail(world) {
  world.expectsErrors = true;
  world.env = { ...world.env, EMAIL: { send: () => Promise.reject(new Error("No quota left")) } };
}

test.each(["reset", "new password", "new address"])("a %s ends every open link", async (change) => {
  const world = await accountsWorld(WITH_EMAIL);
  const [operator, ann, stranger] = [await operatorOf(world), await signUp(world, "ann"), visitor(world)];
  const emailedLink = (path: string, body: object) => ann.ok("POST", path, body).then(() => lastLink(world));
  const first = tokenIn(await emailedLink("/auth/request-password-reset", { email: ann.email }));
  const second = tokenIn(await emailedLink("/auth/request-password-reset", { email: ann.email }));
  const operators = tokenIn((await operator.ok("POST", "/v1/operator/reset-links", { email: ann.email })).url);
  const address = await emailedLink("/auth/change-email", { newEmail: "new@example.com" });
  for (const token of [second, operators]) await stranger.ok("POST", "/auth/check-reset-link", { token });

  if (change === "reset") await stranger.ok("POST", "/auth/reset-password", { token: first, newPassword });
  else if (change === "new address") expect(await stranger.open(address)).toBe("/verified");
  else await ann.ok("POST", "/auth/change-password", { currentPassword: PASSWORD, newPassword });

  for (const token of [first, second, operators]) {
    expect(await stranger.code("POST", "/auth/reset-password", { token, newPassword })).toBe("INVALID_TOKEN");
    expect(await stranger.code("POST", "/auth/check-reset-link", { token })).toBe("INVALID_TOKEN");
  }
  expect(await stranger.open(address)).toBe("/verified?error=CHANGE_ENDED");
});

test("an address changes when its newest link is opened, and the old one is told and forgotten", async () => {
  const world = await accountsWorld(WITH_EMAIL);
  const [bob, ann] = [await signUp(world, "bob"), await signUp(world, "marigold", { name: "Ann" })];
  await ann.open(lastLink(world));
  world.advance(11 * MINUTE);
  expect(await ann.code("POST", "/auth/change-email", { newEmail: "new@example.com" })).toBe("MISSING_FIELDS");
  async function ask(newEmail: string) {
    const response = await ann.ok("POST", "/auth/change-email", { newEmail, password: PASSWORD });
    expect(response).toEqual({ status: true, changed: false, emailed: true });
    return lastLink(world);
  }
  expect(await ann.open(await ask(bob.email))).toBe("/verified?error=ADDRESS_TAKEN");
  const [mistyped, link] = [await ask("nwe@example.com"), await ask(" New+1@Example.com ")];
  for (const dead of [mistyped, link.replace("new%2B1", "eve")]) expect(await ann.open(dead)).toContain("error");
  expect((await ann.ok("GET", "/v1/account")).email).toBe(ann.email);

  expect(await visitor(world).open(link)).toBe("/verified");
  expect(world.emails.at(-1)).toMatchObject({ to: [ann.email], text: expect.stringContaining("new+1@example.com") });
  expect(await ann.ok("GET", "/v1/account")).toMatchObject({ email: "new+1@example.com", emailVerified: true });
  await logIn(world, "new+1@example.com");
  expect(await findStoredOrCached(world, "marigold")).toEqual([]);
});

test("without e-mail an address changes at once, unverified, unless it is taken", async () => {
  const world = await accountsWorld();
  const [operator, ann] = [await operatorOf(world), await signUp(world, "ann")];
  expect(await operator.code("POST", "/auth/change-email", { newEmail: ann.email })).toBe("CONFLICT");
  expect(await visitor(world).code("POST", "/auth/change-email", { newEmail: "a@example.com" })).toBe("UNAUTHORIZED");
  expect((await operator.ok("POST", "/auth/change-email", { newEmail: "a@example.com" })).changed).toBe(true);
  expect(await operator.ok("GET", "/v1/account")).toMatchObject({ email: "a@example.com", emailVerified: false });
});

test("a member is told when their e-mail failed", async () => {
  const world = await accountsWorld(WITH_EMAIL);
  const [operator, ann] = [await operatorOf(world), await signUp(world, "ann")];
  await operator.ok("PATCH", "/v1/operator/settings", { requireVerifiedEmail: true });
  const attempts = async () => [
    (await ann.ok("POST", "/auth/send-verification-email", { email: ann.email })).emailed,
    (await ann.ok("POST", "/auth/change-email", { newEmail: "new@example.com" })).emailed,
    (await visitor(world).call("POST", "/auth/sign-in/email", { email: ann.email, password: PASSWORD })).body.error,
  ];
  expect(await attempts()).toEqual([true, true, expect.stringContaining("was just e-mailed")]);
  breakEmail(world);
  expect(await attempts()).toEqual([false, false, expect.stringContaining("no new link could be e-mailed")]);
});

test("a stranger gets the same true response for a known and an unknown address", async () => {
  const world = await accountsWorld(WITH_EMAIL);
  const operator = await operatorOf(world);
  await operator.ok("PATCH", "/v1/operator/settings", { requireVerifiedEmail: true });
  async function both(path: string, unknown: string) {
    const responses = [];
    for (const email of [operator.email, `${unknown}@example.com`]) {
      const { body } = await visitor(world).call("POST", `/auth${path}`, { name: "Eve", email, password: newPassword });
      const { requestId, user, ...rest } = body;
      responses.push(rest);
    }
    expect(responses[0]).toEqual(responses[1]);
    return responses[0];
  }
  expect(await both("/sign-up/email", "first")).toEqual({ token: null, emailed: true });
  expect(world.emails.map(({ to }) => to)).toEqual([[operator.email], ["first@example.com"]]);

  breakEmail(world);
  expect(await both("/sign-up/email", "second")).toEqual({ token: null, emailed: false });
  for (let asked = 0; asked < 5; asked++) await both("/request-password-reset", "nobody");
  expect((await both("/request-password-reset", "nobody")).error).toContain("No e-mail was sent");
  await operator.ok("PATCH", "/v1/operator/settings", { signUpOpen: false });
  expect((await both("/sign-up/email", "third")).code).toBe("SIGN_UP_CLOSED");
});
