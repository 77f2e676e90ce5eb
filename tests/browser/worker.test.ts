import { exec } from "node:child_process";
import { readFile } from "node:fs/promises";
import { promisify } from "node:util";
import { build } from "esbuild";
import { expect, test, vi } from "vitest";
import { BUNDLING } from "../../packages/browser/build.ts";
import { startDemoSite } from "../../packages/sandbox/src/demo.ts";
import { encrypt } from "../../packages/webpush/src/encrypt.ts";
import { clickNotification, describeInFirefox } from "../support/firefox.ts";
import { expectShown, shown, subscribe, useFirefox } from "./snippet-firefox.ts";
import { activeSubscriptions, PATIENCE, postEntry, startSite, userToken } from "./snippet-site.ts";

const manual = await readFile(new URL("../../docs/browser.md", import.meta.url), "utf8");

describeInFirefox("the service worker", () => {
  const rig = useFirefox();
  const { visit, notify, row, counts, channelOf } = rig;

  const click = () => expect.poll(() => clickNotification(rig.firefox), PATIENCE).toBe(true);
  async function tabsAt(url: string) {
    const tabs = await rig.firefox.pages();
    const urls = await Promise.all(tabs.map((tab) => tab.evaluate(() => location.href).catch(() => "")));
    return urls.filter((href) => href === url).length;
  }

  test("a click ends on the linked page while another is open, and both receipts count", async () => {
    await rig.stack.api("PATCH", `/apps/${rig.stack.appId}`, { trackDisplays: true });
    const site = await startSite(rig.stack);
    const page = await visit(site);
    const id = await subscribe(page);
    const url = `${site.url}/orders/7`;
    const first = await notify(id, { title: "注文 <b>7</b>", body: "Shipped", url });
    await expect.poll(() => shown(page), PATIENCE).toEqual([{ title: "注文 <b>7</b>", body: "Shipped" }]);
    await click();
    await expect.poll(() => tabsAt(url), PATIENCE).toBe(1);
    await expect.poll(() => counts(first), PATIENCE).toMatchObject({ displayed: 1, clicked: 1 });
    expect(await tabsAt(`${site.url}/home`)).toBe(1);

    const second = await notify(id, { title: "Again", url });
    await expectShown(page, ["Again"]);
    await click();
    await expect.poll(() => counts(second), PATIENCE).toMatchObject({ clicked: 1 });
    expect(await tabsAt(url)).toBe(1);
  });

  test.each([
    ["that answers", ""],
    ["that is too slow to say where it is", "MessagePort.prototype.postMessage = () => {}"],
  ])("a click ends on its page, which a single-page app %s has left", async (_, script) => {
    const site = await startSite(rig.stack);
    const page = await visit(site, "/home?post=7");
    const id = await subscribe(page);
    await page.evaluate(() => history.pushState(null, "", "/home"));
    await page.evaluate(`${script}; 0`);
    await notify(id, { title: "Post", url: `${site.url}/home?post=7` });
    await expectShown(page, ["Post"]);
    await click();
    await expect.poll(() => tabsAt(`${site.url}/home?post=7`), PATIENCE).toBe(1);
  });

  test("a receipt in a push's URL is not in the address that opens, and the click counts", async () => {
    const site = await startSite(rig.stack);
    const page = await visit(site);
    const sent = await notify(await subscribe(page), { url: `${site.url}/orders/7?shirase_receipt=abc` });
    await expectShown(page, ["Hi"]);
    await click();
    await expect.poll(() => tabsAt(`${site.url}/orders/7`), PATIENCE).toBe(1);
    await expect.poll(() => counts(sent), PATIENCE).toMatchObject({ clicked: 1 });
  });

  test("a click on a push takes its entry off the unread count of an open page", async () => {
    const site = await startSite(rig.stack);
    const page = await visit(site);
    await page.evaluate((token) => shirase.identify(token), await userToken(rig.stack, "clicker"));
    await subscribe(page);
    await page.evaluate(async () => Object.assign(window, { inbox: await shirase.inbox() }) && 0);
    const unread = () => page.evaluate(() => inbox.state.unread);
    await postEntry(rig.stack, "clicker", "Shipped", { url: `${site.url}/orders/7` });
    await expectShown(page, ["Shipped"]);
    await expect.poll(unread, PATIENCE).toBe(1);
    await click();
    await expect.poll(unread, PATIENCE).toBe(0);
  });

  test("a receipt call that hangs delays neither the notification nor the click", async () => {
    await rig.stack.api("PATCH", `/apps/${rig.stack.appId}`, { trackDisplays: true });
    const site = await startSite(rig.stack);
    site.faults.set("POST /receipts", "hang");
    // With its timeout the call would end at last, and a worker that waited for it would pass too.
    site.addScript("/shirase-sw.js", `AbortSignal.timeout = () => undefined; ${site.importLine}`);
    const page = await visit(site);
    await notify(await subscribe(page), { title: "On time", url: `${site.url}/orders/7` });
    await expect.poll(() => site.count("POST /receipts"), PATIENCE).toBe(1);
    expect(await shown(page)).toMatchObject([{ title: "On time" }]);
    await click();
    await expect.poll(() => tabsAt(`${site.url}/orders/7`), PATIENCE).toBe(1);
  });

  test("any push shows exactly one notification, also with the site's tab in front", async () => {
    const page = await visit(await startSite(rig.stack));
    await subscribe(page);
    await page.bringToFront();
    const { endpoint, keys } = await page.evaluate(async () => {
      const [worker] = await navigator.serviceWorker.getRegistrations();
      return JSON.parse(JSON.stringify(await worker.pushManager.getSubscription()));
    });
    const fallback = { title: "127.0.0.1", body: "" };
    const pushes = [
      ["", fallback],
      ['{"title": ', fallback],
      ["null", fallback],
      ['{"web_push":8030,"notification":{"title":"Odd","dir":"up","actions":7}}', { title: "Odd", body: "" }],
      ['{"title":"Flat","body":"Text","url":"/"}', { title: "Flat", body: "Text" }],
      ['{"title":"Imported","alert":"Text","custom":{"u":"/"}}', { title: "Imported", body: "Text" }],
    ];
    const channel = channelOf(endpoint);
    for (const [index, [text, expected]] of pushes.entries()) {
      const body = Buffer.from(text && (await encrypt(Buffer.from(text), keys)));
      channel.receive({ headers: { ttl: "60" }, body });
      await expect.poll(() => channel.acks.length, PATIENCE).toBe(index + 1);
      await expect.poll(() => shown(page), PATIENCE).toEqual([expected]);
      await page.evaluate(async () => {
        const [worker] = await navigator.serviceWorker.getRegistrations();
        for (const notification of await worker.getNotifications()) notification.close();
      });
      await expectShown(page, []);
    }
    expect(channel.acks).toEqual(pushes.map(() => 100));
  });

  const OWN_WORKER = `
    oninstall = () => skipWaiting();
    onactivate = (event) => event.waitUntil(clients.claim());
    onfetch = (event) => {
      if (event.request.url.endsWith("/own")) event.respondWith(new Response("from the site's worker"));
    };
    onpush = (event) => event.waitUntil(registration.showNotification("From the site's old handler"));`;

  test.each([
    ["beside", "", 2],
    ["inside", 'data-own-worker-scope="/"', 1],
  ])("it lives %s the site's own worker, which keeps working", async (_, attributes, workers) => {
    const site = await startSite(rig.stack, { attributes, head: '<script src="/register.js"></script>' });
    site.addScript("/register.js", 'navigator.serviceWorker.register("/sw.js");');
    site.addScript("/sw.js", (attributes && site.importLine) + OWN_WORKER);
    const page = await visit(site);
    const id = await subscribe(page);
    await notify(id, { title: "Once" });
    const channel = channelOf((await row(id)).endpoint);
    await expect.poll(() => channel.acks, PATIENCE).toEqual([100]);
    await expectShown(page, ["Once"]);
    await expect
      .poll(() => page.evaluate(async () => (await fetch("/own")).text()), PATIENCE)
      .toBe("from the site's worker");
    expect(await page.evaluate(async () => (await navigator.serviceWorker.getRegistrations()).length)).toBe(workers);
  });

  test("an action leads to its own URL, and the send's data stays on the notification", async () => {
    const site = await startSite(rig.stack);
    // The launcher cannot press an action button, so the worker is handed the event that one would cause.
    site.addScript(
      "/shirase-sw.js",
      `${site.importLine}
      onmessage = async ({ source }) => {
        const [notification] = await registration.getNotifications();
        clients.openWindow = (url) => source.postMessage({ url, data: notification.data.data });
        const click = new NotificationEvent("notificationclick", { notification, action: notification.actions[1].action });
        dispatchEvent(Object.assign(click, { waitUntil() {} }));
      };`,
    );
    const page = await visit(site);
    const actions = ["accept", "decline"].map((action) => ({ action, title: action, url: `${site.url}/${action}` }));
    await notify(await subscribe(page), { title: "Invitation", actions, data: { party: 7 } });
    await expectShown(page, ["Invitation"]);
    const opened = await page.evaluate(async () => {
      const [{ active }] = await navigator.serviceWorker.getRegistrations();
      active.postMessage("press");
      return new Promise((resolve) =>
        Object.assign(navigator.serviceWorker, { onmessage: ({ data }) => resolve(data) }),
      );
    });
    expect(opened).toEqual({ url: `${site.url}/decline`, data: { party: 7 } });
  });

  test("a blog under a sub-path is notified by the manual's curl command", async () => {
    const site = await startSite(rig.stack, { attributes: 'data-worker="/blog/shirase-sw.js"' });
    site.files.delete("/shirase-sw.js");
    site.addScript("/blog/shirase-sw.js", site.importLine);
    const page = await visit(site);
    await subscribe(page);
    await page.evaluate(() => shirase.setTopics(["posts"]));

    const [command] = /^curl [^`]+/m.exec(manual);
    const env = { PATH: process.env.PATH, SHIRASE_URL: rig.stack.url, SHIRASE_API_KEY: rig.stack.keys.notify };
    const publish = async (text: string) => JSON.parse((await promisify(exec)(text, { env })).stdout).id;
    const first = await publish(command);
    await expect.poll(() => counts(first), PATIENCE).toMatchObject({ sent: 1 });
    const corrected = await publish(command.replace("Hello, world", "Hello, World"));
    const state = async () => (await rig.stack.api("GET", `/notifications/${corrected}`)).body;
    await expect.poll(state, PATIENCE).toMatchObject({ status: "done", counts: { sent: 0 } });
    await expectShown(page, ["New post"]);
  });

  test("the manual's React component subscribes on a click, and then leaves the page", async () => {
    const site = await startSite(rig.stack);
    const [, sample] = /^```tsx\n(.+?)^```/ms.exec(manual);
    const contents = `${sample.replace("https://push.example.com", site.api).replace("pk_…", rig.stack.keys.subscribe)}
      import { createRoot } from "react-dom/client";
      createRoot(document.querySelector("main")).render(<App userId={null} />);`;
    const stdin = { contents, loader: "tsx", resolveDir: import.meta.dirname };
    const alias = { "@shirase/browser": "./src/index.ts", "@shirase/browser/react": "./src/react.ts" };
    const { outputFiles } = await build({ ...BUNDLING, stdin, alias, jsx: "automatic", minify: true, write: false });
    site.addScript("/app.js", outputFiles[0].text);
    site.files.set("/home", { type: "text/html", content: '<main></main><script src="/app.js"></script>' });
    const page = await visit(site);
    await page.locator("button").click();
    await page.waitForSelector("button", { hidden: true });
    const [{ id }] = await activeSubscriptions(rig.stack);
    await notify(id, { title: "From React" });
    await expectShown(page, ["From React"]);
  });

  test("the demo site joins up login, subscribing, a daily reminder and the inbox", async ({ onTestFinished }) => {
    const demo = await startDemoSite(rig.stack);
    onTestFinished(demo.stop);
    await rig.stack.api("PATCH", `/apps/${rig.stack.appId}`, { siteUrl: demo.url });
    const page = await visit(demo, "/");
    await page.type("[name=name]", "<Aoi>");
    await Promise.all([page.waitForNavigation(), page.click("#login button")]);
    // Puppeteer's own waiting does not see what appears inside a shadow root.
    const press = (selector: string) => vi.waitFor(() => page.click(selector), PATIENCE);
    const devices = () => activeSubscriptions(rig.stack, "userId=%3CAoi%3E");
    const unread = () => page.$eval("shirase-inbox >>> [part=bell]", (bell) => bell.ariaLabel);

    await press("shirase-subscribe >>> button");
    await expect.poll(devices, PATIENCE).toHaveLength(1);
    await press("shirase-reminders >>> #add");
    await vi.waitFor(() => page.type("shirase-reminders >>> input", "Stretch"), PATIENCE);
    await press("shirase-reminders >>> form .primary");
    await expect
      .poll(async () => (await rig.stack.api("GET", "/users/%3CAoi%3E/reminders")).body.data, PATIENCE)
      .toMatchObject([{ time: "09:00", payload: { title: "Stretch" } }]);

    await press("#notify");
    await expectShown(page, ["Your order has shipped"]);
    await expect.poll(unread, PATIENCE).toBe("Notifications, 1 unread");
    await click();
    await expect.poll(() => tabsAt(`${demo.url}/orders/7`), PATIENCE).toBe(1);
    await expect.poll(async () => (await rig.stack.api("GET", "/users/%3CAoi%3E/inbox")).body.unread, PATIENCE).toBe(0);

    await page.bringToFront();
    await Promise.all([page.waitForNavigation(), page.click("#logout > button")]);
    expect(await devices()).toEqual([]);
  });

  test("when the push service loses the subscription, the worker renews it with no snippet on any page", async () => {
    const site = await startSite(rig.stack);
    const page = await visit(site);
    await page.evaluate((token) => shirase.identify(token), await userToken(rig.stack, "away"));
    const { endpoint } = await row(await subscribe(page));
    await page.goto(`${site.url}/bare`);

    rig.stack.push.firefox.forgetBrowsers();
    const devices = () => activeSubscriptions(rig.stack, "userId=away");
    await expect.poll(async () => (await devices()).map((device) => device.endpoint), PATIENCE).not.toContain(endpoint);
    const [renewed, ...others] = await devices();
    expect(others).toEqual([]);
    await notify(renewed.id, { title: "Renewed" });
    await expectShown(page, ["Renewed"]);
  });
});
