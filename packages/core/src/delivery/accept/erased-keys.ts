import { sha256 } from "../../platform/secrets.ts";

/** No header can hold it, so no caller's key begins with it. */
const MARK = "\n";

/** What an erasure leaves of an idempotency key: enough that a repeated request still sends nothing. */
export async function erasedKey(key: string): Promise<string> {
  return MARK + (await sha256(key));
}

export function isErasedKey(key: string): boolean {
  return key.startsWith(MARK);
}
