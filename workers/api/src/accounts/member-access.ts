import type { Role, TeamSummary } from "@shirase/contract/accounts";
import { ShiraseError } from "@shirase/contract/errors";
import type { App } from "@shirase/core/apps/app";
import { appAs } from "@shirase/core/apps/member-apps";
import type { LoggedInMember } from "@shirase/core/control/members";
import { teamAs } from "@shirase/core/control/teams";
import type { Core } from "@shirase/core/platform/core";
import type { ApiContext } from "../http/context.ts";
import { clientAddress, rateLimit } from "../http/rate-limit.ts";
import type { Access } from "../http/route.ts";
import { findLoggedIn, openAuth } from "./auth.ts";
import { refuseForeignWrite } from "./origins.ts";

/** On https its name has `__Secure-` in front. */
const LOGIN_COOKIE = "better-auth.session_token=";

async function authorizeLogin(c: ApiContext): Promise<LoggedInMember> {
  if (!c.req.header("Cookie")?.includes(LOGIN_COOKIE)) {
    throw new ShiraseError("UNAUTHORIZED", "Log in first. An app's own routes also take one of its API keys.");
  }
  refuseForeignWrite(c);
  await rateLimit(c, "IP_LIMITER", clientAddress(c));
  const member = await findLoggedIn(c);
  if (!member) throw new ShiraseError("INVALID_SESSION", "Your login has ended. Log in again.");
  c.var.control.actor = { type: "member", id: member.id };
  return member;
}

/** Extends a login that is over a day old. One route does so, since a page's parallel requests would all write to KV. */
export async function renewLogin(c: ApiContext): Promise<void> {
  const auth = await openAuth(c);
  const { ok, headers } = await auth.api.getSession({ headers: c.req.raw.headers, asResponse: true });
  for (const cookie of ok ? headers.getSetCookie() : []) c.header("Set-Cookie", cookie, { append: true });
}

export async function authorizeMember(c: ApiContext, appId: string, role: Role): Promise<{ core: Core; app: App }> {
  const member = await authorizeLogin(c);
  return appAs(c.var.control, member.id, appId, role);
}

export const loginAccess: Access<{ member: LoggedInMember }> = {
  kind: "member",
  authorize: async (c) => ({ member: await authorizeLogin(c) }),
};

/** A member with at least `role` in the team that the path names. */
export function teamAccess(role: Role): Access<{ member: LoggedInMember; team: TeamSummary }> {
  return {
    kind: "member",
    async authorize(c) {
      const member = await authorizeLogin(c);
      return { member, team: await teamAs(c.var.control, member.id, c.req.param("teamId") ?? "", role) };
    },
  };
}

export const operatorAccess: Access<object> = {
  kind: "member",
  async authorize(c) {
    const { id, operator } = await authorizeLogin(c);
    if (!operator) throw new ShiraseError("INSUFFICIENT_SCOPE", "Only the operator of this service may do this.");
    c.var.control.actor = { type: "operator", id };
    return {};
  },
};

/** For the pages that come before a login. */
export const visitorAccess: Access<object> = {
  kind: "open",
  async authorize(c) {
    await rateLimit(c, "IP_LIMITER", clientAddress(c));
    return {};
  },
};
