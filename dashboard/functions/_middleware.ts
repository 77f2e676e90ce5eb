import { site } from "../site/routes.ts";

const API_PATHS = ["/api/*", "/healthz", "/openapi.json", "/mcp"].map((pathname) => new URLPattern({ pathname }));

/**
 * Puts the API on the dashboard's origin, so that its cookies are first-party and it needs no CORS. Pages runs this only
 * for the paths in `_routes.json`. The local stack runs it for every path, and the site hands on what is not its own.
 */
export const onRequest: PagesFunction<{ API: Fetcher }> = ({ request, env, next }) =>
  API_PATHS.some((path) => path.test(request.url))
    ? env.API.fetch(request)
    : site.fetch(request, { API: env.API, ASSETS: env.ASSETS, dashboard: () => next() });
