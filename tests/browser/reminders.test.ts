import { expect, test } from "vitest";
import { describeInChromium } from "../support/chromium.ts";
import { expectAccessible, expectText, useChromium } from "./snippet-chromium.ts";
import { PATIENCE, startSite } from "./snippet-site.ts";

describeInChromium("reminders in the browser", () => {
  const rig = useChromium();
  const remindersOf = async (userId: string) => (await rig.stack.api("GET", `/users/${userId}/reminders`)).body.data;

  test("a person sets a plan in their own zone, changes only its times, pauses it and deletes it", async () => {
    const element = '<shirase-reminders category="health" snooze="600"></shirase-reminders>';
    const { page } = await rig.visitAs("patient", element, { timezoneId: "Asia/Tokyo" });
    const press = (name: string) => page.getByRole("button", { name, exact: true }).click();
    const status = page.getByRole("status");
    await press("Add a reminder");
    await page.getByLabel("Remind me to").fill("Take a pill");
    await press("Add a time");
    await page.getByLabel("Time 2").fill("20:00");
    await page.getByLabel("Repeat").selectOption("Every few weeks");
    for (const day of ["Mon", "Tue", "Wed", "Fri", "Sat", "Sun"]) await page.getByLabel(day, { exact: true }).uncheck();
    await page.getByLabel("First date", { exact: true }).fill("2100-01-04");
    await page.getByLabel("Last date (optional)").fill("2100-01-05");
    await press("Save");
    await expectText(status, "It would never come");
    await expectAccessible(page);
    await page.getByLabel("Last date (optional)").fill("");
    await press("Save");
    await expectText(page.getByRole("listitem"), "January 7, 2100");
    const [saved] = await remindersOf("patient");
    expect(saved).toMatchObject({
      times: ["09:00", "20:00"],
      rrule: "FREQ=WEEKLY;INTERVAL=2;BYDAY=TH",
      nextAt: "2100-01-07T00:00:00.000Z",
      category: "health",
      payload: { title: "Take a pill", actions: [{ action: "snooze", seconds: 600 }] },
    });

    await press("Change: Take a pill");
    const { times, rrule, start, category, payload } = saved;
    const meanwhile = { times, rrule, start, category, payload, until: "2100-12-31" };
    await rig.stack.api("PUT", `/users/patient/reminders/${saved.label}`, meanwhile);
    await press("Remove 09:00");
    await press("Save");
    await press("Pause: Take a pill");
    await expectText(page.getByRole("listitem"), "Paused");
    expect(await remindersOf("patient")).toMatchObject([{ time: "20:00", rrule, until: "2100-12-31", enabled: false }]);
    await press("Delete: Take a pill");
    await press("Delete it for good: Take a pill");
    await expectText(status, "Deleted.");
    expect(await remindersOf("patient")).toEqual([]);
  });

  test("it asks for a login, and takes a site's own words from right to left", async () => {
    const words = JSON.stringify({ add: "أضف تذكيرًا" });
    const { page } = await rig.visitAs(null, `<shirase-reminders lang="ar" words='${words}'></shirase-reminders>`);
    await expectText(page.getByRole("status"), "Log in to set reminders.");
    await rig.logIn(page, "reader");
    const add = page.getByRole("button", { name: "أضف تذكيرًا" });
    expect(await add.evaluate((button) => getComputedStyle(button).direction)).toBe("rtl");
  });

  test("the snooze button brings the reminder back with no page open, and stays put while offline", async () => {
    const { stack } = rig;
    const device = await stack.subscribe({ userId: "sleeper" });
    const path = "/users/sleeper/reminders/wake";
    const time = new Date(Date.now() + 12 * 3_600_000).toISOString().slice(11, 16);
    const actions = [{ action: "snooze", title: "Later", seconds: 1 }];
    await stack.api("PUT", path, { time, timezone: "UTC", payload: { title: "Wake up", body: "Now", actions } });
    // In place of waiting for its minute.
    await (await stack.db()).prepare("UPDATE reminders SET lastDate = '2020-01-01' WHERE userId = 'sleeper'").run();
    await stack.api("POST", `${path}/snooze`, { seconds: 1 });
    await expect.poll(() => device.messages.length, PATIENCE).toBe(1);

    const site = await startSite(stack);
    const page = await rig.visit(site, { permissions: ["notifications"] });
    await page.evaluate(() => shirase.status());
    await expect.poll(() => page.context().serviceWorkers().length, PATIENCE).toBe(1);
    const [worker] = page.context().serviceWorkers();
    await expect.poll(() => worker.evaluate(() => registration.active?.state), PATIENCE).toBe("activated");
    await page.goto("about:blank");
    /** Gives what the worker did with the notification. */
    const pressSnooze = () =>
      worker.evaluate(async (data) => {
        const did = [];
        async function dispatch(event) {
          const work = [];
          dispatchEvent(Object.assign(event, { waitUntil: (promise) => work.push(promise) }));
          await Promise.allSettled(work);
        }
        await dispatch(new PushEvent("push", { data }));
        const [notification] = await registration.getNotifications();
        clients.openWindow = async () => did.push("opened a page");
        Notification.prototype.close = () => did.push("closed");
        await dispatch(new NotificationEvent("notificationclick", { notification, action: "snooze" }));
        return did;
      }, device.messages[0].text);

    site.faults.set("POST /receipts", "drop");
    expect(await pressSnooze()).toEqual([]);
    site.faults.clear();
    expect(await pressSnooze()).toEqual(["closed"]);
    await expect.poll(() => device.messages.length, PATIENCE).toBe(2);
  });
});
