import { and, eq, lte, type SQL, sql } from "drizzle-orm";
import { raiseForTeam } from "../apps/events.ts";
import { METER_RULES, toWarning } from "../apps/limit-levels.ts";
import { limitWarnings } from "../apps/schema.ts";
import { rowsInTurns } from "../apps/turns.ts";
import { warningEmail } from "../control/emails.ts";
import { type MailEnv, type Mailer, openMailer } from "../control/mailer.ts";
import { mailOwners } from "../control/owners.ts";
import { commit, commitOne, type Statement } from "../platform/commit.ts";
import type { Control, Core } from "../platform/core.ts";
import { teamStates } from "../platform/schema.ts";
import { MINUTE } from "../platform/time.ts";

type WarningRow = typeof limitWarnings.$inferSelect;

const WARNINGS_PER_ROUND = 20;
/** Doubles with each attempt, so the last of them comes after the binding's daily quota has started again. */
const FIRST_RETRY = 5 * MINUTE;
const MAX_ATTEMPTS = 10;

/** The row, and the lower level of the same limit, which it makes needless. */
function upTo({ teamId, meter, month, allowance, level }: WarningRow): SQL | undefined {
  const row = limitWarnings;
  return and(
    eq(row.teamId, teamId),
    eq(row.meter, meter),
    eq(row.month, month),
    eq(row.allowance, allowance),
    lte(row.level, level),
  );
}

/** Moving `dueAt` on is the lease: an overlapping run finds nothing, and a crashed one's rows come due again. */
function claimDue(core: Core, round: number): Promise<WarningRow[]> {
  const now = core.now();
  const fenced = sql`SELECT 1 FROM ${teamStates} WHERE ${teamStates.id} = ${limitWarnings.teamId} AND ${teamStates.fenced}`;
  const where = and(lte(limitWarnings.dueAt, now), sql`NOT EXISTS (${fenced})`);
  const due = rowsInTurns({ where, at: limitWarnings.dueAt, team: limitWarnings.teamId }, WARNINGS_PER_ROUND, round);
  return commitOne(
    core,
    core.db
      .update(limitWarnings)
      .set({
        dueAt: sql`${now} + (${FIRST_RETRY} << ${limitWarnings.attempts})`,
        attempts: sql`${limitWarnings.attempts} + 1`,
      })
      .where(sql`rowid IN (${due})`)
      .returning(),
  );
}

function mailWarning(control: Control, mailer: Mailer, row: WarningRow): Promise<boolean> {
  const warning = toWarning({ meter: row.meter, level: row.level, used: row.used, limit: row.allowance });
  const planUrl = `${control.settings.publicUrl}/plan?team=${row.teamId}`;
  return mailOwners(control, mailer, row.teamId, (teamName) =>
    warningEmail(teamName, METER_RULES[row.meter].name, warning, planUrl),
  );
}

function announce(core: Core, { teamId, meter, month, allowance, level, used }: WarningRow): Statement {
  const event = { meter, level, used, limit: allowance, month: month || null };
  return raiseForTeam(core, teamId, "quota.warning", event, [meter, month, allowance, level].join(" "));
}

/** A cron duty: tells the owners and the team's webhooks of each level that `watchLimit` saw reached. */
export async function sendLimitWarnings(core: Core, round: number, control: Control, env: MailEnv): Promise<boolean> {
  const claimed = await claimDue(core, round);
  await commit(
    core,
    claimed.map((row) => announce(core, row)),
  );
  const byLimit = Map.groupBy(claimed, (row) => [row.teamId, row.meter, row.month, row.allowance].join(" "));
  for (const rows of byLimit.values()) {
    const row = rows.reduce((highest, next) => (next.level > highest.level ? next : highest));
    const mailer = openMailer(control, env);
    const settled = !mailer || (await mailWarning(control, mailer, row)) || row.attempts >= MAX_ATTEMPTS;
    if (settled) await commitOne(core, core.db.update(limitWarnings).set({ dueAt: null }).where(upTo(row)));
  }
  return claimed.length === WARNINGS_PER_ROUND;
}
