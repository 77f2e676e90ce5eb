import { createECDH, type ECDH, randomBytes } from "node:crypto";
import ece from "http_ece";

export interface Subscription {
  endpoint: string;
  keys: { p256dh: string; auth: string };
}

/** Making a million key pairs would take a minute, and no sender here gains from meeting a key again. */
const DISTINCT_KEYS = 1000;
/** With the rest of the URL, about as long as one of FCM's endpoints. */
export const TOKEN: string = "t".repeat(140);

const pairs = Array.from({ length: DISTINCT_KEYS }, () => createECDH("prime256v1"));

/** Device `n` has the keys at `n` modulo their number. */
export const KEYS: Subscription["keys"][] = pairs.map((pair) => ({
  p256dh: pair.generateKeys("base64url"),
  auth: randomBytes(16).toString("base64url"),
}));

export function subscriptionOf(origin: string, device: number): Subscription {
  return { endpoint: `${origin}/${device}/${TOKEN}`, keys: KEYS[device % DISTINCT_KEYS] as Subscription["keys"] };
}

export function decrypt(device: number, body: Uint8Array): string {
  const [privateKey, authSecret] = [pairs[device % DISTINCT_KEYS] as ECDH, subscriptionOf("", device).keys.auth];
  return ece.decrypt(Buffer.from(body), { version: "aes128gcm", privateKey, authSecret }).toString();
}
