import { sha256 } from "@shirase/core/platform/secrets";
import { expect, onTestFinished, test, vi } from "vitest";
import { dump } from "../../../../tests/harness/database.ts";
import {
  accountsWorld,
  lastLink,
  operatorOf,
  signUp,
  tokenIn,
  visitor,
  WITH_EMAIL,
} from "../../../../tests/harness/members.ts";
import { ORIGIN } from "../../../../tests/harness/world.ts";

const CLIENT = { GITHUB_CLIENT_ID: "client", GITHUB_CLIENT_SECRET: "client secret" };
const ACCESS_TOKEN = "gho_stand_in";

/** A world whose `fetch` is GitHub: it checks PKCE and User-Agent, and reports a bad code with status 200. */
async function withGitHub(vars = {}) {
  const world = await accountsWorld({ ...CLIENT, ...vars });
  const person = { name: "Ann\nLee", email: "ann@example.com", verified: true };
  const challenges = new Map<string, string>();

  const stub = vi.spyOn(globalThis, "fetch").mockImplementation(async (...input) => {
    const request = new Request(...input);
    if (request.url === "https://github.com/login/oauth/access_token") {
      const form = Object.fromEntries(await request.formData()) as Record<string, string>;
      const valid =
        form.client_secret === CLIENT.GITHUB_CLIENT_SECRET &&
        challenges.get(form.code) === (await sha256(form.code_verifier));
      return Response.json(
        valid ? { access_token: ACCESS_TOKEN, token_type: "bearer" } : { error: "bad_verification_code" },
      );
    }
    if (request.headers.get("Authorization") !== `Bearer ${ACCESS_TOKEN}` || !request.headers.has("User-Agent")) {
      return new Response(null, { status: 403 });
    }
    const { name, email, verified } = person;
    const responses = {
      "https://api.github.com/user": { id: 7, login: "ann", name, email: null },
      "https://api.github.com/user/emails": [{ email, primary: true, verified }],
    };
    return Response.json(responses[request.url]);
  });
  onTestFinished(() => stub.mockRestore());

  /** Goes to GitHub and consents. `callback` is where GitHub sends the browser back to. */
  async function consent(fields = {}) {
    const browser = visitor(world);
    const { url } = await browser.ok("POST", "/auth/sign-in/social", {
      provider: "github",
      callbackURL: "/",
      errorCallbackURL: "/login",
      ...fields,
    });
    expect(url).toMatch(/^https:\/\/github\.com\/login\/oauth\/authorize\?/);
    const { state, code_challenge, redirect_uri } = Object.fromEntries(new URL(url).searchParams);
    expect(redirect_uri).toBe(`${ORIGIN}/api/auth/callback/github`);
    const code = crypto.randomUUID();
    challenges.set(code, code_challenge);
    return { browser, state, callback: `${redirect_uri}?code=${code}&state=${state}` };
  }

  async function logIn(fields = {}) {
    const { browser, callback } = await consent(fields);
    const error = new URL(await browser.open(callback), ORIGIN).searchParams.get("error");
    return error ?? browser.ok("GET", "/v1/account");
  }
  return { world, person, consent, logIn };
}

test("GitHub signs someone up with a team, finds them again under a new address, and leaves no token", async () => {
  const { world, person, logIn } = await withGitHub();
  expect((await visitor(world).ok("GET", "/v1/login-options")).github).toBe(true);
  const account = await logIn();
  expect(account).toMatchObject({
    name: "Ann Lee",
    email: person.email,
    emailVerified: true,
    teams: [{ role: "owner" }],
  });
  person.email = "lee@example.com";
  expect(await logIn()).toEqual(account);
  expect(JSON.stringify(await dump())).not.toContain(ACCESS_TOKEN);
});

test("the state is in KV, and works once, in the browser that started, with GitHub's code", async () => {
  const { world, consent } = await withGitHub();
  const { browser, state, callback } = await consent();
  const [{ identifier }] = await world.sql("SELECT identifier FROM oneTimeTokens");
  expect(await world.env.SESSIONS.get(`verification:${identifier}`)).toContain(state);

  const Cookie = browser.cookie();
  expect(await visitor(world).open(callback)).toContain("/login?error=state_mismatch");
  expect(await browser.open(callback)).toBe("/");
  const replay = await world.request("GET", callback.replace(ORIGIN, ""), undefined, { Cookie });
  expect(replay.headers.get("Location")).toContain("/login?error=state_mismatch");

  const second = await consent();
  expect(await second.browser.open(second.callback.replace("code=", "code=x"))).toContain("/login?error=invalid_code");
});

test("GitHub joins an account with a password only once both have verified the address", async () => {
  const { world, person, logIn } = await withGitHub(WITH_EMAIL);
  const ann = await signUp(world, "ann");
  expect(await logIn()).toBe("account_not_linked");
  await ann.open(lastLink(world));
  person.verified = false;
  expect(await logIn()).toBe("account_not_linked");
  person.verified = true;
  expect((await logIn()).id).toBe(ann.id);
});

test("closed sign-up holds for GitHub too, and an invitation opens it", async () => {
  const { world, person, logIn } = await withGitHub();
  const operator = await operatorOf(world);
  await operator.ok("PATCH", "/v1/operator/settings", { signUpOpen: false });
  expect(await logIn()).toBe("SIGN_UP_CLOSED");
  const { url } = await operator.ok("POST", `${operator.team}/invitations`, { email: person.email, role: "editor" });
  expect((await logIn({ additionalData: { invitation: tokenIn(url) } })).teams).toMatchObject([
    { id: operator.teamId, role: "editor" },
  ]);
});

test("GitHub is no way round two-factor login", async () => {
  const { world, logIn } = await withGitHub();
  await logIn();
  await world.sql("UPDATE members SET twoFactorEnabled = true");
  expect(await logIn()).toBe("unable_to_create_session");
});
