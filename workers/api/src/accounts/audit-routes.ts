import { AuditEntry } from "@shirase/contract/audit";
import { PageQuery, pageOf } from "@shirase/contract/fields";
import { AppSearch, FoundApps, TeamSend } from "@shirase/contract/operator-tools";
import { listAudit } from "@shirase/core/lifecycle/audit-log";
import { findApps } from "@shirase/core/lifecycle/operator-search";
import { listTeamSends } from "@shirase/core/lifecycle/operator-sends";
import { type Route, route } from "../http/route.ts";
import { operatorAccess, teamAccess } from "./member-access.ts";

export const auditRoutes: Route[] = [
  route(
    teamAccess("owner"),
    {
      id: "listAudit",
      method: "GET",
      path: "/teams/:teamId/audit",
      summary: "List who did what in a team, newest first",
      query: PageQuery,
      response: pageOf(AuditEntry),
    },
    ({ control, team, query }) => listAudit(control, team.id, query),
  ),
  route(
    operatorAccess,
    {
      id: "findApps",
      method: "POST",
      path: "/operator/find",
      summary: "Find a team by a site, an app or a key",
      body: AppSearch,
      response: FoundApps,
    },
    ({ control, body }) => findApps(control, body),
  ),
  route(
    operatorAccess,
    {
      id: "listTeamSends",
      method: "GET",
      path: "/operator/teams/:teamId/sends",
      summary: "List a team's recent sends, which its audit log records",
      query: PageQuery,
      response: pageOf(TeamSend),
    },
    ({ control, params, query }) => listTeamSends(control, params.teamId, query),
  ),
];
