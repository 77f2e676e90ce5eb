import {
  CreatedInvitation,
  Invitation,
  InvitationInput,
  InvitationPreview,
  InvitationToken,
  TeamSummary,
} from "@shirase/contract/accounts";
import { PageQuery, pageOf } from "@shirase/contract/fields";
import {
  acceptInvitation,
  invite,
  listInvitations,
  readInvitation,
  withdrawInvitation,
} from "@shirase/core/control/invitations";
import { openMailer } from "@shirase/core/control/mailer";
import { requireActiveTeam } from "@shirase/core/control/teams";
import { type Route, route } from "../http/route.ts";
import { loginAccess, teamAccess, visitorAccess } from "./member-access.ts";

export const invitationRoutes: Route[] = [
  route(
    teamAccess("owner"),
    {
      id: "listInvitations",
      method: "GET",
      path: "/teams/:teamId/invitations",
      summary: "List a team's open invitations",
      query: PageQuery,
      response: pageOf(Invitation),
    },
    ({ control, team, query }) => listInvitations(control, team.id, query),
  ),
  route(
    teamAccess("owner"),
    {
      id: "invite",
      method: "POST",
      path: "/teams/:teamId/invitations",
      summary: "Invite someone to a team",
      body: InvitationInput,
      response: CreatedInvitation,
      statuses: [201],
    },
    ({ c, control, team, member, body }) => {
      requireActiveTeam(team);
      return invite(control, openMailer(control, c.env), { team, member }, body);
    },
  ),
  route(
    teamAccess("owner"),
    {
      id: "withdrawInvitation",
      method: "DELETE",
      path: "/teams/:teamId/invitations/:invitationId",
      summary: "Withdraw an invitation",
    },
    ({ control, team, params }) => withdrawInvitation(control, team.id, params.invitationId),
  ),
  route(
    visitorAccess,
    {
      id: "previewInvitation",
      method: "POST",
      path: "/invitations/preview",
      summary: "See what an invitation is for",
      body: InvitationToken,
      response: InvitationPreview,
    },
    async ({ control, body }) => {
      const { teamName, email, role } = await readInvitation(control, body.token);
      return { teamName, email, role };
    },
  ),
  route(
    loginAccess,
    {
      id: "acceptInvitation",
      method: "POST",
      path: "/invitations/accept",
      summary: "Accept an invitation",
      body: InvitationToken,
      response: TeamSummary,
    },
    ({ control, member, body }) => acceptInvitation(control, member, body.token),
  ),
];
