import type { LoginOptions } from "@shirase/contract/accounts";
import type { Plan } from "@shirase/contract/billing";
import type { Site } from "@shirase/contract/site";
import { DEFAULT_SITE } from "@shirase/contract/site-wording";
import type { Context } from "hono";
import type { Entry } from "./manual-format.ts";

export interface Bindings {
  API: Fetcher;
  ASSETS: Pick<Fetcher, "fetch">;
  /** Leaves the request to the static files. */
  dashboard(): Promise<Response>;
}

export type SiteContext = Context<{ Bindings: Bindings }>;

/** What every page knows. */
export interface Visit {
  site: Site;
  origin: string;
  path: string;
  loggedIn: boolean;
  signUpOpen: boolean;
}

interface Responses {
  "/site": Site;
  "/login-options": LoginOptions;
  "/plans": { data: Plan[] };
}

/** Undefined if the API fails: the manual is needed most while it does. */
export async function askApi<Path extends keyof Responses>(
  c: SiteContext,
  path: Path,
): Promise<Responses[Path] | undefined> {
  // Without the visitor's address, all visitors would share one rate limit.
  const headers = { "CF-Connecting-IP": c.req.header("CF-Connecting-IP") ?? "" };
  const response = await c.env.API.fetch(new URL(`/api/v1${path}`, c.req.url), { headers }).catch(() => undefined);
  return response?.ok ? response.json() : undefined;
}

/** Only chooses what to show. The dashboard finds out whether the login still holds. */
export function hasLogin(c: SiteContext): boolean {
  return c.req.header("Cookie")?.includes("better-auth.session_token=") ?? false;
}

export async function readVisit(c: SiteContext): Promise<Visit> {
  const site = (await askApi(c, "/site")) ?? DEFAULT_SITE;
  const signUpOpen = site.enabled && (await askApi(c, "/login-options"))?.signUpOpen === true;
  return { site, origin: new URL(c.req.url).origin, path: c.req.path, loggedIn: hasLogin(c), signUpOpen };
}

export async function readAsset(c: SiteContext, path: string): Promise<string> {
  return (await c.env.ASSETS.fetch(new URL(`/site/${path}`, c.req.url))).text();
}

export async function readRendered<Content>(c: SiteContext, name: string): Promise<Content> {
  return JSON.parse(await readAsset(c, `manual/${name}.json`));
}

export function readContents(c: SiteContext): Promise<Entry[]> {
  return readRendered(c, "contents");
}
