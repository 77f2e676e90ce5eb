import type { Bytes } from "./base64url.ts";

export const SALT_BYTES = 16;
export const RECORD_SIZE = 4096;
const KEY_ID_OFFSET = SALT_BYTES + 4 + 1;
const TAG_BYTES = 16;
const LAST_RECORD = 2;
/** What the coding adds to a plaintext, apart from the key id. */
export const CODING_OVERHEAD = KEY_ID_OFFSET + 1 + TAG_BYTES;

const CEK_INFO = new TextEncoder().encode("Content-Encoding: aes128gcm\0");
const NONCE_INFO = new TextEncoder().encode("Content-Encoding: nonce\0");
const AES_128_GCM = { name: "AES-GCM", length: 128 };

/** RFC 8188's `aes128gcm`, as the single record that RFC 8291 section 4 allows. */
export async function encodeRecord(plaintext: Uint8Array, ikm: Bytes, salt: Bytes, keyId: Uint8Array): Promise<Bytes> {
  const material = await crypto.subtle.importKey("raw", ikm, "HKDF", false, ["deriveKey", "deriveBits"]);
  const cek = await crypto.subtle.deriveKey(
    { name: "HKDF", hash: "SHA-256", salt, info: CEK_INFO },
    material,
    AES_128_GCM,
    false,
    ["encrypt"],
  );
  const nonce = await crypto.subtle.deriveBits({ name: "HKDF", hash: "SHA-256", salt, info: NONCE_INFO }, material, 96);

  const body = new Uint8Array(CODING_OVERHEAD + keyId.length + plaintext.length);
  body.set(salt);
  new DataView(body.buffer).setUint32(SALT_BYTES, RECORD_SIZE);
  body[KEY_ID_OFFSET - 1] = keyId.length;
  body.set(keyId, KEY_ID_OFFSET);

  // The record is laid out where its ciphertext will go. No padding: Firefox on Android refuses full-size bodies.
  const recordOffset = KEY_ID_OFFSET + keyId.length;
  const record = body.subarray(recordOffset, -TAG_BYTES);
  record.set(plaintext);
  record[plaintext.length] = LAST_RECORD;
  body.set(new Uint8Array(await crypto.subtle.encrypt({ name: "AES-GCM", iv: nonce }, cek, record)), recordOffset);
  return body;
}
