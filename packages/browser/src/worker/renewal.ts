import type { VapidPublicKey } from "@shirase/contract/subscriptions";
import { request } from "../api.ts";
import { inTurn, readDevice } from "../device.ts";
import { createSubscription, postSubscription } from "../push-subscription.ts";

declare const self: ServiceWorkerGlobalScope;

/** Firefox's event names neither the old subscription nor a new one, so this works from what the page stored. */
export async function renewSubscription(): Promise<void> {
  const { scope, pushManager } = self.registration;
  const app = await readDevice(scope);
  if (!app?.wanted) return;
  const { publicKey } = await request<VapidPublicKey>(app, "GET", "vapid-public-key");
  const subscription =
    (await pushManager.getSubscription()) ?? (await createSubscription(scope, pushManager, publicKey));
  await inTurn(scope, async () => {
    const device = await readDevice(scope);
    if (!device?.wanted) return;
    // While a change of user is waiting for a page to send it, the earlier user must not inherit the new endpoint.
    await postSubscription(device, subscription, "userToken" in device.pending ? { userToken: null } : {});
  });
}
