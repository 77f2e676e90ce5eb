import type { SQLWrapper } from "drizzle-orm";
import { and, eq, lt, type SQL, sql } from "drizzle-orm";
import { readLimits } from "../control/plans.ts";
import { teams } from "../control/schema.ts";
import type { TeamRow } from "../control/teams.ts";
import { readTeamRow } from "../control/teams.ts";
import { commit, commitOne, type Statement } from "../platform/commit.ts";
import { type Control, type Core, openTeam } from "../platform/core.ts";
import { FENCE_RETRY_SECONDS, followMove, TeamFenced } from "../platform/fence.ts";
import { describeError } from "../platform/log.ts";
import { teamStates } from "../platform/schema.ts";
import { among } from "../platform/sql.ts";
import { apps } from "./schema.ts";
import { watchAllLimits } from "./usage.ts";

/** Each takes three calls, and a cron run may make 1,000. */
const TEAMS_PER_RUN = 50;

function openTeamOf(control: Control, { number, database }: Pick<TeamRow, "number" | "database">): Core {
  return openTeam(control, { team: number, database });
}

/** Brings the copy of the team's plan, limits and suspension in its own database up to date. An older version never wins. */
export async function syncTeam(control: Control, team: TeamRow): Promise<Core> {
  const core = openTeamOf(control, team);
  const { id, number, plan, suspendedAt, suspensionReason, version } = team;
  if (team.syncedVersion === version) return core;
  const limits = await readLimits(control, team);
  await commit(core, [
    core.db
      .insert(teamStates)
      .values({ id, number, plan, limits, suspendedAt, suspensionReason, version })
      .onConflictDoUpdate({
        target: teamStates.id,
        set: { plan, limits, suspendedAt, suspensionReason, version },
        setWhere: lt(teamStates.version, version),
      }),
    // A smaller plan can put a team over a level with no meter rising.
    ...watchAllLimits(core, { teamId: id, plan, limits }),
  ]);
  const behind = and(eq(teams.id, id), lt(teams.syncedVersion, version));
  await commitOne(control, control.db.update(teams).set({ syncedVersion: version }).where(behind));
  return core;
}

/** A handle on the team's data, wherever it is now. */
export async function openTeamById(control: Control, teamId: string): Promise<Core> {
  const core = openTeamOf(control, await readTeamRow(control, teamId));
  await followMove(core);
  return core;
}

/** A cron duty, for changes that did not reach the team's database when they were made. */
export async function syncTeams(control: Control): Promise<void> {
  const behind = await control.db
    .select()
    .from(teams)
    .where(lt(teams.syncedVersion, teams.version))
    // In a fixed order, the teams of a database that is down would keep all others waiting.
    .orderBy(sql`random()`)
    .limit(TEAMS_PER_RUN);
  for (const team of behind) {
    await syncTeam(control, team).catch((error: unknown) =>
      control.log("warn", "team.sync_failed", { teamId: team.id, error: describeError(error) }),
    );
  }
}

export async function teamsOfApps(core: Core, appIds: string[]): Promise<Map<string, number>> {
  const rows = await core.db
    .select({ id: apps.id, team: teamStates.number })
    .from(apps)
    .innerJoin(teamStates, eq(teamStates.id, apps.teamId))
    .where(among(apps.id, appIds));
  return new Map(rows.map(({ id, team }) => [id, team]));
}

/** For work across a database, which has no one team's fence to check: whether the app's team may be written to. */
export function appIsUnfenced(appId: SQLWrapper): SQL {
  return sql`NOT EXISTS (SELECT 1 FROM ${apps} CROSS JOIN ${teamStates} ON ${teamStates.id} = ${apps.teamId}
    WHERE ${apps.id} = ${appId} AND ${teamStates.fenced})`;
}

/** Enough to outlast a fence, and to stay within a lease. */
const FENCE_WAITS = 4;

/** For the record of work that is done, which must not be lost because its team has begun to leave meanwhile. */
export async function commitPastFence(core: Core, statements: Statement[], waits = FENCE_WAITS): Promise<void> {
  try {
    await commit(core, statements);
  } catch (error) {
    if (!(error instanceof TeamFenced) || waits === 0) throw error;
    await core.sleep(FENCE_RETRY_SECONDS * 1000);
    await commitPastFence(core, statements, waits - 1);
  }
}
