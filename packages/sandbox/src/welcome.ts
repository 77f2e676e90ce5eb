import { setTimeout } from "node:timers/promises";
import type { Message, VirtualDevice } from "./push-service/virtual-device.ts";
import { bodyOf } from "./stack/http.ts";
import type { Stack } from "./stack.ts";

const PATIENCE_MS = 20_000;

/** Shows a person that the stack works and how to use it, then prints whatever else the demo device receives. */
export async function welcome(stack: Stack, demoUrl: string): Promise<void> {
  const { url, email, password, appId, keys, folder } = stack;
  const device = stack.push.addDevice(stack.vapidPublicKey, "demo");
  console.log(`
Shirase is running.

  ${await sendFirstPush(stack, device)}

  Dashboard   ${url}
  Log in as   ${email}
  Password    ${password}

  Demo site   ${demoUrl}  (subscribe your own browser here)

  App         ${appId}
  Public key  ${keys.subscribe}
  Notify key  ${keys.notify}
  Full key    ${keys.full}

Send to everyone:

  curl ${url}/api/v1/notify -H 'Authorization: Bearer ${keys.notify}' -H 'Content-Type: application/json' -d '{"title":"Hello","body":"Sent with curl"}'

Data is kept in ${folder.path}. Ctrl-C stops the stack.`);
  device.onMessage((message) => console.log(describe(message)));
}

async function sendFirstPush(stack: Stack, device: VirtualDevice): Promise<string> {
  const arrival = new Promise<Message>((resolve) => device.onMessage(resolve));
  const { endpoint } = device;
  try {
    bodyOf(await stack.api("POST", "/subscriptions", device.subscription));
    bodyOf(await stack.api("POST", "/notify", { endpoint, title: "Hello from Shirase", body: "Your stack works." }));
  } catch (error) {
    // A full plan is no reason not to start.
    return `The first notification was refused: ${(error as Error).message}`;
  }
  return Promise.race([
    arrival.then(describe),
    setTimeout(PATIENCE_MS, "The first notification has not arrived. The dashboard's history says why."),
  ]);
}

function describe({ text }: Message): string {
  const { title, body } = (JSON.parse(text) as { notification?: Record<string, string> }).notification ?? {};
  // As JSON, so that a sender's text cannot steer the terminal.
  return `Delivered. The virtual device decrypted ${JSON.stringify({ title, body })}`;
}
