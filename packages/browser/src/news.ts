import type { InboxEntry } from "./types.ts";

/** Who has logged in, and when the page said so. */
export interface Login {
  token: string;
  at: number;
}

/** What a page tells the worker when its list of entries changes. */
export interface InboxReport {
  before: InboxEntry[];
  now: InboxEntry[];
  /** For the app's icon. Null clears it, and undefined leaves it to the site. */
  count?: number | null;
}

/** What tabs and the worker tell each other. `me` is a change to the user's own settings. */
export type News = "device" | "inbox" | "logout" | "me" | Login;

/** A channel also reaches the pages that the worker does not control, which under its narrow scope is all of them. */
export function openNews(scope: string): Omit<BroadcastChannel, "postMessage"> & { postMessage(news: News): void } {
  return new BroadcastChannel(`shirase ${scope}`);
}
