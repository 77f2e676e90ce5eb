import { type ErrorBody, ShiraseError } from "@shirase/contract/errors";
import type { Hono } from "hono";
import { authorizeKey } from "../http/access.ts";
import type { ApiContext, HonoEnv } from "../http/context.ts";
import type { CallApi } from "./tool.ts";

/** A tool goes through the API's own routes, so it meets the same scopes, limits and checks as any other caller. */
function callAs(c: ApiContext, api: Hono<HonoEnv>): CallApi {
  return async (method, path, { query = {}, body, headers } = {}) => {
    const search = new URLSearchParams(Object.entries(query).filter(([, value]) => value !== undefined));
    const init = {
      method,
      headers: { ...headers, Authorization: c.req.header("Authorization") ?? "" },
      body: JSON.stringify(body),
    };
    const response = await api.request(new URL(`/api/v1${path}?${search}`, c.req.url), init, c.env, c.executionCtx);
    if (response.ok) return response.status === 204 ? {} : response.json<object>();
    const { code, error, requestId } = await response.json<ErrorBody>();
    throw new ShiraseError(code, `${error} (${requestId})`);
  };
}

export async function serveMcp(c: ApiContext, api: Hono<HonoEnv>): Promise<Response> {
  // The protocol demands this check, against DNS rebinding.
  const origin = c.req.header("Origin");
  if (origin !== undefined && origin !== new URL(c.var.control.settings.publicUrl).origin) {
    throw new ShiraseError("ORIGIN_NOT_ALLOWED", "A web page may not use /mcp, since it would expose a secret key.");
  }
  const { scope } = await authorizeKey(c, "notify");
  // Loading the MCP library would count against the Worker's start-up time.
  const { mcpResponse } = await import("./server.ts");
  const response = await mcpResponse(c.req.raw, scope, callAs(c, api));
  return c.newResponse(response.body, response);
}
