import type { Browser } from "playwright-core";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { describeInChromium, launchChromium } from "../support/chromium.ts";
import { startTestStack, type TestStack } from "../support/stack.ts";
import { PATIENT, titlesOn, type Visit, visit } from "./dashboard-visit.ts";

describeInChromium("the dashboard's caps, replace keys and digests", () => {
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

  test("adds and removes a cap, and keeps one that someone else added meanwhile", async () => {
    const { dialog, page } = member;
    const theirs = { max: 9, per: 604_800, categories: ["news"] };
    await page.goto(`/apps/${stack.appId}/settings`);
    await member.press("Add a cap");
    await stack.api("PATCH", `/apps/${stack.appId}`, { caps: [theirs] });
    await dialog.fill({ "Most pushes": "0", "Within any": "6", "Only these categories": "offers, deals" });
    await dialog.press("Add the cap");
    expect(await member.faultOf("Most pushes")).toContain("whole number from 1");
    await dialog.fill({ "Most pushes": "2" });
    await dialog.field("Unit").selectOption("hour");
    await dialog.confirm("Add the cap");
    await member.card("Frequency caps").see("At most 2 pushes in 6 hours");
    const mine = { max: 2, per: 21_600, categories: ["offers", "deals"] };
    expect((await get("/app")).caps).toEqual([theirs, mine]);

    await member.card("Frequency caps").button("Remove").first().click();
    await dialog.confirm("Remove the cap");
    expect((await get("/app")).caps).toEqual([mine]);
  });

  test("sends into a digest, and shows what the digest held", async () => {
    const { page } = member;
    const device = await stack.subscribe({ userId: "ana" });
    await page.goto(`/apps/${stack.appId}/compose?user=ana`);
    await member.fill({ Title: "Likes: {{ digest.count }}", Message: "Have a look" });
    await member.unfold("Delivery");
    await page.locator("summary", { hasText: "Fewer pushes" }).click();
    await member.field("Collect into a digest").check();
    await member.press("Send");
    expect(await member.faultOf("Digest key")).toContain("required");
    await member.fill({ "Digest key": "likes", "Who did it": "bo", "Collect for": "1" });
    await page.locator('[name="digest.windowUnit"]').selectOption("second");
    expect(await member.faults()).toEqual([]);
    await member.press("Send a test");
    await page.getByRole("dialog").getByRole("radio").check();
    await member.dialog.confirm("Send the test");
    await expect.poll(() => titlesOn(device), PATIENT).toEqual(["Likes: 1"]);

    await member.press("Send");
    await member.see("For the digest “likes”");
    await member.card("Why some were skipped").see("collected into a digest");
    await expect.poll(() => titlesOn(device), PATIENT).toEqual(["Likes: 1", "Likes: 1"]);

    const [{ notificationId }] = (await get("/users/ana/deliveries")).data;
    await page.goto(`/apps/${stack.appId}/notifications/${notificationId}`);
    await member.card("Fewer pushes").see(/^1 send$/);
    expect(await page.locator("h1").textContent()).toBe("Likes: 1");
  });

  test("cancels everything under a replace key", async () => {
    const send = { title: "Cart", body: "Waiting", to: { userIds: ["cy"] }, replaceKey: "cart", delay: 3600 };
    const { id } = (await stack.api("POST", "/notify", send)).body;
    await member.page.goto(`/apps/${stack.appId}/notifications/${id}`);
    await member.press("Cancel all with this key");
    await member.dialog.confirm("Cancel them all");
    await member.toast("Canceled for 1 user");
    expect((await get(`/notifications/${id}`)).status).toBe("canceled");
  });
});
