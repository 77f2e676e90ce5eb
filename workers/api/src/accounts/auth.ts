import { Email, type LoginOptions } from "@shirase/contract/accounts";
import { ERROR_STATUS, ShiraseError } from "@shirase/contract/errors";
import { Name } from "@shirase/contract/fields";
import { parse } from "@shirase/contract/parse";
import { findMemberByLogin, type MemberRow } from "@shirase/core/control/members";
import { readOperatorSettings } from "@shirase/core/control/operator-settings";
import { readAccountSettings } from "@shirase/core/control/settings";
import type { Auth } from "better-auth";
import { verify } from "hono/jwt";
import { z } from "zod";
import { readJson } from "../http/body.ts";
import type { ApiContext } from "../http/context.ts";
import { clientAddress, rateLimit } from "../http/rate-limit.ts";
import type { AuthOptions } from "./better-auth.ts";
import { refuseForeignWrite } from "./origins.ts";

interface AuthRoute {
  /** Trims an address as people paste it, and bounds what gets stored. Better Auth checks the rest. */
  body?: z.ZodType;
  unlimited?: true;
  needsEmail?: true;
  readsLogin?: true;
}

const withEmail = z.looseObject({ email: Email });

/** The part of Better Auth that is served. Whatever else it has, or gains in an update, is a 404. */
const AUTH_ROUTES: Record<string, AuthRoute> = {
  "POST /sign-up/email": { body: withEmail },
  "POST /sign-in/email": { body: withEmail },
  "POST /sign-in/social": {
    body: z.object({
      provider: z.string(),
      callbackURL: z.string().max(2048).optional(),
      errorCallbackURL: z.string().max(2048).optional(),
      disableRedirect: z.boolean().optional(),
      additionalData: z.object({ invitation: z.string().max(128).nullish() }).optional(),
    }),
  },
  "GET /callback/github": {},
  "POST /sign-out": { unlimited: true },
  "GET /get-session": { unlimited: true, readsLogin: true },
  "POST /send-verification-email": { body: withEmail, needsEmail: true },
  "GET /verify-email": {},
  "POST /request-password-reset": { body: withEmail, needsEmail: true },
  "POST /reset-password": {},
  "POST /change-password": { readsLogin: true },
  "POST /update-user": { body: z.strictObject({ name: Name }), readsLogin: true },
};

/** Under the current master key and, during a rotation, the previous one. */
function authSecrets(c: ApiContext): Promise<string[]> {
  return c.var.control.keyring.signAll("login", "better-auth");
}

/** Better Auth is loaded on first use, so that a request with an API key never pays for it. */
export async function openAuth(c: ApiContext, options: Partial<AuthOptions> = {}): Promise<Auth> {
  const { createAuth } = await import("./better-auth.ts");
  const secret = options.secret ?? ((await authSecrets(c))[0] as string);
  return createAuth(c, { secret, requireVerifiedEmail: options.requireVerifiedEmail ?? false });
}

/** Whose login the request carries. KV may still hold one that has ended, so D1 has the last word. */
export async function findLoggedIn(c: ApiContext): Promise<MemberRow | undefined> {
  const auth = await openAuth(c);
  const login = await auth.api.getSession({ headers: c.req.raw.headers, query: { disableRefresh: true } });
  return login ? findMemberByLogin(c.var.control, login.session.token) : undefined;
}

export async function readLoginOptions(c: ApiContext): Promise<LoginOptions> {
  const { sender, github } = readAccountSettings(c.env);
  const { signUpOpen, requireVerifiedEmail } = await readOperatorSettings(c.var.control);
  const email = sender !== undefined;
  // Should e-mail be taken away later, nobody could meet the requirement.
  return { signUpOpen, requireVerifiedEmail: requireVerifiedEmail && email, github: github !== undefined, email };
}

/** A verification link is a signed token, and one that is still in an inbox has to outlive a rotation. */
async function secretOfLink(c: ApiContext): Promise<string | undefined> {
  const [, previous] = await authSecrets(c);
  if (!previous || !c.req.path.endsWith("/verify-email")) return undefined;
  return verify(c.req.query("token") ?? "", previous, "HS256").then(
    () => previous,
    () => undefined,
  );
}

async function forward(c: ApiContext): Promise<Response> {
  const route = AUTH_ROUTES[`${c.req.method} ${c.req.path.slice("/api/auth".length)}`];
  if (!route) throw new ShiraseError("NOT_FOUND", "No such route. Check its method and path.");
  refuseForeignWrite(c);
  await rateLimit(c, route.unlimited ? "IP_LIMITER" : "LOGIN_LIMITER", clientAddress(c));

  const { email, requireVerifiedEmail } = await readLoginOptions(c);
  if (route.needsEmail && !email) {
    throw new ShiraseError(
      "CONFLICT",
      "This service sends no e-mail. Its operator can give you a password reset link.",
    );
  }
  const headers = new Headers(c.req.raw.headers);
  if (route.readsLogin && !(await findLoggedIn(c))) headers.delete("Cookie");
  headers.delete("Content-Length");
  headers.set("Content-Type", "application/json");
  const body =
    c.req.method === "GET" ? null : JSON.stringify(parse(route.body ?? z.looseObject({}), await readJson(c)));
  const auth = await openAuth(c, { requireVerifiedEmail, secret: await secretOfLink(c) });
  return auth.handler(new Request(c.req.url, { method: c.req.method, headers, body }));
}

/** A refusal has `message` for Better Auth's clients, and `error` and `requestId` like the rest of the API. */
export async function handleAuth(c: ApiContext): Promise<Response> {
  const { requestId } = c.var;
  try {
    const response = await forward(c);
    if (response.status < 400) return c.newResponse(response.body, response);
    const { code, message } = await response.json<{ code?: string; message: string }>();
    return c.newResponse(JSON.stringify({ error: message, message, code, requestId }), response);
  } catch (error) {
    if (!(error instanceof ShiraseError)) throw error;
    const { code, message, details } = error;
    if (details.retryAfter) c.header("Retry-After", String(details.retryAfter));
    return c.json({ error: message, message, code, requestId, issues: details.issues }, ERROR_STATUS[code]);
  }
}
