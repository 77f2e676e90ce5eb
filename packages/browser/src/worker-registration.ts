import { ShiraseError } from "./error.ts";
import { sleep } from "./sleep.ts";
import type { Options } from "./types.ts";

export interface Site extends Options {
  worker: string;
  scope: string;
}

/** One scope holds one worker, so Shirase's takes a scope where no page lives and displaces none of the site's. */
export function locateWorker(options: Options): Site {
  const worker = new URL(options.worker ?? "/shirase-sw.js", location.href).href;
  const scope = new URL(options.ownWorkerScope ?? "shirase-push/", worker).href;
  return { ...options, url: options.url.replace(/\/+$/, ""), worker, scope };
}

export async function findWorker({ scope }: Site): Promise<ServiceWorkerRegistration | undefined> {
  const registration = await navigator.serviceWorker.getRegistration(scope);
  return registration?.scope === scope ? registration : undefined;
}

/** Browsers word a failed registration each in their own way, so look at the file itself. */
async function diagnose({ worker, url }: Site, cause: unknown): Promise<never> {
  const response = await fetch(worker, { cache: "no-store" }).catch(() => undefined);
  const type = response?.headers.get("content-type");
  const fix = `Serve importScripts("${url}/shirase-sw.js"); there as text/javascript.`;
  if (response?.ok === false) throw new ShiraseError("WORKER_MISSING", `${worker} is ${response.status}. ${fix}`);
  if (response && !type?.includes("script"))
    throw new ShiraseError("WORKER_WRONG_TYPE", `${worker} is ${type}. ${fix}`);
  throw new ShiraseError("WORKER_FAILED", `${worker}: ${cause}`);
}

export async function startWorker(site: Site): Promise<PushManager> {
  const { worker, scope } = site;
  if (site.ownWorkerScope === undefined) {
    await navigator.serviceWorker.register(worker, { scope }).catch((cause) => diagnose(site, cause));
  }
  // No event tells of a worker that does not control this page, or that the site has yet to register.
  for (let waited = 0; waited < 20_000; waited += 50) {
    const registration = await findWorker(site);
    if (registration?.active) return registration.pushManager;
    await sleep(50);
  }
  throw new ShiraseError("WORKER_FAILED", `No worker became active at ${scope}`);
}
