import { type LoopbackServer, serve } from "../serve.ts";
import { createExpoBehaviour, type ExpoBehaviour, type ExpoMessage } from "./behaviour.ts";

export type ExpoService = ExpoBehaviour & LoopbackServer;

export async function startExpoService(onMessage: (message: ExpoMessage) => void): Promise<ExpoService> {
  const behaviour = createExpoBehaviour(Date.now, onMessage);
  return Object.assign(behaviour, await serve(behaviour.handle));
}
