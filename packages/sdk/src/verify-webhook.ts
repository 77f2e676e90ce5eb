import { ShiraseError } from "./error.ts";
import type { WebhookMessage } from "./shapes.ts";

export interface WebhookEvent {
  /** The same on every attempt, so it tells a repeat. */
  id: string;
  type: WebhookMessage["type"];
  /** When it happened. */
  timestamp: string;
  data: Record<string, unknown>;
}

export interface ReceivedWebhook {
  /** As it arrived, before any JSON parser. */
  body: string | Uint8Array;
  /** The Fetch API's, or Node's. */
  headers: { get(name: string): string | null } | Record<string, string | string[] | undefined>;
  /** `whsec_…`, shown when the webhook was made. */
  secret: string | undefined;
}

/** Seconds between signing and now, either way. It bounds how long a captured request can be replayed. */
const TOLERANCE = 300;
const SIGNATURE = /^v1,([A-Za-z\d+/]{43}=)$/;

const fromBase64 = (text: string) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));

function header(headers: ReceivedWebhook["headers"], name: string): string {
  const value =
    typeof headers.get === "function"
      ? headers.get(name)
      : Object.entries(headers).find(([given]) => given.toLowerCase() === name)?.[1];
  if (!value) throw new ShiraseError("INVALID_SIGNATURE", `The request has no ${name} header.`);
  return [value].flat().join(" ");
}

async function importSecret(secret = "") {
  try {
    const bytes = fromBase64(secret.trim().replace(/^whsec_/, ""));
    return await crypto.subtle.importKey("raw", bytes, { name: "HMAC", hash: "SHA-256" }, false, ["verify"]);
  } catch {
    throw new ShiraseError("INVALID_CONFIG", "secret must be the webhook's secret, which begins with whsec_.");
  }
}

/** Checks a request's Standard Webhooks signature and age, and gives its event. */
export async function verifyWebhook({ body, headers, secret }: ReceivedWebhook): Promise<WebhookEvent> {
  if (typeof body !== "string" && !ArrayBuffer.isView(body)) {
    throw new ShiraseError("INVALID_CONFIG", "body must be the request's own text or bytes, before any JSON parser.");
  }
  const key = await importSecret(secret);
  const id = header(headers, "webhook-id");
  const signedAt = header(headers, "webhook-timestamp");
  if (!(Math.abs(Date.now() / 1000 - Number(signedAt)) <= TOLERANCE)) {
    throw new ShiraseError(
      "INVALID_SIGNATURE",
      "The request was not signed within five minutes of this machine's time.",
    );
  }

  const text = typeof body === "string" ? body : new TextDecoder().decode(body);
  const signed = new TextEncoder().encode(`${id}.${signedAt}.${text}`);
  for (const entry of header(headers, "webhook-signature").split(" ")) {
    const [, signature] = SIGNATURE.exec(entry) ?? [];
    if (signature && (await crypto.subtle.verify("HMAC", key, fromBase64(signature), signed))) {
      return { ...JSON.parse(text), id };
    }
  }
  throw new ShiraseError(
    "INVALID_SIGNATURE",
    "The signature does not match. Check the secret, and that the body is unchanged.",
  );
}
