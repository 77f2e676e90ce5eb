import type { SubscriptionInput } from "@shirase/contract/subscriptions";
import { hasCode } from "./api.ts";
import { type Device, readDevice } from "./device.ts";
import { postSubscription } from "./push-subscription.ts";

/** A subscription that an earlier provider left on this origin. Another Shirase app's does not count. */
export async function findEarlierSubscription({ key }: Device): Promise<PushSubscription | undefined> {
  for (const { scope, pushManager } of await navigator.serviceWorker.getRegistrations()) {
    const subscription = await pushManager.getSubscription();
    if (subscription && ((await readDevice(scope))?.key ?? key) === key) return subscription;
  }
}

export interface Claim {
  /** Some providers' opt-out leaves the browser's subscription in place. */
  optedOut?: boolean;
  /** The app holds its VAPID key. If not, the site may still be using it for something else. */
  owned?: boolean;
}

/** Puts this device's id on the row that may have been imported for `earlier`, so that the next one replaces it. */
export async function claim(device: Device, earlier: PushSubscription, fields?: SubscriptionInput): Promise<Claim> {
  try {
    // Its worker is still the earlier provider's, so its format must stay.
    const { inactiveReason } = await postSubscription(device, earlier, { format: undefined, ...fields });
    return { optedOut: inactiveReason === "unsubscribed", owned: !fields };
  } catch (error) {
    if (hasCode(error, "INVALID_KEYS") && !fields) return claim(device, earlier, { vapidPublicKey: undefined });
    if (hasCode(error, "INVALID_ENDPOINT")) return {};
    throw error;
  }
}
