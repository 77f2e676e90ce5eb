import type { ApiContext } from "../http/context.ts";

const CACHE = "public, max-age=300";

/** Imports on first use: writing out every schema would count against the Worker's start-up time. */
export async function serveOpenApi(c: ApiContext): Promise<Response> {
  const { OPENAPI } = await import("./document.ts");
  const document = { ...OPENAPI, servers: [{ url: c.var.control.settings.publicUrl }] };
  return c.json(document, 200, { "Access-Control-Allow-Origin": "*", "Cache-Control": CACHE });
}
