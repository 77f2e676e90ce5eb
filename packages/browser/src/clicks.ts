import { announceRead, sendReceipt, takeReceipt } from "./receipts.ts";
import type { Site } from "./worker-registration.ts";

/** The page's part in a click on a push. */
export function followClicks({ url, scope }: Site): void {
  // Safari opens a declarative push's URL without running the worker.
  const [address, receipt] = takeReceipt(location.href);
  if (receipt) {
    history.replaceState(history.state, "", address);
    sendReceipt(url, receipt, "clicked").then(() => announceRead(scope), console.warn);
  }

  navigator.serviceWorker?.addEventListener("message", answerWorker, true);
}

/** The other side is `worker/tabs.ts`. */
function answerWorker(event: MessageEvent): void {
  const wanted: string | undefined = event.data?.shiraseUrl;
  if (!wanted) return;
  // The site's own listeners expect only its own worker's messages.
  event.stopImmediatePropagation();
  const [port] = event.ports;
  if (port) port.postMessage(location.href);
  else if (location.href !== wanted) location.assign(wanted);
}
