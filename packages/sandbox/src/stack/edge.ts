import { LOOPBACK } from "../loopback.ts";

/** The source of a module that goes around the Pages Function, for what only a local stack needs. */
export function edgeModule(pagesModule: string, publicUrl: string): string {
  return `
    import pages from ${JSON.stringify(pagesModule)};

    export default {
      async fetch(request, env, context) {
        // People type localhost from habit, but logging in works only on the origin that the Workers were told.
        const url = new URL(request.url);
        if (url.hostname === "localhost" && request.headers.get("Sec-Fetch-Mode") === "navigate") {
          url.hostname = "${LOOPBACK}";
          if (url.origin === ${JSON.stringify(publicUrl)}) return Response.redirect(url);
        }

        // workerd resets a connection with much left unread, and the sender would see that instead of its refusal.
        // So a large body is taken in first, for up to a second.
        if (request.body && Number(request.headers.get("Content-Length") ?? Infinity) > 65536) {
          await Promise.race([request.clone().arrayBuffer().catch(() => {}), scheduler.wait(1000)]);
        }
        return pages.fetch(request, env, context);
      },
    };`;
}
