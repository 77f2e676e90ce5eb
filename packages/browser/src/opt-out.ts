import { request } from "./api.ts";
import type { Device } from "./device.ts";
import { currentSubscription } from "./sync.ts";
import type { Site } from "./worker-registration.ts";

export async function optOut(site: Site, device: Device, failed?: boolean): Promise<void> {
  Object.assign(device, { wanted: false, failed, synced: undefined });
  const subscription = await currentSubscription(site);
  if (!subscription) return;
  const { endpoint, keys } = subscription.toJSON();
  await subscription.unsubscribe();
  // If this is lost, the push service tells the server at the next send.
  await request(site, "DELETE", "subscriptions", { endpoint, auth: keys?.auth }).catch(console.warn);
}
