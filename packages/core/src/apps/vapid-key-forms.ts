import { base64urlnopad, hex } from "@scure/base";
import { fieldError, type ShiraseError } from "@shirase/contract/errors";
import type { VapidKeyInput } from "@shirase/contract/vapid-keys";
import type { VapidKeys } from "@shirase/webpush";
import { toBase64Url } from "../platform/secrets.ts";

const P256 = { name: "ECDSA", namedCurve: "P-256" };
const SCALAR_BYTES = 32;
const POINT_BYTES = 65;
/** In DER: PKCS#8's version, then the algorithm id-ecPublicKey on prime256v1 (RFC 5208 section 5, RFC 5480). */
const PKCS8_HEAD = hex.decode("020100301306072a8648ce3d020106082a8648ce3d030107");
/** In DER: a SEC1 key up to its scalar, with no public half, which the import then derives (RFC 5915 section 3). */
const SEC1_HEAD = hex.decode("30250201010420");
const [SEQUENCE, OCTET_STRING] = [0x30, 0x04];

/** No message quotes the key. */
function refused(field: "privateKey" | "publicKey", message: string): ShiraseError {
  return fieldError("INVALID_KEYS", field, message);
}

const unreadable = (): ShiraseError =>
  refused("privateKey", "must be a P-256 private key: 32 bytes in base64url, PKCS#8 or SEC1 as PEM or DER, or a JWK");

/** The bytes of base64 in either alphabet, or of the PEM block with this label. A `.env` file adds quotes and `\n`. */
function decode(text: string, label: "PRIVATE KEY" | "PUBLIC KEY"): Uint8Array | undefined {
  const block = new RegExp(`${label}-----([^-]*)-----END`).exec(text)?.[1];
  try {
    return base64urlnopad.decode(toBase64Url((block ?? text).replace(/\\[nr]|[\s"']/g, "")));
  } catch {
    return undefined;
  }
}

function der(tag: number, content: number[]): number[] {
  const { length } = content;
  const size = length < 0x80 ? [length] : length < 0x100 ? [0x81, length] : [0x82, length >> 8, length & 0xff];
  return [tag, ...size, ...content];
}

/** Web Crypto reads no SEC1, but PKCS#8 is only a wrapper around it. */
function wrapSec1(sec1: Iterable<number>): Uint8Array {
  return Uint8Array.from(der(SEQUENCE, [...PKCS8_HEAD, ...der(OCTET_STRING, [...sec1])]));
}

/** Libraries that print a big integer drop its leading zeros, or add one for the sign. */
function padded(number: Uint8Array): number[] {
  const digits = number.length > SCALAR_BYTES && number[0] === 0 ? number.subarray(1) : number;
  return [...new Uint8Array(Math.max(0, SCALAR_BYTES - digits.length)), ...digits];
}

async function pointOf(key: CryptoKey): Promise<{ point: string; d: string }> {
  const { x = "", y = "", d = "" } = (await crypto.subtle.exportKey("jwk", key)) as JsonWebKey;
  return { point: joinPoint(base64urlnopad.decode(x), base64urlnopad.decode(y)), d };
}

function joinPoint(x: Uint8Array, y: Uint8Array): string {
  return base64urlnopad.encode(Uint8Array.from([4, ...padded(x), ...padded(y)]));
}

async function readPrivateKey(text: string, canBeChecked: boolean): Promise<VapidKeys> {
  if (text.includes("ENCRYPTED"))
    throw refused("privateKey", "has a passphrase. Remove it with: openssl pkey -in KEY.pem -out plain.pem");
  const bytes = decode(text, "PRIVATE KEY");
  if (bytes?.length === POINT_BYTES || (text.includes("PUBLIC KEY") && !text.includes("PRIVATE KEY")))
    throw refused("privateKey", "is a public key. Give the private half");
  // Any short text is some scalar. More than one byte short is likelier a cut-off paste than a real key.
  if (!bytes || bytes.length < SCALAR_BYTES - (canBeChecked ? 4 : 1)) throw unreadable();

  const candidates =
    bytes.length <= SCALAR_BYTES + 1 ? [wrapSec1([...SEC1_HEAD, ...padded(bytes)])] : [bytes, wrapSec1(bytes)];
  const key = Promise.any(candidates.map((pkcs8) => crypto.subtle.importKey("pkcs8", pkcs8, P256, true, ["sign"])));
  const { point, d } = await key.then(pointOf).catch(() => {
    throw unreadable();
  });
  return { publicKey: point, privateKey: d };
}

async function readPublicKey(text: string): Promise<string> {
  const bytes = decode(text, "PUBLIC KEY") ?? new Uint8Array();
  try {
    const key = await crypto.subtle.importKey(bytes[0] === SEQUENCE ? "spki" : "raw", bytes, P256, true, ["verify"]);
    return (await pointOf(key)).point;
  } catch {
    throw refused("publicKey", "must be a P-256 public key: 65 bytes in base64url, or SPKI as PEM or DER");
  }
}

/** The private key's text, and the public key that came with it: in a JWK, or in the JSON that web-push prints. */
function unpack(given: VapidKeyInput["privateKey"]): [secret: string, publicKey?: string] {
  if (typeof given === "string" && !given.trimStart().startsWith("{")) return [given];
  let fields: Record<string, unknown>;
  try {
    fields = typeof given === "string" ? JSON.parse(given.trim()) : given;
  } catch {
    throw unreadable();
  }
  const { crv, d, x, y, privateKey, publicKey } = fields;
  if (typeof privateKey === "string") return [privateKey, typeof publicKey === "string" ? publicKey : undefined];
  if (crv !== "P-256") throw unreadable();
  if (typeof d !== "string") throw refused("privateKey", "is a public key: the JWK has no d. Give the private half");
  const [left, right] = [x, y].map((part) => (typeof part === "string" ? decode(part, "PUBLIC KEY") : undefined));
  return [d, left && right && joinPoint(left, right)];
}

/** Reads a pair in any form that push libraries store one in. The public half is derived, and any that is given must match. */
export async function readVapidKeys({ privateKey, publicKey }: VapidKeyInput): Promise<VapidKeys> {
  const [secret, enclosed] = unpack(privateKey);
  const claims = [publicKey, enclosed].filter((claim) => claim !== undefined);
  const keys = await readPrivateKey(secret, claims.length > 0);
  for (const claim of claims) {
    if ((await readPublicKey(claim)) !== keys.publicKey)
      throw refused("publicKey", "is not the other half of this private key. Check that both are from one pair");
  }
  return keys;
}
