import type { VapidPublicKey } from "@shirase/contract/subscriptions";
import { request } from "./api.ts";
import { readDevice } from "./device.ts";
import { keyOf } from "./push-subscription.ts";
import { currentSubscription } from "./sync.ts";
import type { Site } from "./worker-registration.ts";

/** A visit begins with a reload or from outside the site. Its further pages cost no request. */
function beginsVisit(): boolean {
  const [navigation] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  return navigation?.type === "reload" || !`${document.referrer}/`.startsWith(`${location.origin}/`);
}

/** Whether the app has left the VAPID key that this device is subscribed under. Only the server can tell. */
export async function hasKeyChanged(site: Site): Promise<boolean> {
  const { wanted, syncedAt = 0 } = (await readDevice(site.scope)) ?? {};
  // A sync on this page has just compared the keys.
  const subscription =
    wanted && syncedAt < performance.timeOrigin && beginsVisit() && (await currentSubscription(site));
  if (!subscription) return false;
  return keyOf(subscription) !== (await request<VapidPublicKey>(site, "GET", "vapid-public-key")).publicKey;
}
