import { siteLinks } from "@shirase/contract/site-wording";
import { html, raw } from "hono/html";
import { EXAMPLE_ORIGIN } from "./manual-format.ts";
import type { Visit } from "./sources.ts";

export type Html = ReturnType<typeof html>;

export interface Heading {
  title: string;
  description: string;
}

/** Markup that the build made, with the service's own origin in its examples. */
export function built(markup: string, { origin }: Visit): Html {
  return raw(markup.replaceAll(EXAMPLE_ORIGIN, () => String(html`${origin}`)));
}

export function navLink({ path }: Visit, href: string, label: string): Html {
  return html`<a href="${href}" aria-current="${path === href ? "page" : "false"}">${label}</a>`;
}

/** The way in that is open to this visitor. */
export function startLink({ loggedIn, signUpOpen }: Visit): Html {
  if (loggedIn) return html`<a class="button primary" href="/">Dashboard</a>`;
  if (signUpOpen) return html`<a class="button primary" href="/signup">Get started</a>`;
  return html`<a class="button primary" href="/login">Log in</a>`;
}

export function head({ site }: Visit, { title, description }: Heading): Html {
  return html`<meta charset="utf-8">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <meta name="color-scheme" content="light dark">
    <title>${title} · ${site.name}</title>
    <meta name="description" content="${description}">
    <meta property="og:title" content="${title} · ${site.name}">
    <meta property="og:description" content="${description}">
    ${!site.enabled && html`<meta name="robots" content="noindex">`}
    <link rel="icon" href="${site.logoUrl ?? "/favicon.svg"}">`;
}

export function topBar(visit: Visit): Html {
  const { site, loggedIn, signUpOpen } = visit;
  return html`<header class="top">
    <a class="brand" href="/"><img src="${site.logoUrl ?? "/favicon.svg"}" alt="" width="24" height="24">${site.name}</a>
    <nav aria-label="Site">
      ${navLink(visit, "/docs", "Docs")} ${navLink(visit, "/reference", "API reference")}
      ${site.enabled && navLink(visit, "/pricing", "Pricing")}
      ${!loggedIn && signUpOpen && navLink(visit, "/login", "Log in")}
    </nav>
    ${startLink(visit)}
  </header>`;
}

export function layout(visit: Visit, heading: Heading, content: Html): Html {
  return html`<!doctype html>
<html lang="en">
  <head>${head(visit, heading)}<link rel="stylesheet" href="/site/site.css"></head>
  <body>
    <a class="button skip" href="#main">Skip to the content</a>
    ${topBar(visit)}
    ${content}
    <footer>
      <strong>${visit.site.name}</strong>
      ${siteLinks(visit.site).map(({ label, url }) => html`<a href="${url}">${label}</a>`)}
      <a href="/docs">Manual</a> <a href="/openapi.json">OpenAPI</a> <a href="/llms.txt">llms.txt</a>
    </footer>
  </body>
</html>`;
}
