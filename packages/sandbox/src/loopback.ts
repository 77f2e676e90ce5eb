import { once } from "node:events";
import type { AddressInfo, Server } from "node:net";

export const LOOPBACK = "127.0.0.1";

/** Resolves to the port, which the system chooses when given 0. */
export async function listen(server: Server, port: number): Promise<number> {
  server.listen(port, LOOPBACK);
  await once(server, "listening");
  return (server.address() as AddressInfo).port;
}

export function isPortBusy(error: unknown): boolean {
  return (error as NodeJS.ErrnoException).code === "EADDRINUSE";
}
