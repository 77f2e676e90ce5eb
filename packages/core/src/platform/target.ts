import type { Settings } from "./settings.ts";

/** The URL parser has already turned every spelling of an address (octal, hex, one number, IPv6) into one of these. */
const IP_ADDRESS = /^\[|^[\d.]+$/;
const PRIVATE_SUFFIXES = ["localhost", "localdomain", "local", "internal", "lan", "home.arpa"];

/**
 * Why a tenant's URL, such as a webhook's or a feed's, may not be called, if it may not. No IP address passes, since
 * Workers cannot fetch one anyway.
 */
export function targetProblem({ extraWebhookOrigins }: Settings, target: string): string | undefined {
  const url = new URL(target);
  if (url.username || url.password) return "must not hold a user name or password";
  if (/^https?:$/.test(url.protocol) && extraWebhookOrigins.includes(url.origin)) return undefined;
  const host = url.hostname.replace(/\.+$/, "");
  const isPrivate =
    IP_ADDRESS.test(host) ||
    !host.includes(".") ||
    PRIVATE_SUFFIXES.some((suffix) => `.${host}`.endsWith(`.${suffix}`));
  return url.protocol !== "https:" || isPrivate
    ? "must be https at a public host name, or have its origin in EXTRA_WEBHOOK_ORIGINS"
    : undefined;
}
