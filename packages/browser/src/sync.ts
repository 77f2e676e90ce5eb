import type { Registration, SubscriptionInput, VapidPublicKey } from "@shirase/contract/subscriptions";
import { claim, findEarlierSubscription } from "./adoption.ts";
import { request } from "./api.ts";
import type { Device } from "./device.ts";
import { isPermitted } from "./environment.ts";
import { ShiraseError } from "./error.ts";
import { keyOf, postSubscription } from "./push-subscription.ts";
import { findWorker, type Site, startWorker } from "./worker-registration.ts";

const DAY = 86_400_000;

export async function currentSubscription(site: Site): Promise<PushSubscription | null | undefined> {
  return (await findWorker(site))?.pushManager.getSubscription();
}

/** The subscription that the push service has to make before a sync can finish. */
export interface Renewal {
  manager: PushManager;
  publicKey: string;
  /** An earlier provider's subscription, to end once the new one has replaced it. */
  replaced?: PushSubscription | false;
  /** How many were made already in this sync. */
  made: number;
}

/** A zone or language that the server does not know, such as Etc/Unknown, must not cost the subscription. */
function register(device: Device, subscription: PushSubscription, place: SubscriptionInput): Promise<Registration> {
  return postSubscription(device, subscription, { ...place, ...device.pending }).catch((error: ShiraseError) => {
    const field = error.issues?.[0]?.path as keyof SubscriptionInput;
    if (!place[field]) throw error;
    return register(device, subscription, { ...place, [field]: undefined });
  });
}

/**
 * Brings browser and server in line with `device`, and notes the result in it. It never prompts, and never waits for
 * the push service: it returns what it needs of that, and is called again with it afterwards.
 */
export async function sync(site: Site, device: Device, renewal?: Renewal): Promise<Renewal | undefined> {
  if (!isPermitted() || device.wanted === false) return;
  const earlier = !renewal && !device.registration && (await findEarlierSubscription(device));
  if (!device.wanted && !earlier) return;

  const place = {
    timezone: Intl.DateTimeFormat().resolvedOptions().timeZone,
    locale: device.locale ?? null,
    browserLocale: navigator.language,
  };
  const subscription = await currentSubscription(site);
  const summary = (): string => JSON.stringify([subscription?.endpoint, site.key, place, device.pending]);
  if (!renewal && device.synced === summary() && Math.abs(Date.now() - (device.syncedAt ?? 0)) < DAY) return;

  const [manager, { publicKey }] = await Promise.all([
    startWorker(site),
    renewal ?? request<VapidPublicKey>(site, "GET", "vapid-public-key"),
  ]);
  const { optedOut, owned } = earlier ? await claim(device, earlier) : {};
  device.wanted ??= !optedOut;
  if (!device.wanted) return;
  // In this worker's own registration it is either kept or ended below.
  const replaced = renewal?.replaced ?? (earlier && owned && earlier.endpoint !== subscription?.endpoint && earlier);

  const registration =
    subscription && keyOf(subscription) === publicKey && (await register(device, subscription, place));
  if (!registration || registration.inactiveReason === "gone") {
    const made = renewal ? renewal.made + 1 : 0;
    device.synced = undefined;
    await subscription?.unsubscribe();
    if (made > 1) throw new ShiraseError("PUSH_SERVICE_ERROR", "The endpoint is gone.");
    return { manager, publicKey, replaced, made };
  }
  // The app's owner may have unsubscribed the device.
  device.wanted = registration.status === "active";
  device.registration = registration;
  device.pending = {};
  device.synced = summary();
  device.syncedAt = Date.now();
  if (replaced) await replaced.unsubscribe();
}
