import { ShiraseError } from "@shirase/contract/errors";
import { SOCKET_PATH } from "@shirase/contract/inbox-socket";
import { LIMITS } from "@shirase/contract/limits";
import { readHealth } from "@shirase/core/lifecycle/health";
import type { Runtime } from "@shirase/core/platform/core";
import { openControl } from "@shirase/core/platform/core";
import { newId } from "@shirase/core/platform/ids";
import { PLUGINS } from "@shirase/core/plugins";
import { Hono } from "hono";
import { cors } from "hono/cors";
import { handleAuth } from "./accounts/auth.ts";
import { handleStripeEvent } from "./accounts/billing-routes.ts";
import { limitBody } from "./http/body.ts";
import type { HonoEnv } from "./http/context.ts";
import { errorResponse } from "./http/errors.ts";
import { clientAddress, rateLimit } from "./http/rate-limit.ts";
import { pathsOf } from "./http/route.ts";
import { serveMcp } from "./mcp/serve.ts";
import { serveOneSignal } from "./onesignal/serve.ts";
import { serveOpenApi } from "./openapi/serve.ts";
import { ROUTES } from "./route-table.ts";
import { serveInboxSocket } from "./routes/inbox-socket.ts";

/** Any origin may ask: the key decides, and a page can only read a refusal that carries these headers. */
const allowPages = cors({
  allowHeaders: ["Authorization", "Content-Type", "Shirase-User"],
  allowMethods: ["GET", "POST", "PUT", "PATCH", "DELETE"],
  exposeHeaders: ["Retry-After", "X-Request-Id"],
  maxAge: 86_400,
});

export function createApi(runtime: Runtime): Hono<HonoEnv> {
  const api = new Hono<HonoEnv>();

  api.use(async (c, next) => {
    c.set("requestId", newId("req", runtime.now()));
    c.header("X-Request-Id", c.var.requestId);
    c.header("Cache-Control", "no-store");
    const keepAlive = (work: Promise<unknown>): void => c.executionCtx.waitUntil(work);
    c.set("control", openControl(c.env, { ...runtime, keepAlive }, PLUGINS, { type: "visitor" }));
    await next();
  });

  for (const route of ROUTES) {
    const paths = pathsOf(route).map((path) => `/api/v1${path}`);
    if (route.access.cors) api.on([route.method, "OPTIONS"], paths, allowPages);
    api.on(route.method, paths, limitBody(route.maxBytes ?? LIMITS.requestBytes), route.handle);
  }
  api.all("/api/auth/*", limitBody(LIMITS.requestBytes), handleAuth);
  api.get(SOCKET_PATH, serveInboxSocket);
  api.post("/api/onesignal/notifications", limitBody(LIMITS.requestBytes), serveOneSignal);
  api.post("/api/stripe/webhook", limitBody(LIMITS.requestBytes), handleStripeEvent);
  api.get("/healthz", async (c) => {
    await rateLimit(c, "IP_LIMITER", clientAddress(c));
    return c.json(await readHealth(c.var.control));
  });
  api.get("/openapi.json", serveOpenApi);
  api.all("/mcp", limitBody(LIMITS.requestBytes), (c) => serveMcp(c, api));

  api.notFound((c) => {
    throw new ShiraseError("NOT_FOUND", `There is no route ${c.req.method} ${c.req.path}. /openapi.json lists them.`);
  });
  api.onError((error, c) => errorResponse(error, c, runtime.log));
  return api;
}
