import { fieldError } from "@shirase/contract/errors";
import type { Unsubscribe } from "@shirase/contract/subscriptions";
import { normalizeSubscriptionKeys, WebPushError } from "@shirase/webpush";
import type { Core } from "../platform/core.ts";
import { pushServiceOf } from "./push-services.ts";
import type { SubscriptionRow } from "./schema.ts";

/** Where a device's pushes go, and the keys that they are encrypted to. */
export type Address = Pick<SubscriptionRow, "channel" | "service" | "endpoint" | "p256dh" | "auth">;

export function required(value: string | undefined, path: string): string {
  if (value === undefined) throw fieldError("MISSING_FIELDS", path, "is required");
  return value;
}

/** The value of the `endpoint` column that the input names. */
export function endpointOf({ endpoint, expoToken }: Unsubscribe): string {
  if (endpoint !== undefined && expoToken !== undefined)
    throw fieldError("INVALID_INPUT", "expoToken", "cannot be used with endpoint");
  return expoToken ?? required(endpoint, "endpoint");
}

export async function readAddress(core: Core, input: Unsubscribe): Promise<Address> {
  const endpoint = endpointOf(input);
  if (input.expoToken) return { channel: "expo", service: "expo", endpoint, p256dh: null, auth: null };

  const within = input.keys ? "keys." : "";
  const p256dh = required(input.p256dh ?? input.keys?.p256dh, `${within}p256dh`);
  const auth = required(input.auth ?? input.keys?.auth, `${within}auth`);
  const service = pushServiceOf(core.settings, endpoint);
  if (!service) {
    const advice =
      "must be an https URL at a known push service (Google, Mozilla, Apple or Microsoft) or in EXTRA_PUSH_ORIGINS";
    throw fieldError("INVALID_ENDPOINT", "endpoint", advice);
  }
  try {
    return { channel: "webpush", service, endpoint, ...(await normalizeSubscriptionKeys({ p256dh, auth })) };
  } catch (error) {
    throw error instanceof WebPushError ? fieldError("INVALID_KEYS", within + error.field, error.message) : error;
  }
}
