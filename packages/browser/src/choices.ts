import type { Device } from "./device.ts";
import type { Preferences, Status } from "./types.ts";

/** As the server does it: categories that are left out are kept. */
export function changePreferences(old?: Preferences, change?: Preferences): Preferences {
  const merged = { ...old, ...change };
  if (change?.categories) merged.categories = { ...old?.categories, ...change.categories };
  return merged;
}

/** What the person has chosen on this device, whether or not the server has it yet. */
export function choicesOf(device?: Device): Pick<Status, "topics" | "preferences"> {
  const { pending, registration } = device ?? {};
  return {
    topics: pending?.topics ?? registration?.topics ?? [],
    preferences: changePreferences(registration?.preferences, pending?.preferences),
  };
}

/** The server hands nothing down from a subscription that was turned off, so a device that comes back says it again. */
export function optIn(device: Device, userToken?: string): void {
  if (device.wanted === false && device.registration) {
    device.pending = { ...(userToken && { userToken }), ...device.pending, ...choicesOf(device) };
  }
  if (!device.wanted) device.synced = undefined;
  device.wanted = true;
  device.failed = false;
  device.pending.resync = false;
}
