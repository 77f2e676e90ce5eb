import { ShiraseError } from "@shirase/contract/errors";
import { useKey } from "@shirase/core/apps/api-keys";
import type { ApiContext, ApiEnv } from "./context.ts";
import { clientAddress, rateLimit } from "./rate-limit.ts";

/** Higher, and they are a noticeable part of an isolate's memory. */
const MAX_KNOWN = 10_000;

/** The app of each secret key that has worked in this isolate. It picks the rate limit, and grants nothing. */
const knownKeys = new WeakMap<ApiEnv, Map<string, string>>();

/**
 * `useKey` behind a rate limit. A key that has worked counts against its app alone, so made-up keys from the same
 * address cannot lock it out. Any other counts against its address first.
 */
export async function useSecretKey(c: ApiContext, key: string): ReturnType<typeof useKey> {
  const known = knownKeys.get(c.env) ?? new Map<string, string>();
  knownKeys.set(c.env, known);
  const appId = known.get(key);
  await (appId ? rateLimit(c, "APP_LIMITER", appId) : rateLimit(c, "IP_LIMITER", `key ${clientAddress(c)}`));

  const use = await useKey(c.var.control, key).catch((error: unknown) => {
    if (error instanceof ShiraseError && error.code === "INVALID_API_KEY") known.delete(key);
    throw error;
  });
  if (appId) return use;
  known.set(key, use.app.id);
  if (known.size > MAX_KNOWN) known.delete(known.keys().next().value as string);
  await rateLimit(c, "APP_LIMITER", use.app.id);
  return use;
}
