import type { MemberApps, Role } from "@shirase/contract/accounts";
import type { PageQuery } from "@shirase/contract/fields";
import { and, desc, eq, isNull, lt, sql } from "drizzle-orm";
import { locate } from "../control/directory.ts";
import { outOfReach, requireRole } from "../control/members.ts";
import { memberships, teams } from "../control/schema.ts";
import { teamsOf } from "../control/teams.ts";
import type { Core } from "../platform/core.ts";
import { type Control, openDatabase } from "../platform/core.ts";
import { describeError } from "../platform/log.ts";
import { idCursor, toPage } from "../platform/pages.ts";
import { teamStates } from "../platform/schema.ts";
import { among } from "../platform/sql.ts";
import { type App, appColumns, findApp, findInTeam, ofTeam, toApp } from "./app.ts";
import { toAppResponse } from "./apps.ts";
import { apps } from "./schema.ts";

/** The app, with a handle on its team's data, if the member has the role for it. */
export async function appAs(
  control: Control,
  memberId: string,
  appId: string,
  needed: Role,
): Promise<{ core: Core; app: App }> {
  const found = await locate(control, appId, (database) =>
    findInTeam(control, database, async (core) => {
      const app = await findApp(core, appId);
      return app && { app };
    }),
  );
  const [team] = found ? await teamsOf(control, memberId, eq(memberships.teamId, found.app.teamId)) : [];
  if (!found || !team) throw outOfReach("app");
  requireRole(team.role, needed);
  return found;
}

/** A database that is down costs only its own teams' apps. */
export async function listApps(control: Control, memberId: string, { limit, cursor }: PageQuery): Promise<MemberApps> {
  // The plus keeps SQLite from walking every team's apps in the order of their ids.
  const older = lt(sql`+${apps.id}`, idCursor("app", cursor));
  const own = await control.db
    .select({ id: teams.id, database: teams.database })
    .from(memberships)
    .innerJoin(teams, eq(teams.id, memberships.teamId))
    .where(eq(memberships.memberId, memberId));
  const found: App[] = [];
  const unreachableTeams: string[] = [];
  for (const [database, there] of Map.groupBy(own, (team) => team.database)) {
    const teamIds = there.map(({ id }) => id);
    const rows = await openDatabase(control, database)
      .db.select(appColumns)
      .from(apps)
      .innerJoin(teamStates, ofTeam)
      .where(and(among(apps.teamId, teamIds), isNull(apps.deletedAt), older))
      .orderBy(desc(apps.id))
      .limit(limit + 1)
      .catch((error: unknown) => {
        control.log("warn", "database.unreachable", { database, error: describeError(error) });
        unreachableTeams.push(...teamIds);
        return [];
      });
    found.push(...rows.map(toApp));
  }
  const page = toPage(found.sort((a, b) => (a.id < b.id ? 1 : -1)).map(toAppResponse), limit);
  return unreachableTeams.length > 0 ? { ...page, unreachableTeams } : page;
}
