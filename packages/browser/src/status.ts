import type { VapidPublicKey } from "@shirase/contract/subscriptions";
import { request } from "./api.ts";
import { choicesOf } from "./choices.ts";
import { type Device, readDevice } from "./device.ts";
import { checkNotBlocked, environmentProblem, isPermitted } from "./environment.ts";
import { ShiraseError } from "./error.ts";
import { currentSubscription } from "./sync.ts";
import type { Problem, Status } from "./types.ts";
import { type Site, startWorker } from "./worker-registration.ts";

/** Rejects with whatever would make a subscription fail, so that nobody is prompted in vain. */
export type Preflight = () => Promise<void>;

/** A pass is remembered: Safari allows a prompt only in the first seconds after the click. */
export function createPreflight(site: Site): Preflight {
  let passed = false;
  return async () => {
    const problem = environmentProblem();
    if (problem) throw problem;
    checkNotBlocked();
    if (passed) return;
    const [, { acceptsSubscribers }, device] = await Promise.all([
      startWorker(site),
      request<VapidPublicKey>(site, "GET", "vapid-public-key"),
      readDevice(site.scope),
    ]);
    // A device that already counts toward the limit can still renew its endpoint.
    if (!acceptsSubscribers && !(device?.wanted && device.registration)) {
      throw new ShiraseError("PLAN_LIMIT_EXCEEDED", "The app is at its plan's subscriber limit.");
    }
    passed = true;
  };
}

export async function isLive(site: Site, device?: Device): Promise<boolean> {
  return !!(device?.wanted && device.synced && isPermitted() && (await currentSubscription(site)));
}

export async function readStatus(site: Site, preflight: Preflight): Promise<Status> {
  let device: Device | undefined;
  let state: Status["state"] = "subscribed";
  let problem: Problem | null = null;
  try {
    device = await readDevice(site.scope);
    if (!(await isLive(site, device))) {
      state = "unsubscribed";
      await preflight();
    }
  } catch (error) {
    state = "unavailable";
    problem = { code: error instanceof ShiraseError ? error.code : "UNSUPPORTED", message: (error as Error).message };
  }
  const active = state === "subscribed" ? device?.registration : undefined;
  return {
    state,
    problem,
    subscriptionId: active?.id ?? null,
    userId: active?.userId ?? null,
    ...choicesOf(device),
  };
}
