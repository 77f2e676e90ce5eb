import { sql } from "drizzle-orm";
import type { Core } from "../platform/core.ts";
import { describeError } from "../platform/log.ts";
import { HOUR } from "../platform/time.ts";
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
export function openMailer(core: Core, env: MailEnv): Mailer | undefined {
  const from = readAccountSettings(env).sender;
  if (!from) return undefined;
  return async (to, { kind, subject, text }) => {
    try {
      await env.EMAIL.send({ from, to, subject, text });
      return true;
    } catch (error) {
      core.log("error", "email.failed", { kind, error: describeError(error) });
      return false;
    }
  };
}

/** Counts one email against `key`, and tells whether it is within the hour's allowance. */
export async function countEmail(core: Core, key: string, allowance: number): Promise<boolean> {
  const now = core.now();
  const { count } = await core.db.get<{ count: number }>(sql`
    INSERT INTO mailCounts (key, count, expiresAt) VALUES (${key}, 1, ${now + HOUR})
    ON CONFLICT DO UPDATE SET count = iif(expiresAt > ${now}, count + 1, 1),
      expiresAt = iif(expiresAt > ${now}, expiresAt, excluded.expiresAt)
    RETURNING count`);
  return count <= allowance;
}

export async function sendWithinLimit(core: Core, mailer: Mailer, to: string, email: OutgoingEmail): Promise<boolean> {
  if (await countEmail(core, `${email.kind} ${to}`, HOURLY_EMAILS_PER_ADDRESS)) return mailer([to], email);
  core.log("warn", "email.withheld", { kind: email.kind });
  return false;
}
