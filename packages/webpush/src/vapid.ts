import { decodeKey, toBase64Url } from "./base64url.ts";
import { WebPushError } from "./error.ts";
import { POINT_BYTES } from "./subscription-keys.ts";

/** Both in base64url: the 65-byte public point and the 32-byte private scalar. */
export interface VapidKeys {
  publicKey: string;
  privateKey: string;
}

export interface VapidClaims {
  keys: VapidKeys;
  /** The push service's origin, or any endpoint on it. */
  audience: string;
  /** A `mailto:` or `https:` address at which the push service can reach the sender. */
  subject: string;
  /** Unix seconds. Push services refuse a time more than 24 hours ahead. */
  expiresAt: number;
}

const ECDSA_P256 = { name: "ECDSA", namedCurve: "P-256" };
const SCALAR_BYTES = 32;
const PRIVATE_DOMAIN = /(^|\.)(localhost|local|internal|invalid)$/i;

export async function generateVapidKeys(): Promise<VapidKeys> {
  const pair = (await crypto.subtle.generateKey(ECDSA_P256, true, ["sign"])) as CryptoKeyPair;
  const point = (await crypto.subtle.exportKey("raw", pair.publicKey)) as ArrayBuffer;
  const { d } = (await crypto.subtle.exportKey("jwk", pair.privateKey)) as { d: string };
  return { publicKey: toBase64Url(new Uint8Array(point)), privateKey: d };
}

/** The whole value of the `Authorization` header (RFC 8292 section 3). */
export async function vapidAuthorization({ keys, audience, subject, expiresAt }: VapidClaims): Promise<string> {
  const problem = vapidSubjectProblem(subject);
  if (problem) throw new WebPushError("subject", `subject ${problem}`);
  if (!/^https?:/.test(audience) || !URL.canParse(audience))
    throw new WebPushError("audience", "audience must be the push service's URL");
  if (!Number.isFinite(expiresAt)) throw new WebPushError("expiresAt", "expiresAt must be a time in Unix seconds");

  const point = decodeKey("publicKey", keys.publicKey, POINT_BYTES);
  const key = await importSigningKey(point, decodeKey("privateKey", keys.privateKey, SCALAR_BYTES));
  const claims = { aud: new URL(audience).origin, exp: Math.floor(expiresAt), sub: subject };
  const input = `${encodeJson({ typ: "JWT", alg: "ES256" })}.${encodeJson(claims)}`;
  // Web Crypto's signature is already the r‖s that JWS wants, not DER.
  const signature = await crypto.subtle.sign({ name: "ECDSA", hash: "SHA-256" }, key, new TextEncoder().encode(input));
  return `vapid t=${input}.${toBase64Url(new Uint8Array(signature))}, k=${toBase64Url(point)}`;
}

/**
 * Why Apple would answer 403 to this subject, as the rest of a sentence that begins with the setting's name.
 * The other services accept anything, so without this check only Safari's users would miss their notifications.
 */
export function vapidSubjectProblem(subject: string): string | undefined {
  if (/[\s<>]/.test(subject)) return "must not contain spaces or angle brackets: write mailto:you@example.com";
  const domain = subjectDomain(subject);
  if (!domain) return "must be a mailto: or https: address, such as mailto:you@example.com";
  if (PRIVATE_DOMAIN.test(domain) || !/^([^.]+\.)+\p{L}[^.]+$/u.test(domain)) {
    return `must name a public domain, since Apple's push service refuses ${domain}`;
  }
  return undefined;
}

function subjectDomain(subject: string): string | undefined {
  if (subject.startsWith("https://")) return URL.canParse(subject) ? new URL(subject).hostname : undefined;
  return /^mailto:[^@:/]+@([^@]+)$/.exec(subject)?.[1];
}

async function importSigningKey(point: Uint8Array, scalar: Uint8Array): Promise<CryptoKey> {
  const x = toBase64Url(point.subarray(1, 1 + SCALAR_BYTES));
  const y = toBase64Url(point.subarray(1 + SCALAR_BYTES));
  const jwk = { kty: "EC", crv: "P-256", x, y, d: toBase64Url(scalar) };
  try {
    return await crypto.subtle.importKey("jwk", jwk, ECDSA_P256, false, ["sign"]);
  } catch {
    throw new WebPushError("keys", "publicKey and privateKey are not the two halves of one P-256 key pair");
  }
}

function encodeJson(value: object): string {
  return toBase64Url(new TextEncoder().encode(JSON.stringify(value)));
}
