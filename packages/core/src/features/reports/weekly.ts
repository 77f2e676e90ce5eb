import type { WeeklyReport } from "@shirase/contract/reports";
import { and, eq, lte, type SQL, sql } from "drizzle-orm";
import { type App, findApp } from "../../apps/app.ts";
import { appIsUnfenced } from "../../apps/team-state.ts";
import { rowsInTurns } from "../../apps/turns.ts";
import { type MailEnv, openMailer } from "../../control/mailer.ts";
import { members, memberships } from "../../control/schema.ts";
import { commitOne } from "../../platform/commit.ts";
import type { Control, Core } from "../../platform/core.ts";
import { DAY, HOUR, iso } from "../../platform/time.ts";
import { weeklyReports } from "./schema.ts";
import { weeklyEmail } from "./weekly-email.ts";

const WEEK = 7 * DAY;
const A_MONDAY = Date.UTC(1970, 0, 5);
/** After the week's end, so that Sunday's last pushes have had their clicks. */
const SENT_AFTER = 6 * HOUR;
const RETRY = 6 * HOUR;
/** Each takes some fifteen calls to the database. */
const REPORTS_PER_ROUND = 10;

/** The end of the last week whose report is due. */
function lastWeekEnd(now: number): number {
  return A_MONDAY + Math.floor((now - SENT_AFTER - A_MONDAY) / WEEK) * WEEK;
}

const nextDue = (now: number): number => lastWeekEnd(now) + WEEK + SENT_AFTER;

function ofReader(appId: string, memberId: string): SQL | undefined {
  return and(eq(weeklyReports.appId, appId), eq(weeklyReports.memberId, memberId));
}

export async function readWeeklyReport(core: Core, app: App, memberId: string): Promise<Omit<WeeklyReport, "canSend">> {
  const [row] = await core.db.select().from(weeklyReports).where(ofReader(app.id, memberId));
  return { enabled: row !== undefined, nextAt: iso(row?.dueAt ?? null) };
}

export async function setWeeklyReport(core: Core, app: App, memberId: string, enabled: boolean): Promise<void> {
  const row = { appId: app.id, memberId, dueAt: nextDue(core.now()) };
  await commitOne(
    core,
    enabled
      ? core.db.insert(weeklyReports).values(row).onConflictDoNothing()
      : core.db.delete(weeklyReports).where(ofReader(app.id, memberId)),
  );
}

async function addressOfOwner(control: Control, teamId: string, memberId: string): Promise<string | undefined> {
  const [owner] = await control.db
    .select({ email: members.email })
    .from(memberships)
    .innerJoin(members, eq(members.id, memberships.memberId))
    .where(and(eq(memberships.teamId, teamId), eq(memberships.memberId, memberId), eq(memberships.role, "owner")));
  return owner?.email;
}

/** A cron duty. Moving `dueAt` on is the lease, and brings another attempt if the e-mail fails. */
export async function sendWeeklyReports(core: Core, round: number, control: Control, env: MailEnv): Promise<boolean> {
  const now = core.now();
  const { dueAt } = weeklyReports;
  const where = and(lte(dueAt, now), appIsUnfenced(weeklyReports.appId));
  const claimed = await commitOne(
    core,
    core.db
      .update(weeklyReports)
      .set({ dueAt: now + RETRY })
      .where(sql`rowid IN (${rowsInTurns({ where, at: dueAt }, REPORTS_PER_ROUND, round)})`)
      .returning(),
  );
  for (const { appId, memberId } of claimed) {
    const [app, mailer] = [await findApp(core, appId), openMailer(control, env)];
    const address = app && (await addressOfOwner(control, app.teamId, memberId));
    if (!app || !address) await commitOne(core, core.db.delete(weeklyReports).where(ofReader(appId, memberId)));
    else if (!mailer || (await mailer([address], await weeklyEmail(core, app, lastWeekEnd(now)))))
      await commitOne(
        core,
        core.db
          .update(weeklyReports)
          .set({ dueAt: nextDue(now) })
          .where(ofReader(appId, memberId)),
      );
  }
  return claimed.length === REPORTS_PER_ROUND;
}
