import { ShiraseError } from "@shirase/contract/errors";
import { LIMITS } from "@shirase/contract/limits";
import { acceptInvitation, readInvitationFor } from "@shirase/core/control/invitations";
import { readOperatorSettings } from "@shirase/core/control/operator-settings";
import { hasRoomForTeam } from "@shirase/core/control/placement";
import { createTeam } from "@shirase/core/control/teams";
import type { Control } from "@shirase/core/platform/core";
import { storageFull } from "@shirase/core/platform/database-size";
import type { BetterAuthOptions } from "better-auth";
import { APIError, createAuthMiddleware, getOAuthState } from "better-auth/api";

type MemberHooks = NonNullable<BetterAuthOptions["databaseHooks"]>["user"];

/** A form sends the token with its fields. Through GitHub it travels in the OAuth state. */
async function invitationOf(body: { invitation?: unknown } | undefined): Promise<string | undefined> {
  const token = body?.invitation ?? (await getOAuthState())?.invitation;
  return typeof token === "string" && token !== "" ? token : undefined;
}

/** These are 400s because Better Auth turns a 403 into a false success where addresses must be verified. */
async function admit(control: Control, email: string, invitation: string | undefined): Promise<void> {
  if (invitation) {
    await readInvitationFor(control, invitation, email).catch((error: unknown) => {
      if (!(error instanceof ShiraseError)) throw error;
      throw new APIError("BAD_REQUEST", { code: "INVALID_INVITATION", message: error.message });
    });
  } else if (!(await readOperatorSettings(control)).signUpOpen) {
    const message = "Sign-up is closed. Ask a team's owner for an invitation.";
    throw new APIError("BAD_REQUEST", { code: "SIGN_UP_CLOSED", message });
  } else if (!(await hasRoomForTeam(control))) {
    throw new APIError("INSUFFICIENT_STORAGE", { code: "STORAGE_FULL", message: storageFull().message });
  }
}

/** A known address never reaches the hooks below, so being spared their refusal would give it away. */
export function admitFirst(control: Control): NonNullable<BetterAuthOptions["hooks"]>["before"] {
  return createAuthMiddleware(async ({ path, body }) => {
    if (path === "/sign-up/email")
      await admit(control, body.email, body.invitation ? String(body.invitation) : undefined);
  });
}

/** GitHub's names follow no rule of ours, and a name becomes a team's, which stands in e-mail subjects. */
function usableName(name: string, email: string): string {
  const text = name.replace(/\p{Cc}/gu, " ").trim() || email.slice(0, email.lastIndexOf("@"));
  return text.slice(0, LIMITS.nameLength).toWellFormed();
}

/** Runs for every new member, by password or by GitHub. An invited one joins that team; any other gets their own. */
export function signUpHooks(control: Control): MemberHooks {
  return {
    create: {
      async before(member, context) {
        await admit(control, member.email, await invitationOf(context?.body));
        return { data: { ...member, name: usableName(member.name, member.email), image: null } };
      },
      async after(member, context) {
        const invitation = await invitationOf(context?.body);
        await (invitation
          ? acceptInvitation(control, member, invitation)
          : createTeam(control, member.id, member.name));
      },
    },
  };
}
