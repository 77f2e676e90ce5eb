import { base32nopad } from "@scure/base";

/** The prefix, the time and 64 random bits, so that ids sort by age. */
export function newId(prefix: string, now: number): string {
  const random = base32nopad.encode(crypto.getRandomValues(new Uint8Array(8))).toLowerCase();
  return idPrefix(prefix, now) + random;
}

/** Stands for an id's random part where the same request must come to the same id. */
export async function idSuffixOf(request: unknown): Promise<string> {
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(JSON.stringify(request)));
  return base32nopad.encode(new Uint8Array(digest, 0, 8)).toLowerCase();
}

/** An id without its random part, for ids that SQL completes. */
export function idPrefix(prefix: string, now: number): string {
  return `${prefix}_${Math.floor(now).toString(36).padStart(9, "0")}`;
}

/** The number in an id such as `sub_17`. Anything else gives 0, which no row has. */
export function serialOf(prefix: string, id: string): number {
  const serial = id.slice(prefix.length + 1);
  return id.startsWith(`${prefix}_`) && /^[1-9]\d{0,14}$/.test(serial) ? Number(serial) : 0;
}
