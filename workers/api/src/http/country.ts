import { Country } from "@shirase/contract/attributes";
import type { ApiContext } from "./context.ts";

/** Where Cloudflare says that the request comes from. It writes XX for unknown, and T1 for Tor. */
export function countryOf(c: ApiContext): string | undefined {
  const country = Country.safeParse(c.req.header("CF-IPCountry") ?? c.req.raw.cf?.country).data;
  return country === "XX" ? undefined : country;
}
