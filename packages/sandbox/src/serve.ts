import { once } from "node:events";
import { createServer } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { LOOPBACK, listen } from "./loopback.ts";

export interface LoopbackServer {
  url: string;
  stop(): Promise<void>;
}

/** On any free port. */
export async function serve(handle: (request: Request) => Response | Promise<Response>): Promise<LoopbackServer> {
  const server = createServer(getRequestListener(handle, { overrideGlobalObjects: false }));
  const url = `http://${LOOPBACK}:${await listen(server, 0)}`;
  async function stop(): Promise<void> {
    server.closeAllConnections();
    await once(server.close(), "close");
  }
  return { url, stop };
}
