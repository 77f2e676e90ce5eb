import { syncTeams } from "@shirase/core/apps/team-state";
import type { MailEnv } from "@shirase/core/control/mailer";
import { pruneAccounts } from "@shirase/core/control/prune";
import { warnOfFailingFeeds } from "@shirase/core/features/feeds/warn";
import { tidyJourneys } from "@shirase/core/features/journeys/tidy";
import { createDueReminderRuns } from "@shirase/core/features/reminders/reminder-runs";
import { createDueScheduleRuns } from "@shirase/core/features/reminders/schedule-runs";
import { pruneReplaceKeys } from "@shirase/core/features/replace-keys/prune";
import { sendWeeklyReports } from "@shirase/core/features/reports/weekly";
import { watchForTrouble } from "@shirase/core/lifecycle/alerts";
import { reconcileCustomers } from "@shirase/core/lifecycle/billing/reconcile";
import { purgeDeletedTeams } from "@shirase/core/lifecycle/delete-team";
import { warnOfFullDatabase } from "@shirase/core/lifecycle/full-warning";
import { noteCronRun } from "@shirase/core/lifecycle/health";
import { sendLimitWarnings } from "@shirase/core/lifecycle/limit-warnings";
import { resumeMoves } from "@shirase/core/lifecycle/move/run-move";
import { noteProbe } from "@shirase/core/lifecycle/probe";
import { pruneAudience, pruneInboxes, pruneLogs } from "@shirase/core/lifecycle/prune";
import { purgeDeletedApps } from "@shirase/core/lifecycle/purge-apps";
import { reseal } from "@shirase/core/lifecycle/reseal";
import { sweep } from "@shirase/core/lifecycle/sweep";
import type { Control, Core, Services } from "@shirase/core/platform/core";
import { FIRST_DATABASE, openDatabase } from "@shirase/core/platform/core";
import { TeamFenced, withoutFence } from "@shirase/core/platform/fence";
import type { LogFields } from "@shirase/core/platform/log";
import { describeError } from "@shirase/core/platform/log";
import type { CronMessage } from "@shirase/core/platform/messages";
import { MINUTE } from "@shirase/core/platform/time";
import { sendMessages } from "@shirase/core/platform/wakes";

type Duties<Args extends unknown[]> = Record<string, (...args: Args) => Promise<void>>;

/**
 * One round of a duty, which is bounded in rows and calls. True if it has left work, which the next round takes up
 * through the cron queue. Each minute begins again with round 0.
 */
type Duty = (core: Core, round: number, control: Control, env: MailEnv) => Promise<unknown>;

/** The most urgent first. Each is safe to overlap with itself, and reads next to nothing when it has nothing to do. */
const TIMELY: Record<string, Duty> = {
  createDueReminderRuns,
  createDueScheduleRuns,
  sweep,
  noteCronRun: (core, _, control) => noteCronRun(withoutFence(core), control),
};
const HOUSEKEEPING: Record<string, Duty> = {
  warnOfFullDatabase: (core, _, control, env) => warnOfFullDatabase(core, control, env),
  watchForTrouble: (core, _, control, env) => watchForTrouble(withoutFence(core), control, env),
  sendLimitWarnings,
  warnOfFailingFeeds,
  sendWeeklyReports,
  pruneLogs,
  pruneAudience,
  pruneInboxes,
  pruneReplaceKeys,
  tidyJourneys,
  purgeDeletedApps,
  reseal,
};
const DATABASE_DUTIES = { ...TIMELY, ...HOUSEKEEPING };

/** Between two rounds of housekeeping, so that it leaves the database's one thread to sends. */
const REST_SECONDS = 1;

const CONTROL_DUTIES: Duties<[control: Control, env: MailEnv]> = {
  noteProbe,
  resumeMoves,
  syncTeams,
  purgeDeletedTeams,
  pruneAccounts,
  reconcileCustomers,
};

async function runDuties<Args extends [Services, ...unknown[]]>(
  duties: Duties<Args>,
  fields: LogFields,
  ...args: Args
): Promise<void> {
  for (const [duty, run] of Object.entries(duties)) {
    await run(...args).catch((error: unknown) => {
      // The database is taking in a team, and has no duties until that is all there.
      if (error instanceof TeamFenced) return;
      args[0].log("error", "cron.failed", { duty, ...fields, error: describeError(error) });
    });
  }
}

export async function runDatabaseCron(control: Control, message: CronMessage, env: MailEnv): Promise<void> {
  const { database, round = 0, until = control.now() + MINUTE } = message;
  if (control.now() >= until) return;
  const rounds: Duties<[core: Core]> = {};
  for (const [duty, run] of Object.entries(DATABASE_DUTIES)) {
    if (message.duty && message.duty !== duty) continue;
    rounds[duty] = async (core) => {
      if (!(await run(core, round, control, env))) return;
      const body: CronMessage = { kind: "cron", database, duty, round: round + 1, until };
      await sendMessages(control, "cron", [{ body, delaySeconds: duty in TIMELY ? 0 : REST_SECONDS }]);
    };
  }
  await runDuties(rounds, { database }, openDatabase(control, database));
}

/** Each further database gets an invocation of its own, so that one that is slow or down holds up no other. */
async function fanOut(control: Control): Promise<void> {
  const further = [...control.databases.keys()].filter((database) => database !== FIRST_DATABASE);
  await sendMessages(
    control,
    "cron",
    further.map((database) => ({ body: { kind: "cron", database } })),
  );
}

export async function runCron(control: Control, env: MailEnv): Promise<void> {
  await runDuties({ fanOut }, {}, control);
  await runDatabaseCron(control, { kind: "cron", database: FIRST_DATABASE }, env);
  await runDuties(CONTROL_DUTIES, {}, control, env);
}
