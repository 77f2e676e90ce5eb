import { setTimeout } from "node:timers/promises";
import type { Notification } from "@shirase/contract/notifications";
import type { Accepted } from "@shirase/contract/notify";
import type { Audience } from "./bench.ts";
import { decrypt } from "./devices.ts";
import type { MeteredStack } from "./metered-stack.ts";
import type { Tally } from "./sink-process.ts";

export const CONTENT = {
  title: "The autumn menu is here",
  body: "Twelve new dishes are on from today, and members get a free dessert with any main course until Sunday.",
  url: "/menu/autumn",
  icon: "/icon-192.png",
};

export interface Sent {
  /** Pushes a second, from the start to the last push's arrival. */
  rate: number;
  /** One of the pushes, decrypted. */
  plaintext: string;
}

/** Throws unless each device had exactly one push, and the last of them opens to the text that was sent. */
export function checkArrivals({ reached, repeats, lastAt, sample }: Tally, devices: number, startedAt: number): Sent {
  if (reached !== devices || repeats > 0 || !sample) {
    throw new Error(`${reached} of ${devices} devices were reached, and ${repeats} pushes were repeats.`);
  }
  const plaintext = decrypt(sample.device, sample.body);
  if (!plaintext.includes(CONTENT.body)) throw new Error(`A push said something else: ${plaintext}`);
  return { rate: (devices * 1000) / (lastAt - startedAt), plaintext };
}

/** The last batch is recorded a moment after its last push. */
export async function whenRecorded(stack: MeteredStack, id: string): Promise<Notification> {
  for (const deadline = Date.now() + 30_000; Date.now() < deadline; await setTimeout(100)) {
    const notification = await stack.call<Notification>("GET", `/notifications/${id}`);
    if (notification.status === "done") return notification;
  }
  throw new Error(`The notification ${id} did not finish.`);
}

export async function sendToEveryone(audience: Audience, send: object = CONTENT): Promise<Sent> {
  const { sink, subscribers } = audience;
  await sink.expect(subscribers);
  const startedAt = Date.now();
  const { id } = await audience.call<Accepted>("POST", "/notify", send);
  await sink.filled();
  const { counts } = await whenRecorded(audience, id);
  if (counts.sent !== subscribers) throw new Error(`${counts.sent} of ${subscribers} pushes were recorded as sent.`);
  return checkArrivals(await sink.tally(), subscribers, startedAt);
}
