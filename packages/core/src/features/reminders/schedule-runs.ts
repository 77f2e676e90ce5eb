import { and, eq, isNull, lte, type SQL, sql } from "drizzle-orm";
import { apps } from "../../apps/schema.ts";
import { appIsUnfenced } from "../../apps/team-state.ts";
import { rowsInTurns } from "../../apps/turns.ts";
import { type Audience, describeAudience, isPersonal, toAudience } from "../../audience/audience.ts";
import { leadWithRarestTag } from "../../audience/walk.ts";
import { defaultUrgency, type Message } from "../../content/message.ts";
import { type NotificationRow, notifications } from "../../delivery/store/schema.ts";
import { commit, ensure, type Statement } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { newId } from "../../platform/ids.ts";
import { localTimeOf } from "../../platform/local-time.ts";
import { among, chunked, rowsOf } from "../../platform/sql.ts";
import { DAY, utcDay } from "../../platform/time.ts";
import { due, LOOK_AHEAD, waking } from "../../platform/wakes.ts";
import { ruleMessage } from "./rule.ts";
import { isDayOver, nextRun, type RunState, runsOfSlot, slotAt } from "./schedule-timing.ts";
import { type ScheduleRow, schedules } from "./schema.ts";

export type Run = RunState & Pick<NotificationRow, "id" | "appId" | "revision" | "dueAt" | "cursor">;
/** Where in its day a run begins. */
type RunStart = Pick<Run, "date" | "localTime" | "since" | "startAt" | "dueAt" | "cursor">;
type ScheduleKey = Pick<ScheduleRow, "id" | "appId">;

/** They are written in one transaction, which every tenant waits for. */
const RUNS_PER_ROUND = 50;
/** A time can be under way somewhere on three local days at once. */
const DAYS_UNDER_WAY = 3;
/** By then a day has ended in the last zone, and so has the longest grace. */
const RUN_LIFETIME = 3 * DAY;

/** A run's `occurrence` is `schedule:ID:REVISION:SLOT`, and ";" is the character after ":". */
export function runsOf(appId: string | SQL, scheduleId: number | SQL): SQL {
  const { occurrence } = notifications;
  const prefix = sql`'schedule:' || CAST(${scheduleId} AS INTEGER)`;
  return sql`${notifications.appId} = ${appId} AND ${occurrence} IS NOT NULL
    AND ${occurrence} > ${prefix} || ':' AND ${occurrence} < ${prefix} || ';'`;
}

const RUN_DATE = sql<string>`substr(${notifications.occurrence}, iif(instr(${notifications.occurrence}, 'T'), -16, -10))`;

export function isRecent(core: Core): SQL {
  return sql`(${RUN_DATE} >= ${utcDay(core.now() - RUN_LIFETIME)} OR ${notifications.finishedAt} IS NULL)`;
}

/** The recent runs of each schedule, oldest first, by the schedule's id. */
export async function readRuns(core: Core, keys: ScheduleKey[]): Promise<Map<number, Run[]>> {
  if (keys.length === 0) return new Map();
  const { id, appId, revision, dueAt, cursor, startAt, planned, canceledAt, source, message } = notifications;
  const rows = await core.db
    .select({
      run: { id, appId, revision, dueAt, cursor, startAt },
      scheduleId: sql<number>`value ->> 1`,
      date: RUN_DATE,
      localTime: sql<string | null>`${source} ->> '$.localTime'`,
      since: sql<number | null>`${source} ->> '$.since'`,
      started: sql`${planned} > 0`.mapWith(Boolean),
      open: sql`${dueAt} IS NOT NULL AND ${canceledAt} IS NULL`.mapWith(Boolean),
      canceled: sql`${canceledAt} IS NOT NULL AND ${message} ->> '$.stopped' IS NULL`.mapWith(Boolean),
    })
    .from(rowsOf(keys.map((key) => [key.appId, key.id])))
    .crossJoin(notifications)
    .where(and(runsOf(sql`value ->> 0`, sql`value ->> 1`), isRecent(core)))
    .orderBy(sql`${notifications}.rowid`);
  const runs = rows.map(({ run, ...state }) => ({ ...run, ...state }));
  return Map.groupBy(runs, ({ scheduleId }) => scheduleId);
}

export function audienceOf({ audience, exceptErased }: ScheduleRow): Audience {
  return toAudience({ ...audience, exceptErased });
}

export function runMessage(schedule: ScheduleRow): Message {
  const audience = audienceOf(schedule);
  const urgency = schedule.script.payload.urgency ?? defaultUrgency(audience.kind);
  return { ...ruleMessage(schedule), urgency, personal: isPersonal(audience) };
}

/** What a run sends, and to whom. It leaves out the devices that the slot's other runs have taken. */
export function runContent(
  schedule: ScheduleRow,
  audience: Audience,
  start: RunStart,
  runs: Run[],
): Pick<NotificationRow, "occurrence" | "audience" | "message" | "source"> {
  const { date, localTime, since } = start;
  const earlierRuns = runsOfSlot(runs, start).flatMap((run) => (run.started ? run.id : []));
  return {
    occurrence: `schedule:${schedule.id}:${schedule.revision}:${date}`,
    audience: describeAudience(audience),
    message: runMessage(schedule),
    source: {
      kind: "audience",
      audience,
      localTime: localTime ?? undefined,
      since: since ?? undefined,
      earlierRuns: earlierRuns.length > 0 ? earlierRuns : undefined,
    },
  };
}

export function insertRun(
  core: Core,
  schedule: ScheduleRow,
  audience: Audience,
  start: RunStart,
  runs: Run[],
): Statement {
  const { appId } = schedule;
  const createdAt = core.now();
  return core.db
    .insert(notifications)
    .values({
      id: newId("ntf", createdAt),
      appId,
      teamId: sql`(SELECT ${apps.teamId} FROM ${apps} WHERE ${apps.id} = ${appId})`,
      kind: "schedule",
      startAt: start.startAt,
      cursor: start.cursor,
      queue: "bulk",
      ...due(core, start.dueAt),
      createdAt,
      ...runContent(schedule, audience, start, runs),
    })
    .onConflictDoNothing()
    .returning(waking(notifications, "plan"));
}

/** Fails the transaction if the schedule has been changed, or has got a run, since it was read. */
export function ensureScheduleUnchanged({ id, revision, nextDate }: ScheduleRow): Statement {
  const same = and(eq(schedules.id, id), eq(schedules.revision, revision), eq(schedules.nextDate, nextDate));
  return ensure("scheduleUnchanged", sql`EXISTS (SELECT 1 FROM ${schedules} WHERE ${same})`);
}

/** Moves the schedule on by one slot, and makes that slot's run unless it has or has had one. */
async function nextRunWrites(core: Core, schedule: ScheduleRow, runs: Run[]): Promise<Statement[]> {
  const { id, appId, timezone, nextDate: date, nextAt, updatedAt } = schedule;
  const writes = [
    ensureScheduleUnchanged(schedule),
    core.db
      .update(schedules)
      .set(nextRun(schedule, nextAt, date))
      .where(eq(schedules.id, id)),
  ];
  const slot = slotAt(schedule, localTimeOf(schedule, date));
  const ofDay = runsOfSlot(runs, slot);
  if (!isDayOver(ofDay) && !ofDay.some((run) => run.open)) {
    const start = { ...slot, since: timezone ? null : updatedAt, dueAt: nextAt, cursor: null };
    const audience = await leadWithRarestTag(core, appId, audienceOf(schedule));
    writes.push(insertRun(core, schedule, audience, start, ofDay));
  }
  return writes;
}

/** One transaction, unless one of the schedules has changed since it was read. */
async function createNextRuns(core: Core, dueSchedules: ScheduleRow[]): Promise<void> {
  const runs = await readRuns(core, dueSchedules);
  const writes: Statement[][] = [];
  for (const schedule of dueSchedules) writes.push(await nextRunWrites(core, schedule, runs.get(schedule.id) ?? []));
  if ((await commit(core, writes.flat())).ok || writes.length === 1) return;
  for (const own of writes) await commit(core, own);
}

function isDue(core: Core): SQL | undefined {
  const appExists = sql`EXISTS (SELECT 1 FROM ${apps} WHERE ${apps.id} = ${schedules.appId} AND ${isNull(apps.deletedAt)})`;
  return and(lte(schedules.nextAt, core.now() + LOOK_AHEAD), appExists, appIsUnfenced(schedules.appId));
}

/** Makes the runs of the selected schedules' days that are under way or near. */
export async function createScheduleRuns(core: Core, selected: SQL | undefined, timesPerDay = 1): Promise<void> {
  for (let slot = 0; slot < DAYS_UNDER_WAY * timesPerDay; slot++) {
    const dueSchedules = await core.db
      .select()
      .from(schedules)
      .where(and(selected, isDue(core)));
    if (dueSchedules.length === 0) return;
    await createNextRuns(core, dueSchedules);
  }
}

export async function createDueScheduleRuns(core: Core, round: number): Promise<boolean> {
  const { id, script, audience, exceptErased, nextAt } = schedules;
  const inTurn = rowsInTurns({ where: isDue(core), at: nextAt }, RUNS_PER_ROUND, round);
  const sizes = await core.db.all<{ id: number; bytes: number }>(sql`
    SELECT ${id}, octet_length(${script}) + octet_length(${audience}) + octet_length(${exceptErased}) AS bytes
    FROM (${inTurn}) AS turn CROSS JOIN ${schedules} ON ${id} = turn.row`);
  const [page, ...rest] = chunked(sizes, RUNS_PER_ROUND, ({ bytes }) => bytes);
  if (!page) return false;
  await createScheduleRuns(
    core,
    among(
      id,
      page.map((schedule) => schedule.id),
    ),
  );
  return page.length === RUNS_PER_ROUND || rest.length > 0;
}
