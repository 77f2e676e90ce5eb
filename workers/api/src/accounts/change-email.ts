import type { EmailChange, EmailChangeInput } from "@shirase/contract/accounts";
import { fieldError } from "@shirase/contract/errors";
import { addressChangedEmail, newAddressEmail } from "@shirase/core/control/emails";
import { changeAddress, createAddressToken, memberOfAddressToken } from "@shirase/core/control/links";
import { openMailer, requireEmailAllowance } from "@shirase/core/control/mailer";
import { findMember, type LoggedInMember } from "@shirase/core/control/members";
import type { Auth } from "better-auth";
import type { ApiContext } from "../http/context.ts";
import { confirmIdentity, loggedInRecently } from "./confirm-identity.ts";
import { forgetLinkCopies } from "./kv-store.ts";

// Better Auth's handler of this route signs a link that cannot be ended, and reports success when it sent none.

async function applyChange(
  c: ApiContext,
  auth: Auth,
  memberId: string,
  email: string,
  token?: string,
): ReturnType<typeof changeAddress> {
  const { control } = c.var;
  await forgetLinkCopies(control, c.env.SESSIONS, memberId);
  const result = await changeAddress(control, memberId, email, token);
  const member = result === "changed" && (await findMember(control, memberId));
  if (member) {
    const { operator, ...user } = member;
    await (await auth.$context).internalAdapter.refreshUserSessions(user);
  }
  return result;
}

/** A taken address gets its link too, so that only whoever reads its e-mail learns that it is taken. */
export async function requestEmailChange(
  c: ApiContext,
  auth: Auth,
  member: LoggedInMember,
  { newEmail, password }: EmailChangeInput,
): Promise<EmailChange> {
  const { control } = c.var;
  if (password !== undefined || !loggedInRecently(c, member)) await confirmIdentity(c, auth, member, password);
  if (newEmail === member.email) throw fieldError("INVALID_INPUT", "newEmail", "is your address already");

  const mailer = openMailer(control, c.env);
  if (!mailer) {
    if ((await applyChange(c, auth, member.id, newEmail)) === "changed") {
      return { status: true, changed: true, emailed: false };
    }
    throw fieldError("CONFLICT", "newEmail", "has an account already");
  }
  await requireEmailAllowance(control, "address", member.id);
  await requireEmailAllowance(control, "address", newEmail);
  const query = new URLSearchParams({ token: await createAddressToken(control, member.id, newEmail), email: newEmail });
  const url = `${control.settings.publicUrl}/api/auth/confirm-email?${query}`;
  return { status: true, changed: false, emailed: await mailer([newEmail], newAddressEmail(url)) };
}

/** Gives the page that the link leads to. */
export async function confirmEmailChange(c: ApiContext, auth: Auth): Promise<string> {
  const { control } = c.var;
  const { token = "", email = "" } = c.req.query();
  const memberId = await memberOfAddressToken(control, token, email);
  const member = memberId && (await findMember(control, memberId));
  const result = member ? await applyChange(c, auth, member.id, email, token) : "expired";
  if (!member || result !== "changed")
    return `/verified?error=${result === "taken" ? "ADDRESS_TAKEN" : "CHANGE_ENDED"}`;
  if (member.emailVerified) await openMailer(control, c.env)?.([member.email], addressChangedEmail(email));
  return "/verified";
}
