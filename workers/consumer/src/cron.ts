import type { MailEnv } from "@shirase/core/control/mailer";
import { pruneAccounts } from "@shirase/core/control/prune";
import { createDueReminderRuns } from "@shirase/core/features/reminders/reminder-runs";
import { openDueSchedules } from "@shirase/core/features/reminders/schedules";
import { purgeDeletedApps } from "@shirase/core/lifecycle/delete-app";
import { noteCronRun } from "@shirase/core/lifecycle/health";
import { sendLimitWarnings } from "@shirase/core/lifecycle/limit-warnings";
import { pruneAudience, pruneInboxes, pruneLogs } from "@shirase/core/lifecycle/prune";
import { reseal } from "@shirase/core/lifecycle/reseal";
import { sweep } from "@shirase/core/lifecycle/sweep";
import type { Core } from "@shirase/core/platform/core";
import { describeError } from "@shirase/core/platform/log";

/** The most urgent first. Each is safe to overlap with itself, and reads next to nothing when it has nothing to do. */
const DUTIES: Record<string, (core: Core, env: MailEnv) => Promise<void>> = {
  createDueReminderRuns,
  openDueSchedules: (core) => openDueSchedules(core),
  sweep,
  noteCronRun,
  sendLimitWarnings,
  pruneAccounts,
  pruneLogs,
  pruneAudience,
  pruneInboxes,
  purgeDeletedApps,
  reseal,
};

export async function runCron(core: Core, env: MailEnv): Promise<void> {
  for (const [duty, run] of Object.entries(DUTIES)) {
    await run(core, env).catch((error: unknown) =>
      core.log("error", "cron.failed", { duty, error: describeError(error) }),
    );
  }
}
