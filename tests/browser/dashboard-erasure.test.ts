import { text } from "node:stream/consumers";
import type { Browser } from "playwright-core";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { describeInChromium, launchChromium } from "../support/chromium.ts";
import { startTestStack, type TestStack } from "../support/stack.ts";
import { type Visit, visit } from "./dashboard-visit.ts";

describeInChromium("the dashboard, for erasing and removing", () => {
  let stack: TestStack;
  let browser: Browser;
  let member: Visit;
  const problems = [];
  const open = (path) => member.page.goto(`/apps/${stack.appId}${path}`);
  const statusOf = async (path) => (await stack.api("GET", path)).status;

  beforeAll(async () => {
    stack = await startTestStack();
    browser = await launchChromium();
    member = await visit(browser, stack.url, problems, stack.cookie);
  });
  afterAll(async () => {
    await browser?.close();
    await stack?.stop();
  });
  afterEach(() => expect(problems.splice(0)).toEqual([]));

  test("exports a user, and shows Not found on going back after erasing them", async () => {
    await stack.subscribe({ userId: "ana" });
    await open("/users/profile?id=ana");
    await member.press("Export");
    const downloading = member.page.waitForEvent("download");
    await member.dialog.confirm("Download");
    const file = JSON.parse(await text(await (await downloading).createReadStream()));
    expect(file).toMatchObject({ user: { id: "ana" }, subscriptions: [{ userId: "ana" }] });

    await member.button("Erase").first().click();
    await member.dialog.confirm("Erase the user");
    await member.page.getByRole("heading", { name: "Users", exact: true }).waitFor();
    await member.page.goBack();
    await member.see("Not found");
    expect(await member.page.getByRole("main").getByRole("button").count()).toBe(0);
  });

  test("does not make a user again from a page that was open when they were erased", async () => {
    await stack.api("PUT", "/users/ben", {});
    await open("/users/profile?id=ben");
    await member.card("Profile").press("Change");
    await member.dialog.fill({ Tags: "vip" });
    await stack.api("DELETE", "/users/ben");
    await member.dialog.press("Save");
    await member.dialog.see("No such user");
    expect(await statusOf("/users/ben")).toBe(404);
  });

  test("does not make an erased user again with a new reminder", async () => {
    await stack.api("PUT", "/users/bo", {});
    await open("/users/profile?id=bo");
    await member.press("New reminder");
    await member.dialog.fill({ Label: "lunch", Time: "12:30", Title: "Lunch", Message: "Log it" });
    await stack.api("DELETE", "/users/bo");
    await member.dialog.press("Save");
    await member.dialog.see("No such user");
    expect(await statusOf("/users/bo")).toBe(404);
  });

  test("shows the user's tags that a filter matches, and erases a device", async () => {
    await stack.api("PUT", "/users/cleo", { tags: ["gold"] });
    await stack.subscribe({ userId: "cleo", tags: ["phone"] });
    const [{ id }] = (await stack.api("GET", "/subscriptions?userId=cleo")).body.data;
    await open("/subscribers?tag=gold");
    await member.row("cleo").see("gold");
    await member.row("cleo").press("Erase");
    await member.dialog.confirm("Erase the device");
    await member.see("No subscriber matches");
    expect([await statusOf(`/subscriptions/${id}`), await statusOf("/users/cleo")]).toEqual([404, 200]);
  });

  test("counts before it removes many, and says how many it removed", async () => {
    for (const tag of ["bot", "bot", "real"]) await stack.subscribe({ tags: [tag] });
    const active = async (tag) => (await stack.api("GET", `/subscriptions?status=active&tag=${tag}`)).body.data.length;
    await open("/subscribers?tag=bot");
    await member.press("Remove many");
    expect(await member.faults()).toEqual([]);
    await member.dialog.press("Count them");
    await member.dialog.see("This matches 2 active devices");
    expect(await active("bot")).toBe(2);

    await stack.subscribe({ tags: ["bot"] });
    await member.dialog.confirm("Remove 2 devices");
    await member.toast("Removed 3 devices");
    expect([await active("bot"), await active("real")]).toEqual([0, 1]);
  });
});
