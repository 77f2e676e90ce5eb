import { OPERATOR_SETUP_AUDIENCE } from "@shirase/contract/accounts";
import { SignJWT } from "jose";
import { expect } from "vitest";
import { findStored } from "./database.ts";
import { createWorld, ORIGIN, type World } from "./world.ts";

export const PASSWORD = "correct horse battery";
export const WITH_EMAIL = { EMAIL_FROM: "Example Push <push@example.com>" };

export type Visitor = ReturnType<typeof visitor>;

/** Better Auth reads the real clock, so this world starts at the present. */
export function accountsWorld(vars = {}, options = {}): Promise<World> {
  return createWorld({ vars, start: new Date().toISOString(), ...options });
}

/** Someone at the dashboard, with a browser's cookie jar. Paths are under /api. */
export function visitor(world: World) {
  const jar = new Map<string, string>();
  const cookie = () => [...jar].map((pair) => pair.join("=")).join("; ");

  async function call(method: string, path: string, body?: unknown, headers = {}) {
    const response = await world.request(method, `/api${path}`, body, { Origin: ORIGIN, Cookie: cookie(), ...headers });
    for (const line of response.headers.getSetCookie()) {
      const [, name, value] = /^([^=]+)=([^;]*)/.exec(line);
      value ? jar.set(name, value) : jar.delete(name);
    }
    return response;
  }

  return {
    cookie,
    call,
    /** The body of a response that must be a success. */
    async ok(...request: Parameters<typeof call>) {
      const { status, body } = await call(...request);
      expect(status, JSON.stringify(body)).toBeLessThan(300);
      return body;
    },
    /** The error code of a response, or undefined for a success. */
    code: async (...request: Parameters<typeof call>) => (await call(...request)).body?.code,
    /** Opens a link, and gives where it leads. */
    open: async (url: string) => (await call("GET", url.replace(`${ORIGIN}/api`, ""))).headers.get("Location"),
  };
}

async function loggedIn(browser: Visitor) {
  const { id, email, teams } = await browser.ok("GET", "/v1/account");
  return { ...browser, id, email, teamId: teams[0].id, team: `/v1/teams/${teams[0].id}` };
}

export async function signUp(world: World, name: string, fields = {}) {
  const browser = visitor(world);
  await browser.ok("POST", "/auth/sign-up/email", {
    name,
    email: `${name}@example.com`,
    password: PASSWORD,
    ...fields,
  });
  return loggedIn(browser);
}

export async function logIn(world: World, email: string, password = PASSWORD) {
  const browser = visitor(world);
  await browser.ok("POST", "/auth/sign-in/email", { email, password });
  return loggedIn(browser);
}

export function tokenIn(url: string): string {
  return new URL(url).searchParams.get("token");
}

export function lastLink(world: World): string {
  return /https:\S+/.exec(world.emails.at(-1).text as string)[0];
}

/** Signs `name` up through an invitation to the owner's team. */
export async function join(world: World, owner: Awaited<ReturnType<typeof signUp>>, name: string, role: string) {
  const { url } = await owner.ok("POST", `${owner.team}/invitations`, { email: `${name}@example.com`, role });
  return signUp(world, name, { invitation: tokenIn(url) });
}

export async function setupHeader(world: World, { key = world.env.MASTER_KEY, ...claims } = {}) {
  const iat = Math.floor(world.now / 1000);
  const token = await new SignJWT({ aud: OPERATOR_SETUP_AUDIENCE, iat, exp: iat + 300, ...claims })
    .setProtectedHeader({ alg: "HS256" })
    .sign(new TextEncoder().encode(key));
  return { Authorization: `Bearer ${token}` };
}

export async function operatorOf(world: World) {
  const account = { email: "operator@example.com", password: PASSWORD };
  await visitor(world).ok("POST", "/v1/operator/setup", account, await setupHeader(world));
  return logIn(world, account.email);
}

/** `findStored`, and each word that a key or value in KV holds. */
export async function findStoredOrCached(world: World, ...words: string[]): Promise<string[]> {
  const kv = world.env.SESSIONS;
  const entries = await Promise.all((await kv.list()).keys.map(async ({ name }) => `${name} ${await kv.get(name)}`));
  const cached = words.filter((word) => entries.some((entry) => entry.includes(word)));
  return [...(await findStored(...words)), ...cached.map((word) => `KV: ${word}`)];
}
