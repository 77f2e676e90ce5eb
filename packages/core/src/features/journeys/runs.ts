import type { Page, PageQuery } from "@shirase/contract/fields";
import type { JourneyRun } from "@shirase/contract/journeys";
import type { UserExport } from "@shirase/contract/user-export";
import { and, desc, eq, getTableColumns, type SQL, sql } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import type { Core } from "../../platform/core.ts";
import { badCursor } from "../../platform/pages.ts";
import { deleteSome } from "../../platform/steps.ts";
import { iso } from "../../platform/time.ts";
import { splitPerson, withDevices } from "./people.ts";
import { journeyRuns, journeys, type RunRow } from "./schema.ts";

type ShownRow = Omit<RunRow, "event"> & { label: string; currentEpoch: number };

function reasonOf(status: JourneyRun["status"], { eventName, withdrawn }: ShownRow): string {
  if (status === "waiting")
    return eventName === null ? "Waiting for its next step" : `Waiting for the event ${eventName}`;
  if (status === "exited") return `They left it by the event ${eventName}`;
  if (status === "restarted") return "The trigger came again, and a new run took its place";
  if (status === "stopped") return "It was stopped when the journey was changed, disabled or deleted";
  return `It reached the end${withdrawn ? `. Then came the event ${eventName}, which stops any push that still waited` : ""}`;
}

function toRun(row: ShownRow): JourneyRun {
  const { userId, subscriptionId } = splitPerson(row.person);
  const status = row.ending ?? (row.epoch < row.currentEpoch ? "stopped" : "waiting");
  const { version, key, test, step, notificationId } = row;
  return {
    id: `run_${row.journeyId}_${row.number}`,
    journey: row.label,
    version,
    userId,
    subscriptionId: subscriptionId === null ? null : `sub_${subscriptionId}`,
    ...{ key, test, status, step },
    event: status === "stopped" ? null : row.eventName,
    reason: reasonOf(status, row),
    nextAt: status === "waiting" ? iso(row.dueAt) : null,
    notificationId,
    startedAt: iso(row.startedAt),
    endedAt: iso(row.endedAt),
  };
}

const { event: _event, ...RUN_COLUMNS } = getTableColumns(journeyRuns);
const ROWID = sql<number>`${journeyRuns}.rowid`;

function theirs(appId: string, people: string[]): SQL {
  const named = people.map((person) => withDevices(appId, sql`${person}`));
  return sql`${journeyRuns.appId} = ${appId} AND ${journeyRuns.person} IN (${sql.join(named, sql` UNION ALL `)})`;
}

function selectRuns(core: Core, where: SQL | undefined, withEvents: boolean) {
  const trigger = (withEvents ? sql`${journeyRuns.event}` : sql`NULL`).mapWith(journeyRuns.event);
  return core.db
    .select({ ...RUN_COLUMNS, row: ROWID, label: journeys.label, currentEpoch: journeys.epoch, trigger })
    .from(journeyRuns)
    .innerJoin(journeys, eq(journeys.id, journeyRuns.journeyId))
    .where(where)
    .orderBy(desc(sql`+${ROWID}`));
}

/** The runs of some people and of their devices, newest first. */
export async function listRuns(
  core: Core,
  app: App,
  people: string[],
  { limit, cursor }: PageQuery,
): Promise<Page<JourneyRun>> {
  if (cursor !== undefined && !/^\d{1,15}$/.test(cursor)) throw badCursor();
  const older = cursor === undefined ? undefined : sql`+${ROWID} < ${Number(cursor)}`;
  const rows = await selectRuns(core, and(theirs(app.id, people), older), false).limit(limit + 1);
  return {
    data: rows.slice(0, limit).map(toRun),
    nextCursor: rows.length > limit ? String(rows[limit - 1]?.row) : null,
  };
}

export async function exportRuns(
  core: Core,
  app: App,
  person: string,
  limit: number,
  offset: number,
): Promise<UserExport["journeys"]> {
  const rows = await selectRuns(core, theirs(app.id, [person]), true)
    .limit(limit)
    .offset(offset);
  return rows.map((row) => ({ ...toRun(row), trigger: row.trigger }));
}

/** One step. A trigger deletes what is left with the user, which for many runs would be one long statement. */
export function deleteRunsOf(appId: string, person: string): SQL {
  return deleteSome(journeyRuns, theirs(appId, [person]));
}
