import { fieldError } from "@shirase/contract/errors";
import type { Page, PageQuery } from "@shirase/contract/fields";
import { LIMITS } from "@shirase/contract/limits";
import { type PreviewInput, type Schedule, type ScheduleInput, WEEKDAYS } from "@shirase/contract/reminders";
import { and, eq, gt, isNull, lte, type SQL, sql } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import { apps } from "../../apps/schema.ts";
import { describeAudience, isPersonal, toAudience } from "../../audience/audience.ts";
import { nameUsers } from "../../audience/indexes.ts";
import { leadWithRarestTag } from "../../audience/walk.ts";
import { defaultUrgency } from "../../content/message.ts";
import { cancelWithTickets } from "../../delivery/store/cancel.ts";
import { notifications } from "../../delivery/store/schema.ts";
import { commit, ensure, type Statement, untilCommitted } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { newId } from "../../platform/ids.ts";
import { instantOf, nextDay, nextOccurrence, windowOf } from "../../platform/local-time.ts";
import { toPage } from "../../platform/pages.ts";
import { startsWith } from "../../platform/sql.ts";
import { iso } from "../../platform/time.ts";
import { due, LOOK_AHEAD, waking } from "../../platform/wakes.ts";
import { checkReminder, sameRule, toReminder, toRule } from "./reminders.ts";
import { type ScheduleRow, schedules } from "./schema.ts";
import { scriptMessage } from "./rule.ts";

type When = Pick<ScheduleRow, "time" | "days" | "timezone">;

const DAYS_OPENED_AT_ONCE = 100;
/** A time can be under way somewhere on three local days at once. */
const OPENING_ROUNDS = 3;

function toSchedule(core: Core, app: App, row: ScheduleRow): Schedule {
  const { at } = nextOccurrence(row, row.timezone ?? app.settings.timezone, core.now());
  return { ...toReminder({ ...row, nextAt: at }), ...row.audience };
}

/** The first day after `lastDate` whose time is still to come somewhere after `after`, and when it first comes. */
function upcoming(rule: When, after: number, lastDate: string | null): Pick<ScheduleRow, "nextDate" | "nextAt"> {
  const { timezone } = rule;
  const { date, at } = nextDay(
    rule,
    (localTime) => (timezone ? instantOf(localTime, timezone) : windowOf(localTime).last),
    after,
    lastDate,
  );
  return { nextDate: date, nextAt: timezone ? at : windowOf(`${date}T${rule.time}`).first };
}

/** Makes the notification for a schedule's next day. A unique index allows one for each day of each revision. */
async function openDay(core: Core, row: ScheduleRow, teamId: string): Promise<Statement[]> {
  const { id, appId, label, revision, nextDate, nextAt } = row;
  const audience = await leadWithRarestTag(core, appId, toAudience(row.audience));
  const inEachZone = row.timezone ? {} : { localTime: `${nextDate}T${row.time}`, since: row.updatedAt };
  const unchanged = and(eq(schedules.id, id), eq(schedules.revision, revision), eq(schedules.nextDate, nextDate));
  const createdAt = core.now();
  return [
    ensure("scheduleUnchanged", sql`EXISTS (SELECT 1 FROM schedules WHERE ${unchanged})`),
    core.db
      .update(schedules)
      .set(upcoming(row, nextAt, nextDate))
      .where(eq(schedules.id, id)),
    core.db
      .insert(notifications)
      .values({
        id: newId("ntf", createdAt),
        appId,
        teamId,
        kind: "schedule",
        audience: describeAudience(audience),
        occurrence: `schedule:${id}:${revision}:${nextDate}`,
        startAt: nextAt,
        queue: "bulk",
        ...due(core, nextAt),
        createdAt,
        message: {
          ...scriptMessage(label, row.script),
          urgency: row.script.payload.urgency ?? defaultUrgency(audience.kind),
          personal: isPersonal(audience),
        },
        source: { kind: "audience", audience, ...inEachZone },
      })
      .onConflictDoNothing()
      .returning(waking(notifications, "plan")),
  ];
}

export async function openDueSchedules(core: Core, only?: SQL): Promise<void> {
  for (let round = 0; round < OPENING_ROUNDS; round++) {
    const rows = await core.db
      .select({ schedule: schedules, teamId: apps.teamId })
      .from(schedules)
      .innerJoin(apps, eq(apps.id, schedules.appId))
      .where(and(only, lte(schedules.nextAt, core.now() + LOOK_AHEAD), isNull(apps.deletedAt)))
      .limit(DAYS_OPENED_AT_ONCE);
    if (rows.length === 0) return;
    for (const { schedule, teamId } of rows) await commit(core, await openDay(core, schedule, teamId));
  }
}

/** Drops the days that have reached nobody yet, and cancels what is left of the others. */
function closeDays(core: Core, { id, appId }: ScheduleRow): Statement[] {
  const itsDays = sql`appId = ${appId} AND occurrence IS NOT NULL AND ${startsWith(sql`occurrence`, `schedule:${id}:`)}`;
  return [
    sql`DELETE FROM notifications WHERE ${itsDays} AND ${notifications.firedAt} IS NULL AND +finishedAt IS NULL`,
    ...cancelWithTickets(core, itsDays),
  ];
}

function named(app: App, label: string): SQL {
  return sql`schedules.appId = ${app.id} AND schedules.label = ${label}`;
}

async function findSchedule(core: Core, app: App, label: string): Promise<ScheduleRow | undefined> {
  return (await core.db.select().from(schedules).where(named(app, label)))[0];
}

export async function putSchedule(core: Core, app: App, label: string, input: ScheduleInput): Promise<Schedule> {
  checkReminder(app, input);
  const rule = toRule(label, input);
  const audience = { to: input.to, exceptUserIds: input.exceptUserIds, onlyLocales: input.onlyLocales };
  const count = sql<number>`(SELECT count(*) FROM schedules WHERE appId = ${app.id})`;

  const row = await untilCommitted(async () => {
    const old = await findSchedule(core, app, label);
    if (old && sameRule(old, rule) && JSON.stringify(old.audience) === JSON.stringify(audience)) return old;
    if (!old && (await core.db.get<{ count: number }>(sql`SELECT ${count} AS count`)).count >= LIMITS.schedulesPerApp) {
      throw fieldError(
        "INVALID_INPUT",
        "label",
        `would be one too many: an app can have ${LIMITS.schedulesPerApp} schedules`,
      );
    }
    const now = core.now();
    const next = {
      ...rule,
      appId: app.id,
      audience,
      ...upcoming(rule, now, null),
      revision: (old?.revision ?? 0) + 1,
      updatedAt: now,
    };
    const { ok } = await commit(core, [
      ensure(
        "scheduleUnchanged",
        sql`(SELECT revision FROM schedules WHERE ${named(app, label)}) IS ${old?.revision ?? null}`,
      ),
      ...(old ? closeDays(core, old) : [ensure("scheduleLimit", sql`${count} < ${LIMITS.schedulesPerApp}`)]),
      ...nameUsers(app.id, input.to?.userIds ?? [], now),
      core.db
        .insert(schedules)
        .values(next)
        .onConflictDoUpdate({ target: [schedules.appId, schedules.label], set: next }),
    ]);
    return ok ? { ...next, id: 0 } : null;
  });
  await openDueSchedules(core, named(app, label));
  return toSchedule(core, app, row);
}

export async function deleteSchedule(core: Core, app: App, label: string): Promise<void> {
  const row = await findSchedule(core, app, label);
  if (row) await commit(core, [...closeDays(core, row), core.db.delete(schedules).where(eq(schedules.id, row.id))]);
}

export async function listSchedules(core: Core, app: App, { limit, cursor = "" }: PageQuery): Promise<Page<Schedule>> {
  const rows = await core.db
    .select()
    .from(schedules)
    .where(and(eq(schedules.appId, app.id), gt(schedules.label, cursor)))
    .orderBy(schedules.label)
    .limit(limit + 1);
  return toPage(
    rows.map((row) => toSchedule(core, app, row)),
    limit,
  );
}

export function previewOccurrences(
  core: Core,
  { time, days = [...WEEKDAYS], timezone, from, count }: PreviewInput,
): string[] {
  let after = from ? Date.parse(from) : core.now();
  return Array.from({ length: count }, () => {
    after = nextOccurrence({ time, days }, timezone, after).at;
    return iso(after);
  });
}
