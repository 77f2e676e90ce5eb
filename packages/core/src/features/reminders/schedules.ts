import { fieldError, notFound } from "@shirase/contract/errors";
import type { Page, PageQuery } from "@shirase/contract/fields";
import { LIMITS } from "@shirase/contract/limits";
import type { PreviewInput, Schedule, ScheduleInput } from "@shirase/contract/reminders";
import { snoozeSeconds } from "@shirase/contract/wire";
import { and, eq, gt, type SQL, sql } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import { audit } from "../../apps/audit.ts";
import { commitWithinStorage } from "../../apps/storage.ts";
import { checkTo } from "../../audience/expand-filter.ts";
import { nameUsers } from "../../audience/indexes.ts";
import { findTemplates } from "../../content/resolve.ts";
import { WROTE } from "../../platform/audit.ts";
import { commit, ensure, type Statement, untilCommitted } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { NEVER, nextOccurrence } from "../../platform/local-time.ts";
import { toPage } from "../../platform/pages.ts";
import { DAY, iso } from "../../platform/time.ts";
import { zoneReader } from "./audience-zones.ts";
import { changeRuns, stopAllRuns } from "./change-runs.ts";
import { checkRecurrence, toRecurrence } from "./recurrence.ts";
import { checkReminder, type Rule, ruleFields, sameRule, toRule } from "./rule.ts";
import { withRuleTemplate } from "./rule-templates.ts";
import { audienceOf, createScheduleRuns, ensureScheduleUnchanged, type Run, readRuns } from "./schedule-runs.ts";
import { nextSendAt, timingAfterChange } from "./schedule-timing.ts";
import { type ScheduleRow, schedules } from "./schema.ts";

/** Each year of an `rrule` takes milliseconds to work out. */
const PREVIEW_SPAN = 30 * 366 * DAY;

type ScheduleRule = Rule & Pick<ScheduleRow, "audience">;

async function toSchedules(core: Core, app: App, rows: ScheduleRow[]): Promise<Schedule[]> {
  const runs = await readRuns(core, rows);
  const zonesOf = zoneReader(core, app);
  return Promise.all(
    rows.map(async (row) => {
      const zones = row.timezone ? [row.timezone] : await zonesOf(audienceOf(row));
      const nextAt = iso(nextSendAt(row, runs.get(row.id) ?? [], zones, core.now()));
      return { ...ruleFields(row), nextAt, ...row.audience };
    }),
  );
}

function named(app: App, label: string): SQL | undefined {
  return and(eq(schedules.appId, app.id), eq(schedules.label, label));
}

async function findSchedule(core: Core, app: App, label: string): Promise<ScheduleRow | undefined> {
  return (await core.db.select().from(schedules).where(named(app, label)))[0];
}

async function recentRuns(core: Core, schedule: ScheduleRow): Promise<Run[]> {
  return (await readRuns(core, [schedule])).get(schedule.id) ?? [];
}

export async function getSchedule(core: Core, app: App, label: string): Promise<Schedule> {
  const row = await findSchedule(core, app, label);
  const [schedule] = row ? await toSchedules(core, app, [row]) : [];
  if (!schedule) throw notFound("schedule");
  return schedule;
}

export async function listSchedules(core: Core, app: App, { limit, cursor = "" }: PageQuery): Promise<Page<Schedule>> {
  const rows = await core.db
    .select()
    .from(schedules)
    .where(and(eq(schedules.appId, app.id), gt(schedules.label, cursor)))
    .orderBy(schedules.label)
    .limit(limit + 1);
  return toPage(await toSchedules(core, app, rows), limit);
}

function insertSchedule(core: Core, app: App, rule: ScheduleRule): Statement[] {
  const count = sql`(SELECT count(*) FROM ${schedules} WHERE ${schedules.appId} = ${app.id})`;
  const timing = timingAfterChange(rule, undefined, core.now());
  return [
    ensure("scheduleUnchanged", sql`NOT EXISTS (SELECT 1 FROM ${schedules} WHERE ${named(app, rule.label)})`),
    ensure("scheduleLimit", sql`${count} < ${LIMITS.schedulesPerApp}`),
    core.db.insert(schedules).values({ ...rule, ...timing, appId: app.id, revision: 1 }),
  ];
}

async function updateSchedule(core: Core, old: ScheduleRow, rule: ScheduleRule): Promise<Statement[]> {
  const runs = await recentRuns(core, old);
  const changes = { ...rule, ...timingAfterChange(rule, old, core.now()), revision: old.revision + 1 };
  return [
    ensureScheduleUnchanged(old),
    core.db.update(schedules).set(changes).where(eq(schedules.id, old.id)),
    ...(await changeRuns(core, { ...old, ...changes }, old, runs)),
  ];
}

async function saveSchedule(
  core: Core,
  app: App,
  label: string,
  ruleAfter: (old: ScheduleRow | undefined) => ScheduleRule,
): Promise<Schedule> {
  await untilCommitted(async () => {
    const old = await findSchedule(core, app, label);
    const rule = ruleAfter(old);
    if (old && sameRule(old, rule) && JSON.stringify(old.audience) === JSON.stringify(rule.audience)) return true;
    const { ok, failedGuard } = await commitWithinStorage(core, app, [
      ...(await checkTo(core, app.id, rule.audience.to)),
      ...(old ? await updateSchedule(core, old, rule) : insertSchedule(core, app, rule)),
      ...nameUsers(app.id, rule.audience.to?.userIds ?? [], core.now()),
      ...audit(core, app.id, old ? "schedule.changed" : "schedule.created", { target: label }),
    ]);
    if (failedGuard !== "scheduleLimit") return ok || null;
    const problem = `would be one too many: an app can have ${LIMITS.schedulesPerApp} schedules`;
    throw fieldError("INVALID_INPUT", "label", problem);
  });
  await createScheduleRuns(core, named(app, label), LIMITS.timesPerDay);
  return getSchedule(core, app, label);
}

export async function putSchedule(core: Core, app: App, label: string, given: ScheduleInput): Promise<Schedule> {
  const input = withRuleTemplate(given, await findTemplates(core, app, [given.payload]));
  checkReminder(app, input);
  if (snoozeSeconds(input.payload) !== undefined)
    throw fieldError("INVALID_INPUT", "payload.actions", "cannot snooze: only a user's reminder can");
  const audience = { to: input.to, exceptUserIds: input.exceptUserIds, onlyLocales: input.onlyLocales };
  return saveSchedule(core, app, label, (old) => ({ ...toRule(label, input, old), audience }));
}

export function enableSchedule(core: Core, app: App, label: string, enabled: boolean): Promise<Schedule> {
  return saveSchedule(core, app, label, (old) => {
    if (!old) throw notFound("schedule");
    return { ...toRule(label, { ...ruleFields(old), enabled }), audience: old.audience };
  });
}

export async function deleteSchedule(core: Core, app: App, label: string): Promise<void> {
  const row = await findSchedule(core, app, label);
  if (!row) return;
  const runs = await recentRuns(core, row);
  await commit(core, [
    ...stopAllRuns(core, row, runs),
    core.db.delete(schedules).where(eq(schedules.id, row.id)),
    ...audit(core, app.id, "schedule.deleted", { target: label, when: WROTE }),
  ]);
}

/** Fewer than `count` if the rule ends. */
export function previewOccurrences(core: Core, input: PreviewInput): string[] {
  checkRecurrence(input);
  const { timezone, from, count } = input;
  const rule = toRecurrence(input);
  const after = from ? Date.parse(from) : core.now();
  const occurrences: string[] = [];
  let next = nextOccurrence(rule, timezone, after);
  const end = Math.min(next.at + PREVIEW_SPAN, NEVER);
  while (next.at < end && occurrences.push(iso(next.at)) < count)
    next = nextOccurrence(rule, timezone, next.at, next.date);
  return occurrences;
}
