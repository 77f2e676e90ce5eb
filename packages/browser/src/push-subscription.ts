import type { Registration, SubscriptionInput } from "@shirase/contract/subscriptions";
import { request } from "./api.ts";
import type { Device } from "./device.ts";

export function keyOf({ options }: PushSubscription): string {
  return btoa(String.fromCharCode(...new Uint8Array(options.applicationServerKey ?? [])))
    .replaceAll("+", "-")
    .replaceAll("/", "_")
    .replaceAll("=", "");
}

export function createSubscription(manager: PushManager, publicKey: string): Promise<PushSubscription> {
  return manager.subscribe({ userVisibleOnly: true, applicationServerKey: publicKey });
}

/** Under a known `deviceId`, a new endpoint replaces the old one and inherits its user, tags and choices. */
export function postSubscription(
  device: Device,
  subscription: PushSubscription,
  fields: SubscriptionInput,
): Promise<Registration> {
  return request(device, "POST", "subscriptions", {
    ...subscription.toJSON(),
    deviceId: device.deviceId,
    vapidPublicKey: keyOf(subscription),
    format: "declarative",
    resync: true,
    ...fields,
  });
}
