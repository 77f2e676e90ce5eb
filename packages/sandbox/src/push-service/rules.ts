import { createPublicKey } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { type JWTPayload, jwtVerify } from "jose";

export interface Refusal {
  status: number;
  /** Apple's name for the fault. */
  reason: string;
  message: string;
}

export interface Push {
  headers: IncomingHttpHeaders;
  body: Buffer;
}

const MAX_BODY_BYTES = 4096;
const DAY = 86_400;
const KEY_ID_OFFSET = 21;
const KEY_ID_END = KEY_ID_OFFSET + 65;

/** Holds a push to the strictest rule that any of Google, Mozilla, Apple and Microsoft applies. */
export async function refusalFor(push: Push, origin: string, vapidKey: string): Promise<Refusal | undefined> {
  return (await vapidRefusal(push, origin, vapidKey)) ?? headerRefusal(push.headers) ?? bodyRefusal(push, vapidKey);
}

async function vapidRefusal({ headers }: Push, origin: string, vapidKey: string): Promise<Refusal | undefined> {
  const [, token, key] = /^vapid t=([\w.-]+), ?k=([\w-]+)$/.exec(headers.authorization ?? "") ?? [];
  if (!token || !key) return refuse(401, "BadAuthorizationHeader", "Authorization must be: vapid t=TOKEN, k=KEY");
  if (key !== vapidKey) return refuse(403, "VapidPkHashMismatch", "VAPID public key mismatch");

  let claims: JWTPayload;
  try {
    claims = await verifyToken(token, key);
  } catch (error) {
    return refuse(403, "BadJwtToken", (error as Error).message);
  }
  const { aud, exp = 0, sub } = claims;
  const now = Date.now() / 1000;
  if (aud !== origin) return refuse(403, "BadJwtToken", `aud must be ${origin}`);
  if (!Number.isInteger(exp) || exp <= now || exp > now + DAY) {
    return refuse(403, "BadJwtToken", "exp must be a whole number of seconds within the next 24 hours");
  }
  if (!isReachable(sub)) return refuse(403, "BadJwtToken", "sub must be a public mailto: or https: address");
  return undefined;
}

let lastVerified: { token: string; key: string; claims: Promise<JWTPayload> } | undefined;

/** A broadcast repeats one token, and its signature costs more to check than the rest of a push. */
function verifyToken(token: string, key: string): Promise<JWTPayload> {
  if (lastVerified?.token !== token || lastVerified.key !== key) {
    const point = Buffer.from(key, "base64url");
    const [x, y] = [point.toString("base64url", 1, 33), point.toString("base64url", 33)];
    const publicKey = createPublicKey({ format: "jwk", key: { kty: "EC", crv: "P-256", x, y } });
    const claims = jwtVerify(token, publicKey, { algorithms: ["ES256"] }).then(({ payload }) => payload);
    lastVerified = { token, key, claims };
  }
  return lastVerified.claims;
}

function isReachable(subject: unknown): boolean {
  const host = /^(?:mailto:[^\s<>@]+@|https:\/\/)([^\s<>/:?#]+)([/:?#]\S*)?$/.exec(String(subject))?.[1];
  return host?.includes(".") === true && !/\.local(host)?$/i.test(host);
}

function headerRefusal(headers: IncomingHttpHeaders): Refusal | undefined {
  const { ttl, urgency = "normal", topic } = headers as Record<string, string | undefined>;
  if (!/^\d+$/.test(ttl ?? "") || Number(ttl) === 0) {
    return refuse(400, "BadTtl", "TTL must be a whole number of seconds above 0");
  }
  if (!["very-low", "low", "normal", "high"].includes(urgency)) {
    return refuse(400, "BadUrgency", "Urgency must be very-low, low, normal or high");
  }
  if (topic !== undefined && (!/^[\w-]{1,32}$/.test(topic) || topic.length % 4 === 1)) {
    return refuse(400, "BadWebPushTopic", "Topic must be valid base64url of at most 32 characters");
  }
  if (headers.encryption !== undefined || headers["crypto-key"] !== undefined) {
    return refuse(400, "BadWebPushRequest", "Encryption and Crypto-Key must not be sent with aes128gcm");
  }
  return undefined;
}

function bodyRefusal({ headers, body }: Push, vapidKey: string): Refusal | undefined {
  if (body.length === 0) return undefined;
  if (body.length > MAX_BODY_BYTES) return refuse(413, "PayloadTooLarge", `The body is over ${MAX_BODY_BYTES} bytes`);
  if (headers["content-encoding"] !== "aes128gcm") {
    return refuse(400, "BadWebPushRequest", "Content-Encoding must be aes128gcm");
  }
  if (body.length <= KEY_ID_END || body[KEY_ID_OFFSET - 1] !== 65) {
    return refuse(400, "BadWebPushRequest", "The body does not begin with an aes128gcm header");
  }
  if (body.toString("base64url", KEY_ID_OFFSET, KEY_ID_END) === vapidKey) {
    return refuse(400, "BadWebPushRequest", "The VAPID key must not also be the encryption key");
  }
  return undefined;
}

export function refuse(status: number, reason: string, message: string): Refusal {
  return { status, reason, message };
}
