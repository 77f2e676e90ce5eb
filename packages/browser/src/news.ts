/** What tabs and the worker tell each other. */
export type News = "device" | "inbox" | "logout";

/** A channel also reaches the pages that the worker does not control, which under its narrow scope is all of them. */
export function openNews(scope: string): Omit<BroadcastChannel, "postMessage"> & { postMessage(news: News): void } {
  return new BroadcastChannel(`shirase ${scope}`);
}
