import { and, eq, exists, gt, like, notExists, type SQL } from "drizzle-orm";
import { commit, commitOne, ensure, transact } from "../platform/commit.ts";
import type { Control } from "../platform/core.ts";
import { newId } from "../platform/ids.ts";
import { randomToken, sha256 } from "../platform/secrets.ts";
import { DAY } from "../platform/time.ts";
import { members, oneTimeTokens } from "./schema.ts";

const ADDRESS_LINK = "change-email:";

function open(control: Control, identifier: string): SQL | undefined {
  return and(eq(oneTimeTokens.identifier, identifier), gt(oneTimeTokens.expiresAt, new Date(control.now())));
}

async function memberOfLink(control: Control, identifier: string): Promise<string | undefined> {
  return (await control.db.select().from(oneTimeTokens).where(open(control, identifier)).get())?.value;
}

/** The identifier is as Better Auth stores it. */
export async function isResetLinkOpen(control: Control, token: string): Promise<boolean> {
  return (await memberOfLink(control, await sha256(`reset-password:${token}`))) !== undefined;
}

/** Those that reset the member's password, and those that change their address. */
export function openLinksOf(control: Control, memberId: string): Promise<{ identifier: string }[]> {
  const { identifier, value } = oneTimeTokens;
  return control.db.select({ identifier }).from(oneTimeTokens).where(eq(value, memberId));
}

export async function endLinks(control: Control, memberId: string): Promise<void> {
  await commitOne(control, control.db.delete(oneTimeTokens).where(eq(oneTimeTokens.value, memberId)));
}

/** The address is part of the hash, so a link is good for no other, and the address is not stored. */
async function addressLink(token: string, email: string): Promise<string> {
  return ADDRESS_LINK + (await sha256(`${token} ${email}`));
}

/** Replaces the member's earlier one, which may have gone to a mistyped address. */
export async function createAddressToken(control: Control, memberId: string, email: string): Promise<string> {
  const token = randomToken(24);
  const now = new Date(control.now());
  const earlier = and(eq(oneTimeTokens.value, memberId), like(oneTimeTokens.identifier, `${ADDRESS_LINK}%`));
  await commit(control, [
    control.db.delete(oneTimeTokens).where(earlier),
    control.db.insert(oneTimeTokens).values({
      id: newId("tok", control.now()),
      identifier: await addressLink(token, email),
      value: memberId,
      expiresAt: new Date(control.now() + DAY),
      createdAt: now,
      updatedAt: now,
    }),
  ]);
  return token;
}

export async function memberOfAddressToken(
  control: Control,
  token: string,
  email: string,
): Promise<string | undefined> {
  return memberOfLink(control, await addressLink(token, email));
}

/** With a token, the address counts as verified. Every open link ends, since those went to the old address. */
export async function changeAddress(
  control: Control,
  memberId: string,
  email: string,
  token?: string,
): Promise<"changed" | "taken" | "expired"> {
  const { db } = control;
  const link =
    token &&
    db
      .select()
      .from(oneTimeTokens)
      .where(open(control, await addressLink(token, email)));
  const { ok, failedGuard } = await transact(control, [
    ...(link ? [ensure("linkOpen", exists(link))] : []),
    ensure("addressFree", notExists(db.select().from(members).where(eq(members.email, email)))),
    db
      .update(members)
      .set({ email, emailVerified: Boolean(link), updatedAt: new Date(control.now()) })
      .where(eq(members.id, memberId)),
    db.delete(oneTimeTokens).where(eq(oneTimeTokens.value, memberId)),
  ]);
  if (ok) return "changed";
  return failedGuard === "addressFree" ? "taken" : "expired";
}
