import { eq } from "drizzle-orm";
import { commitOne, type Statement } from "../platform/commit.ts";
import type { Control } from "../platform/core.ts";
import { randomToken } from "../platform/secrets.ts";
import { members, serviceKeys, twoFactors } from "./schema.ts";

const NAME = "two-factor";

/**
 * What Better Auth encrypts members' secrets and recovery codes with. It is sealed under the master key rather than
 * derived from it, since a rotation would otherwise lock those members out.
 */
export async function twoFactorKey(control: Control): Promise<string> {
  const { db, keyring } = control;
  const stored = await db.select().from(serviceKeys).where(eq(serviceKeys.name, NAME)).get();
  if (stored) return keyring.unseal(NAME, stored.sealedKey);
  const row = { name: NAME, sealedKey: await keyring.seal(NAME, randomToken(32)) };
  await commitOne(control, db.insert(serviceKeys).values(row).onConflictDoNothing());
  return twoFactorKey(control);
}

/** The name that an authenticator app lists the key under. Apps split it at a colon, and some show `+` for a space. */
export function withIssuer(totpUri: string, name: string): string {
  const issuer = encodeURIComponent(name.replaceAll(":", ""));
  return totpUri.replace(/(?<=totp\/)[^:]*|(?<=[?&]issuer=)[^&]*/g, issuer);
}

export function turnOffTwoFactor({ db }: Control, memberId: string): Statement[] {
  return [
    db.delete(twoFactors).where(eq(twoFactors.memberId, memberId)),
    db.update(members).set({ twoFactorEnabled: false }).where(eq(members.id, memberId)),
  ];
}
