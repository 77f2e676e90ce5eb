import type { ApiContext } from "../http/context.ts";

// Both import on first use: writing out every schema would count against the Worker's start-up time.

const CACHE = "public, max-age=300";

export async function serveOpenApi(c: ApiContext): Promise<Response> {
  const { OPENAPI } = await import("./document.ts");
  const document = { ...OPENAPI, servers: [{ url: c.var.control.settings.publicUrl }] };
  return c.json(document, 200, { "Access-Control-Allow-Origin": "*", "Cache-Control": CACHE });
}

export async function serveReference(c: ApiContext): Promise<Response> {
  const { referencePage } = await import("./reference.ts");
  return c.html(referencePage(c.var.control.settings.publicUrl), 200, {
    "Cache-Control": CACHE,
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src 'self'; frame-ancestors 'none'",
  });
}
