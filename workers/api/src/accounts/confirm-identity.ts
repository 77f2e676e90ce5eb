import { ACCOUNT_LIMITS } from "@shirase/contract/accounts";
import { fieldError } from "@shirase/contract/errors";
import { countAttempt, forgetAttempts } from "@shirase/core/control/counters";
import { type LoggedInMember, readPasswordHash } from "@shirase/core/control/members";
import { MINUTE } from "@shirase/core/platform/time";
import type { Auth } from "better-auth";
import type { ApiContext } from "../http/context.ts";

const { recentLoginMinutes } = ACCOUNT_LIMITS;

export function loggedInRecently(c: ApiContext, { loggedInAt }: LoggedInMember): boolean {
  return c.var.control.now() - loggedInAt < recentLoginMinutes * MINUTE;
}

/** A browser that was left open must not be enough to take or delete an account. */
export async function confirmIdentity(
  c: ApiContext,
  auth: Auth,
  member: LoggedInMember,
  password: string | undefined,
): Promise<void> {
  const hash = await readPasswordHash(c.var.control, member.id);
  if (!hash) {
    if (loggedInRecently(c, member)) return;
    const message = `this account has none, so it needs a login of the last ${recentLoginMinutes} minutes. Log out, log in with GitHub and try again`;
    throw fieldError("INSUFFICIENT_SCOPE", "password", message);
  }
  if (!password) throw fieldError("MISSING_FIELDS", "password", "is required");
  await countAttempt(c.var.control, member.email);
  if (await (await auth.$context).password.verify({ hash, password }))
    return forgetAttempts(c.var.control, member.email);
  throw fieldError("INVALID_INPUT", "password", "that is not your password");
}
