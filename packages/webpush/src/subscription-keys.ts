import { type Bytes, decodeKey, toBase64Url } from "./base64url.ts";
import { WebPushError } from "./error.ts";

/** The `keys` of a browser's `PushSubscription.toJSON()`. */
export interface SubscriptionKeys {
  p256dh: string;
  auth: string;
}

/** @internal */
export interface Recipient {
  uaPublic: Bytes;
  uaKey: CryptoKey;
  authSecret: Bytes;
}

export const ECDH_P256 = { name: "ECDH", namedCurve: "P-256" };
export const POINT_BYTES = 65;
const AUTH_BYTES = 16;
const UNCOMPRESSED = 4;

/** @internal */
export async function importRecipient(keys: SubscriptionKeys): Promise<Recipient> {
  const uaPublic = decodeKey("p256dh", keys.p256dh, POINT_BYTES);
  const authSecret = decodeKey("auth", keys.auth, AUTH_BYTES);
  // OpenSSL also reads the "hybrid" form, from which a browser would derive another key.
  if (uaPublic[0] !== UNCOMPRESSED) throw notAPoint();
  try {
    // RFC 8291 section 7: the import is what checks that the point is on the curve.
    return { uaPublic, authSecret, uaKey: await crypto.subtle.importKey("raw", uaPublic, ECDH_P256, true, []) };
  } catch {
    throw notAPoint();
  }
}

/** Checks keys in either base64 alphabet, padded or not, and returns them as unpadded base64url. */
export async function normalizeSubscriptionKeys(keys: SubscriptionKeys): Promise<SubscriptionKeys> {
  const { uaPublic, authSecret } = await importRecipient(keys);
  return { p256dh: toBase64Url(uaPublic), auth: toBase64Url(authSecret) };
}

function notAPoint(): WebPushError {
  return new WebPushError("p256dh", "p256dh is not an uncompressed point on the P-256 curve");
}
