import { ACCOUNT_LIMITS, type LimitWarning, type Role } from "@shirase/contract/accounts";
import { type OutgoingEmail, type Wording, word } from "./mailer.ts";

function email(kind: OutgoingEmail["kind"], subject: Wording, paragraphs: Wording[]): OutgoingEmail {
  return { kind, subject, text: (service) => `${paragraphs.map((each) => word(each, service)).join("\n\n")}\n` };
}

export function verificationEmail(url: string): OutgoingEmail {
  return email("verification", (service) => `Confirm your address for ${service}`, [
    "Open this link to confirm that this address is yours:",
    url,
    (service) => `It works for a day. If you did not sign up for ${service}, do not open it.`,
  ]);
}

/** Stands in for the verification e-mail, and counts as one, so that sign-up looks the same for every address. */
export function accountExistsEmail(loginUrl: string): OutgoingEmail {
  return email("verification", (service) => `You have an account on ${service} already`, [
    (service) =>
      `Someone tried to sign up for ${service} with this address, which has an account. Log in, or reset your password, here:`,
    loginUrl,
    "If that was not you, ignore this message: nothing has changed.",
  ]);
}

export function newAddressEmail(url: string): OutgoingEmail {
  return email("address", (service) => `Confirm your new address for ${service}`, [
    (service) => `Open this link to make this the address of your ${service} account:`,
    url,
    "It works once, within a day. If you did not ask for it, do not open it.",
  ]);
}

export function addressChangedEmail(newAddress: string): OutgoingEmail {
  return email("address", (service) => `The address of your ${service} account has changed`, [
    (service) => `Your ${service} account now has the address ${newAddress}.`,
    "If that was not you, contact the operator of the service.",
  ]);
}

export function resetEmail(url: string): OutgoingEmail {
  return email("reset", (service) => `Reset your ${service} password`, [
    "Open this link to choose a new password:",
    url,
    "It works once, within an hour. If you did not ask for it, ignore this message: your password stays as it is.",
  ]);
}

export function invitationEmail(inviter: string, teamName: string, role: Role, url: string): OutgoingEmail {
  return email("invitation", (service) => `Join ${teamName} on ${service}`, [
    (service) => `${inviter} invites you to the team "${teamName}" on ${service}, with the role ${role}.`,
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
    (service) => `You get this message as an owner of "${teamName}" on ${service}.`,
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
    (service) => `${service} goes on trying. See or change the feed:\n${feedsUrl}`,
    (service) => `You get this message as an owner of "${teamName}" on ${service}.`,
  ]);
}
