import { Account, AccountDeletion, Login, LoginOptions, MemberApps, TeamAppInput } from "@shirase/contract/accounts";
import { App } from "@shirase/contract/apps";
import { Key, PageQuery, pageOf } from "@shirase/contract/fields";
import { createApp, toAppResponse } from "@shirase/core/apps/apps";
import { listApps } from "@shirase/core/apps/member-apps";
import { endLogin, listLogins } from "@shirase/core/control/logins";
import { readPasswordHash } from "@shirase/core/control/members";
import { defaultTeam, requireActiveTeam, teamAs, teamsOf } from "@shirase/core/control/teams";
import { deleteAccount } from "@shirase/core/lifecycle/delete-account";
import { z } from "zod";
import { clientAddress, rateLimit } from "../http/rate-limit.ts";
import { type Route, route } from "../http/route.ts";
import { auditRoutes } from "./audit-routes.ts";
import { openAuth, readLoginOptions } from "./auth.ts";
import { billingRoutes } from "./billing-routes.ts";
import { confirmIdentity } from "./confirm-identity.ts";
import { invitationRoutes } from "./invitation-routes.ts";
import { forgetAllCopies, kvStore } from "./kv-store.ts";
import { loginAccess, renewLogin, visitorAccess } from "./member-access.ts";
import { operatorRoutes } from "./operator-routes.ts";
import { planRoutes } from "./plan-routes.ts";
import { siteRoutes } from "./site-routes.ts";
import { teamRoutes } from "./team-routes.ts";

export const accountRoutes: Route[] = [
  route(
    visitorAccess,
    {
      id: "getLoginOptions",
      method: "GET",
      path: "/login-options",
      summary: "The ways to sign up and log in",
      response: LoginOptions,
    },
    ({ c }) => readLoginOptions(c),
  ),
  route(
    loginAccess,
    { id: "getAccount", method: "GET", path: "/account", summary: "Your account and teams", response: Account },
    async ({ c, control, member: { id, name, email, emailVerified, twoFactorEnabled, operator } }) => {
      await renewLogin(c);
      const hasPassword = (await readPasswordHash(control, id)) !== null;
      return {
        id,
        name,
        email,
        emailVerified,
        hasPassword,
        twoFactorEnabled,
        operator,
        teams: await teamsOf(control, id),
      };
    },
  ),
  route(
    loginAccess,
    {
      id: "listLogins",
      method: "GET",
      path: "/account/logins",
      summary: "List your logins",
      query: PageQuery,
      response: pageOf(Login),
    },
    ({ control, member, query }) => listLogins(control, member, query),
  ),
  route(
    loginAccess,
    { id: "endLogin", method: "DELETE", path: "/account/logins/:id", summary: "End one of your logins" },
    async ({ c, control, member, params }) =>
      kvStore(control, c.env.SESSIONS).delete(await endLogin(control, member.id, params.id)),
  ),
  route(
    loginAccess,
    {
      id: "deleteAccount",
      method: "DELETE",
      path: "/account",
      summary: "Delete your account, and each team that has no other member",
      body: AccountDeletion,
    },
    async ({ c, control, member, body }) => {
      await rateLimit(c, "LOGIN_LIMITER", clientAddress(c));
      await confirmIdentity(c, await openAuth(c), member, body.password);
      await deleteAccount(control, member, () => forgetAllCopies(control, c.env.SESSIONS, member.id));
    },
  ),
  route(
    loginAccess,
    {
      id: "listApps",
      method: "GET",
      path: "/apps",
      summary: "List the apps of your teams",
      query: PageQuery,
      response: MemberApps,
    },
    ({ control, member, query }) => listApps(control, member.id, query),
  ),
  route(
    loginAccess,
    {
      id: "createApp",
      method: "POST",
      path: "/apps",
      summary: "Create an app",
      headers: z.object({
        "idempotency-key": Key.optional().meta({
          description: "A repeat with the same key and body gets the same app.",
        }),
      }),
      body: TeamAppInput,
      response: App,
      statuses: [201],
    },
    async ({ control, member, headers, body: { teamId, ...input } }) => {
      const team = await (teamId ? teamAs(control, member.id, teamId, "editor") : defaultTeam(control, member.id));
      requireActiveTeam(team);
      return toAppResponse(await createApp(control, team.id, input, headers["idempotency-key"]));
    },
  ),
  ...teamRoutes,
  ...invitationRoutes,
  ...operatorRoutes,
  ...auditRoutes,
  ...planRoutes,
  ...siteRoutes,
  ...billingRoutes,
];
