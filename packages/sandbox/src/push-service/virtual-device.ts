import { createECDH, createHash } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import ece from "http_ece";
import { type Push, type Refusal, refuse } from "./rules.ts";

/** What the push service says instead of 201. `hang` never answers; `reset` drops the connection. */
export type Answer = { status: number; headers?: Record<string, string>; body?: string } | "hang" | "reset";

export interface Message {
  text: string;
  headers: IncomingHttpHeaders;
  receivedAt: number;
}

export interface VirtualDevice {
  endpoint: string;
  /** As a browser's `toJSON()` gives it, and as `POST /api/v1/subscriptions` takes it. */
  subscription: { endpoint: string; keys: { p256dh: string; auth: string } };
  /** What the device has decrypted, oldest first. */
  messages: Message[];
  /** Every request for this device, whatever it was answered. */
  requests: (Push & { receivedAt: number })[];
  /** Calls the listener with each message that the device decrypts from now on. */
  onMessage(listener: (message: Message) => void): void;
  /** Gives these answers to the next requests, one each. */
  answer(...answers: Answer[]): void;
  /** Gives this answer to every request, until called with none. */
  answerAlways(answer?: Answer): void;
  /** From now on the push service answers 410. */
  unsubscribe(): void;
}

export interface DeviceControl {
  device: VirtualDevice;
  nextAnswer(): Answer | undefined;
  receive(push: Push): Refusal | undefined;
}

/** The keys follow from the id, so a device needs no storage to outlive a restart of the service. */
export function createVirtualDevice(id: string, endpoint: string): DeviceControl {
  const seed = createHash("sha384").update(id).digest();
  const privateKey = createECDH("prime256v1");
  privateKey.setPrivateKey(seed.subarray(0, 32));
  const keys = { p256dh: privateKey.getPublicKey("base64url"), auth: seed.toString("base64url", 32) };
  const script: Answer[] = [];
  const listeners: ((message: Message) => void)[] = [];
  let standing: Answer | undefined;

  const device: VirtualDevice = {
    endpoint,
    subscription: { endpoint, keys },
    messages: [],
    requests: [],
    onMessage: (listener) => void listeners.push(listener),
    answer: (...answers) => void script.push(...answers),
    answerAlways: (answer) => {
      standing = answer;
    },
    unsubscribe: () => device.answerAlways({ status: 410, body: '{"reason":"Unregistered"}' }),
  };

  function receive({ headers, body }: Push): Refusal | undefined {
    const message = { text: "", headers, receivedAt: Date.now() };
    try {
      if (body.length > 0)
        message.text = ece.decrypt(body, { version: "aes128gcm", privateKey, authSecret: keys.auth }).toString();
    } catch {
      // A real service cannot know this and answers 201, after which the browser drops the message in silence.
      return refuse(400, "BadWebPushRequest", "The device could not decrypt the message");
    }
    device.messages.push(message);
    for (const listener of listeners) listener(message);
    return undefined;
  }

  return { device, receive, nextAnswer: () => script.shift() ?? standing };
}
