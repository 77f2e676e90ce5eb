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

/**
 * Puts this device's id on the row that may have been imported for `earlier`, so that the next registration replaces
 * that row. Says whether the app holds its VAPID key: if not, the site may still be using it for something else.
 */
export async function claim(device: Device, earlier: PushSubscription): Promise<boolean> {
  // Its worker is still the earlier provider's, so its format must stay.
  const post = (fields?: object): Promise<unknown> =>
    postSubscription(device, earlier, { format: undefined, ...fields });
  try {
    await post();
    return true;
  } catch (error) {
    if (hasCode(error, "INVALID_KEYS")) await post({ vapidPublicKey: undefined });
    else if (!hasCode(error, "INVALID_ENDPOINT")) throw error;
    return false;
  }
}
