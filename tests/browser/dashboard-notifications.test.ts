import type { Browser } from "playwright-core";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { describeInChromium, launchChromium } from "../support/chromium.ts";
import { startTestStack, type TestStack } from "../support/stack.ts";
import { PATIENT, titlesOn, type Visit, visit } from "./dashboard-visit.ts";

const HOUR = 3_600_000;
const fromNow = (ms: number) => new Date(Date.now() + ms).toISOString();

describeInChromium("the dashboard's notifications and dead letters", () => {
  let stack: TestStack;
  let browser: Browser;
  let member: Visit;
  const problems = [];
  const get = async (path) => (await stack.api("GET", path)).body;
  const until = (id: string, state: object) =>
    expect.poll(() => get(`/notifications/${id}`), PATIENT).toMatchObject(state);

  async function notify(userId: string, fields: object): Promise<string> {
    return (await stack.api("POST", "/notify", { title: "Sale", body: "Today", to: { userIds: [userId] }, ...fields }))
      .body.id;
  }
  async function open(userId: string, fields: object): Promise<string> {
    const id = await notify(userId, fields);
    await member.page.goto(`/apps/${stack.appId}/notifications/${id}`);
    return id;
  }
  async function sendNow(id: string): Promise<void> {
    await stack.api("PATCH", `/notifications/${id}`, { sendAt: fromNow(0) });
    await until(id, { status: "done" });
  }

  beforeAll(async () => {
    stack = await startTestStack({ vars: { RETRY_DELAYS: "1,1,1" } });
    browser = await launchChromium();
    member = await visit(browser, stack.url, problems, stack.cookie);
  });
  afterAll(async () => {
    await browser?.close();
    await stack?.stop();
  });
  afterEach(() => expect(problems.splice(0)).toEqual([]));

  test("shows a scheduled send's translations, and changes only those that were edited", async () => {
    const ja = { title: "セール", body: "本日限り", url: "/ja" };
    const ko = { title: "세일", body: "오늘만" };
    const fr = { title: "Soldes", body: "Ce jour" };
    const id = await open("nobody", { sendAt: fromNow(HOUR), locales: { ja, ko }, category: "offers", silent: true });
    await member.card("Other languages").see("本日限り");
    await member.card("Details").see("offers");
    expect(await member.faults()).toEqual([]);

    await member.press("Change");
    const language = (name: string) => member.page.getByRole("dialog").getByRole("group", { name, exact: true });
    await language("Japanese").getByLabel("Title").fill("大セール");
    await language("Korean").getByRole("button", { name: "Remove" }).click();
    await stack.api("PATCH", `/notifications/${id}`, { body: "Tomorrow", locales: { ja, ko, fr } });
    await member.dialog.confirm("Save");
    const { payload } = await get(`/notifications/${id}`);
    expect([payload.body, payload.locales]).toEqual(["Tomorrow", { ja: { ...ja, title: "大セール" }, fr }]);

    await member.card("Other languages").see("Soldes");
    await member.press("Change");
    for (const name of ["Japanese", "French"]) await language(name).getByRole("button", { name: "Remove" }).click();
    await member.dialog.confirm("Save");
    expect((await get(`/notifications/${id}`)).payload.locales).toEqual({});
  });

  test("changes a local-time send for the zones that are still to come", async () => {
    await stack.subscribe({ userId: "east", timezone: "Pacific/Kiritimati" });
    await stack.subscribe({ userId: "west", timezone: "Pacific/Honolulu" });
    const id = await open("", { to: { userIds: ["east", "west"] }, localTime: fromNow(14 * HOUR).slice(0, 16) });
    await until(id, { status: "sending", counts: { sent: 1 } });
    await member.see("Sending");
    await member.press("Change");
    await member.dialog.see("has gone out in some time zones");
    await member.dialog.fill({ Title: "Corrected" });
    await member.dialog.confirm("Save");
    await member.toast("Saved for those who have not had it yet");
    expect(await get(`/notifications/${id}`)).toMatchObject({ title: "Corrected", counts: { pending: 1 } });

    await member.press("Cancel");
    await member.dialog.confirm("Cancel the notification");
    await member.toast("It had begun to go out");
  });

  test("keeps what was typed when the send fires meanwhile, and says that it has gone out", async () => {
    const device = await stack.subscribe({ userId: "early" });
    const id = await open("early", { sendAt: fromNow(HOUR) });
    await member.press("Change");
    await member.dialog.fill({ Message: "A long correction" });
    await sendNow(id);
    await member.page.locator("main output", { hasText: "Done" }).waitFor();
    await member.dialog.press("Save");
    await member.dialog.see("this one has gone out");
    expect(await member.dialog.field("Message").inputValue()).toBe("A long correction");
    expect(titlesOn(device)).toEqual(["Sale"]);
  });

  test("says Canceled only of a send that was stopped", async () => {
    await stack.subscribe({ userId: "late" });
    const id = await open("late", { sendAt: fromNow(HOUR) });
    await member.press("Cancel");
    await sendNow(id);
    await member.dialog.confirm("Cancel the notification");
    await member.toast("Too late: it had already gone out to 1 device");
    expect(await member.page.getByText("Canceled").count()).toBe(0);

    await open("late", { sendAt: fromNow(HOUR) });
    await member.press("Cancel");
    await member.dialog.confirm("Cancel the notification");
    await member.toast("Canceled before anything went out");
  });

  test("lists dead letters as they come, by notification and cause, and replays them all", async () => {
    await member.page.goto(`/apps/${stack.appId}/dead-letters`);
    await member.see("No dead letters");
    const devices = [];
    for (const [userId, status] of [
      ["two", 502],
      ["two", 503],
      ["left", 503],
      ["also-left", 503],
    ]) {
      const device = await stack.subscribe({ userId });
      device.answerAlways({ status });
      devices.push(device);
    }
    for (const userId of ["two", "left", "also-left"]) await notify(userId, { title: `For ${userId}` });
    for (const cause of ["HTTP 502", "HTTP 503"]) await member.row("For two").see(cause);
    await member.see("For left");
    await member.see("For also-left");
    expect(await member.faults()).toEqual([]);

    for (const device of devices) device.answerAlways();
    for (const { id } of devices.slice(2)) await stack.api("DELETE", `/subscriptions/${id}`);
    await member.row("For left").press("Replay");
    await member.dialog.confirm("Replay now");
    await member.toast("Nothing was queued");
    await member.press("Replay all");
    await member.dialog.confirm("Replay them all");
    await member.toast("Queued again for 2 devices");
    await member.see("No dead letters");
    await expect.poll(() => devices.map(titlesOn), PATIENT).toEqual([["For two"], ["For two"], [], []]);
  });
});
