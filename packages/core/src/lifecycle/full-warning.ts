import { formatBytes } from "@shirase/contract/bytes";
import { lte } from "drizzle-orm";
import { type MailEnv, openMailer } from "../control/mailer.ts";
import { mailOperators } from "../control/operators.ts";
import { commitOne } from "../platform/commit.ts";
import type { Control, Core } from "../platform/core.ts";
import { databaseBytes } from "../platform/database-size.ts";
import { cronRuns } from "../platform/schema.ts";
import { HOUR } from "../platform/time.ts";

async function mailWarning(core: Core, control: Control, env: MailEnv): Promise<boolean> {
  const mailer = openMailer(control, env);
  if (!mailer) return true;
  const { publicUrl, databaseBytes: capacity } = core.settings;
  return mailOperators(control, mailer, {
    subject: (service) => `${service}'s database ${core.database} is nearly full`,
    paragraphs: [
      `Database ${core.database} of ${publicUrl} holds ${formatBytes(await databaseBytes(core))} of its ${formatBytes(capacity)}. Its teams can no longer send or add data. What was accepted still goes out.`,
      "To make room, deploy with more --databases and move a large team, or lower RETENTION_DAYS.",
    ],
  });
}

/** A cron duty. Moving `warnAt` on is the lease, and brings another attempt if the e-mail fails. */
export async function warnOfFullDatabase(core: Core, control: Control, env: MailEnv): Promise<void> {
  const now = core.now();
  const claim = core.db
    .update(cronRuns)
    .set({ warnAt: now + HOUR })
    .where(lte(cronRuns.warnAt, now))
    .returning();
  if ((await commitOne(core, claim)).length === 0) return;
  if (await mailWarning(core, control, env)) await commitOne(core, core.db.update(cronRuns).set({ warnAt: null }));
}
