import { endLinks, openLinksOf } from "@shirase/core/control/links";
import { loginsOf } from "@shirase/core/control/members";
import type { Control } from "@shirase/core/platform/core";
import { describeError } from "@shirase/core/platform/log";
import type { BetterAuthOptions } from "better-auth";

/** KV refuses a shorter one. Each value carries its own expiry as well. */
const MIN_TTL_SECONDS = 60;

/** Logins and OAuth state, as Better Auth's secondary storage. */
export function kvStore(control: Control, kv: KVNamespace): NonNullable<BetterAuthOptions["secondaryStorage"]> {
  // KV takes one write a second for a key, which two quick logins pass. D1 has the same change, and decides.
  const lost = (error: unknown): void => control.log("warn", "kv.write_failed", { error: describeError(error) });
  const notAtomic = (): never => {
    throw new Error("KV has no atomic operations. Single-use tokens and counters belong in D1.");
  };
  return {
    get: (key) => kv.get(key),
    set: (key, value, ttl) => kv.put(key, value, { expirationTtl: ttl && Math.max(ttl, MIN_TTL_SECONDS) }).catch(lost),
    delete: (key) => kv.delete(key).catch(lost),
    getAndDelete: notAtomic,
    increment: notAtomic,
  };
}

async function linkKeys(control: Control, memberId: string): Promise<string[]> {
  return (await openLinksOf(control, memberId)).map(({ identifier }) => `verification:${identifier}`);
}

/** A copy that is left behind opens nothing, and expires with its link. */
export async function forgetLinkCopies(control: Control, kv: KVNamespace, memberId: string): Promise<void> {
  for (const key of await linkKeys(control, memberId)) await kvStore(control, kv).delete(key);
}

/** Throws if KV refuses, since a login's copy holds the member's name and address for up to 30 days. */
export async function forgetAllCopies(control: Control, kv: KVNamespace, memberId: string): Promise<void> {
  const list = `active-sessions-${memberId}`;
  // Either may know a login that the other does not.
  const known = [...((await kv.get<{ token: string }[]>(list, "json")) ?? []), ...(await loginsOf(control, memberId))];
  const tokens = new Set(known.map(({ token }) => token));
  for (const key of [...tokens, ...(await linkKeys(control, memberId)), list]) await kv.delete(key);
}

/** After a new password, no link that was made before it may take the account. */
export async function endOpenLinks(control: Control, kv: KVNamespace, memberId: string): Promise<void> {
  await forgetLinkCopies(control, kv, memberId);
  await endLinks(control, memberId);
}
