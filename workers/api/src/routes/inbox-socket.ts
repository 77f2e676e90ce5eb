import { ShiraseError } from "@shirase/contract/errors";
import { openSocket } from "@shirase/core/features/inbox/tickets";
import type { ApiContext } from "../http/context.ts";
import { clientAddress, rateLimit } from "../http/rate-limit.ts";

/** A browser cannot set a WebSocket's headers, so the ticket in the URL stands for the key and the user's token. */
export async function serveInboxSocket(c: ApiContext): Promise<Response> {
  await rateLimit(c, "IP_LIMITER", clientAddress(c));
  if (c.req.header("Upgrade")?.toLowerCase() !== "websocket")
    throw new ShiraseError("INVALID_INPUT", "Open this URL as a WebSocket.");
  return openSocket(c.var.control, c.req.query("ticket") ?? "");
}
