import type { Registration, SubscriptionInput, VapidPublicKey } from "@shirase/contract/subscriptions";
import { claim, findEarlierSubscription } from "./adoption.ts";
import { request } from "./api.ts";
import type { Device } from "./device.ts";
import { isPermitted } from "./environment.ts";
import { ShiraseError } from "./error.ts";
import { createSubscription, keyOf, postSubscription } from "./push-subscription.ts";
import { findWorker, type Site, startWorker } from "./worker-registration.ts";

const DAY = 86_400_000;

export async function currentSubscription(site: Site): Promise<PushSubscription | null | undefined> {
  return (await findWorker(site))?.pushManager.getSubscription();
}

/** Chromium never settles this when it has no route to its push service. */
function subscribeInTime(manager: PushManager, publicKey: string): Promise<PushSubscription> {
  return new Promise((resolve, reject) => {
    const fail = (cause: unknown): void =>
      reject(new ShiraseError("PUSH_SERVICE_ERROR", `The browser could not reach its push service: ${cause}`));
    setTimeout(fail, 20_000, "timed out");
    createSubscription(manager, publicKey).then(resolve, fail);
  });
}

/** A zone or language that the server does not know, such as Etc/Unknown, must not cost the subscription. */
function register(device: Device, subscription: PushSubscription, place: SubscriptionInput): Promise<Registration> {
  return postSubscription(device, subscription, { ...place, ...device.pending }).catch((error: ShiraseError) => {
    const field = error.issues?.[0]?.path as keyof SubscriptionInput;
    if (!place[field]) throw error;
    return register(device, subscription, { ...place, [field]: undefined });
  });
}

/** Brings browser and server in line with `device`, and notes the result in it. It never prompts. */
export async function sync(site: Site, device: Device): Promise<void> {
  if (!isPermitted() || device.wanted === false) return;
  const earlier = !device.registration && (await findEarlierSubscription(device));
  if (!device.wanted && !earlier) return;

  const place = {
    timezone: Intl.DateTimeFormat().resolvedOptions().timeZone,
    locale: device.locale ?? navigator.language,
  };
  let subscription = await currentSubscription(site);
  const before = subscription?.endpoint;
  const summary = (): string => JSON.stringify([subscription?.endpoint, site.key, place, device.pending]);
  if (device.synced === summary() && Math.abs(Date.now() - (device.syncedAt ?? 0)) < DAY) return;

  const [manager, { publicKey }] = await Promise.all([
    startWorker(site),
    request<VapidPublicKey>(site, "GET", "vapid-public-key"),
  ]);
  const renew = async (): Promise<PushSubscription> => {
    await subscription?.unsubscribe();
    return subscribeInTime(manager, publicKey);
  };
  const { optedOut, owned } = earlier ? await claim(device, earlier) : {};
  device.wanted ??= !optedOut;
  if (!device.wanted) return;

  if (!subscription || keyOf(subscription) !== publicKey) subscription = await renew();
  let registration = await register(device, subscription, place);
  if (registration.inactiveReason === "gone") {
    subscription = await renew();
    registration = await register(device, subscription, place);
  }
  if (registration.inactiveReason === "gone") throw new ShiraseError("PUSH_SERVICE_ERROR", "The endpoint is gone.");
  // The app's owner may have unsubscribed the device.
  device.wanted = registration.status === "active";
  device.registration = registration;
  device.pending = {};
  device.synced = summary();
  device.syncedAt = Date.now();
  // In this worker's own registration it was either kept or has been replaced already.
  if (earlier && owned && earlier.endpoint !== before) await earlier.unsubscribe();
}
