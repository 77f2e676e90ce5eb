import { expect, test } from "vitest";
import { describeInChromium } from "../support/chromium.ts";
import { useChromium } from "./snippet-chromium.ts";
import { PATIENCE, startSite } from "./snippet-site.ts";

// Firefox has no `renotify`, `timestamp` or app badge.
describeInChromium("the Notification API's other options", () => {
  const rig = useChromium();

  test("they are shown, also beside one that the browser would refuse, and the app badge is set", async () => {
    const site = await startSite(rig.stack);
    // No script can read the badge back.
    const spy = 'navigator.setAppBadge = async (count) => new BroadcastChannel("badge").postMessage(count);';
    site.addScript("/shirase-sw.js", spy + site.importLine);
    const page = await rig.visit(site, { permissions: ["notifications"] });
    await page.evaluate(async () => {
      window.badges = [];
      window.channel = Object.assign(new BroadcastChannel("badge"), { onmessage: ({ data }) => badges.push(data) });
      await shirase.status();
    });
    const devtools = await page.context().newCDPSession(page);
    const registered = new Promise((resolve) =>
      devtools.on("ServiceWorker.workerRegistrationUpdated", ({ registrations: [one] }) => one && resolve(one)),
    );
    await devtools.send("ServiceWorker.enable");
    const { registrationId } = await registered;
    // Chromium forgets a notification that is listed while it is being shown.
    await page
      .context()
      .serviceWorkers()[0]
      .evaluate(() => {
        const show = registration.showNotification.bind(registration);
        registration.showNotification = (...call) => show(...call).then(() => (self.last = call[0]));
      });

    async function show(notification, rest = {}) {
      const data = JSON.stringify({ web_push: 8030, notification, ...rest });
      await devtools.send("ServiceWorker.deliverPushMessage", { origin: site.url, registrationId, data });
      const [worker] = page.context().serviceWorkers();
      await expect.poll(() => worker.evaluate(() => self.last), PATIENCE).toBe(notification.title);
      return worker.evaluate(async () => {
        const shown = (await registration.getNotifications()).find(({ title }) => title === self.last);
        const { renotify, requireInteraction, silent, dir, timestamp } = shown;
        return { renotify, requireInteraction, silent, dir, timestamp };
      });
    }

    const options = { renotify: true, requireInteraction: true, silent: true, dir: "rtl", timestamp: 1e12 };
    expect(await show({ title: "All", tag: "chat", ...options }, { app_badge: 3 })).toEqual(options);
    expect(await show({ title: "No tag", ...options })).toEqual({ ...options, renotify: false });
    await show({ title: "Cleared" }, { app_badge: 0 });
    await expect.poll(() => page.evaluate(() => badges), PATIENCE).toEqual([3, 0]);
  });
});
