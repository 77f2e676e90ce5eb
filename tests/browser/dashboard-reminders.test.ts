import type { Browser } from "playwright-core";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { describeInChromium, launchChromium } from "../support/chromium.ts";
import { startTestStack, type TestStack } from "../support/stack.ts";
import { type Visit, visit } from "./dashboard-visit.ts";

describeInChromium("the dashboard's reminders and schedules", () => {
  let stack: TestStack;
  let browser: Browser;
  let member: Visit;
  const problems = [];
  const get = async (path) => (await stack.api("GET", path)).body;

  beforeAll(async () => {
    [stack, browser] = await Promise.all([startTestStack(), launchChromium()]);
    member = await visit(browser, stack.url, problems, stack.cookie);
  });
  afterAll(() => Promise.all([browser?.close(), stack?.stop()]));
  afterEach(() => expect(problems.splice(0)).toEqual([]));

  test("previews a reminder in the device's zone, warns of quiet hours, skips a day and undoes that", async () => {
    const { dialog, page } = member;
    await stack.subscribe({ userId: "ana", timezone: "America/Lima" });
    await stack.api("PUT", "/users/ana", { preferences: { quietHours: { start: "22:00", end: "07:00" } } });
    await page.goto(`/apps/${stack.appId}/users/profile?id=ana`);
    await member.press("New reminder");
    await dialog.fill({ Label: "bed", Time: "23:00", Title: "Bedtime", Message: "Lights out" });
    await dialog.see("Next, in America/Lima");
    await dialog.confirm("Save");
    await member.toast("Saved, with a warning");
    await member.card("Reminders").see("so this reminder will not be sent");

    for (const [day, message] of [
      ["2020-01-01", "Nothing was skipped"],
      ["2100-01-01", "Skipped on 2100-01-01"],
    ]) {
      await member.row("Bedtime").press("Skip");
      await dialog.fill({ Day: day });
      await dialog.confirm("Skip it");
      await member.toast(message);
    }
    await member.row("Bedtime").see("Skipped on 2100-01-01");
    expect(await member.faults()).toEqual([]);
    await member.row("Bedtime").press("Undo skip");
    await dialog.confirm("Undo");
    expect((await get("/users/ana/reminders/bed")).skippedDates).toEqual([]);
  });

  test("sets a reminder's routine in plain words, and a change of its times keeps the rest", async () => {
    const { dialog, page } = member;
    await stack.api("PUT", "/users/ben", {});
    await page.goto(`/apps/${stack.appId}/users/profile?id=ben`);
    await member.press("New reminder");
    await dialog.field("Repeats").selectOption("Every few days");
    await dialog.fill({ Label: "pill", "Also at": "8:00", "How many days apart": "3", "First date": "2100-01-01" });
    await dialog.fill({ Title: "Pill", Message: "Take one" });
    await dialog.see("Jan 4, 2100");
    await page.getByRole("dialog").getByText("More options").click();
    await dialog.field("Snooze button").selectOption("10 minutes");
    await dialog.confirm("Save");
    await member.row("Pill").see("Every 3 days at 08:00 and 09:00, from 2100-01-01");

    await member.row("Pill").press("Change");
    await dialog.fill({ "Also at": "" });
    await dialog.confirm("Save");
    await member.row("Pill").see("Every 3 days at 08:00, from 2100-01-01");
    expect((await get("/users/ben/reminders/pill")).payload.actions).toMatchObject([
      { action: "snooze", seconds: 600 },
    ]);
  });

  test("pauses and resumes a schedule, and a change keeps what someone else changed meanwhile", async () => {
    const { dialog, page } = member;
    const rule = { time: "09:00", timezone: "UTC", payload: { title: "Tip", body: "Old" } };
    await stack.api("PUT", "/schedules/tip", rule);
    await page.goto(`/apps/${stack.appId}/schedules`);
    const card = member.card("Recurring schedules");
    await card.press("Pause");
    await dialog.confirm("Pause the schedule");
    await card.see(/^Paused$/);

    await card.press("Change");
    await stack.api("PUT", "/schedules/tip", { ...rule, time: "10:00", exceptUserIds: ["ana"] });
    await dialog.fill({ Message: "New" });
    await dialog.confirm("Save");
    await member.toast("Saved. It is still paused");
    expect(await get("/schedules/tip")).toMatchObject({
      time: "10:00",
      exceptUserIds: ["ana"],
      enabled: false,
      payload: { title: "Tip", body: "New" },
    });

    await card.press("Resume");
    await dialog.confirm("Resume the schedule");
    await member.toast("It next goes out on");
    expect((await get("/schedules/tip")).enabled).toBe(true);
  });
});
