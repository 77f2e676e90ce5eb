import type { DeclarativePush } from "@shirase/contract/wire";
import { readDevice } from "../device.ts";
import { openNews } from "../news.ts";
import { announceRead, sendReceipt, takeReceipt } from "../receipts.ts";
import { countOneMore } from "./inbox.ts";
import { openTab } from "./tabs.ts";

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

async function report(
  kept: Kept,
  event: "displayed" | "clicked" | "snoozed",
  action?: string,
): Promise<Response | undefined> {
  const device = kept[event] && (await readDevice(self.registration.scope));
  return device ? sendReceipt(device.url, kept.receipt, event, action) : undefined;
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

  await show(() => ({
    ...look,
    ...plain,
    // With no tag it throws, and the other options would be lost with it.
    renotify: look.tag && look.renotify,
    actions: actions?.map(({ navigate: _, ...button }) => button),
  })).catch(() => show(() => plain));
  const { app_badge: count } = push;
  if (kept.inbox) {
    // Before the pages hear of it, since theirs is the true count.
    if (count === undefined) await countOneMore().catch(() => {});
    openNews(self.registration.scope).postMessage("inbox");
  }
  await Promise.allSettled([count !== undefined && navigator.setAppBadge?.(count), report(kept, "displayed")]);
}

export async function followClick(event: NotificationEvent): Promise<void> {
  const kept: Kept | undefined = event.notification.data?.shirase;
  if (!kept) return;
  event.stopImmediatePropagation();
  if (kept.snoozed && event.action === "snooze") {
    // It stays on the screen unless the server has the snooze, so that one made offline is not lost unseen.
    if ((await report(kept, "snoozed"))?.ok) event.notification.close();
    return;
  }
  event.notification.close();
  const { navigate } = kept.actions?.find(({ action }) => action === event.action) ?? kept;
  // The receipt in a URL is for when no worker runs.
  const [url] = takeReceipt(navigate);
  await Promise.allSettled([openTab(url), report(kept, "clicked", event.action || undefined)]);
  if (kept.inbox) await announceRead(self.registration.scope);
}
