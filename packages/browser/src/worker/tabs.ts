import { sleep } from "../sleep.ts";

declare const self: ServiceWorkerGlobalScope;

/** Firefox lets a worker open a window only in the first second after the click. */
const ANSWER_TIME = 250;

/** `tab.url` is where the tab was loaded, and a single-page app may have gone elsewhere since. */
function askAddress(tab: WindowClient, shiraseUrl: string): Promise<unknown> {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = ({ data }): void => resolve(data);
    tab.postMessage({ shiraseUrl }, [port2]);
    sleep(ANSWER_TIME).then(resolve);
  });
}

/** A tab that shows another page is left alone: it may hold a half-filled form. */
export async function openTab(url: string): Promise<unknown> {
  const tabs = await self.clients.matchAll({ type: "window", includeUncontrolled: true });
  const answers = await Promise.all(tabs.map((tab) => askAddress(tab, url)));
  const tab = tabs[answers.indexOf(url)] ?? tabs.find((silent, index) => !answers[index] && silent.url === url);
  if (!(await tab?.focus().catch(console.warn))) return self.clients.openWindow(url);
  // A frozen tab could not answer. If it turns out to be elsewhere, it goes to the URL as it wakes.
  tab?.postMessage({ shiraseUrl: url });
}
