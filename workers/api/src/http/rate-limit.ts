import { ShiraseError } from "@shirase/contract/errors";
import { expandIPv6 } from "hono/utils/ipaddr";
import type { ApiContext } from "./context.ts";

/** Each limiter's period in wrangler.toml, in seconds. The binding does not tell when its window ends. */
const PERIODS = { IP_LIMITER: 10, APP_LIMITER: 10, LOGIN_LIMITER: 60 } as const;

export async function rateLimit(c: ApiContext, limiter: keyof typeof PERIODS, key: string): Promise<void> {
  if ((await c.env[limiter].limit({ key })).success) return;
  const retryAfter = PERIODS[limiter];
  throw new ShiraseError("RATE_LIMITED", `Too many requests. Wait ${retryAfter} seconds and try again.`, {
    retryAfter,
  });
}

/** For IPv6 it is the /64, since one machine can use any address in that. */
export function clientAddress(c: ApiContext): string {
  const address = c.req.header("CF-Connecting-IP") ?? "unknown";
  if (!/^([\da-f]*:){2,8}[\da-f]*$/i.test(address)) return address;
  return expandIPv6(address.toLowerCase()).split(":", 4).join(":");
}

/** What Cloudflare gives as the address of any request that a Worker of another zone made. */
const WORKERS_ADDRESS = "2a06:98c0:3600::103";

/** `clientAddress`, or null if that is one which every caller would share. */
export function ownAddress(c: ApiContext): string | null {
  const address = c.req.header("CF-Connecting-IP");
  return address && address !== WORKERS_ADDRESS ? clientAddress(c) : null;
}
