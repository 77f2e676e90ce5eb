import { ShiraseError } from "@shirase/contract/errors";
import { isWebUrl } from "@shirase/contract/fields";
import type { ApiContext } from "../http/context.ts";

/** The dashboard is also served under its pages.dev name, and locally as both localhost and 127.0.0.1. */
export function ownOrigins(c: ApiContext): string[] {
  return [c.var.control.settings.publicUrl, new URL(c.req.url).origin].filter(isWebUrl);
}

/** A browser names its page's origin on every write. A request without one comes from a script that holds the cookie. */
export function refuseForeignWrite(c: ApiContext): void {
  if (c.req.method === "GET" || c.req.method === "HEAD") return;
  const origin = c.req.header("Origin");
  if (origin === undefined || ownOrigins(c).includes(origin)) return;
  throw new ShiraseError(
    "ORIGIN_NOT_ALLOWED",
    `A login works only from the dashboard at ${c.var.control.settings.publicUrl}. From elsewhere, use an API key.`,
  );
}
