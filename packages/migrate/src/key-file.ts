export const LARGEST_KEY_FILE = 4096;

/** A key file as `PUT /vapid-key` takes it: its text or, if it is binary DER, its base64. */
export function keyFileText(bytes: Uint8Array): string {
  if (bytes.length > LARGEST_KEY_FILE) throw new Error("The file is too large to be a key.");
  // DER has the tag of an integer within its first bytes, and that is a control character.
  return bytes.subarray(0, 5).includes(2) ? btoa(String.fromCharCode(...bytes)) : new TextDecoder().decode(bytes);
}
