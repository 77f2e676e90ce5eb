import { hasCode } from "./api.ts";
import { type Device, inTurn, readDevice, saveDevice } from "./device.ts";
import { environmentProblem } from "./environment.ts";
import { ShiraseError } from "./error.ts";
import type { Page } from "./page.ts";
import { createSubscription } from "./push-subscription.ts";
import type { Session } from "./session.ts";
import { sleep } from "./sleep.ts";
import { type Renewal, sync } from "./sync.ts";
import type { Site } from "./worker-registration.ts";

export type Change = (device: Device) => unknown;

/** Sends what is pending. What the server refuses is dropped, or it would spoil every later sync. */
async function send(site: Site, device: Device, renewal?: Renewal, session?: Session): Promise<Renewal | undefined> {
  try {
    return await sync(site, device, renewal);
  } catch (error) {
    const { pending } = device;
    if (hasCode(error, "INVALID_USER_TOKEN") && pending.userToken) {
      // Whoever this is, it is not the earlier user: with no valid token the device belongs to nobody.
      pending.userToken = (await session?.renew().catch(console.warn)) ?? null;
      const renewed = pending.userToken;
      const needed = await send(site, device, renewal);
      if (renewed) return needed;
    }
    for (const { path } of (error as ShiraseError).issues ?? []) {
      for (const field of ["topics", "preferences", "attributes"] as const)
        if (path.startsWith(field)) delete pending[field];
    }
    throw error;
  }
}

/**
 * Applies a change to the stored device and syncs it. Without a connection it is sent later. If the push service has
 * to make a subscription, that is awaited for `patience` milliseconds, and then goes on in the background.
 */
export type Update = (change?: Change, patience?: number) => Promise<void>;

export function createUpdate(site: Site, page: Pick<Page, "session">, onChange: () => void): Update {
  const { scope, url, key } = site;

  return async function update(change, patience = 0, renewal?: Renewal): Promise<void> {
    if (environmentProblem()) return;
    const needed = await inTurn(scope, async () => {
      const device: Device = { deviceId: crypto.randomUUID(), pending: {}, ...(await readDevice(scope)), url, key };
      await change?.(device);
      // The page may be gone before the server answers.
      await saveDevice(scope, device);
      return send(site, device, renewal, page.session).finally(() => saveDevice(scope, device));
    }).finally(onChange);
    if (!needed) return;

    const subscribing = createSubscription(scope, needed.manager, needed.publicKey).catch((cause) => {
      throw new ShiraseError("PUSH_SERVICE_ERROR", `The browser could not reach its push service: ${cause}`);
    });
    const finishing = subscribing.then(() => update(undefined, patience, needed));
    finishing.catch(console.warn);
    if (patience && (await Promise.race([subscribing, sleep(patience)]))) await finishing;
  };
}
