import { expect, test } from "vitest";
import { describeInChromium } from "../support/chromium.ts";
import { expectAccessible, expectText, useChromium } from "./snippet-chromium.ts";
import { PATIENCE, postEntry, inboxOf as readInbox, userToken } from "./snippet-site.ts";

const BELL = "<shirase-inbox></shirase-inbox>";

describeInChromium("a user's own inbox and reminders", () => {
  const rig = useChromium();

  const { visitAs } = rig;
  const inboxOf = (userId: string) => readInbox(rig.stack, userId);
  const post = (userId: string, title: string, fields = {}) => postEntry(rig.stack, userId, title, fields);
  const bell = (page) => page.locator("[part=bell]");
  const expectUnread = (page, count: number) =>
    expect.poll(() => bell(page).getAttribute("aria-label"), PATIENCE).toBe(`Notifications, ${count} unread`);
  const expectTitles = (page, titles: string[]) =>
    expect.poll(() => page.locator("li b").allTextContents(), PATIENCE).toEqual(titles);

  test("the bell lists entries as text, pages, archives and reads all, by keyboard too", async () => {
    const markup = '<img src=x onerror="alert(1)">';
    for (const title of ["One", "Two", markup]) await post("reader", title);
    const { page } = await visitAs("reader", '<shirase-inbox page-size="2"></shirase-inbox>');
    await page.evaluate(() => Object.assign(Notification, { requestPermission: () => reportError("Prompted") }) && 0);
    await expectUnread(page, 3);
    await bell(page).press("Enter");
    await expectTitles(page, [markup, "Two"]);
    expect((await page.getByRole("dialog").boundingBox()).x).toBeGreaterThanOrEqual(0);
    await expectAccessible(page);

    await post("reader", "Four");
    await page.getByRole("button", { name: "Show more" }).click();
    await expectText(page.locator("li b"), "Two,One");
    await page.evaluate(() => dispatchEvent(new Event("focus")));
    await expectTitles(page, ["Four", markup, "Two", "One"]);

    await page.getByRole("button", { name: "Archive: Two" }).click();
    await expectTitles(page, ["Four", markup, "One"]);
    await page.getByRole("button", { name: "Mark all as read" }).click();
    await expectUnread(page, 0);
    expect(await inboxOf("reader")).toMatchObject({ unread: 0, data: { length: 3 } });
    await page.keyboard.press("Escape");
    expect(await bell(page).evaluate((button) => [button.ariaExpanded, button.matches(":focus")])).toEqual([
      "false",
      true,
    ]);
  });

  test.each([
    ["a bar at the bottom", "inset: auto 0 0; text-align: end"],
    ["a narrow sidebar that scrolls", "inset: 0 auto 0 0; width: 80px; overflow: auto; translate: 0"],
  ])("from %s the whole panel is in view, without the menu's lettering", async (place, layout) => {
    await post(place, "Shipped");
    const viewport = { width: 375, height: 600 };
    const { page } = await visitAs(place, "<nav><shirase-inbox></shirase-inbox></nav>", { viewport });
    const css = `position: fixed; ${layout}; line-height: 56px; text-transform: uppercase`;
    await page.locator("nav").evaluate((nav, cssText) => Object.assign(nav.style, { cssText }) && 0, css);
    await bell(page).click();
    await expectTitles(page, ["Shipped"]);
    const corners = await page.getByRole("dialog").evaluate((panel) => {
      const { left, top, right, bottom } = panel.getBoundingClientRect();
      const isAt = (x, y) => panel.contains(panel.getRootNode().elementFromPoint(x, y));
      return [isAt(left + 5, top + 5), isAt(right - 5, bottom - 5)];
    });
    expect(corners).toEqual([true, true]);
    const lettering = (entry) => [getComputedStyle(entry).lineHeight, getComputedStyle(entry).textTransform];
    expect(await page.locator("li").evaluate(lettering)).toEqual(["24px", "none"]);
  });

  test("choosing an entry saves the read and follows its link", async () => {
    const { site, page } = await visitAs("chooser", BELL);
    await post("chooser", "Shipped", { url: `${site.url}/orders/7` });
    await bell(page).click();
    await page.getByRole("link", { name: "Shipped" }).click();
    await page.waitForURL("**/orders/7");
    await expect.poll(async () => (await inboxOf("chooser")).unread, PATIENCE).toBe(0);
  });

  test.each(["drop", "hang"] as const)("a read that meets a %s does not keep the link from opening", async (fault) => {
    // With its timeout the call would end at last, and a page that waited for it would pass too.
    const before = (blank) => blank.addInitScript("AbortSignal.timeout = () => undefined");
    const { site, page } = await visitAs(fault, BELL, { before });
    await post(fault, "Shipped", { url: `${site.url}/orders/7` });
    await bell(page).click();
    site.faults.set("POST /me/inbox/", fault);
    await page.getByRole("link", { name: "Shipped" }).click();
    await expect.poll(() => page.url(), PATIENCE).toBe(`${site.url}/orders/7`);
  });

  test("a read that cannot be saved can be tried again", async () => {
    await post("retrier", "Note");
    const { site, page } = await visitAs("retrier", BELL);
    await bell(page).click();
    site.faults.set("POST /me/inbox/", "drop");
    await page.getByText("Note", { exact: true }).click();
    await expectText(page.getByRole("alert"), "Could not save");
    await expectAccessible(page);
    site.faults.clear();
    await page.getByRole("button", { name: "Try again" }).click();
    await expectUnread(page, 0);
  });

  test("“Mark all as read” leaves unread an entry that was not shown, and shows it", async () => {
    await post("skimmer", "Seen");
    const { page } = await visitAs("skimmer", BELL);
    await bell(page).click();
    await expectTitles(page, ["Seen"]);
    await post("skimmer", "Late");
    await page.getByRole("button", { name: "Mark all as read" }).click();
    await expect.poll(() => page.locator("[part~=unread] b").allTextContents(), PATIENCE).toEqual(["Late"]);
    expect((await inboxOf("skimmer")).unread).toBe(1);
  });

  test("a double click archives one entry, which keeps the focus and can be brought back", async () => {
    for (const title of ["One", "Two", "Three"]) await post("tidy", title);
    const { page } = await visitAs("tidy", BELL);
    await bell(page).click();
    await page.getByRole("button", { name: "Archive: Two" }).click();
    await expectTitles(page, ["Three", "One"]);
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
    expect(await page.locator("button:focus").getAttribute("aria-label", { timeout: 5000 })).toBe("Undo: Two");
    await expectAccessible(page);
    expect((await inboxOf("tidy")).data).toMatchObject([{ title: "Three" }, { title: "One" }]);

    await page.keyboard.press("Enter");
    await expectTitles(page, ["Three", "Two", "One"]);
    await expectUnread(page, 3);
  });

  test("an entry in Arabic reads from the right", async () => {
    await post("arabic", "Order 7", { body: "مرحبا!" });
    const { page } = await visitAs("arabic", BELL);
    await bell(page).click();
    expect(await page.getByText("مرحبا!").evaluate((text) => getComputedStyle(text).direction)).toBe("rtl");
  });

  test("“Show more” moves the focus to the first entry that it adds", async () => {
    for (const title of ["One", "Two", "Three"]) await post("pager", title);
    const { page } = await visitAs("pager", '<shirase-inbox page-size="2"></shirase-inbox>');
    await bell(page).click();
    await page.getByRole("button", { name: "Show more" }).press("Enter");
    await expect.poll(() => page.locator(".entry:focus b").allTextContents(), PATIENCE).toEqual(["One"]);
  });

  test("every tab follows a login as someone else, and keeps nothing of the earlier user", async () => {
    for (const title of ["Ann's", "Ann's old"]) await post("ann", title);
    await post("ben", "Ben's");
    const { page } = await visitAs("ann", BELL);
    await bell(page).click();
    await page.getByRole("button", { name: "Archive: Ann's old" }).click();
    await expectTitles(page, ["Ann's"]);
    await rig.openTab(page, "ben");
    await expectTitles(page, ["Ben's"]);
    expect(await page.locator("li").count()).toBe(1);
    expect(await page.evaluate(() => shirase.me.get())).toMatchObject({ id: "ben" });
  });

  test("a receipt in the address counts as a click, leaves the address and clears the bell", async () => {
    const device = await rig.stack.subscribe({ userId: "safari" });
    await post("safari", "Shipped");
    await expect.poll(() => device.messages.length, PATIENCE).toBe(1);
    const { shirase, notification } = JSON.parse(device.messages[0].text);
    const before = (blank) => blank.addInitScript('history.replaceState({ route: 7 }, "")');
    const { site, page } = await visitAs(null, BELL, { before });
    await page.goto(`${site.url}/home?q=a%20b+c&flag&shirase_receipt=${shirase.receipt}#top`);
    expect(await page.evaluate(() => [location.href, history.state])).toEqual([
      `${site.url}/home?q=a%20b+c&flag#top`,
      { route: 7 },
    ]);
    await rig.logIn(page, "safari");
    const counts = async () => (await rig.stack.api("GET", `/notifications/${notification.tag}`)).body.counts;
    await expect.poll(counts, PATIENCE).toMatchObject({ clicked: 1 });
    await expectUnread(page, 0);
  });

  test("it polls only while visible, in the reader's language, and drops what was revoked", async () => {
    await post("poller", "Report", { resources: ["report:1"], locales: { ja: { title: "報告", body: "本文" } } });
    const options = { locale: "ja-JP", before: (blank) => blank.clock.install() };
    const { site, page } = await visitAs("poller", BELL, options);
    await bell(page).click();
    await expectTitles(page, ["報告"]);

    const hideFor = (hidden: boolean) =>
      page.evaluate((value) => Object.defineProperty(document, "hidden", { value, configurable: true }) && 0, hidden);
    await hideFor(true);
    await page.evaluate(() => {
      const real = fetch;
      window.polls = 0;
      window.fetch = (...call) => ++window.polls && real(...call);
    });
    await page.clock.fastForward(60_000);
    expect(await page.evaluate(() => polls)).toBe(0);

    await rig.stack.api("POST", "/resources/report:1/revoke", {});
    await hideFor(false);
    await page.clock.fastForward(60_000);
    await expectTitles(page, []);
    await expectUnread(page, 0);
    expect(site.count("GET /me")).toBe(1);
  });

  test("the headless client renews an expired token, and shows nothing of a user who has logged out", async () => {
    await post("leaver", "Mine");
    const { page } = await visitAs(null, "");
    const tokens = [await userToken(rig.stack, "leaver", 1), await userToken(rig.stack, "leaver")];
    const states = await page.evaluate(async (list) => {
      await shirase.identify(() => list.shift());
      const inbox = await shirase.inbox();
      await inbox.refresh();
      const loggedIn = inbox.state;
      const late = inbox.refresh();
      await new Promise((resolve) => setTimeout(resolve));
      await Promise.all([shirase.logout(), late]);
      return [loggedIn, inbox.state];
    }, tokens);
    expect(states).toMatchObject([
      { entries: [{ title: "Mine" }], unread: 1, problem: null },
      { entries: [], unread: 0 },
    ]);
  });

  test("a user sets, skips and deletes a reminder, and a bad time is named", async () => {
    const { page } = await visitAs("drinker", "");
    const result = await page.evaluate(async () => {
      const { reminders, update } = shirase.me;
      const payload = { title: "Water", body: "Now" };
      await update({ timezone: "Asia/Tokyo" });
      const set = await reminders.set("水/am", { time: "9:00", payload });
      const skipped = await reminders.skip("水/am");
      const listed = await reminders.list();
      const refusal = await reminders.set("late", { time: "25:00", payload }).catch(({ issues }) => issues);
      await reminders.delete("水/am");
      return { set, skipped, listed, refusal, left: await reminders.list() };
    });
    expect(result).toMatchObject({
      listed: [{ label: "水/am", time: "09:00" }],
      refusal: [{ path: "time" }],
      left: [],
    });
    expect(result.set.nextAt).toContain("T00:00:00");
    expect(Date.parse(result.skipped.nextAt) - Date.parse(result.set.nextAt)).toBe(86_400_000);
  });
});
