import type { Registration, SubscriptionInput } from "@shirase/contract/subscriptions";
import { request } from "./api.ts";
import { type Device, inTurn } from "./device.ts";
import { sleep } from "./sleep.ts";

export function keyOf({ options }: PushSubscription): string {
  return btoa(String.fromCharCode(...new Uint8Array(options.applicationServerKey ?? [])))
    .replaceAll("+", "-")
    .replaceAll("/", "_")
    .replaceAll("=", "");
}

/** It has a lock of its own, so that nothing else waits for the push service. */
export function createSubscription(scope: string, manager: PushManager, publicKey: string): Promise<PushSubscription> {
  // Chromium never settles when it has no route to its push service.
  const timeout = sleep(20_000).then(() => Promise.reject("timed out"));
  return inTurn(`push ${scope}`, () =>
    Promise.race([timeout, manager.subscribe({ userVisibleOnly: true, applicationServerKey: publicKey })]),
  );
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
