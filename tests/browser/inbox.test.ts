import { expect, test } from "vitest";
import { describeInChromium } from "../support/chromium.ts";
import { expectAccessible, expectText, LIGHT_OR_DARK, useChromium } from "./snippet-chromium.ts";
import { PATIENCE, startSite, userToken } from "./snippet-site.ts";

describeInChromium("a user's own inbox, preferences and reminders", () => {
  const rig = useChromium();

  async function visitAs(userId: string | null, body: string, options = {}) {
    const site = await startSite(rig.stack, { body, head: LIGHT_OR_DARK });
    const page = await rig.visit(site, options);
    if (userId) await page.evaluate((token) => shirase.identify(token), await userToken(rig.stack, userId));
    return { site, page };
  }

  const inboxOf = async (userId: string) => (await rig.stack.api("GET", `/users/${userId}/inbox`)).body;
  async function post(userId: string, title: string, fields = {}) {
    const before = (await inboxOf(userId)).unread ?? 0;
    await rig.stack.api("POST", "/notify", { title, body: "Text", to: { userIds: [userId] }, inbox: true, ...fields });
    await expect.poll(async () => (await inboxOf(userId)).unread, PATIENCE).toBe(before + 1);
  }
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

  test("choosing an entry saves the read before it navigates, and offers a retry if that fails", async () => {
    const { site, page } = await visitAs("chooser", "<shirase-inbox></shirase-inbox>");
    await post("chooser", "Shipped", { url: `${site.url}/orders/7` });
    await bell(page).click();
    site.faults.set("POST /me/inbox/", "drop");
    await page.getByRole("link", { name: "Shipped" }).click();
    await expectText(page.getByRole("alert"), "Could not save");
    await expectAccessible(page);
    expect([page.url(), (await inboxOf("chooser")).unread]).toEqual([`${site.url}/home`, 1]);

    site.faults.clear();
    await page.getByRole("button", { name: "Try again" }).click();
    await page.waitForURL("**/orders/7");
    expect((await inboxOf("chooser")).unread).toBe(0);
  });

  test("it polls only while visible, in the reader's language, and drops what was revoked", async () => {
    await post("poller", "Report", { resources: ["report:1"], locales: { ja: { title: "報告", body: "本文" } } });
    const options = { locale: "ja-JP", before: (blank) => blank.clock.install() };
    const { site, page } = await visitAs("poller", "<shirase-inbox></shirase-inbox>", options);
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

  const PREFERENCES = `<shirase-preferences categories='{"meals": "Meals", "water": "Water"}' topics="news, sales">
    </shirase-preferences>`;
  async function save(page, outcome = "Saved.") {
    await page.getByRole("button", { name: "Save" }).click();
    await expectText(page.getByRole("status"), outcome);
  }

  test("the form saves a user's categories, quiet hours and pause, and keeps the edits when saving fails", async () => {
    await rig.stack.api("PUT", "/users/sleeper", { preferences: { categories: { water: false, unlisted: false } } });
    const { site, page } = await visitAs("sleeper", PREFERENCES);
    await expect.poll(() => page.getByLabel("Water").isChecked(), PATIENCE).toBe(false);
    await page.getByLabel("Meals").uncheck();
    await page.getByLabel("Water").check();
    await page.getByLabel("Quiet hours").check();
    await page.getByLabel("From").fill("07:00");
    await save(page, "different times");
    await page.getByLabel("From").fill("23:30");
    await page.getByLabel("Pause notifications").selectOption("For a day");
    site.faults.set("PUT /me", "drop");
    await save(page, "Could not save");
    site.faults.clear();
    await save(page);
    await expectAccessible(page);

    const stored = async () => (await rig.stack.api("GET", "/users/sleeper")).body.preferences;
    const { categories, quietHours, pausedUntil } = await stored();
    expect(categories).toEqual({ meals: false, water: true, unlisted: false });
    expect(quietHours).toEqual({ start: "23:30", end: "07:00" });
    expect(Math.round((Date.parse(pausedUntil) - Date.now()) / 3_600_000)).toBe(24);
    expect(await page.getByLabel("Pause notifications").inputValue()).toBe("until");

    await page.getByLabel("Quiet hours").uncheck();
    await page.getByLabel("Pause notifications").selectOption("Not paused");
    await save(page);
    const cleared = await stored();
    expect([cleared.quietHours ?? null, cleared.pausedUntil ?? null]).toEqual([null, null]);
  });

  test("with no login the form keeps its choices on the device", async () => {
    const { site, page } = await visitAs(null, PREFERENCES);
    await page.getByLabel("Meals").uncheck();
    await page.getByLabel("sales").check();
    await save(page);
    await page.reload();
    expect([await page.getByLabel("Meals").isChecked(), await page.getByLabel("sales").isChecked()]).toEqual([
      false,
      true,
    ]);
    expect(await page.evaluate(() => shirase.status())).toMatchObject({
      topics: ["sales"],
      preferences: { categories: { meals: false } },
    });
    expect(site.calls.filter(({ route }) => !route.startsWith("GET"))).toEqual([]);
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
