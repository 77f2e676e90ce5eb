import { gt, sql } from "drizzle-orm";
import { commitOne } from "../platform/commit.ts";
import type { Control } from "../platform/core.ts";
import { describeError } from "../platform/log.ts";
import { HOUR } from "../platform/time.ts";
import { mailCounts } from "./schema.ts";
import { readAccountSettings } from "./settings.ts";

export interface MailEnv {
  EMAIL: SendEmail;
}

/** Plain text only, so that a team's name can never become markup. */
export interface OutgoingEmail {
  kind: "verification" | "reset" | "invitation" | "warning";
  subject: string;
  text: string;
}

/** Tells whether the binding took the email, and never throws. */
export type Mailer = (to: string[], email: OutgoingEmail) => Promise<boolean>;

/** Anyone can have a email sent to a stranger's address. Higher, and that fills an inbox at the operator's cost. */
const HOURLY_EMAILS_PER_ADDRESS = 5;

/** Undefined where no e-mail is set up. */
export function openMailer(control: Control, env: MailEnv): Mailer | undefined {
  const from = readAccountSettings(env).sender;
  if (!from) return undefined;
  return async (to, { kind, subject, text }) => {
    try {
      await env.EMAIL.send({ from, to, subject, text });
      return true;
    } catch (error) {
      control.log("error", "email.failed", { kind, error: describeError(error) });
      return false;
    }
  };
}

/** Counts one email against `key`, and tells whether it is within the hour's allowance. */
export async function countEmail(control: Control, key: string, allowance: number): Promise<boolean> {
  const now = control.now();
  const { count, expiresAt } = mailCounts;
  const running = gt(expiresAt, now);
  const [row] = await commitOne(
    control,
    control.db
      .insert(mailCounts)
      .values({ key, count: 1, expiresAt: now + HOUR })
      .onConflictDoUpdate({
        target: mailCounts.key,
        set: {
          count: sql`iif(${running}, ${count} + 1, 1)`,
          expiresAt: sql`iif(${running}, ${expiresAt}, ${now + HOUR})`,
        },
      })
      .returning({ count }),
  );
  return row !== undefined && row.count <= allowance;
}

export async function sendWithinLimit(
  control: Control,
  mailer: Mailer,
  to: string,
  email: OutgoingEmail,
): Promise<boolean> {
  if (await countEmail(control, `${email.kind} ${to}`, HOURLY_EMAILS_PER_ADDRESS)) return mailer([to], email);
  control.log("warn", "email.withheld", { kind: email.kind });
  return false;
}
