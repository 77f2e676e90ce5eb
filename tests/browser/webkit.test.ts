import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { startTestStack, type TestStack } from "../support/stack.ts";
import { describeInWebKit, launchWebKit, type WebKit } from "../support/webkit.ts";
import { titlesOn } from "./dashboard-visit.ts";
import { inboxOf, PATIENCE, postEntry, startSite, userToken } from "./snippet-site.ts";
import { pageOf, WATCH } from "./webkit-page.ts";

const MENU = {
  Audience: ["Subscribers", "Users", "Segments"],
  Automation: ["Schedules", "Journeys", "Feeds", "Templates"],
  Results: ["Reports", "Why didn't it arrive?"],
  Configuration: ["Settings", "API keys", "Webhooks"],
  "Team and account": ["Team", "Plan", "Account"],
};

describeInWebKit("the dashboard and the elements in WebKit", () => {
  let stack: TestStack;
  let webkit: WebKit;
  let page: ReturnType<typeof pageOf>;
  const get = async (path: string) => (await stack.api("GET", path)).body;

  beforeAll(async () => {
    stack = await startTestStack();
    webkit = await launchWebKit();
    page = pageOf(webkit);
  });
  afterAll(() => Promise.all([webkit?.close(), stack?.stop()]));
  afterEach(async () => expect(await page.errors()).toBeNull());

  async function visitAs(userId: string, body: string) {
    const site = await startSite(stack, { body, head: '<script src="/watch.js"></script>', live: true });
    site.addScript("/watch.js", WATCH);
    await page.goto(`${site.url}/home`);
    await page.run("return shirase.identify(arguments[0])", await userToken(stack, userId));
  }

  test("an owner logs in, sends from Compose and opens the main pages", async () => {
    const device = await stack.subscribe({ userId: "ana" });
    await page.goto(`${stack.url}/login`);
    await page.type("E-mail address", stack.email);
    await page.type("Password", stack.password);
    await page.press("Log in");

    await page.click("nav a", "Compose");
    await page.type("Title", "Soup");
    await page.type("Message", "It is ready");
    await page.click("h2", "Delivery");
    await page.click("input", "Keep it in the inbox");
    await page.press("Review and send");
    await page.press("Send now");
    await page.see("h1", "Soup");
    await expect.poll(() => titlesOn(device), PATIENCE).toEqual(["Soup"]);
    await expect.poll(async () => (await inboxOf(stack, "ana")).unread, PATIENCE).toBe(1);

    async function open(name: string) {
      await page.click("nav a", name);
      await page.see("h1", name);
      await expect
        .poll(() => page.run("return document.querySelector('.loading, [aria-busy=true]')"), PATIENCE)
        .toBeNull();
      const faults = `return [document.querySelector("[role=alert]")?.textContent, document.documentElement.scrollWidth > innerWidth]`;
      expect(await page.run(faults), name).toEqual([null, false]);
    }
    for (const name of ["Overview", "Notifications", "Set up"]) await open(name);
    for (const [group, names] of Object.entries(MENU)) {
      await page.click("nav summary", group);
      for (const name of names) await open(name);
    }
  });

  test("the inbox shows a new entry at once, and marks it as read", async () => {
    await postEntry(stack, "reader", "Earlier");
    // It polls too seldom for the test to pass by that.
    await visitAs("reader", '<shirase-inbox poll-interval="3600"></shirase-inbox>');
    await page.press("Notifications, 1 unread");
    await page.see("li b", "Earlier");
    await postEntry(stack, "reader", "Just now");
    await page.see("li b", "Just now");
    await page.press("Mark as read: Just now");
    await page.see("button", "Notifications, 1 unread");
    await expect.poll(async () => (await inboxOf(stack, "reader")).unread, PATIENCE).toBe(1);
  });

  test("the preferences form saves a category and quiet hours", async () => {
    await visitAs("sleeper", '<shirase-preferences categories="meals, water"></shirase-preferences>');
    await page.click("input:enabled", "meals");
    await page.click("input", "Quiet hours");
    await page.press("Save");
    await page.see("[role=status]", "Saved.");
    expect((await get("/users/sleeper")).preferences).toMatchObject({
      categories: { meals: false },
      quietHours: { start: "22:00", end: "07:00" },
    });
  });

  test("a reminder is set in the browser's zone, and paused", async () => {
    await visitAs("patient", "<shirase-reminders></shirase-reminders>");
    await page.press("Add a reminder");
    await page.type("Remind me to", "Take a pill");
    await page.press("Save");
    await page.see("button", "Pause: Take a pill");
    expect((await get("/users/patient/reminders")).data).toMatchObject([
      { nextAt: expect.stringMatching(/T00:00:00/), payload: { title: "Take a pill" } },
    ]);
    await page.press("Pause: Take a pill");
    await expect.poll(async () => (await get("/users/patient/reminders")).data[0].enabled, PATIENCE).toBe(false);
  });
});
