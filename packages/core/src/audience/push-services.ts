import type { PushService } from "@shirase/contract/subscriptions";
import type { Settings } from "../platform/settings.ts";

/** A host that begins with a dot stands for its subdomains. */
const KNOWN_HOSTS: [host: string, service: PushService][] = [
  ["fcm.googleapis.com", "fcm"],
  ["android.googleapis.com", "fcm"],
  ["jmt17.google.com", "fcm"],
  ["updates.push.services.mozilla.com", "mozilla"],
  [".push.apple.com", "apple"],
  [".notify.windows.com", "wns"],
];

/** Undefined for any address that is not a push service's: an endpoint is a URL that a stranger makes us POST to. */
export function pushServiceOf({ extraPushOrigins }: Settings, endpoint: string): PushService | undefined {
  const url = URL.parse(endpoint);
  if (!url || url.username || url.password || !/^https?:$/.test(url.protocol)) return undefined;
  if (extraPushOrigins.includes(url.origin)) return "other";
  if (url.protocol !== "https:" || url.port) return undefined;
  return KNOWN_HOSTS.find(([host]) =>
    host.startsWith(".") ? url.hostname.endsWith(host) : url.hostname === host,
  )?.[1];
}
