import { ACCOUNT_LIMITS, type ResetLink } from "@shirase/contract/accounts";
import { forgetAttempts } from "@shirase/core/control/counters";
import { accountExistsEmail, resetEmail, verificationEmail } from "@shirase/core/control/emails";
import { type OutgoingEmail, openMailer, sendWithinLimit } from "@shirase/core/control/mailer";
import { findMember } from "@shirase/core/control/members";
import { credentials, logins, members, oneTimeTokens, twoFactors } from "@shirase/core/control/schema";
import { readAccountSettings } from "@shirase/core/control/settings";
import type { Control } from "@shirase/core/platform/core";
import { newId } from "@shirase/core/platform/ids";
import { describeError } from "@shirase/core/platform/log";
import { randomToken } from "@shirase/core/platform/secrets";
import { DAY, HOUR, iso } from "@shirase/core/platform/time";
import type { Auth, BetterAuthOptions } from "better-auth";
import { drizzleAdapter } from "better-auth/adapters/drizzle";
import { betterAuth } from "better-auth/minimal";
import { twoFactor } from "better-auth/plugins/two-factor";
import type { ApiContext } from "../http/context.ts";
import { endOpenLinks, kvStore } from "./kv-store.ts";
import { ownOrigins } from "./origins.ts";
import { admitFirst, signUpHooks } from "./sign-up.ts";

export interface AuthOptions {
  secret: string;
  requireVerifiedEmail: boolean;
  /** Whether the route has counted this request's e-mail against its address already. */
  emailCounted: boolean;
  /** Told whether an e-mail went out, which Better Auth's responses do not say. */
  onEmail(sent: boolean): void;
}

const ID_PREFIXES: Record<string, string> = { user: "mem", account: "cred", session: "login", verification: "tok" };
const LOGIN_LIFETIME = 30 * DAY;
const RESET_LIFETIME = HOUR;

/** GitHub is asked who someone is, once. Its tokens would only be something to steal. */
const dropTokens = {
  before: async () => ({ data: { accessToken: null, refreshToken: null, idToken: null } }),
};

/** Better Auth asks for a second factor only after a password, so GitHub would be a way round it. */
async function mayLogIn(c: ApiContext, memberId: string): Promise<false | undefined> {
  const withGithub = c.req.path.endsWith("/callback/github");
  return withGithub && (await findMember(c.var.control, memberId))?.twoFactorEnabled ? false : undefined;
}

function resetUrl(control: Control, token: string): string {
  return `${control.settings.publicUrl}/reset-password?token=${token}`;
}

function emailOptions(
  c: ApiContext,
  { requireVerifiedEmail, emailCounted, onEmail }: AuthOptions,
): Pick<BetterAuthOptions, "emailAndPassword" | "emailVerification"> {
  const { control } = c.var;
  const mailer = openMailer(control, c.env);
  async function send(to: string, email: OutgoingEmail): Promise<void> {
    if (mailer) onEmail(await (emailCounted ? mailer([to], email) : sendWithinLimit(control, mailer, to, email)));
  }
  return {
    // Its hash is scrypt from node:crypto, which is native in workerd and outside the cap on PBKDF2.
    emailAndPassword: {
      enabled: true,
      minPasswordLength: ACCOUNT_LIMITS.minPasswordLength,
      maxPasswordLength: ACCOUNT_LIMITS.maxPasswordLength,
      requireEmailVerification: requireVerifiedEmail,
      revokeSessionsOnPasswordReset: true,
      resetPasswordTokenExpiresIn: RESET_LIFETIME / 1000,
      sendResetPassword: mailer && (({ user, token }) => send(user.email, resetEmail(resetUrl(control, token)))),
      async onPasswordReset({ user }) {
        await endOpenLinks(control, c.env.SESSIONS, user.id);
        await forgetAttempts(control, user.email);
      },
      onExistingUserSignUp: ({ user }) => send(user.email, accountExistsEmail(`${control.settings.publicUrl}/login`)),
    },
    emailVerification: mailer && {
      sendOnSignUp: true,
      sendOnSignIn: true,
      expiresIn: DAY / 1000,
      async sendVerificationEmail({ user, token }) {
        const url = `${control.settings.publicUrl}/api/auth/verify-email?token=${token}&callbackURL=%2Fverified`;
        await send(user.email, verificationEmail(url));
      },
    },
  };
}

export function createAuth(c: ApiContext, options: AuthOptions): Auth {
  const { secret, requireVerifiedEmail } = options;
  const { control, requestId } = c.var;
  const { github } = readAccountSettings(c.env);
  const schema = {
    user: members,
    account: credentials,
    session: logins,
    verification: oneTimeTokens,
    twoFactor: twoFactors,
  };
  return betterAuth<BetterAuthOptions>({
    appName: "Shirase",
    baseURL: control.settings.publicUrl,
    trustedOrigins: ownOrigins(c),
    secret,
    database: drizzleAdapter(control.db, { provider: "sqlite", schema }),
    secondaryStorage: kvStore(control, c.env.SESSIONS),
    session: { fields: { userId: "memberId" }, storeSessionInDatabase: true, expiresIn: LOGIN_LIFETIME / 1000 },
    account: { fields: { userId: "memberId" }, updateAccountOnSignIn: false },
    verification: { storeInDatabase: true, storeIdentifier: "hashed", disableCleanup: true },
    ...emailOptions(c, options),
    socialProviders: github && { github: { ...github, requireEmailVerification: requireVerifiedEmail } },
    hooks: { before: requireVerifiedEmail ? admitFirst(control) : undefined },
    databaseHooks: {
      user: signUpHooks(control),
      account: { create: dropTokens },
      session: { create: { before: ({ userId }) => mayLogIn(c, userId) } },
    },
    plugins: [twoFactor({ schema: { twoFactor: { fields: { userId: "memberId" } } } })],
    // The rate-limit binding does this without a write for each attempt.
    rateLimit: { enabled: false },
    telemetry: { enabled: false },
    onAPIError: { throw: true, errorURL: `${control.settings.publicUrl}/login` },
    logger: {
      level: "error",
      log(_level, message, ...details: unknown[]) {
        const error = [message, ...details].find((detail) => detail instanceof Error);
        control.log("warn", "auth.failed", { requestId, error: describeError(error ?? message) });
      },
    },
    advanced: {
      // Left unset, this follows NODE_ENV.
      disableOriginCheck: false,
      ipAddress: { ipAddressHeaders: ["cf-connecting-ip"] },
      database: { generateId: ({ model }) => newId(ID_PREFIXES[model] ?? model, control.now()) },
    },
  });
}

/** The token that /request-password-reset would e-mail. */
export async function createResetLink(control: Control, auth: Auth, memberId: string): Promise<ResetLink> {
  const token = randomToken(24);
  const expiresAt = control.now() + RESET_LIFETIME;
  const { internalAdapter } = await auth.$context;
  await internalAdapter.createVerificationValue({
    identifier: `reset-password:${token}`,
    value: memberId,
    expiresAt: new Date(expiresAt),
  });
  return { url: resetUrl(control, token), expiresAt: iso(expiresAt) };
}
