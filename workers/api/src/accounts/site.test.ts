import { expect, test } from "vitest";
import { accountsWorld, operatorOf, signUp, visitor, WITH_EMAIL } from "../../../../tests/harness/members.ts";

const TERMS = "https://acme.example/terms";

test("the site is off until the operator turns it on, and a change keeps what it leaves out", async () => {
  const world = await accountsWorld();
  const read = () => visitor(world).ok("GET", "/v1/site");
  const unset = { enabled: false, name: "Shirase", logoUrl: null, termsUrl: null, privacyUrl: null, contactUrl: null };
  expect(await read()).toEqual(unset);

  const operator = await operatorOf(world);
  await operator.ok("PATCH", "/v1/operator/site", { name: "Acme Push", termsUrl: TERMS });
  await operator.ok("PATCH", "/v1/operator/settings", { signUpOpen: false });
  await operator.ok("PATCH", "/v1/operator/site", { enabled: true });
  expect(await read()).toEqual({ ...unset, enabled: true, name: "Acme Push", termsUrl: TERMS });

  await operator.ok("PATCH", "/v1/operator/site", { name: null, termsUrl: null });
  expect(await read()).toEqual({ ...unset, enabled: true });
  expect((await operator.ok("GET", "/v1/operator/settings")).signUpOpen).toBe(false);
});

test("only the operator changes it, and only to a name of one line and links to the web", async () => {
  const world = await accountsWorld();
  const [operator, ana] = [await operatorOf(world), await signUp(world, "ana")];
  expect(await ana.code("PATCH", "/v1/operator/site", { enabled: true })).toBe("INSUFFICIENT_SCOPE");
  for (const change of [{ name: "" }, { name: "a\nb" }, { termsUrl: "javascript:void 0" }, { logoUrl: "logo.png" }]) {
    const { status, body } = await operator.call("PATCH", "/v1/operator/site", change);
    expect([status, body.error]).toEqual([400, expect.stringContaining(Object.keys(change)[0])]);
  }
});

test("e-mails carry the service's name and links, and leave a team's name as it is", async () => {
  const world = await accountsWorld({ ...WITH_EMAIL, EMAIL_FROM: "push@example.com" });
  await (await operatorOf(world)).ok("PATCH", "/v1/operator/site", { name: "Acme $& Push", termsUrl: TERMS });
  const ana = await signUp(world, "ana");
  await ana.ok("PATCH", ana.team, { name: "Shirase fans" });
  await ana.ok("POST", `${ana.team}/invitations`, { email: "bo@example.com", role: "viewer" });
  expect(world.emails.at(-1)).toMatchObject({
    from: { name: "Acme $& Push", email: "push@example.com" },
    subject: "Join Shirase fans on Acme $& Push",
    text: expect.stringMatching(/"Shirase fans" on Acme \$& Push.*\n\nTerms: https:\/\/acme.example\/terms\n$/s),
  });
});
