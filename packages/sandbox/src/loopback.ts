import { once } from "node:events";
import { type AddressInfo, createServer, type Server } from "node:net";

export const LOOPBACK = "127.0.0.1";

/** Resolves to the port, which the system chooses when given 0. */
export async function listen(server: Server, port: number): Promise<number> {
  server.listen(port, LOOPBACK);
  await once(server, "listening");
  return (server.address() as AddressInfo).port;
}

/** Resolves to the port if it can be listened on now, or for 0 to any such port. */
export async function freePort(port = 0): Promise<number> {
  const server = createServer((socket) => socket.destroy());
  const found = await listen(server, port);
  await once(server.close(), "close");
  return found;
}

export function isPortBusy(error: unknown): boolean {
  // The second is Miniflare's name for it.
  return ["EADDRINUSE", "ERR_ADDRESS_IN_USE"].includes((error as NodeJS.ErrnoException).code ?? "");
}

/** Stored subscriptions name the ports of the servers beside the stack, so each keeps its own if it can. */
export async function onLastPort<Started>(
  port: number | undefined,
  start: (port: number) => Promise<Started>,
): Promise<Started> {
  try {
    return await start(port ?? 0);
  } catch (error) {
    if (!isPortBusy(error)) throw error;
    return start(0);
  }
}

export function portOf(url: string): number {
  return Number(new URL(url).port);
}
