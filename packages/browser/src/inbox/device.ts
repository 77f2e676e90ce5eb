import type { InboxReport } from "../news.ts";
import type { Page } from "../page.ts";

/** The page sets the icon itself, since with no push permission there is no worker. It rejects on an insecure page. */
export async function updateDevice({ site }: Page, report: InboxReport): Promise<void> {
  if (report.count !== undefined) navigator.setAppBadge?.(report.count ?? 0).catch(() => {});
  const registration = await navigator.serviceWorker.getRegistration(site?.scope);
  if (registration?.scope === site?.scope) registration?.active?.postMessage({ shiraseInbox: report });
}
