import { SCOPES, type Scope } from "@shirase/contract/apps";
import { notFound, ShiraseError } from "@shirase/contract/errors";
import { matchesOrigin } from "@shirase/contract/origins";
import { useKey } from "@shirase/core/apps/api-keys";
import type { App } from "@shirase/core/apps/app";
import { restrictionOf } from "@shirase/core/apps/app";
import { verifyUserToken } from "@shirase/core/apps/identity";
import type { Core } from "@shirase/core/platform/core";
import { authorizeMember } from "../accounts/member-access.ts";
import type { ApiContext } from "./context.ts";
import { clientAddress, rateLimit } from "./rate-limit.ts";
import type { Access } from "./route.ts";
import { useSecretKey } from "./secret-keys.ts";

export interface AppCaller {
  /** The handle on the data of the app's team. */
  core: Core;
  app: App;
  /** False for the public key, which anyone can read from a page. */
  trusted: boolean;
}

export interface UserCaller extends AppCaller {
  userId: string;
}

type Role = "viewer" | "editor" | "owner";

function checkOrigin(c: ApiContext, { settings }: App): void {
  const origin = c.req.header("Origin");
  // Native apps send no Origin. A page cannot leave it out.
  if (origin === undefined || settings.allowedOrigins.length === 0) return;
  if (settings.allowedOrigins.some((allowed) => matchesOrigin(allowed, origin))) return;
  throw new ShiraseError(
    "ORIGIN_NOT_ALLOWED",
    `${origin} may not use this public key. Add it to the app's allowed origins.`,
  );
}

/** Checks the request's API key, and gives its app and its scope. */
export async function authorizeKey(
  c: ApiContext,
  needed: Scope,
  scheme = /^Bearer +(\S+)$/i,
): Promise<AppCaller & { scope: Scope }> {
  const [, key] = scheme.exec(c.req.header("Authorization") ?? "") ?? [];
  if (!key) throw new ShiraseError("UNAUTHORIZED", "Send an API key in the header `Authorization: Bearer KEY`.");
  const trusted = key.startsWith("sk_");
  if (!trusted) await rateLimit(c, "IP_LIMITER", clientAddress(c));

  const { core, app, scope } = await (trusted ? useSecretKey(c, key) : useKey(c.var.control, key));
  if ((c.req.param("appId") ?? app.id) !== app.id) throw notFound("app");
  if (SCOPES.indexOf(scope) < SCOPES.indexOf(needed)) {
    throw new ShiraseError("INSUFFICIENT_SCOPE", `This needs a key with the scope ${needed}, and yours has ${scope}.`);
  }
  if (!trusted) checkOrigin(c, app);
  c.var.control.actor = core.actor;
  return { core, app, scope, trusted };
}

const restriction = ({ app, trusted }: AppCaller): ShiraseError | undefined => restrictionOf(app, trusted);

/** A key with at least `scope`, or a member with at least `role`: by default a viewer to read and an editor to write. */
export function appAccess(scope: Scope, role?: Role): Access<AppCaller> {
  return {
    kind: "app",
    scope,
    cors: scope === "subscribe_only",
    restriction,
    async authorize(c) {
      const appId = c.req.param("appId");
      if (appId === undefined || c.req.header("Authorization") !== undefined) return authorizeKey(c, scope);
      const found = await authorizeMember(c, appId, role ?? (c.req.method === "GET" ? "viewer" : "editor"));
      return { ...found, trusted: true };
    },
  };
}

export const userAccess: Access<UserCaller> = {
  kind: "user",
  scope: "subscribe_only",
  cors: true,
  restriction,
  async authorize(c) {
    const { core, app } = await authorizeKey(c, "subscribe_only");
    const token = c.req.header("Shirase-User");
    if (!token) throw new ShiraseError("INVALID_USER_TOKEN", "Send the user's token in the header `Shirase-User`.");
    return { core, app, trusted: false, userId: await verifyUserToken(core, app, token) };
  },
};

export const openAccess: Access<object> = {
  kind: "open",
  cors: true,
  async authorize(c) {
    await rateLimit(c, "IP_LIMITER", clientAddress(c));
    return {};
  },
};
