import { Email, EmailChangeInput, type LoginOptions, ResetToken } from "@shirase/contract/accounts";
import { ERROR_STATUS, ShiraseError } from "@shirase/contract/errors";
import { Name } from "@shirase/contract/fields";
import { parse } from "@shirase/contract/parse";
import { countAttempt, forgetAttempts } from "@shirase/core/control/counters";
import { isResetLinkOpen } from "@shirase/core/control/links";
import { type OutgoingEmail, requireEmailAllowance } from "@shirase/core/control/mailer";
import { findMemberByLogin, type LoggedInMember } from "@shirase/core/control/members";
import { readOperatorSettings, readSite } from "@shirase/core/control/operator-settings";
import { readAccountSettings } from "@shirase/core/control/settings";
import { twoFactorKey, withIssuer } from "@shirase/core/control/two-factor";
import type { Control } from "@shirase/core/platform/core";
import type { Auth } from "better-auth";
import { verify } from "hono/jwt";
import { z } from "zod";
import { readJson } from "../http/body.ts";
import type { ApiContext } from "../http/context.ts";
import { clientAddress, rateLimit } from "../http/rate-limit.ts";
import { type AuthError, DEAD_LINK, describeAuthError } from "./auth-errors.ts";
import type { AuthOptions } from "./better-auth.ts";
import { confirmEmailChange, requestEmailChange } from "./change-email.ts";
import { endOpenLinks } from "./kv-store.ts";
import { refuseForeignWrite } from "./origins.ts";

interface AuthRoute {
  /** Trims an address as people paste it, and bounds what gets stored. Better Auth checks the rest. */
  body?: z.ZodType;
  unlimited?: true;
  /** The e-mail that it exists to send. */
  sends?: OutgoingEmail["kind"];
  readsLogin?: true;
  endsLinks?: true;
  /** It tells whether a password is right, so each account has only so many tries. */
  checksPassword?: true;
  /** What to add to Better Auth's response. `emailed` must be left out where it would show that an account exists. */
  adds?(request: {
    control: Control;
    answer: object;
    emailed: boolean;
    member?: LoggedInMember;
  }): object | Promise<object>;
  /** Serves the route in Better Auth's place. */
  handle?(c: ApiContext, member: LoggedInMember | undefined): Promise<Response>;
}

const withEmail = z.looseObject({ email: Email });

const withPassword: AuthRoute = { body: z.object({ password: z.string() }), readsLogin: true, checksPassword: true };
const Enrolment = z.object({ totpURI: z.string() });
/** Authenticator apps show a code in two halves. */
const withCode = z.object({
  code: z
    .string()
    .max(64)
    .overwrite((code) => code.replace(/\s/g, "")),
});

const ASKED_FOR_RESET = "If this address has an account, the service has tried to e-mail it a link.";

function refuse(c: ApiContext, status: number, code: string | undefined, message: string): Response {
  return Response.json({ error: message, message, code, requestId: c.var.requestId }, { status });
}

async function checkResetLink(c: ApiContext): Promise<Response> {
  const open = await isResetLinkOpen(c.var.control, parse(ResetToken, await readJson(c)).token);
  return open ? c.json({ status: true }) : refuse(c, 400, "INVALID_TOKEN", DEAD_LINK);
}

async function changeEmail(c: ApiContext, member: LoggedInMember | undefined): Promise<Response> {
  if (!member) throw new ShiraseError("UNAUTHORIZED", "Log in first.");
  return c.json(await requestEmailChange(c, await openAuth(c), member, parse(EmailChangeInput, await readJson(c))));
}

/** The part of Better Auth that is served. Whatever else it has, or gains in an update, is a 404. */
const AUTH_ROUTES: Record<string, AuthRoute> = {
  "POST /sign-up/email": { body: withEmail, adds: ({ emailed }) => ({ emailed }) },
  "POST /sign-in/email": { body: withEmail, checksPassword: true },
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
  "POST /send-verification-email": {
    body: withEmail,
    sends: "verification",
    readsLogin: true,
    adds: ({ emailed, member }) => (member ? { emailed } : {}),
  },
  "GET /verify-email": {},
  "POST /request-password-reset": { body: withEmail, sends: "reset", adds: () => ({ message: ASKED_FOR_RESET }) },
  "POST /check-reset-link": { handle: checkResetLink },
  "POST /reset-password": {},
  "POST /change-password": { readsLogin: true, endsLinks: true, checksPassword: true },
  "POST /change-email": { readsLogin: true, handle: changeEmail },
  "GET /confirm-email": { handle: async (c) => c.redirect(await confirmEmailChange(c, await openAuth(c))) },
  "POST /two-factor/enable": {
    ...withPassword,
    adds: async ({ control, answer }) => ({
      totpURI: withIssuer(Enrolment.parse(answer).totpURI, (await readSite(control)).name),
    }),
  },
  "POST /two-factor/disable": withPassword,
  "POST /two-factor/generate-backup-codes": withPassword,
  "POST /two-factor/verify-totp": { body: withCode, readsLogin: true },
  "POST /two-factor/verify-backup-code": { body: withCode, readsLogin: true },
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
  return createAuth(c, { requireVerifiedEmail: false, emailCounted: false, onEmail() {}, ...options, secret });
}

/** Whose login the request carries. KV may still hold one that has ended, so D1 has the last word. */
export async function findLoggedIn(c: ApiContext): Promise<LoggedInMember | undefined> {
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

/** KV may still hold a login that has ended. The cookie of one that awaits its second factor has to stay. */
function withoutLogin(cookies: string): string {
  return cookies
    .split(";")
    .filter((cookie) => !cookie.includes("better-auth.session_"))
    .join(";");
}

async function forward(c: ApiContext, route: AuthRoute, member: LoggedInMember | undefined): Promise<Response> {
  const { control } = c.var;
  const { email, requireVerifiedEmail } = await readLoginOptions(c);
  if (route.sends && !email) {
    throw new ShiraseError(
      "CONFLICT",
      "This service sends no e-mail. Its operator can give you a password reset link.",
    );
  }
  const headers = new Headers(c.req.raw.headers);
  if (route.readsLogin && !member) headers.set("Cookie", withoutLogin(headers.get("Cookie") ?? ""));
  headers.delete("Content-Length");
  headers.set("Content-Type", "application/json");
  const input = c.req.method === "GET" ? null : parse(route.body ?? z.looseObject({}), await readJson(c));
  if (route.sends) await requireEmailAllowance(control, route.sends, parse(withEmail, input).email);

  const tried = route.checksPassword && (route.readsLogin ? member?.email : parse(withEmail, input).email);
  if (tried) await countAttempt(control, tried);

  let emailed = false;
  const auth = await openAuth(c, {
    requireVerifiedEmail,
    secret: await secretOfLink(c),
    emailCounted: route.sends !== undefined,
    onEmail(sent) {
      emailed = sent;
    },
  });
  if (c.req.path.includes("/two-factor/")) (await auth.$context).secretConfig = await twoFactorKey(control);
  const body = input === null ? null : JSON.stringify(input);
  const response = await auth.handler(new Request(c.req.url, { method: c.req.method, headers, body }));
  if (response.status >= 400) {
    const error = await response.json<AuthError>();
    if (tried && error.code === "EMAIL_NOT_VERIFIED") await forgetAttempts(control, tried);
    return new Response(refuse(c, response.status, error.code, describeAuthError(error, emailed)).body, response);
  }
  if (tried) await forgetAttempts(control, tried);
  if (route.endsLinks && member) await endOpenLinks(control, c.env.SESSIONS, member.id);
  if (!route.adds) return response;
  const answer = await response.json<object>();
  return Response.json({ ...answer, ...(await route.adds({ control, answer, emailed, member })) }, response);
}

/** A refusal has `message` for Better Auth's clients, and `error` and `requestId` like the rest of the API. */
export async function handleAuth(c: ApiContext): Promise<Response> {
  try {
    const route = AUTH_ROUTES[`${c.req.method} ${c.req.path.slice("/api/auth".length)}`];
    if (!route) throw new ShiraseError("NOT_FOUND", "No such route. Check its method and path.");
    refuseForeignWrite(c);
    await rateLimit(c, route.unlimited ? "IP_LIMITER" : "LOGIN_LIMITER", clientAddress(c));
    const member = route.readsLogin && (await findLoggedIn(c));
    const response = await (route.handle ? route.handle(c, member) : forward(c, route, member));
    return c.newResponse(response.body, response);
  } catch (error) {
    if (!(error instanceof ShiraseError)) throw error;
    const { code, message, details } = error;
    const { requestId } = c.var;
    if (details.retryAfter) c.header("Retry-After", String(details.retryAfter));
    return c.json({ error: message, message, code, requestId, issues: details.issues }, ERROR_STATUS[code]);
  }
}
