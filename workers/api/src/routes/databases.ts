import { OperatorTeam } from "@shirase/contract/accounts";
import { MoveInput, OperatorDatabase } from "@shirase/contract/databases";
import { startMove } from "@shirase/core/lifecycle/move/start-move";
import { listDatabases } from "@shirase/core/lifecycle/operator-databases";
import { getOperatorTeam } from "@shirase/core/lifecycle/operator-teams";
import { z } from "zod";
import { operatorAccess } from "../accounts/member-access.ts";
import { type Route, route } from "../http/route.ts";

export const databaseRoutes: Route[] = [
  route(
    operatorAccess,
    {
      id: "listDatabases",
      method: "GET",
      path: "/operator/databases",
      summary: "List the databases with their size and growth",
      response: z.object({ data: z.array(OperatorDatabase) }),
    },
    async ({ control }) => ({ data: await listDatabases(control) }),
  ),
  route(
    operatorAccess,
    {
      id: "moveTeam",
      method: "POST",
      path: "/operator/teams/:teamId/move",
      summary: "Move a team to a spare database while it runs",
      body: MoveInput,
      response: OperatorTeam,
      statuses: [202],
    },
    async ({ control, params, body }) => {
      await startMove(control, params.teamId, body.database);
      return getOperatorTeam(control, params.teamId);
    },
  ),
];
