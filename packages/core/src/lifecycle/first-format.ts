import { and, eq, isNotNull, isNull } from "drizzle-orm";
import { ofTeam } from "../apps/app.ts";
import { apps } from "../apps/schema.ts";
import type { Core, Services } from "../platform/core.ts";
import { FIRST_DATABASE, openDatabase, openTeam } from "../platform/core.ts";
import { followMove } from "../platform/fence.ts";
import type { TeamLocation, Wake } from "../platform/messages.ts";
import { teamStates } from "../platform/schema.ts";
import { among } from "../platform/sql.ts";
import type { WorkTable } from "../platform/wakes.ts";

async function teamsOfRows(core: Core, table: WorkTable, ids: Wake["id"][]): Promise<[Wake["id"], TeamLocation][]> {
  const rows = await core.db
    .select({ id: table.id, team: teamStates.number })
    .from(table)
    .innerJoin(apps, eq(apps.id, table.appId))
    .innerJoin(teamStates, ofTeam)
    .where(and(among(table.id, ids), isNull(teamStates.movedTo)));
  return rows.map(({ id, team }) => [id as Wake["id"], { team, database: core.database }]);
}

/**
 * Finds the rows that messages of the first release name, which say nothing of their team. They are in the first
 * database, or went from there with a team. A move carries the id sequences along, so no later row has such an id.
 */
export async function locateRows(
  services: Services,
  table: WorkTable,
  ids: Wake["id"][],
): Promise<Map<Wake["id"], TeamLocation>> {
  const first = openDatabase(services, FIRST_DATABASE);
  const found = new Map(await teamsOfRows(first, table, ids));
  const missing = (): Wake["id"][] => ids.filter((id) => !found.has(id));
  if (missing().length === 0 || services.databases.size === 1) return found;

  const moved = await first.db
    .select({ team: teamStates.number })
    .from(teamStates)
    .where(isNotNull(teamStates.movedTo));
  for (const { team } of moved) {
    const core = openTeam(services, { team, database: FIRST_DATABASE });
    await followMove(core);
    for (const [id, location] of await teamsOfRows(core, table, missing())) found.set(id, location);
    if (missing().length === 0) break;
  }
  return found;
}
