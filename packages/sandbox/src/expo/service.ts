import { once } from "node:events";
import { createServer } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { LOOPBACK, listen } from "../loopback.ts";
import { createExpoBehaviour, type ExpoBehaviour, type ExpoMessage } from "./behaviour.ts";

export interface ExpoService extends ExpoBehaviour {
  url: string;
  stop(): Promise<void>;
}

export async function startExpoService(onMessage: (message: ExpoMessage) => void): Promise<ExpoService> {
  const behaviour = createExpoBehaviour(Date.now, onMessage);
  const server = createServer(getRequestListener(behaviour.handle, { overrideGlobalObjects: false }));
  const url = `http://${LOOPBACK}:${await listen(server, 0)}`;
  async function stop(): Promise<void> {
    server.closeAllConnections();
    await once(server.close(), "close");
  }
  return Object.assign(behaviour, { url, stop });
}
