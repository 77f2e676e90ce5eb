import { OPERATOR_SETUP_AUDIENCE, type OperatorSetup } from "@shirase/contract/accounts";
import type { App, CreatedKey, Scope } from "@shirase/contract/apps";
import type { PlanName } from "@shirase/contract/plans";
import { SignJWT } from "jose";
import type { DataFolder } from "./data-folder.ts";
import { bearer, bodyOf, call, type Reply } from "./http.ts";

export interface DemoAccount {
  appId: string;
  teamId: string;
  keys: { subscribe: string; notify: string; full: string };
  identitySecret: string;
  vapidPublicKey: string;
  email: string;
  password: string;
  /** The `Cookie` header of a login. A write that uses it also needs the stack's URL as its `Origin`. */
  cookie: string;
}

export interface Address {
  url: string;
  publicUrl: string;
}

export interface Site extends Address {
  masterKey: string;
}

const EMAIL = "demo@example.com";

/** Makes whatever is missing, through the API, so that what the stack prints is true even if a key was revoked. */
export async function ensureDemoAccount(site: Site, folder: DataFolder, plan: PlanName): Promise<DemoAccount> {
  const { teamId, cookie } = await logIn(site, folder);
  const asMember = memberApi(site, cookie);

  await asMember("PATCH", `/operator/teams/${teamId}`, { plan });
  const apps = (await asMember<{ data: App[] }>("GET", "/apps?limit=1000")).data.filter((app) => app.teamId === teamId);
  // Another of the team's apps will do, since the plan may leave no room for a new one.
  let app = apps.find(({ id }) => id === folder.state.appId) ?? apps[0];
  if (!app) {
    app = await asMember<App>("POST", "/apps", { name: "Demo", siteUrl: site.url, teamId });
    folder.save({ siteUrl: app.siteUrl });
  }
  const appId = app.id;
  if (appId !== folder.state.appId) folder.save({ appId, keys: undefined });

  async function workingKey(last: string | undefined, scope: Scope): Promise<string> {
    if (last && (await isAccepted(site, last))) return last;
    return (await asMember<CreatedKey>("POST", `/apps/${appId}/keys`, { name: "Local stack", scope })).key;
  }
  const keys = {
    subscribe: await workingKey(folder.state.keys?.subscribe, "subscribe_only"),
    notify: await workingKey(folder.state.keys?.notify, "notify"),
    full: await workingKey(folder.state.keys?.full, "full"),
  };
  folder.save({ keys });

  const { identitySecret } = await asMember<{ identitySecret: string }>("GET", `/apps/${appId}/identity-secret`);
  const { publicKey } = await asMember<{ publicKey: string }>("GET", `/apps/${appId}/vapid-public-key`);
  const { password } = folder.state;
  return { appId, teamId, keys, identitySecret, vapidPublicKey: publicKey, email: EMAIL, password, cookie };
}

/** Calls paths under /api/v1 with a login, and throws what is refused. */
export function memberApi(
  { url, publicUrl }: Address,
  cookie: string,
): <Body>(method: string, path: string, body?: object) => Promise<Body> {
  return async <Body>(method: string, path: string, body?: object): Promise<Body> =>
    bodyOf(await call<Body>(method, `${url}/api/v1${path}`, { Cookie: cookie, Origin: publicUrl }, body));
}

export async function isAccepted({ url }: Address, key: string): Promise<boolean> {
  return (await call("GET", `${url}/api/v1/vapid-public-key`, bearer(key))).status !== 401;
}

export function signIn({ url, publicUrl }: Address, password: string): Promise<Reply<{ twoFactorRedirect?: true }>> {
  return call("POST", `${url}/api/auth/sign-in/email`, { Origin: publicUrl }, { email: EMAIL, password });
}

export function cookieOf({ headers }: Reply): string {
  return headers
    .getSetCookie()
    .map((header) => header.split(";")[0])
    .join("; ");
}

async function logIn(site: Site, folder: DataFolder): Promise<{ teamId: string; cookie: string }> {
  const { password } = folder.state;

  // Setting up resets the password and two-factor login, so it is kept for the first start and for a login that no longer works.
  let { teamId } = folder.state;
  let reply = teamId ? await signIn(site, password) : undefined;
  if (!teamId || reply?.status !== 200 || reply.body.twoFactorRedirect) {
    const token = await new SignJWT()
      .setProtectedHeader({ alg: "HS256" })
      .setAudience(OPERATOR_SETUP_AUDIENCE)
      .setIssuedAt()
      .setExpirationTime("5m")
      .sign(new TextEncoder().encode(site.masterKey));
    const account = { email: EMAIL, password, name: "Demo" };
    ({ teamId } = bodyOf(
      await call<OperatorSetup>("POST", `${site.url}/api/v1/operator/setup`, bearer(token), account),
    ));
    folder.save({ teamId });
    reply = await signIn(site, password);
    bodyOf(reply);
  }
  return { teamId, cookie: cookieOf(reply) };
}
