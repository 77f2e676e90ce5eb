import { set, update } from "idb-keyval";
import { store } from "../device.ts";
import type { InboxReport } from "../news.ts";
import type { InboxEntry } from "../types.ts";

declare const self: ServiceWorkerGlobalScope;

/** The number on the app's icon is kept because no browser lets it be read back. */
const COUNT = "count";
/** A bulk's further messages to one user have its id as their tag, but for the last characters. */
const SAME_SEND = -4;

/** Closes the notifications of the entries that are read now, or have left the list. */
export async function followInbox({ before, now, count }: InboxReport): Promise<void> {
  // First, or it would undo the count of a push that comes meanwhile.
  await set(COUNT, count, store);
  for (const shown of await self.registration.getNotifications()) {
    const isIts = (entry: InboxEntry): boolean =>
      shown.tag === (entry.tag ?? entry.notificationId) ||
      (shown.body === entry.body && entry.notificationId.startsWith(shown.tag.slice(0, SAME_SEND)));
    const isUnread = now.some((entry) => isIts(entry) && !entry.readAt);
    if (shown.data?.shirase?.inbox && [...before, ...now].some(isIts) && !isUnread) shown.close();
  }
}

/** For an entry's push, which may come with no page open. The next page to read the inbox puts the number right. */
export async function countOneMore(): Promise<void> {
  let count: InboxReport["count"];
  // In one transaction, since a device that comes online gets its pushes at once.
  await update<typeof count>(
    COUNT,
    (old) => {
      count = typeof old === "number" ? old + 1 : old;
      return count;
    },
    store,
  );
  if (count) await navigator.setAppBadge(count);
}
