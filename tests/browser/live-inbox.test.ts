import { build } from "esbuild";
import { createElement } from "react";
import { renderToString } from "react-dom/server";
import { expect, test } from "vitest";
import { BUNDLING } from "../../packages/browser/build.ts";
import { describeInChromium } from "../support/chromium.ts";
import { App } from "./react-app.ts";
import { expectAccessible, expectText, useChromium } from "./snippet-chromium.ts";
import { inboxOf, PATIENCE, postEntry, startSite, userToken } from "./snippet-site.ts";

/** It polls too seldom for any test to pass by that. */
const BELL = '<shirase-inbox poll-interval="3600"></shirase-inbox>';

/** Keeps the page's sockets, and what it has put on the app's icon. */
const WATCH = `window.sockets = [];
  window.WebSocket = class extends WebSocket { constructor(url) { super(url); sockets.push(this); } };
  navigator.setAppBadge = async (count) => { window.icon = count; };`;

describeInChromium("a live inbox", () => {
  const rig = useChromium();
  const before = (blank) => blank.context().addInitScript(WATCH);
  const visitAs = (userId: string, body = BELL, more = {}) =>
    rig.visitAs(userId, body, { live: true, before, ...more });
  const post = (userId: string, title: string, fields = {}) => postEntry(rig.stack, userId, title, fields);
  const bell = (page) => page.locator("[part=bell]");
  const press = (page, name: string) => page.getByRole("button", { name, exact: true }).click();
  const expectUnread = (page, count: number) =>
    expect.poll(() => bell(page).getAttribute("aria-label"), PATIENCE).toBe(`Notifications, ${count} unread`);
  const expectTitles = (page, titles: string[]) =>
    expect.poll(() => page.locator("li b").allTextContents(), PATIENCE).toEqual(titles);
  const openIn = (page) => page.evaluate(() => sockets.filter(({ readyState }) => readyState === 1).length);
  const expectSockets = (pages, total: number) =>
    expect.poll(async () => (await Promise.all(pages.map(openIn))).reduce((a, b) => a + b), PATIENCE).toBe(total);

  test("tabs share one socket, which passes on when its tab closes and ends at logout", async () => {
    const { page: first } = await visitAs("tabs");
    await expectSockets([first], 1);
    const second = await rig.openTab(first, "tabs");
    await expectUnread(second, 0);
    await post("tabs", "One");
    for (const page of [first, second]) await expectUnread(page, 1);
    await expectSockets([first, second], 1);

    await first.close();
    await expectSockets([second], 1);
    await post("tabs", "Two");
    await expectUnread(second, 2);
    expect(await second.evaluate(() => icon)).toBe(2);
    await second.evaluate(() => shirase.logout());
    await expectSockets([second], 0);
    expect(await second.evaluate(() => icon)).toBe(0);
  });

  test("after a broken connection it catches up, and after an erasure it empties", async () => {
    const { site, page } = await visitAs("dropped");
    await expectSockets([page], 1);
    site.faults.set("POST /me/inbox/ticket", "drop");
    await page.evaluate(() => sockets[0].close());
    await post("dropped", "Missed");
    site.faults.clear();
    await expectUnread(page, 1);
    await rig.stack.api("DELETE", "/users/dropped");
    await expectUnread(page, 0);
    await expectSockets([page], 0);
  });

  test("it takes the socket from a tab that holds the lock and does not answer", async () => {
    const { page } = await visitAs(null);
    await page.evaluate(
      (name) => new Promise((held) => navigator.locks.request(name, () => new Promise(held)).catch(() => {})),
      `shirase inbox ${rig.stack.keys.subscribe} frozen`,
    );
    await rig.logIn(page, "frozen");
    await expectSockets([page], 1);
  });

  test("views, categories, marking unread and an entry's buttons", async () => {
    const actions = [
      { action: "accept", title: "Accept" },
      { action: "decline", title: "Decline" },
    ];
    await post("sorter", "Order", { category: "orders" });
    await post("sorter", "Lunch", { category: "invitations", actions });
    const { page } = await visitAs("sorter");
    await page.evaluate(() => addEventListener("shirase:action", ({ detail }) => (window.chosen = detail)));
    await bell(page).click();
    await expectTitles(page, ["Lunch", "Order"]);
    await expectAccessible(page);
    await press(page, "Decline");
    await expect
      .poll(() => page.evaluate(() => window.chosen), PATIENCE)
      .toMatchObject({ action: "decline", entry: { title: "Lunch" } });
    await press(page, "Unread");
    await expectTitles(page, ["Order"]);
    await press(page, "All");
    await press(page, "Mark as unread: Lunch");
    await expectUnread(page, 2);

    await page.getByRole("combobox").selectOption("orders");
    await expectTitles(page, ["Order"]);
    await press(page, "Mark all as read");
    await expectUnread(page, 1);
    await press(page, "Archive: Order");
    await expectTitles(page, []);
    await press(page, "Archived");
    await expectTitles(page, ["Order"]);
    await press(page, "Restore: Order");
    await expectTitles(page, []);
    await expectText(page.locator("li"), "Restored: Order");
    expect((await inboxOf(rig.stack, "sorter")).data).toMatchObject([{ readAt: null }, { title: "Order" }]);
  });

  test("reading an entry closes its notification and no other", async () => {
    for (const title of ["Read", "Kept"]) await post("closer", title);
    const { page } = await visitAs(null, BELL, { permissions: ["notifications"] });
    await page.evaluate(
      async (entries) => {
        window.worker = await navigator.serviceWorker.register("/shirase-sw.js", { scope: "/shirase-push/" });
        while (worker.active?.state !== "activated") await new Promise(requestAnimationFrame);
        for (const { title, notificationId: tag } of entries)
          await worker.showNotification(title, { tag, data: { shirase: { inbox: true } } });
      },
      (await inboxOf(rig.stack, "closer")).data,
    );
    await rig.logIn(page, "closer");
    await bell(page).click();
    await press(page, "Mark as read: Read");
    const shown = () => page.evaluate(async () => (await worker.getNotifications()).map(({ title }) => title));
    await expect.poll(shown, PATIENCE).toEqual(["Kept"]);
  });

  test("with no page open, each entry's push adds one to the icon's count, also when they come at once", async () => {
    await post("counted", "Unread");
    const { page } = await visitAs("counted", BELL, { permissions: ["notifications"] });
    await page.evaluate(() => shirase.status());
    await expectUnread(page, 1);
    await expect.poll(() => page.context().serviceWorkers().length, PATIENCE).toBe(1);
    const [worker] = page.context().serviceWorkers();
    await expect.poll(() => worker.evaluate(() => registration.active?.state), PATIENCE).toBe("activated");
    await worker.evaluate(() => {
      navigator.setAppBadge = async (count) => (self.icon = count);
      addEventListener("message", ({ data }) => (self.told = data.shiraseInbox?.count));
    });
    await post("counted", "Another");
    await expect.poll(() => worker.evaluate(() => self.told), PATIENCE).toBe(2);
    await page.goto("about:blank");

    const iconAfter = (...pushes: object[]) =>
      worker.evaluate(async (all) => {
        const work = [];
        for (const push of all) {
          const data = JSON.stringify({ web_push: 8030, notification: { title: "Pushed" }, ...push });
          dispatchEvent(Object.assign(new PushEvent("push", { data }), { waitUntil: (promise) => work.push(promise) }));
        }
        await Promise.all(work);
        return self.icon;
      }, pushes);
    const entry = { shirase: { inbox: true } };
    expect(await iconAfter(entry, {})).toBe(3);
    expect(await iconAfter(entry, entry, entry)).toBe(6);
    expect(await iconAfter({ ...entry, app_badge: 40 })).toBe(40);
  });

  test("with the site's own words in Arabic, each element lays out from the right", async () => {
    await post("arabic", "Order 7");
    const inArabic = (name: string, words: object) =>
      `<shirase-${name} lang="ar" words='${JSON.stringify(words)}'></shirase-${name}>`;
    const elements = [
      inArabic("subscribe", { subscribe: "تفعيل" }),
      inArabic("preferences", { save: "حفظ" }),
      inArabic("inbox", { title: "الإشعارات", count: "{count} جديد", archive: "أرشفة" }),
    ];
    const { page } = await visitAs("arabic", elements.join(""), { permissions: ["notifications"] });
    for (const name of ["تفعيل", "حفظ"])
      expect(await page.getByRole("button", { name }).evaluate((button) => button.matches(":dir(rtl)"))).toBe(true);
    await press(page, "الإشعارات, 1 جديد");
    const leftOf = async (locator) => (await locator.boundingBox()).x;
    const archive = page.getByRole("button", { name: "أرشفة: Order 7" });
    expect(await leftOf(archive)).toBeLessThan(await leftOf(page.locator(".entry")));
    expect(await leftOf(page.getByRole("dialog"))).toBeGreaterThanOrEqual(0);
  });

  test("the React hooks render on a server, hydrate in Strict Mode with one socket, and follow changes", async () => {
    const site = await startSite(rig.stack, { live: true });
    const props = { url: site.api, apiKey: rig.stack.keys.subscribe, token: await userToken(rig.stack, "react") };
    const contents = `import { createElement } from "react"; import { hydrateRoot } from "react-dom/client";
      import { App } from "./react-app.ts";
      window.root = hydrateRoot(document.querySelector("main"), createElement(App, ${JSON.stringify(props)}));`;
    const stdin = { contents, resolveDir: "tests/browser" };
    const { outputFiles } = await build({ ...BUNDLING, absWorkingDir: process.cwd(), stdin, write: false });
    site.addScript("/app.js", outputFiles[0].text);
    const markup = renderToString(createElement(App, props));
    expect(markup).toContain("starting, 0 unread");
    const content = `<!doctype html><main>${markup}</main><script src="/app.js"></script>`;
    site.files.set("/home", { type: "text/html", content });

    const page = await rig.visit(site, { before, permissions: ["notifications"] });
    await expectSockets([page], 1);
    await post("react", "Hooked");
    await expectText(page.locator("p"), "unsubscribed, 1 unread");
    await press(page, "Hooked");
    await expectText(page.locator("p"), "0 unread");
    await page.getByRole("button", { name: "Hooked" }).waitFor({ state: "detached" });
    await press(page, "News on");
    await page.getByRole("button", { name: "News off" }).waitFor();
    expect((await rig.stack.api("GET", "/users/react")).body.preferences.categories).toEqual({ news: false });
    expect(await page.evaluate(() => tokensAsked)).toBe(1);
    await page.evaluate(() => root.unmount());
    await expectSockets([page], 0);
  });
});
