import { URI } from "otpauth";
import { expect, test } from "vitest";
import { findStored } from "../../../../tests/harness/database.ts";
import { accountsWorld, logIn, operatorOf, PASSWORD, signUp, visitor } from "../../../../tests/harness/members.ts";
import { MINUTE } from "../../../../tests/harness/world.ts";

const EMAIL = "ann@example.com";

async function enrolled() {
  const world = await accountsWorld();
  const ann = await signUp(world, "ann");
  const { totpURI, backupCodes } = await ann.ok("POST", "/auth/two-factor/enable", { password: PASSWORD });
  const app = URI.parse(totpURI);
  expect((await ann.ok("GET", "/v1/account")).twoFactorEnabled).toBe(false);
  await ann.ok("POST", "/auth/two-factor/verify-totp", { code: app.generate() });
  async function halfWay() {
    const browser = visitor(world);
    const response = await browser.ok("POST", "/auth/sign-in/email", { email: EMAIL, password: PASSWORD });
    expect([response.twoFactorRedirect, await browser.code("GET", "/v1/account")]).toEqual([true, "UNAUTHORIZED"]);
    return browser;
  }
  return { world, ann, app, backupCodes, halfWay };
}

test("a password alone logs nobody in, a code does, and a recovery code does so once", async () => {
  const { app, backupCodes, halfWay } = await enrolled();
  const [first, second, third] = [await halfWay(), await halfWay(), await halfWay()];
  const stale = app.generate({ timestamp: Date.now() - 10 * MINUTE });
  expect(await first.code("POST", "/auth/two-factor/verify-totp", { code: stale })).toBe("INVALID_CODE");
  await first.ok("POST", "/auth/two-factor/verify-totp", { code: app.generate().replace(/^.../, "$& ") });
  expect((await first.ok("GET", "/v1/account")).twoFactorEnabled).toBe(true);
  const recover = ["POST", "/auth/two-factor/verify-backup-code", { code: backupCodes[0] }] as const;
  await second.ok(...recover);
  await second.ok("GET", "/v1/account");
  expect(await third.code(...recover)).toBe("INVALID_BACKUP_CODE");
  expect(await findStored(app.secret.base32, app.secret.utf8, backupCodes[1])).toEqual([]);
});

test("an authenticator app lists the key under the service's name", async () => {
  const world = await accountsWorld();
  await (await operatorOf(world)).ok("PATCH", "/v1/operator/site", { name: "Bell & Co: Europe" });
  const ann = await signUp(world, "ann");
  const { totpURI } = await ann.ok("POST", "/auth/two-factor/enable", { password: PASSWORD });
  const app = URI.parse(totpURI);
  expect(app).toMatchObject({ issuer: "Bell & Co Europe", label: EMAIL });
  expect(totpURI).not.toMatch(/Shirase|\+/);
  await ann.ok("POST", "/auth/two-factor/verify-totp", { code: app.generate() });
});

test("it outlasts a rotation of the master key, and goes with the account", async () => {
  const { world, ann, app, halfWay } = await enrolled();
  const rotated = { ...world.env, MASTER_KEY: "another master key, for this test alone" };
  world.env = { ...rotated, PREVIOUS_MASTER_KEY: world.env.MASTER_KEY };
  await world.cron();
  world.env = rotated;
  const browser = await halfWay();
  await browser.ok("POST", "/auth/two-factor/verify-totp", { code: app.generate() });
  await browser.ok("DELETE", "/v1/account", { password: PASSWORD });
  await world.cron();
  expect(await findStored(ann.id)).toEqual([]);
});

test("the member turns it off with their password, and the operator can for one who has lost it", async () => {
  const { world, ann } = await enrolled();
  expect(await ann.code("POST", "/auth/two-factor/disable", { password: "not the password" })).toBe("INVALID_PASSWORD");
  await ann.ok("POST", "/auth/two-factor/disable", { password: PASSWORD });
  const again = await logIn(world, EMAIL);
  const { totpURI } = await again.ok("POST", "/auth/two-factor/enable", { password: PASSWORD });
  await again.ok("POST", "/auth/two-factor/verify-totp", { code: URI.parse(totpURI).generate() });
  await (await operatorOf(world)).ok("POST", "/v1/operator/reset-links", { email: EMAIL, turnOffTwoFactor: true });
  expect((await logIn(world, EMAIL)).id).toBe(ann.id);
});

test("an account has ten tries of its password, wherever they are made, and others are not held up", async () => {
  const world = await accountsWorld();
  const [ann, ben] = [await signUp(world, "ann"), await signUp(world, "ben")];
  const attempt = (password: string) =>
    visitor(world).call("POST", "/auth/sign-in/email", { email: " Ann@example.com", password });
  await ann.code("DELETE", "/v1/account", { password: "a wrong guess" });
  const guesses = await Promise.all(Array.from({ length: 11 }, () => attempt("a wrong guess")));
  expect(guesses.filter(({ status }) => status === 401)).toHaveLength(9);
  const refused = await attempt(PASSWORD);
  expect([refused.status, refused.headers.get("Retry-After")]).toEqual([429, "900"]);
  await logIn(world, ben.email);
  world.advance(15 * MINUTE);
  expect((await attempt(PASSWORD)).status).toBe(200);
});

test("a member lists their logins and ends one, but nobody else's", async () => {
  const world = await accountsWorld();
  const [laptop, ben] = [await signUp(world, "ann"), await signUp(world, "ben")];
  const phone = visitor(world);
  await phone.ok("POST", "/auth/sign-in/email", { email: EMAIL, password: PASSWORD }, { "User-Agent": "Phone" });
  const { data } = await laptop.ok("GET", "/v1/account/logins");
  const other = data.find(({ current }) => !current);
  expect([data.length, other.userAgent]).toEqual([2, "Phone"]);
  expect(await ben.code("DELETE", `/v1/account/logins/${other.id}`)).toBe("NOT_FOUND");
  await laptop.ok("DELETE", `/v1/account/logins/${other.id}`);
  expect([await phone.code("GET", "/v1/account"), await laptop.code("GET", "/v1/account")]).toEqual([
    "INVALID_SESSION",
    undefined,
  ]);
});
