import { WebUrl } from "./fields.ts";
import { refusal } from "./parse.ts";

/** At least two labels follow the star, since `*.com` would allow almost anyone. */
const WILDCARD = /^https:\/\/\*((?:\.[\w-]+){2,}(?::\d+)?)$/;

export const AllowedOrigin = WebUrl.overwrite((text) => (URL.canParse(text) ? new URL(text).origin : text)).refine(
  (origin) => !/\*|%2a/i.test(origin) || WILDCARD.test(origin),
  refusal("INVALID_URL", "can have * only in place of a whole subdomain, as in https://*.example.com"),
);

/** `https://*.example.com` matches subdomains at any depth, but not `https://example.com` itself. */
export function matchesOrigin(allowed: string, origin: string): boolean {
  const [, suffix] = WILDCARD.exec(allowed) ?? [];
  return suffix ? origin.startsWith("https://") && origin.endsWith(suffix) : origin === allowed;
}
