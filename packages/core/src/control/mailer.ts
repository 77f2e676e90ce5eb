import { ShiraseError } from "@shirase/contract/errors";
import { DEFAULT_SITE, siteLinks } from "@shirase/contract/site-wording";
import type { Control } from "../platform/core.ts";
import { describeError } from "../platform/log.ts";
import { HOUR } from "../platform/time.ts";
import { countUp } from "./counters.ts";
import { readSite } from "./operator-settings.ts";
import { readAccountSettings } from "./settings.ts";

export interface MailEnv {
  EMAIL: SendEmail;
}

/** Text, or text that names the service as its operator does. */
export type Wording = string | ((service: string) => string);

export function word(wording: Wording, service: string): string {
  return typeof wording === "string" ? wording : wording(service);
}

/** Plain text only, so that a team's name can never become markup. */
export interface OutgoingEmail {
  kind: "verification" | "reset" | "address" | "invitation" | "warning" | "report";
  subject: Wording;
  text: Wording;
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
      // A warning must still go out while the database is down.
      const site = await readSite(control).catch(() => DEFAULT_SITE);
      const links = siteLinks(site).map(({ label, url }) => `${label}: ${url}\n`);
      await env.EMAIL.send({
        from: { ...from, name: from.name === DEFAULT_SITE.name ? site.name : from.name },
        to,
        subject: word(subject, site.name),
        text: word(text, site.name) + (links.length > 0 ? `\n${links.join("")}` : ""),
      });
      return true;
    } catch (error) {
      control.log("error", "email.failed", { kind, error: describeError(error) });
      return false;
    }
  };
}

/** Counts one e-mail against `subject`, and tells whether it is within the hour's allowance. */
export async function countEmail(control: Control, subject: string, allowance: number): Promise<boolean> {
  return (await countUp(control, `e-mail count ${subject}`, HOUR)).count <= allowance;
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
