import { WebPushError } from "./error.ts";

export type Bytes = Uint8Array<ArrayBuffer>;

export function toBase64Url(bytes: Uint8Array): string {
  return btoa(String.fromCharCode(...bytes))
    .replaceAll("+", "-")
    .replaceAll("/", "_")
    .replaceAll("=", "");
}

/** Reads either alphabet, padded or not. */
function fromBase64(text: string): Bytes {
  const binary = atob(text.replaceAll("-", "+").replaceAll("_", "/"));
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
  return bytes;
}

/** The errors never quote the value, which may be a secret. */
export function decodeKey(field: string, text: string, length: number): Bytes {
  let bytes: Bytes;
  try {
    bytes = fromBase64(text);
  } catch {
    throw new WebPushError(field, `${field} is not base64 or base64url`);
  }
  if (bytes.length !== length) {
    throw new WebPushError(field, `${field} must be ${length} bytes once decoded, but is ${bytes.length}`);
  }
  return bytes;
}
