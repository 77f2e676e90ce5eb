import { once } from "node:events";
import { readFileSync } from "node:fs";
import { serve } from "@hono/node-server";
import { Hono } from "hono";
import { csrf } from "hono/csrf";
import { setting } from "./settings.ts";

/** What the three sites have in common. */
export function createSite(): Hono {
  const site = new Hono().use(csrf());

  // A browser takes a service worker only from the site's own origin. On a static site this is a one-line file.
  const worker = `importScripts("${setting("SHIRASE_URL")}/shirase-sw.js");`;
  site.get("/shirase-sw.js", (c) => c.body(worker, 200, { "Content-Type": "text/javascript" }));

  const styles = readFileSync(new URL("style.css", import.meta.url), "utf8");
  site.get("/style.css", (c) => c.body(styles, 200, { "Content-Type": "text/css" }));
  return site;
}

/** Resolves to its URL. Only this computer can reach it, because the examples ask for no password. */
export async function listen(site: Hono): Promise<string> {
  const port = Number(setting("PORT"));
  await once(serve({ fetch: site.fetch, hostname: "127.0.0.1", port }), "listening");
  return `http://127.0.0.1:${port}`;
}
