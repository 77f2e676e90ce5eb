import { openNews } from "./news.ts";
import { sleep } from "./sleep.ts";

const PARAMETER = "shirase_receipt=";

/** Splits off the receipt that rides in a push's URL for Safari. `searchParams` would re-encode the rest. */
export function takeReceipt(href: string): [url: string, receipt?: string] {
  const url = new URL(href, location.origin);
  const parts = url.search.slice(1).split("&");
  const found = parts.findLast((part) => part.startsWith(PARAMETER));
  if (found) url.search = parts.filter((part) => !part.startsWith(PARAMETER)).join("&");
  return [url.href, found?.slice(PARAMETER.length)];
}

export function sendReceipt(
  url: string,
  receipt: string | undefined,
  event: string,
  action?: string,
): Promise<Response> {
  // A body of plain text needs no preflight.
  return fetch(`${url}/api/v1/receipts`, {
    method: "POST",
    body: JSON.stringify({ receipt, event, action }),
    signal: AbortSignal.timeout(10_000),
    keepalive: true,
  });
}

/** The server marks a clicked entry read from a queue, some seconds later, so inboxes look more than once. */
export async function announceRead(scope: string): Promise<void> {
  for (const delay of [1500, 3000, 9000]) {
    await sleep(delay);
    openNews(scope).postMessage("inbox");
  }
}
