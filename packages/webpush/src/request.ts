import { toBase64Url } from "./base64url.ts";
import { encrypt } from "./encrypt.ts";
import { WebPushError } from "./error.ts";
import type { SubscriptionKeys } from "./subscription-keys.ts";

const URGENCIES = ["very-low", "low", "normal", "high"] as const;
export type Urgency = (typeof URGENCIES)[number];

export interface PushMessage {
  keys: SubscriptionKeys;
  payload: Uint8Array;
  /** From `vapidAuthorization`. One value serves every endpoint on an origin until it expires. */
  authorization: string;
  /** Seconds for which the push service keeps the message for a device that is offline. */
  ttl: number;
  urgency?: Urgency | undefined;
  /** From `topicFor`. Replaces an undelivered message with the same topic. */
  topic?: string | undefined;
}

export interface PushRequest {
  headers: Record<string, string>;
  body: Uint8Array<ArrayBuffer>;
}

/** Builds what to POST to a subscription's endpoint (RFC 8030 section 5). */
export async function buildPushRequest(message: PushMessage): Promise<PushRequest> {
  const { keys, payload, authorization, ttl, urgency, topic } = message;
  if (!Number.isSafeInteger(ttl) || ttl < 0) {
    throw new WebPushError("ttl", `ttl must be a whole number of seconds, 0 or more, but is ${ttl}`);
  }
  const headers: Record<string, string> = {
    Authorization: authorization,
    "Content-Encoding": "aes128gcm",
    "Content-Type": "application/octet-stream",
    TTL: String(ttl),
  };
  if (urgency !== undefined) {
    if (!URGENCIES.includes(urgency))
      throw new WebPushError("urgency", `urgency must be one of ${URGENCIES.join(", ")}`);
    headers.Urgency = urgency;
  }
  if (topic !== undefined) {
    if (!/^[\w-]{1,32}$/.test(topic)) {
      throw new WebPushError("topic", "topic must be 1 to 32 base64url characters: make it with topicFor()");
    }
    headers.Topic = topic;
  }
  return { headers, body: await encrypt(payload, keys) };
}

/** Turns any text into a stable `Topic`. Always 32 characters, because Apple decodes it and refuses some lengths. */
export async function topicFor(collapseKey: string): Promise<string> {
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(collapseKey));
  return toBase64Url(new Uint8Array(digest, 0, 24));
}
