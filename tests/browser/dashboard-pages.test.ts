import { gzipSync } from "node:zlib";
import type { Browser } from "playwright-core";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { fillSample } from "../../packages/sandbox/src/sample.ts";
import { describeInChromium, launchChromium } from "../support/chromium.ts";
import { newCustomer } from "../support/customer.ts";
import { startTestStack, type TestStack } from "../support/stack.ts";
import { PATIENT, titlesOn, type Visit, visit } from "./dashboard-visit.ts";

const MARKUP = '<img src=x onerror="document.body.remove()">';

describeInChromium("the dashboard's pages", () => {
  let sample: TestStack;
  let stack: TestStack;
  let browser: Browser;
  let member: Visit;
  let app: string;
  const problems = [];
  const get = async (path) => (await stack.api("GET", path)).body;

  async function logIn(customer: TestStack) {
    stack = customer;
    app = `/apps/${stack.appId}`;
    member = await visit(browser, stack.url, problems, stack.cookie);
  }

  beforeAll(async () => {
    sample = await startTestStack({ vars: { RETRY_DELAYS: "1,1,1" } });
    await fillSample(sample, 20);
    browser = await launchChromium();
  });
  afterAll(async () => {
    await browser?.close();
    await sample?.stop();
  });
  afterEach(async () => {
    await member.page.context().close();
    expect(problems.splice(0)).toEqual([]);
  });

  test("loads its heaviest page with under 200 kB of script, under a content security policy", async () => {
    await logIn(sample);
    const scripts = [];
    const collect = (response) => response.url().endsWith(".js") && scripts.push(response.body());
    member.page.on("response", collect);
    const document = await member.page.goto(app);
    await member.page.locator("canvas").nth(3).waitFor();
    member.page.off("response", collect);

    const bytes = (await Promise.all(scripts)).reduce((sum, script) => sum + gzipSync(script).length, 0);
    expect(bytes).toBeGreaterThan(100_000);
    expect(bytes).toBeLessThan(200_000);
    expect(document.headers()["content-security-policy"]).toMatch(/^default-src 'self';(?!.*unsafe)/);
  });

  test("shows the sample as one, with charts that add up to its history", async () => {
    await logIn(sample);
    await member.page.goto(app);
    await member.menu.see("Demo (sample data)");
    const history = (await get("/notifications?status=done")).data;
    const sent = history.reduce((sum, { counts }) => sum + counts.sent, 0);
    await member.card("Sent").see(new RegExp(`^${sent}$`));
    await member.card("Why pushes did not arrive").see("Import the VAPID key");
    expect((await get("/stats/daily")).data.filter((day) => day.sent > 0).length).toBeGreaterThan(20);

    await fillSample(stack, 20);
    expect((await get("/notifications?status=done")).data).toHaveLength(history.length);
  });

  test("says why a push did not arrive, keeps a subscriber's text as text, and replays a dead letter", async () => {
    await logIn(await newCustomer(sample));
    await member.page.goto(app);
    await stack.subscribe({ userId: "bystander" });
    const userId = `${MARKUP} 1e3/?#%`;
    const device = await stack.subscribe({ userId, topics: [MARKUP] });
    device.answerAlways({ status: 503, body: MARKUP });
    await stack.api("POST", "/notify", { title: MARKUP, body: MARKUP, to: { userIds: [userId] } });

    await member.menu.follow("Why didn't it arrive?");
    await member.fill({ "User id, device id or endpoint": "nobody" });
    await member.see("No such user or device");
    await expect.poll(async () => (await get("/dead-letters")).data, PATIENT).toHaveLength(1);
    await member.fill({ "User id, device id or endpoint": userId });
    await member.row("The push service had a fault").see("HTTP 503, 4 attempts");
    await member.follow(userId);
    await member.card("Preferences").see("Quiet hours");
    await member.card("Devices").see(MARKUP);
    expect(await member.page.locator("main img").count()).toBe(0);
    await member.card("Devices").follow(device.id);
    await member.see(device.endpoint);
    await member.card("Recent notifications").see(MARKUP);

    device.answerAlways();
    await member.menu.follow("Dead letters");
    await member.button("Replay").waitFor();
    expect(await member.faults()).toEqual([]);
    await member.press("Replay");
    await member.dialog.confirm("Replay now");
    await member.see("No dead letters");
    await expect.poll(() => titlesOn(device), PATIENT).toEqual([MARKUP]);

    await member.menu.follow("Subscribers");
    await member.see("active devices");
    await member.fill({ "User id, device id or endpoint": "<img" });
    await expect.poll(() => member.page.getByRole("row").count(), PATIENT).toBe(2);
    await member.press("Remove");
    await member.dialog.confirm("Remove the subscriber");
    expect((await get("/subscriptions?search=<img&status=active")).data).toEqual([]);
  });

  test("says that a person was not in a campaign's audience, or has no device left", async () => {
    await logIn(await newCustomer(sample));
    await stack.subscribe({ userId: "baker", topics: ["bread"] });
    const { id: deviceId } = await stack.subscribe({ userId: "cook", topics: ["soup"] });
    const send = async (title, topic) => {
      const { id } = (await stack.api("POST", "/notify", { title, body: "…", to: { topics: [topic] } })).body;
      await expect.poll(async () => (await get(`/notifications/${id}`)).status, PATIENT).toBe("done");
      return id;
    };
    const [campaign] = await Promise.all([send("Rye", "bread"), send("Broth", "soup")]);
    await stack.api("DELETE", `/subscriptions/${deviceId}`);

    await member.page.goto(`${app}/notifications/${campaign}?q=baker`);
    await member.row("baker").see("Sent");
    await member.fill({ "User id or device id": "cook" });
    await member.see("No device of theirs was in the audience");
    await member.follow("Look them up");
    await member.see("No active device");
    await member.card("Recent notifications").see("Broth");
    await member.card("This notification").see("Topics: bread");
    await member.card("This notification").see("outside its audience");
    expect(await member.page.getByRole("link", { name: "Broth" }).count()).toBe(1);
  });

  test("says so too while another person's quiet hours keep the campaign open, and leaves out their own sends", async () => {
    await logIn(await newCustomer(sample));
    await stack.subscribe({ userId: "baker", topics: ["bread"] });
    const clock = (hours) => new Date(Date.now() + hours * 3_600_000).toISOString().slice(11, 16);
    const preferences = { quietHours: { start: clock(-1), end: clock(2) } };
    await stack.subscribe({ userId: "sleeper", topics: ["night"], timezone: "UTC", preferences });
    const send = async (title, to) => {
      const { id } = (await stack.api("POST", "/notify", { title, body: "…", to })).body;
      await expect.poll(async () => (await get(`/notifications/${id}`)).status, PATIENT).toBe("sending");
      return id;
    };
    const [campaign] = await Promise.all([
      send("Cocoa", { topics: ["night"] }),
      send("Yours", { userIds: ["sleeper"] }),
    ]);

    await member.page.goto(`${app}/notifications/${campaign}?q=baker`);
    await member.see("No device of theirs is in the audience so far");
    await member.follow("Look them up");
    await member.card("This notification").see("Topics: night");
    expect(await member.page.getByRole("link", { name: "Yours" }).count()).toBe(0);
  });

  test("writes privately to a user's inbox, and changes their preferences and reminders", async () => {
    await logIn(await newCustomer(sample));
    await member.page.goto(app);
    const device = await stack.subscribe({ userId: "reader" });
    await stack.api("PUT", "/users/reader", { preferences: { categories: { deals: false } } });
    await member.menu.follow("Settings");
    await member.card("Inbox").field("Word private pushes myself").check();
    await member.card("Inbox").fill({ "Days to keep entries": "60", Title: "New message", Message: "Open the app" });
    await member.card("Inbox").press("Save");
    await expect.poll(async () => (await get(app)).inboxRetentionDays, PATIENT).toBe(60);

    await member.menu.follow("Users");
    await member.follow("reader");
    await member.follow("Write to this inbox");
    await member.fill({ Title: "Your results", Message: "All is well" });
    await member.field("Private").check();
    await member.card("Preview").see("Open the app");
    await member.press("Send");
    await member.row("The push service accepted it").follow("reader");
    await member.row("All is well").see("Unread");
    expect(titlesOn(device)).toEqual(["New message"]);

    await member.card("Preferences").press("Change");
    await member.dialog.fill({ "Quiet from": "22:00", "Quiet until": "07:00", "Categories turned off": "news" });
    await member.dialog.confirm("Save");
    expect((await get("/users/reader")).preferences).toMatchObject({
      quietHours: { start: "22:00", end: "07:00" },
      categories: { deals: true, news: false },
    });

    // Half a day away, so that it cannot fall due during the test.
    const time = new Date(Date.now() + 43_200_000).toISOString().slice(11, 16);
    await member.press("New reminder");
    await member.dialog.fill({ Label: "lunch", Time: time, Title: "Lunch", Message: "Log it" });
    await member.dialog.confirm("Save");
    const nextAt = async () => Date.parse((await get("/users/reader/reminders")).data[0].nextAt);
    const before = await nextAt();
    await member.row(`Every day at ${time}`).press("Skip");
    await member.dialog.confirm("Skip it");
    expect((await nextAt()) - before).toBe(86_400_000);
    expect(await member.faults()).toEqual([]);
  });

  test("has no serious fault of accessibility on any page, on a desktop or a phone", async () => {
    await logIn(sample);
    await member.page.goto(`${app}/keys`);
    await member.see("Local stack");
    const menu = member.page.getByRole("navigation", { name: "Main" });
    const folded = menu.locator("details:not([open]) > summary");
    while ((await folded.count()) > 0) await folded.first().click();
    const links = await menu.getByRole("link").all();
    expect(links.length).toBeGreaterThanOrEqual(15);
    const faults = [];
    for (const link of links) {
      const title = await member.page.title();
      await link.click();
      await expect.poll(() => member.page.title(), PATIENT).not.toBe(title);
      faults.push(...(await member.faults()));
      expect(await member.page.getByRole("alert").allTextContents()).toEqual([]);
    }
    const [notification] = (await get("/notifications?status=done")).data;
    for (const path of [`/notifications/${notification.id}`, "/trace?q=sample-0001", "/no-such-page"]) {
      await member.page.goto(app + path);
      faults.push(...(await member.faults()));
    }
    expect(faults).toEqual([]);
  }, 180_000);

  test("pages through a long list, and begins again when a filter changes", async () => {
    await logIn(await newCustomer(sample));
    const device = () => ({ ...stack.push.addDevice(stack.vapidPublicKey).subscription, tags: ["many"] });
    await stack.api("POST", "/subscriptions/import", { subscriptions: Array.from({ length: 51 }, device) });
    const devices = (await get("/subscriptions?tag=many&limit=100")).data;
    const listed = () => member.page.getByRole("link", { name: /^sub_/ }).allTextContents();
    await member.page.goto(`${app}/subscribers?tag=many`);
    await expect.poll(listed, PATIENT).toHaveLength(50);
    const first = await listed();
    await member.press("Next");
    await expect.poll(listed, PATIENT).toHaveLength(1);
    await member.page.keyboard.press("Tab");
    expect(await member.page.locator(":focus").textContent()).toMatch(/^sub_/);
    expect([...first, ...(await listed())].sort()).toEqual(devices.map(({ id }) => id).sort());

    await member.field("Status").selectOption("active");
    await expect.poll(listed, PATIENT).toEqual(first);
    expect(member.page.url()).toMatch(/\?tag=many&status=active$/);
  });

  test("offers to try again when a list fails to load, but not for what does not exist", async () => {
    await logIn(sample);
    await member.page.goto(`${app}/users/profile?id=nobody`);
    await member.see("It may have been deleted");
    expect(await member.button("Try again").count()).toBe(0);

    await member.page.route("**/api/**/keys?*", (route) => route.abort());
    await member.page.goto(`${app}/keys`);
    await member.see("The server could not be reached");
    await member.page.unrouteAll();
    await member.press("Try again");
    await member.see("Local stack");
    expect(await member.page.getByRole("alert").count()).toBe(0);
  });

  test("warns the owner at the monthly limit, and says that a push was skipped for it", async () => {
    await logIn(await newCustomer(sample));
    const { endpoint } = await stack.subscribe({ userId: "baker" });
    const db = await stack.db();
    const useUp = "INSERT OR REPLACE INTO usage (teamId, month, sends) VALUES (?, strftime('%Y-%m'), 5000000)";
    await db.prepare(useUp).bind(stack.teamId).run();
    const sendAt = new Date(Date.now() + 3000).toISOString();
    const { id } = (await stack.api("POST", "/notify", { title: "One too many", body: "…", endpoint, sendAt })).body;
    await expect.poll(async () => (await get(`/notifications/${id}`)).status, PATIENT).toBe("done");

    await member.page.goto(`${app}/schedules`);
    await member.see("used 5,000,000 of its 5,000,000 monthly sends");
    await member.see("skip 1 reminder or other push this month");

    // The refusal stands at the end of a form that is taller than the window.
    await member.page.goto(`${app}/compose?user=baker`);
    await member.fill({ Title: "Refused", Message: "…" });
    await member.field("Title").press("Enter");
    const refusal = member.page.locator("form").getByRole("alert");
    const bottom = async () => await refusal.evaluate((alert) => alert.getBoundingClientRect().bottom - innerHeight);
    await expect.poll(bottom, PATIENT).toBeLessThan(0);
    expect(await refusal.textContent()).toContain("See plans");
  });
});
