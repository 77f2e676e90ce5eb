import { ShiraseError } from "./error.ts";

export interface UserTokenOptions {
  /** The app's identity secret. It must stay on your server. */
  identitySecret: string | undefined;
  /** Seconds. Default: an hour. */
  expiresIn?: number;
}

const utf8 = (text: string) => new TextEncoder().encode(text);
const base64url = (bytes: Uint8Array): string =>
  btoa(String.fromCharCode(...bytes))
    .replaceAll("+", "-")
    .replaceAll("/", "_")
    .replaceAll("=", "");

/** The HS256 JWT with which a page or an app proves who its user is. */
export async function signUserToken(
  userId: string,
  { identitySecret, expiresIn = 3600 }: UserTokenOptions,
): Promise<string> {
  const secret = identitySecret?.trim();
  if (!secret) throw new ShiraseError("INVALID_CONFIG", "There is no identitySecret. Copy it from the app's settings.");
  if (typeof userId !== "string" || userId === "") {
    throw new ShiraseError("INVALID_INPUT", "The user's id must be a string that is not empty.");
  }
  if (!(Number.isFinite(expiresIn) && expiresIn > 0)) {
    throw new ShiraseError("INVALID_INPUT", "expiresIn must be a number of seconds above 0.");
  }

  const claims = { sub: userId, exp: Math.floor(Date.now() / 1000 + expiresIn) };
  const signed = [{ alg: "HS256", typ: "JWT" }, claims].map((part) => base64url(utf8(JSON.stringify(part)))).join(".");
  const key = await crypto.subtle.importKey("raw", utf8(secret), { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  return `${signed}.${base64url(new Uint8Array(await crypto.subtle.sign("HMAC", key, utf8(signed))))}`;
}
