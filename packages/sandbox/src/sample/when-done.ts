import { setTimeout } from "node:timers/promises";
import type { Notification } from "@shirase/contract/notifications";
import { bodyOf } from "../stack/http.ts";
import type { Stack } from "../stack.ts";

const PATIENCE_MS = 120_000;

export async function whenDone(stack: Stack, id: string): Promise<void> {
  const deadline = Date.now() + PATIENCE_MS;
  while (bodyOf(await stack.api<Notification>("GET", `/notifications/${id}`)).status !== "done") {
    if (Date.now() > deadline) throw new Error(`The sample's notification ${id} did not finish. Its log says why.`);
    await setTimeout(50);
  }
}
