import { and, eq, lte, sql } from "drizzle-orm";
import { type MailEnv, type Mailer, openMailer } from "../control/mailer.ts";
import { type Alert, hasOperator, mailOperators } from "../control/operators.ts";
import { operatorAlerts } from "../control/schema.ts";
import { notifications } from "../delivery/store/schema.ts";
import { commitOne, transact } from "../platform/commit.ts";
import { type Control, type Core, FIRST_DATABASE, openDatabase } from "../platform/core.ts";
import { cronRuns } from "../platform/schema.ts";
import { bare } from "../platform/sql.ts";
import { HOUR, MINUTE } from "../platform/time.ts";
import { sendMessages } from "../platform/wakes.ts";
import { anyStalled } from "./health.ts";

const WATCH_EVERY = 5 * MINUTE;
/** Trouble that comes back sooner than this is the same spell, and brings no second e-mail. */
const CALM_FOR = HOUR;
const RETRY_MAIL_AFTER = 10 * MINUTE;

const CRON_SILENT_FOR = 10 * MINUTE;
/** Longer than `CRON_SILENT_FOR` and `WATCH_EVERY` together, so that the last message of a cron that stops finds it so. */
const WATCHDOG_DELAY = 16 * MINUTE;

const FAILURE_WINDOW = 10 * MINUTE;
const NOTIFICATIONS_LOOKED_AT = 2000;
const FAILURES = { atLeast: 100, share: 0.25 };

type Trouble = "cron" | "stalled" | "failures";

/** One e-mail for a spell of a kind of trouble, however many databases have it. False if it is to be tried again. */
async function raise(control: Control, mailer: Mailer, kind: Trouble, alert: Alert): Promise<boolean> {
  const { db } = control;
  const now = control.now();
  const { seenAt, mailAt } = operatorAlerts;
  const ofKind = eq(operatorAlerts.kind, kind);
  const claim = db
    .update(operatorAlerts)
    .set({ mailAt: now + RETRY_MAIL_AFTER })
    .where(and(ofKind, lte(mailAt, now)))
    .returning();
  const { rows } = await transact(control, [
    db
      .insert(operatorAlerts)
      .values({ kind, seenAt: now, mailAt: now })
      .onConflictDoUpdate({
        target: operatorAlerts.kind,
        set: { seenAt: now, mailAt: sql`iif(${seenAt} < ${now - CALM_FOR}, ${now}, ${mailAt})` },
      }),
    claim,
  ]);
  if (rows(claim).length === 0) return true;
  if (!(await mailOperators(control, mailer, alert))) return false;
  await commitOne(control, db.update(operatorAlerts).set({ mailAt: null }).where(ofKind));
  return true;
}

async function findStall(core: Core): Promise<Alert | undefined> {
  const { stalled } = await core.db.get<{ stalled: 0 | 1 }>(sql`SELECT ${anyStalled()} AS stalled`);
  if (!stalled) return undefined;
  return {
    subject: (service) => `${service}'s work has stalled`,
    paragraphs: [
      `Work in database ${core.database} of ${core.settings.publicUrl} is overdue although it was woken twice. Pushes are late.`,
      "The consumer Worker is failing, or a queue is paused or far behind. Look for consume.failed in its logs.",
    ],
  };
}

async function findFailures(core: Core): Promise<Alert | undefined> {
  const { teamId, sent, failed, finishedAt } = notifications;
  const teams = await core.db.all<{ teamId: string; sent: number; failed: number }>(sql`
    SELECT ${bare(teamId)}, sum(sent) AS sent, sum(failed) AS failed
    FROM (SELECT ${teamId}, ${sent}, ${failed} FROM ${notifications} WHERE ${finishedAt} > ${core.now() - FAILURE_WINDOW}
      ORDER BY ${finishedAt} DESC LIMIT ${NOTIFICATIONS_LOOKED_AT})
    GROUP BY ${bare(teamId)} ORDER BY sum(failed) DESC`);
  const failures = teams.reduce((sum, team) => sum + team.failed, 0);
  const pushes = teams.reduce((sum, team) => sum + team.sent, failures);
  const [worst] = teams;
  if (!worst || failures < FAILURES.atLeast || failures < pushes * FAILURES.share) return undefined;
  return {
    subject: (service) => `Many of ${service}'s pushes are failing`,
    paragraphs: [
      `${failures} of the latest ${pushes} pushes from database ${core.database} of ${core.settings.publicUrl} failed. ${worst.failed} of them were of one team:`,
      `${core.settings.publicUrl}/operator?search=${worst.teamId}`,
      "If one team has nearly all of them, its VAPID key may be wrong. If not, a push service may be down.",
    ],
  };
}

function setWatchdog(control: Control): Promise<void> {
  return sendMessages(control, "cron", [{ body: { kind: "watchdog" }, delaySeconds: WATCHDOG_DELAY / 1000 }]);
}

/** A cron duty. Where no e-mail is set up it reads nothing. */
export async function watchForTrouble(core: Core, control: Control, env: MailEnv): Promise<void> {
  const mailer = openMailer(control, env);
  if (!mailer) return;
  const now = core.now();
  const claim = core.db
    .update(cronRuns)
    .set({ watchedAt: now })
    .where(lte(cronRuns.watchedAt, now - WATCH_EVERY))
    .returning();
  if ((await commitOne(core, claim)).length === 0) return;
  if (core.database === FIRST_DATABASE && (await hasOperator(control))) await setWatchdog(control);
  const [stall, failures] = [await findStall(core), await findFailures(core)];
  if (stall) await raise(control, mailer, "stalled", stall);
  if (failures) await raise(control, mailer, "failures", failures);
}

/** Cron cannot tell that it has stopped, so it leaves delayed messages behind, and each of them runs this. */
export async function checkCron(control: Control, env: MailEnv): Promise<void> {
  const mailer = openMailer(control, env);
  const run = await openDatabase(control, FIRST_DATABASE).db.select().from(cronRuns).get();
  if (!mailer || !run || control.now() - run.at < CRON_SILENT_FOR) return;
  const told = await raise(control, mailer, "cron", {
    subject: (service) => `${service}'s cron has stopped`,
    paragraphs: [
      `Cron last ran on ${control.settings.publicUrl} at ${new Date(run.at).toUTCString()}. Reminders, schedules and retries of lost work are waiting.`,
      "Check the consumer Worker's cron trigger, and look for cron.failed in its logs.",
    ],
  });
  if (!told) await setWatchdog(control);
}
