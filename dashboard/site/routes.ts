import { Hono } from "hono";
import { landingPage } from "./landing.ts";
import { llmsText } from "./llms.ts";
import { manualHome, manualPage, missingPage, searchPage } from "./manual.ts";
import { pricingPage } from "./pricing.ts";
import { referencePage } from "./reference.ts";
import { searchManual } from "./search.ts";
import {
  askApi,
  type Bindings,
  hasLogin,
  readAsset,
  readContents,
  readRendered,
  readVisit,
  type SiteContext,
} from "./sources.ts";

/** The operator's logo may be anywhere. */
const POLICY =
  "default-src 'self'; img-src 'self' https: http://localhost:* http://127.0.0.1:*; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'";
/** Scalar writes its own styles into the page. */
const REFERENCE_POLICY = `${POLICY}; style-src 'self' 'unsafe-inline'`;

/** Pages does not add `_headers` to what a Function makes. */
function headers(policy = POLICY): Record<string, string> {
  return {
    "Content-Security-Policy": policy,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "private, no-cache",
    Vary: "Cookie",
  };
}

async function findInManual(c: SiteContext, slug: string): Promise<boolean> {
  return (await readContents(c)).some((entry) => entry.slug === slug);
}

export const site = new Hono<{ Bindings: Bindings }>({ strict: false });

site.get("/", async (c) => {
  if (hasLogin(c)) return c.env.dashboard();
  const visit = await readVisit(c);
  if (!visit.site.enabled) return c.env.dashboard();
  return c.html(landingPage(visit, await readRendered(c, "examples")), 200, headers());
});

site.get("/pricing", async (c) => {
  const visit = await readVisit(c);
  if (!visit.site.enabled) return c.env.dashboard();
  const plans = await askApi(c, "/plans");
  return c.html(pricingPage(visit, plans?.data), plans ? 200 : 503, headers());
});

site.get("/docs", async (c) => {
  const [visit, contents] = await Promise.all([readVisit(c), readContents(c)]);
  const query = c.req.query("q")?.trim();
  if (!query) return c.html(manualHome(visit, contents), 200, headers());
  const results = searchManual(await readAsset(c, "manual/search.json"), query);
  return c.html(searchPage(visit, contents, query, results), 200, headers());
});

site.get("/docs/:file{[a-z0-9-]+\\.md}", async (c, next) => {
  const file = c.req.param("file");
  if (!(await findInManual(c, file.slice(0, -".md".length)))) return next();
  const type = { "Content-Type": "text/markdown; charset=utf-8" };
  return c.body(await readAsset(c, `manual/pages/${file}`), 200, { ...headers(), ...type });
});

site.get("/docs/*", async (c) => {
  const [visit, contents] = await Promise.all([readVisit(c), readContents(c)]);
  const entry = contents.find(({ slug }) => c.req.path === `/docs/${slug}`);
  if (!entry) return c.html(missingPage(visit, contents), 404, headers());
  return c.html(manualPage(visit, contents, entry, await readRendered(c, `pages/${entry.slug}`)), 200, headers());
});

site.get("/llms.txt", async (c) => c.text(llmsText(await readVisit(c), await readContents(c)), 200, headers()));

site.get("/reference", async (c) => c.html(referencePage(await readVisit(c)), 200, headers(REFERENCE_POLICY)));

site.notFound((c) => c.env.dashboard());
