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
