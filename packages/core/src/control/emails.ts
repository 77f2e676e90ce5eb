import { ACCOUNT_LIMITS, type LimitWarning, type Role } from "@shirase/contract/accounts";
import type { OutgoingEmail } from "./mailer.ts";

function email(kind: OutgoingEmail["kind"], subject: string, paragraphs: string[]): OutgoingEmail {
  return { kind, subject, text: `${paragraphs.join("\n\n")}\n` };
}

export function verificationEmail(url: string): OutgoingEmail {
  return email("verification", "Confirm your address for Shirase", [
    "Open this link to confirm that this address is yours:",
    url,
    "It works for a day. If you did not sign up for Shirase, do not open it.",
  ]);
}

/** Stands in for the verification e-mail, and counts as one, so that sign-up looks the same for every address. */
export function accountExistsEmail(loginUrl: string): OutgoingEmail {
  return email("verification", "You have a Shirase account already", [
    "Someone tried to sign up for Shirase with this address, which has an account. Log in, or reset your password, here:",
    loginUrl,
    "If that was not you, ignore this message: nothing has changed.",
  ]);
}

export function newAddressEmail(url: string): OutgoingEmail {
  return email("address", "Confirm your new address for Shirase", [
    "Open this link to make this the address of your Shirase account:",
    url,
    "It works once, within a day. If you did not ask for it, do not open it.",
  ]);
}

export function addressChangedEmail(newAddress: string): OutgoingEmail {
  return email("address", "The address of your Shirase account has changed", [
    `Your Shirase account now has the address ${newAddress}.`,
    "If that was not you, contact the operator of the service.",
  ]);
}

export function resetEmail(url: string): OutgoingEmail {
  return email("reset", "Reset your Shirase password", [
    "Open this link to choose a new password:",
    url,
    "It works once, within an hour. If you did not ask for it, ignore this message: your password stays as it is.",
  ]);
}

export function invitationEmail(inviter: string, teamName: string, role: Role, url: string): OutgoingEmail {
  return email("invitation", `Join ${teamName} on Shirase`, [
    `${inviter} invites you to the team "${teamName}" on Shirase, with the role ${role}.`,
    url,
    `The link works for ${ACCOUNT_LIMITS.invitationDays} days, with an account for this address.`,
  ]);
}

export function warningEmail(
  teamName: string,
  meterName: string,
  warning: LimitWarning,
  planUrl: string,
): OutgoingEmail {
  return email("warning", `${teamName} has used ${warning.level}% of its ${meterName}`, [
    warning.message,
    `See the team's usage and the larger plans:\n${planUrl}`,
    `You get this message as an owner of "${teamName}" on Shirase.`,
  ]);
}

export function failingFeedEmail(
  teamName: string,
  appName: string,
  feed: { label: string; error: string | null; failingSince: number | null },
  feedsUrl: string,
): OutgoingEmail {
  return email("warning", `New posts of ${appName} are not being pushed`, [
    `The feed "${feed.label}" has been failing since ${new Date(feed.failingSince ?? 0).toUTCString()}.`,
    feed.error ?? "",
    `Shirase goes on trying. See or change the feed:\n${feedsUrl}`,
    `You get this message as an owner of "${teamName}" on Shirase.`,
  ]);
}
