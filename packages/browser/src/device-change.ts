import { hasCode } from "./api.ts";
import { type Device, inTurn, readDevice, saveDevice } from "./device.ts";
import type { ShiraseError } from "./error.ts";
import type { Session } from "./session.ts";
import { sync } from "./sync.ts";
import type { Site } from "./worker-registration.ts";

export type Change = (device: Device) => unknown;

/** Sends what is pending. What the server refuses is dropped, or it would spoil every later sync. */
async function send(site: Site, device: Device, session?: Session): Promise<void> {
  try {
    await sync(site, device);
  } catch (error) {
    const { pending } = device;
    if (hasCode(error, "INVALID_USER_TOKEN") && pending.userToken) {
      // Whoever this is, it is not the earlier user: with no valid token the device belongs to nobody.
      pending.userToken = (await session?.renew().catch(console.warn)) ?? null;
      const renewed = pending.userToken;
      await send(site, device);
      if (renewed) return;
    }
    for (const { path } of (error as ShiraseError).issues ?? []) {
      for (const field of ["topics", "preferences"] as const) if (path.startsWith(field)) delete pending[field];
    }
    throw error;
  }
}

/** Applies a change to the stored device and syncs it. Without a connection it is sent on a later visit. */
export function changeDevice(site: Site, change: Change, session?: Session): Promise<void> {
  const { scope, url, key } = site;
  return inTurn(scope, async () => {
    const device: Device = { deviceId: crypto.randomUUID(), pending: {}, ...(await readDevice(scope)), url, key };
    await change(device);
    // The page may be gone before the server answers.
    await saveDevice(scope, device);
    await send(site, device, session).finally(() => saveDevice(scope, device));
  });
}
