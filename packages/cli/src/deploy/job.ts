import type { Blueprint } from "./blueprint.ts";
import type { Cloudflare } from "./cloudflare.ts";
import type { Wrangler } from "./wrangler.ts";

/** What a command needs to act on an account. */
export interface Job {
  blueprint: Blueprint;
  wrangler: Wrangler;
  cloudflare: Cloudflare;
}
