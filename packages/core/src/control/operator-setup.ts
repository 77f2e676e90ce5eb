import { OPERATOR_SETUP_AUDIENCE, type OperatorSetup, type OperatorSetupInput } from "@shirase/contract/accounts";
import { ShiraseError } from "@shirase/contract/errors";
import { and, eq } from "drizzle-orm";
import { jwtVerify } from "jose";
import { transact } from "../platform/commit.ts";
import type { Core } from "../platform/core.ts";
import { newId } from "../platform/ids.ts";
import { findMemberByEmail, type MemberRow } from "./members.ts";
import { changeTeam } from "./operator.ts";
import { credentials, logins, members, memberships, oneTimeTokens } from "./schema.ts";
import { createTeam, teamsOf } from "./teams.ts";

export interface PasswordHasher {
  hash(password: string): Promise<string>;
  verify(attempt: { hash: string; password: string }): Promise<boolean>;
}

/** Better Auth's name for a password among a member's credentials. */
const PASSWORD_PROVIDER = "credential";

/** Only the current key counts: the previous one may be on its way out because it leaked. */
export async function verifySetupToken(core: Core, token: string): Promise<void> {
  await jwtVerify(token, new TextEncoder().encode(core.settings.masterKeys[0]), {
    algorithms: ["HS256"],
    audience: OPERATOR_SETUP_AUDIENCE,
    requiredClaims: ["exp"],
    maxTokenAge: "10m",
    clockTolerance: "2m",
    currentDate: new Date(core.now()),
  }).catch(() => {
    throw new ShiraseError(
      "INVALID_API_KEY",
      "The set-up token was not signed with this service's MASTER_KEY in the last ten minutes. Check the key and your clock.",
    );
  });
}

async function knowsPassword(core: Core, hasher: PasswordHasher, memberId: string, password: string): Promise<boolean> {
  const [stored] = await core.db
    .select({ hash: credentials.password })
    .from(credentials)
    .where(and(eq(credentials.memberId, memberId), eq(credentials.providerId, PASSWORD_PROVIDER)));
  return stored?.hash ? hasher.verify({ hash: stored.hash, password }) : false;
}

/** Anyone may have signed up under the address first, so every way in that they had goes. */
async function takeOver(core: Core, memberId: string, password: string): Promise<void> {
  const now = new Date(core.now());
  await transact(core, [
    core.db.delete(logins).where(eq(logins.memberId, memberId)),
    core.db.delete(credentials).where(eq(credentials.memberId, memberId)),
    core.db.delete(oneTimeTokens).where(eq(oneTimeTokens.value, memberId)),
    core.db.insert(credentials).values({
      id: newId("cred", core.now()),
      memberId,
      providerId: PASSWORD_PROVIDER,
      accountId: memberId,
      password,
      createdAt: now,
      updatedAt: now,
    }),
    core.db.update(members).set({ operator: true, emailVerified: true }).where(eq(members.id, memberId)),
  ]);
}

/** Each step does nothing when its work is done, so a call that failed half way is mended by the next. */
export async function setUpOperator(
  core: Core,
  hasher: PasswordHasher,
  { email, name, password, plan }: OperatorSetupInput,
): Promise<OperatorSetup> {
  const now = new Date(core.now());
  const id = newId("mem", core.now());
  await core.db.insert(members).values({ id, name, email, createdAt: now, updatedAt: now }).onConflictDoNothing();
  const member = (await findMemberByEmail(core, email)) as MemberRow;
  if (!(member.operator && (await knowsPassword(core, hasher, member.id, password)))) {
    await takeOver(core, member.id, await hasher.hash(password));
  }

  await createTeam(core, member.id, name);
  const [team] = await teamsOf(core, member.id, eq(memberships.role, "owner"));
  const { id: teamId } = await changeTeam(core, team?.id ?? "", { plan });
  return { memberId: member.id, teamId, created: member.id === id };
}
