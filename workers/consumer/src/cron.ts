import { syncTeams } from "@shirase/core/apps/team-state";
import type { MailEnv } from "@shirase/core/control/mailer";
import { pruneAccounts } from "@shirase/core/control/prune";
import { createDueReminderRuns } from "@shirase/core/features/reminders/reminder-runs";
import { createDueScheduleRuns } from "@shirase/core/features/reminders/schedule-runs";
import { purgeDeletedApps } from "@shirase/core/lifecycle/delete-app";
import { purgeDeletedTeams } from "@shirase/core/lifecycle/delete-team";
import { noteCronRun } from "@shirase/core/lifecycle/health";
import { sendLimitWarnings } from "@shirase/core/lifecycle/limit-warnings";
import { resumeMoves } from "@shirase/core/lifecycle/move/run-move";
import { pruneAudience, pruneInboxes, pruneLogs } from "@shirase/core/lifecycle/prune";
import { reseal } from "@shirase/core/lifecycle/reseal";
import { sweep } from "@shirase/core/lifecycle/sweep";
import type { Control, Core, Services } from "@shirase/core/platform/core";
import { FIRST_DATABASE, openDatabase } from "@shirase/core/platform/core";
import { TeamFenced, withoutFence } from "@shirase/core/platform/fence";
import type { LogFields } from "@shirase/core/platform/log";
import { describeError } from "@shirase/core/platform/log";
import { sendMessages } from "@shirase/core/platform/wakes";

type Duties<Args extends unknown[]> = Record<string, (...args: Args) => Promise<void>>;

/** The most urgent first. Each is safe to overlap with itself, and reads next to nothing when it has nothing to do. */
const DATABASE_DUTIES: Duties<[core: Core, control: Control, env: MailEnv]> = {
  createDueReminderRuns,
  createDueScheduleRuns: (core) => createDueScheduleRuns(core),
  sweep,
  noteCronRun: (core, control) => noteCronRun(withoutFence(core), control),
  sendLimitWarnings,
  pruneLogs,
  pruneAudience,
  pruneInboxes,
  purgeDeletedApps,
  reseal,
};

const CONTROL_DUTIES: Duties<[control: Control]> = { resumeMoves, syncTeams, purgeDeletedTeams, pruneAccounts };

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

export function runDatabaseCron(control: Control, database: number, env: MailEnv): Promise<void> {
  return runDuties(DATABASE_DUTIES, { database }, openDatabase(control, database), control, env);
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
  await runDatabaseCron(control, FIRST_DATABASE, env);
  await runDuties(CONTROL_DUTIES, {}, control);
}
