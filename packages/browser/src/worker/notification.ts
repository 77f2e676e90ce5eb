import type { DeclarativePush } from "@shirase/contract/wire";
import { readDevice } from "../device.ts";
import { openNews } from "../news.ts";

declare const self: ServiceWorkerGlobalScope;

type Shown = Partial<DeclarativePush["notification"]>;

/** A push that was queued before an imported device was upgraded still has its earlier provider's shape. */
type Push = Partial<DeclarativePush> & Shown & { alert?: string; url?: string; custom?: { u?: string } };

/** Kept on the notification for its click. */
type Kept = NonNullable<DeclarativePush["shirase"]> & Pick<Shown, "actions"> & { navigate: string };

function parse({ data }: PushEvent): Push {
  try {
    return data?.json() ?? {};
  } catch {
    return {};
  }
}

async function report(kept: Kept, event: "displayed" | "clicked"): Promise<void> {
  const device = kept[event] && (await readDevice(self.registration.scope));
  if (!device) return;
  // A body of plain text needs no preflight.
  await fetch(`${device.url}/api/v1/receipts`, {
    method: "POST",
    body: JSON.stringify({ receipt: kept.receipt, event }),
    signal: AbortSignal.timeout(10_000),
  });
}

function announce({ inbox }: Kept): void {
  if (inbox) openNews(self.registration.scope).postMessage("inbox");
}

/** Safari ends a subscription after three pushes that show nothing or whose handler rejects. */
export async function showPush(event: PushEvent): Promise<void> {
  const push = parse(event);
  // A handler of the site's own would show the push a second time.
  if (push.web_push) event.stopImmediatePropagation();
  // Given `navigate`, a browser follows the click itself, and it would go unreported.
  const { title, navigate, actions, data, ...look }: Shown = push.notification ?? push;
  const kept: Kept = { ...push.shirase, actions, navigate: navigate ?? push.url ?? push.custom?.u ?? "/" };
  const plain = { body: look.body ?? push.alert, tag: look.tag, data: { shirase: kept, data } };
  const show = async (options: () => object): Promise<void> =>
    self.registration.showNotification(title || location.hostname, options());

  await show(() => ({ ...look, ...plain, actions: actions?.map(({ navigate: _, ...button }) => button) })).catch(() =>
    show(() => plain),
  );
  announce(kept);
  await report(kept, "displayed").catch(console.warn);
}

/** A tab that shows another page is left alone: it may hold a half-filled form. */
async function open(url: string): Promise<unknown> {
  const tabs = await self.clients.matchAll({ type: "window", includeUncontrolled: true });
  const focused = await tabs
    .find((tab) => tab.url === url)
    ?.focus()
    .catch(console.warn);
  return focused ?? self.clients.openWindow(url);
}

export async function followClick(event: NotificationEvent): Promise<void> {
  const kept: Kept | undefined = event.notification.data?.shirase;
  if (!kept) return;
  event.stopImmediatePropagation();
  event.notification.close();
  const { navigate } = kept.actions?.find(({ action }) => action === event.action) ?? kept;
  await Promise.allSettled([open(navigate), report(kept, "clicked")]);
  announce(kept);
}
