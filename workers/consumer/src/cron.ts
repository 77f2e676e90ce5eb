import { sendLimitWarnings } from "@shirase/core/accounts/limit-warnings";
import type { MailEnv } from "@shirase/core/accounts/mailer";
import { pruneAccounts } from "@shirase/core/accounts/prune";
import type { Core } from "@shirase/core/platform/core";
import { describeError } from "@shirase/core/platform/log";
import { openDueMinutes } from "@shirase/core/schedule/minutes";
import { openDueSchedules } from "@shirase/core/schedule/schedules";
import { purgeDeletedApps } from "@shirase/core/tenants/delete-app";
import { noteCronRun } from "@shirase/core/upkeep/health";
import { pruneAudience, pruneInboxes, pruneLogs } from "@shirase/core/upkeep/prune";
import { reseal } from "@shirase/core/upkeep/reseal";
import { sweep } from "@shirase/core/upkeep/sweep";

/** The most urgent first. Each is safe to overlap with itself, and reads next to nothing when it has nothing to do. */
const DUTIES: Record<string, (core: Core, env: MailEnv) => Promise<void>> = {
  openDueMinutes,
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
