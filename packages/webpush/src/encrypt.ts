import type { Bytes } from "./base64url.ts";
import { CODING_OVERHEAD, encodeRecord, RECORD_SIZE, SALT_BYTES } from "./content-encoding.ts";
import { WebPushError } from "./error.ts";
import { ECDH_P256, importRecipient, POINT_BYTES, type Recipient, type SubscriptionKeys } from "./subscription-keys.ts";

/** 3,993: what fits the 4,096 bytes that every push service must accept (RFC 8291 section 4). */
export const MAX_PLAINTEXT_BYTES: number = RECORD_SIZE - CODING_OVERHEAD - POINT_BYTES;

const KEY_INFO_LABEL = new TextEncoder().encode("WebPush: info\0");

export async function encrypt(plaintext: Uint8Array, keys: SubscriptionKeys): Promise<Bytes> {
  // A string would be copied as zeros, and arrive as a valid push with nothing in it.
  if (!(plaintext instanceof Uint8Array)) {
    throw new WebPushError("payload", "payload must be a Uint8Array: encode text with TextEncoder");
  }
  if (plaintext.length > MAX_PLAINTEXT_BYTES) {
    throw new WebPushError("payload", `payload is ${plaintext.length} bytes, but at most ${MAX_PLAINTEXT_BYTES} fit`);
  }
  const recipient = await importRecipient(keys);
  const sender = (await crypto.subtle.generateKey(ECDH_P256, false, ["deriveKey"])) as CryptoKeyPair;
  return encryptWith(plaintext, recipient, sender, crypto.getRandomValues(new Uint8Array(SALT_BYTES)));
}

/**
 * RFC 8291 section 3.4. Not public: using a key pair and salt twice would give both messages away.
 * @internal
 */
export async function encryptWith(
  plaintext: Uint8Array,
  { uaPublic, uaKey, authSecret }: Recipient,
  sender: CryptoKeyPair,
  salt: Bytes,
): Promise<Bytes> {
  const asPublic = new Uint8Array((await crypto.subtle.exportKey("raw", sender.publicKey)) as ArrayBuffer);
  // Not inline, since Cloudflare's types spell this member `$public`.
  const agreement = { name: "ECDH", public: uaKey };
  const ecdhSecret = await crypto.subtle.deriveKey(agreement, sender.privateKey, { name: "HKDF" }, false, [
    "deriveBits",
  ]);

  const keyInfo = new Uint8Array(KEY_INFO_LABEL.length + 2 * POINT_BYTES);
  keyInfo.set(KEY_INFO_LABEL);
  keyInfo.set(uaPublic, KEY_INFO_LABEL.length);
  keyInfo.set(asPublic, KEY_INFO_LABEL.length + POINT_BYTES);
  const ikm = await crypto.subtle.deriveBits(
    { name: "HKDF", hash: "SHA-256", salt: authSecret, info: keyInfo },
    ecdhSecret,
    256,
  );
  return encodeRecord(plaintext, new Uint8Array(ikm), salt, asPublic);
}
