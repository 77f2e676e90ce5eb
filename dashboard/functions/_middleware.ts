import routes from "./_routes.json";

// Pages runs the Function only for these paths. The local stack runs it for every path, so it checks them itself.
const API_PATHS = routes.include.map((pathname) => new URLPattern({ pathname }));

/** Puts the API on the dashboard's origin, so that its cookies are first-party and it needs no CORS. */
export const onRequest: PagesFunction<{ API: Fetcher }> = ({ request, env, next }) =>
  API_PATHS.some((path) => path.test(request.url)) ? env.API.fetch(request) : next();
