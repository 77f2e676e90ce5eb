import { ShiraseError } from "@shirase/contract/errors";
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
  kind: "verification" | "reset" | "address" | "invitation" | "warning" | "report";
  subject: string;
  text: string;
}

/** Tells whether the binding took the e-mail, and never throws. */
export type Mailer = (to: string[], email: OutgoingEmail) => Promise<boolean>;

/** Anyone can have an e-mail sent to a stranger's address. Higher, and that fills an inbox at the operator's cost. */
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

/**
 * Counts one e-mail against `subject`, and tells whether it is within the hour's allowance. Only a keyed hash is stored,
 * so a count names nobody and can outlast an account: otherwise deleting one would start the hour anew.
 */
export async function countEmail(control: Control, subject: string, allowance: number): Promise<boolean> {
  const key = await control.keyring.sign("login", `e-mail count ${subject}`);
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

/** Call it before looking for the address's account, so that the refusal tells a stranger nothing. */
export async function requireEmailAllowance(control: Control, kind: OutgoingEmail["kind"], to: string): Promise<void> {
  if (await countEmail(control, `${kind} ${to}`, HOURLY_EMAILS_PER_ADDRESS)) return;
  const message = `No e-mail was sent: the limit is ${HOURLY_EMAILS_PER_ADDRESS} of these an hour. Use the last one, or try again in an hour.`;
  throw new ShiraseError("RATE_LIMITED", message, { retryAfter: HOUR / 1000 });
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
