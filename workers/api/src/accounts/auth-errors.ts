import { ACCOUNT_LIMITS } from "@shirase/contract/accounts";

const FOREIGN_PAGE = "This request came from another site. Log in on the dashboard's own page.";
const FOREIGN_URL = "A callback URL must lead to the dashboard. Give a path such as /account.";

const TWO_FACTOR_OFF = "Two-factor login is off for this account.";

export const DEAD_LINK = "This link was used already, was replaced or has expired. Ask for a new one.";

/** Better Auth's codes, in our words. */
const MESSAGES: Record<string, string> = {
  UNAUTHORIZED: "You are not logged in, or your login has ended. Log in first.",
  INVALID_EMAIL_OR_PASSWORD: "The e-mail address or the password is wrong.",
  INVALID_EMAIL: "That is not an e-mail address.",
  INVALID_PASSWORD: "That is not your password.",
  PASSWORD_TOO_SHORT: `A password must have at least ${ACCOUNT_LIMITS.minPasswordLength} characters.`,
  PASSWORD_TOO_LONG: `A password must have at most ${ACCOUNT_LIMITS.maxPasswordLength} characters.`,
  USER_ALREADY_EXISTS_USE_ANOTHER_EMAIL: "There is an account with this address already. Log in instead.",
  CREDENTIAL_ACCOUNT_NOT_FOUND: "This account has no password yet. Ask for a password reset link to set one.",
  EMAIL_ALREADY_VERIFIED: "Your address is verified already.",
  EMAIL_MISMATCH: "You are logged in under another address. Log out first.",
  INVALID_TOKEN: DEAD_LINK,
  TOKEN_EXPIRED: DEAD_LINK,
  USER_NOT_FOUND: DEAD_LINK,
  INVALID_CODE: "That code is wrong or too old. Type the one that your authenticator app shows now.",
  INVALID_BACKUP_CODE: "That is not one of your recovery codes, or it was used already.",
  INVALID_TWO_FACTOR_COOKIE: "This login has timed out. Start again with your password.",
  TOO_MANY_ATTEMPTS_REQUEST_NEW_CODE: "Too many wrong codes. Start again with your password.",
  ACCOUNT_TEMPORARILY_LOCKED: "Too many wrong codes for this account. Try again in 15 minutes.",
  TOTP_ALREADY_ENABLED: "Two-factor login is on already.",
  TOTP_NOT_ENABLED: TWO_FACTOR_OFF,
  TWO_FACTOR_NOT_ENABLED: TWO_FACTOR_OFF,
  BACKUP_CODES_NOT_ENABLED: TWO_FACTOR_OFF,
  PROVIDER_NOT_FOUND: "This service does not offer that way to log in. Use an e-mail address and a password.",
  INVALID_CALLBACK_URL: FOREIGN_URL,
  INVALID_REDIRECT_URL: FOREIGN_URL,
  INVALID_ERROR_CALLBACK_URL: FOREIGN_URL,
  INVALID_ORIGIN: FOREIGN_PAGE,
  CROSS_SITE_NAVIGATION_LOGIN_BLOCKED: FOREIGN_PAGE,
  MISSING_OR_NULL_ORIGIN: "Send the dashboard's URL in the header `Origin`.",
};

/** Our hooks throw these through Better Auth, with messages of their own. */
const OWN_CODES = ["SIGN_UP_CLOSED", "INVALID_INVITATION", "STORAGE_FULL"];

export interface AuthError {
  code?: string;
  message: string;
}

/** `emailed` says whether this request sent an e-mail. */
export function describeAuthError({ code = "", message }: AuthError, emailed: boolean): string {
  if (OWN_CODES.includes(code)) return message;
  if (code === "EMAIL_NOT_VERIFIED") {
    return emailed
      ? "Your address is not verified yet. Open the link that was just e-mailed to you, and then log in."
      : "Your address is not verified yet, and no new link could be e-mailed. Open an earlier one, or try again in an hour.";
  }
  if (code === "VALIDATION_ERROR") {
    const fields = [...message.matchAll(/\[(?:body|query)\.(\w+)/g)].map(([, field]) => field);
    if (fields.length > 0) return `Missing, or of the wrong type: ${fields.join(", ")}.`;
  }
  return MESSAGES[code] ?? "This request could not be carried out. Check its fields, and try again.";
}
