import { formatBytes } from "@shirase/contract/bytes";
import { eq, lte } from "drizzle-orm";
import { type MailEnv, openMailer } from "../control/mailer.ts";
import { members } from "../control/schema.ts";
import { commitOne } from "../platform/commit.ts";
import type { Control, Core } from "../platform/core.ts";
import { databaseBytes } from "../platform/database-size.ts";
import { cronRuns } from "../platform/schema.ts";
import { HOUR } from "../platform/time.ts";

/** The binding's limit for one message. */
const MAX_RECIPIENTS = 50;

async function mailOperators(core: Core, control: Control, env: MailEnv): Promise<boolean> {
  const mailer = openMailer(control, env);
  if (!mailer) return true;
  const operators = await control.db
    .select({ email: members.email })
    .from(members)
    .where(eq(members.operator, true))
    .limit(MAX_RECIPIENTS);
  if (operators.length === 0) return true;
  const { publicUrl, databaseBytes: capacity } = core.settings;
  const paragraphs = [
    `Database ${core.database} of ${publicUrl} holds ${formatBytes(await databaseBytes(core))} of its ${formatBytes(capacity)}. Its teams can no longer send or add data. What was accepted still goes out.`,
    "To make room, deploy with more --databases and move a large team, or lower RETENTION_DAYS.",
    "You get this message as an operator of that service.",
  ];
  return mailer(
    operators.map(({ email }) => email),
    {
      kind: "warning",
      subject: (service) => `${service}'s database ${core.database} is nearly full`,
      text: `${paragraphs.join("\n\n")}\n`,
    },
  );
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
  if (await mailOperators(core, control, env)) await commitOne(core, core.db.update(cronRuns).set({ warnAt: null }));
}
