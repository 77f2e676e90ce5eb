import { Member, MemberChange, Team, TeamInput, type TeamSummary } from "@shirase/contract/accounts";
import { ShiraseError } from "@shirase/contract/errors";
import { PageQuery, pageOf } from "@shirase/contract/fields";
import { warningsOf } from "@shirase/core/apps/limit-levels";
import { openTeamById } from "@shirase/core/apps/team-state";
import { readUsage } from "@shirase/core/apps/usage";
import { listMembers, type MemberRow, removeMember, setRole } from "@shirase/core/control/members";
import { readOperatorSettings } from "@shirase/core/control/operator-settings";
import { hasRoomForTeam } from "@shirase/core/control/placement";
import { findPlan, limitsUnder } from "@shirase/core/control/plans";
import { checkoutUrlFor, readAccountSettings } from "@shirase/core/control/settings";
import { readBilling } from "@shirase/core/control/stripe-customers";
import { createTeam, readTeamRow, renameTeam, teamAs } from "@shirase/core/control/teams";
import { deleteTeam } from "@shirase/core/lifecycle/delete-team";
import { storageFull } from "@shirase/core/platform/database-size";
import type { ApiContext } from "../http/context.ts";
import { type Route, route } from "../http/route.ts";
import { loginAccess, teamAccess } from "./member-access.ts";

async function withUsage(c: ApiContext, member: MemberRow, team: TeamSummary): Promise<Team> {
  const { control } = c.var;
  const [row, plan] = [await readTeamRow(control, team.id), await findPlan(control, team.plan)];
  const payer = { teamId: team.id, plan: team.plan, limits: limitsUnder(plan, row) };
  const usage = await readUsage(await openTeamById(control, team.id), payer);
  return {
    ...team,
    planName: plan?.name ?? team.plan,
    planSetByOperator: row.planSetByOperator,
    billing: await readBilling(control, team.id),
    usage,
    warnings: warningsOf(usage),
    checkoutUrl: checkoutUrlFor(readAccountSettings(c.env), team.id, member.email),
  };
}

export const teamRoutes: Route[] = [
  route(
    loginAccess,
    {
      id: "createTeam",
      method: "POST",
      path: "/teams",
      summary: "Create a team, if you own none",
      body: TeamInput,
      response: Team,
      statuses: [201],
    },
    async ({ c, control, member, body }) => {
      if (!(await readOperatorSettings(control)).signUpOpen) {
        throw new ShiraseError("INSUFFICIENT_SCOPE", "This service takes no new teams. Ask an owner to invite you.");
      }
      if (!(await hasRoomForTeam(control))) throw storageFull();
      const teamId = await createTeam(control, member.id, body.name);
      if (!teamId) throw new ShiraseError("CONFLICT", "You own a team already. Add apps to that one.");
      return withUsage(c, member, await teamAs(control, member.id, teamId, "owner"));
    },
  ),
  route(
    teamAccess("viewer"),
    {
      id: "getTeam",
      method: "GET",
      path: "/teams/:teamId",
      summary: "A team, its usage and its warnings",
      response: Team,
    },
    ({ c, member, team }) => withUsage(c, member, team),
  ),
  route(
    teamAccess("owner"),
    {
      id: "renameTeam",
      method: "PATCH",
      path: "/teams/:teamId",
      summary: "Rename a team",
      body: TeamInput,
      response: Team,
    },
    async ({ c, control, member, team, body }) => withUsage(c, member, await renameTeam(control, team, body.name)),
  ),
  route(
    teamAccess("owner"),
    { id: "deleteTeam", method: "DELETE", path: "/teams/:teamId", summary: "Delete a team with all of its apps" },
    ({ control, team }) => deleteTeam(control, team.id),
  ),
  route(
    teamAccess("viewer"),
    {
      id: "listMembers",
      method: "GET",
      path: "/teams/:teamId/members",
      summary: "List a team's members",
      query: PageQuery,
      response: pageOf(Member),
    },
    ({ control, team, query }) => listMembers(control, team.id, query),
  ),
  route(
    teamAccess("owner"),
    {
      id: "setRole",
      method: "PATCH",
      path: "/teams/:teamId/members/:memberId",
      summary: "Change a member's role",
      body: MemberChange,
      response: Member,
    },
    ({ control, team, params, body }) => setRole(control, team.id, params.memberId, body.role),
  ),
  route(
    teamAccess("owner"),
    { id: "removeMember", method: "DELETE", path: "/teams/:teamId/members/:memberId", summary: "Remove a member" },
    ({ control, team, params }) => removeMember(control, team.id, params.memberId),
  ),
  route(
    teamAccess("viewer"),
    { id: "leaveTeam", method: "POST", path: "/teams/:teamId/leave", summary: "Leave a team" },
    ({ control, team, member }) => removeMember(control, team.id, member.id),
  ),
];
