import type { VapidKey } from "@shirase/contract/vapid-keys";
import { plural } from "../../format.ts";

/** For a select, by public key. */
export function keyOptions(keys: VapidKey[]): Record<string, string> {
  return Object.fromEntries(
    keys.map(({ publicKey, imported, subscribers }) => [
      publicKey,
      `${publicKey.slice(0, 12)}… (${imported ? "imported" : "made here"}, ${plural(subscribers, "device")})`,
    ]),
  );
}
