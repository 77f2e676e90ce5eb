import {
  OperatorSettings,
  OperatorSettingsChange,
  OperatorSetup,
  OperatorSetupInput,
  OperatorTeam,
  OperatorTeamChange,
  OperatorTeamQuery,
  ResetLink,
  ResetLinkInput,
} from "@shirase/contract/accounts";
import { fieldError, ShiraseError } from "@shirase/contract/errors";
import { pageOf } from "@shirase/contract/fields";
import { auditMember, findMemberByEmail } from "@shirase/core/control/members";
import { changeOperatorSettings, readOperatorSettings } from "@shirase/core/control/operator-settings";
import { readAccountSettings } from "@shirase/core/control/settings";
import { turnOffTwoFactor } from "@shirase/core/control/two-factor";
import { setUpOperator, verifySetupToken } from "@shirase/core/lifecycle/operator-setup";
import { changeTeam, listAllTeams } from "@shirase/core/lifecycle/operator-teams";
import { transact } from "@shirase/core/platform/commit";
import { clientAddress, rateLimit } from "../http/rate-limit.ts";
import { type Access, type Route, route } from "../http/route.ts";
import { openAuth } from "./auth.ts";
import { operatorAccess } from "./member-access.ts";

/** No key and no login can exist yet, so the caller shows that they know the master key. */
const setupAccess: Access<object> = {
  kind: "open",
  async authorize(c) {
    await rateLimit(c, "LOGIN_LIMITER", clientAddress(c));
    const [, token] = /^Bearer +(\S+)$/i.exec(c.req.header("Authorization") ?? "") ?? [];
    if (!token) throw new ShiraseError("UNAUTHORIZED", "Send a set-up token as `Authorization: Bearer TOKEN`.");
    await verifySetupToken(c.var.control, token);
    return {};
  },
};

export const operatorRoutes: Route[] = [
  route(
    setupAccess,
    {
      id: "setUpOperator",
      method: "POST",
      path: "/operator/setup",
      summary: "Make or find the operator's account, with a token signed by the master key",
      body: OperatorSetupInput,
      response: OperatorSetup,
    },
    async ({ c, control, body }) => {
      const { password } = await (await openAuth(c)).$context;
      return setUpOperator(control, password, body);
    },
  ),
  route(
    operatorAccess,
    {
      id: "getOperatorSettings",
      method: "GET",
      path: "/operator/settings",
      summary: "Read who may sign up",
      response: OperatorSettings,
    },
    ({ control }) => readOperatorSettings(control),
  ),
  route(
    operatorAccess,
    {
      id: "changeOperatorSettings",
      method: "PATCH",
      path: "/operator/settings",
      summary: "Change who may sign up",
      body: OperatorSettingsChange,
      response: OperatorSettings,
    },
    ({ c, control, body }) => {
      if (body.requireVerifiedEmail && !readAccountSettings(c.env).sender) {
        throw fieldError("INVALID_INPUT", "requireVerifiedEmail", "needs e-mail. Set EMAIL_FROM first");
      }
      return changeOperatorSettings(control, body);
    },
  ),
  route(
    operatorAccess,
    {
      id: "listAllTeams",
      method: "GET",
      path: "/operator/teams",
      summary: "List every team with its usage",
      query: OperatorTeamQuery,
      response: pageOf(OperatorTeam),
    },
    ({ control, query }) => listAllTeams(control, query),
  ),
  route(
    operatorAccess,
    {
      id: "changeTeam",
      method: "PATCH",
      path: "/operator/teams/:teamId",
      summary: "Set a team's plan or limits, or suspend it",
      body: OperatorTeamChange,
      response: OperatorTeam,
    },
    ({ control, params, body }) => changeTeam(control, params.teamId, body),
  ),
  route(
    operatorAccess,
    {
      id: "createResetLink",
      method: "POST",
      path: "/operator/reset-links",
      summary: "Make a password reset link to pass on",
      body: ResetLinkInput,
      response: ResetLink,
    },
    async ({ c, control, body }) => {
      const member = await findMemberByEmail(control, body.email);
      if (!member) throw fieldError("NOT_FOUND", "email", "has no account");
      if (body.turnOffTwoFactor) await transact(control, turnOffTwoFactor(control, member.id));
      const { createResetLink } = await import("./better-auth.ts");
      // Better Auth stores the link by itself, so the record comes first: no link is made without one.
      await transact(control, auditMember(control, member.id, "member.reset_link_created"));
      return createResetLink(control, await openAuth(c), member.id);
    },
  ),
];
