import { OPERATOR_SETUP_AUDIENCE, type OperatorSetup, type OperatorSetupInput } from "@shirase/contract/accounts";
import { ShiraseError } from "@shirase/contract/errors";
import { eq } from "drizzle-orm";
import { jwtVerify } from "jose";
import { forgetAttempts } from "../control/counters.ts";
import { findMemberByEmail, type MemberRow, PASSWORD_PROVIDER, readPasswordHash } from "../control/members.ts";
import { credentials, logins, members, memberships, oneTimeTokens } from "../control/schema.ts";
import { createTeam, teamsOf } from "../control/teams.ts";
import { turnOffTwoFactor } from "../control/two-factor.ts";
import { commitOne, transact } from "../platform/commit.ts";
import type { Control } from "../platform/core.ts";
import { newId } from "../platform/ids.ts";
import { changeTeam } from "./operator-teams.ts";

export interface PasswordHasher {
  hash(password: string): Promise<string>;
  verify(attempt: { hash: string; password: string }): Promise<boolean>;
}

/** Only the current key counts: the previous one may be on its way out because it leaked. */
export async function verifySetupToken(control: Control, token: string): Promise<void> {
  await jwtVerify(token, new TextEncoder().encode(control.settings.masterKeys[0]), {
    algorithms: ["HS256"],
    audience: OPERATOR_SETUP_AUDIENCE,
    requiredClaims: ["exp"],
    maxTokenAge: "10m",
    clockTolerance: "2m",
    currentDate: new Date(control.now()),
  }).catch(() => {
    throw new ShiraseError(
      "INVALID_API_KEY",
      "The set-up token was not signed with this service's MASTER_KEY in the last ten minutes. Check the key and your clock.",
    );
  });
}

async function knowsPassword(
  control: Control,
  hasher: PasswordHasher,
  memberId: string,
  password: string,
): Promise<boolean> {
  const hash = await readPasswordHash(control, memberId);
  return hash ? hasher.verify({ hash, password }) : false;
}

/** Anyone may have signed up under the address first, so every way in that they had goes. */
async function takeOver(control: Control, memberId: string, password: string): Promise<void> {
  const now = new Date(control.now());
  await transact(control, [
    control.db.delete(logins).where(eq(logins.memberId, memberId)),
    control.db.delete(credentials).where(eq(credentials.memberId, memberId)),
    control.db.delete(oneTimeTokens).where(eq(oneTimeTokens.value, memberId)),
    control.db.insert(credentials).values({
      id: newId("cred", control.now()),
      memberId,
      providerId: PASSWORD_PROVIDER,
      accountId: memberId,
      password,
      createdAt: now,
      updatedAt: now,
    }),
    control.db.update(members).set({ operator: true, emailVerified: true }).where(eq(members.id, memberId)),
  ]);
}

/** Each step does nothing when its work is done, so a call that failed half way is mended by the next. */
export async function setUpOperator(
  control: Control,
  hasher: PasswordHasher,
  { email, name, password, plan }: OperatorSetupInput,
): Promise<OperatorSetup> {
  const now = new Date(control.now());
  const id = newId("mem", control.now());
  await commitOne(
    control,
    control.db.insert(members).values({ id, name, email, createdAt: now, updatedAt: now }).onConflictDoNothing(),
  );
  const member = (await findMemberByEmail(control, email)) as MemberRow;
  if (!(member.operator && (await knowsPassword(control, hasher, member.id, password)))) {
    await takeOver(control, member.id, await hasher.hash(password));
  }

  // This is how an operator who is locked out gets back in.
  await transact(control, turnOffTwoFactor(control, member.id));
  await forgetAttempts(control, email);

  await createTeam(control, member.id, name);
  const [team] = await teamsOf(control, member.id, eq(memberships.role, "owner"));
  const { id: teamId } = await changeTeam(control, team?.id ?? "", { plan });
  return { memberId: member.id, teamId, created: member.id === id };
}
