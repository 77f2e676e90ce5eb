import type { Browser } from "playwright-core";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { describeInChromium, launchChromium } from "../support/chromium.ts";
import { startTestStack, type TestStack } from "../support/stack.ts";
import { PATIENT, titlesOn, type Visit, visit } from "./dashboard-visit.ts";

describeInChromium("the dashboard's variants, holdouts and history", () => {
  let stack: TestStack;
  let browser: Browser;
  let member: Visit;
  const problems = [];
  const get = async (path) => (await stack.api("GET", path)).body;
  const variant = (place) => member.page.getByRole("group", { name: `Variant ${place}`, exact: true });

  beforeAll(async () => {
    [stack, browser] = await Promise.all([startTestStack(), launchChromium()]);
    member = await visit(browser, stack.url, problems, stack.cookie);
  });
  afterAll(() => Promise.all([browser?.close(), stack?.stop()]));
  afterEach(() => expect(problems.splice(0)).toEqual([]));

  test("warns of a small audience, sends variants with a holdout, and shows the winner and the lift", async () => {
    const { page, dialog } = member;
    const devices = Array.from({ length: 80 }, () => stack.push.addDevice(stack.vapidPublicKey));
    const subscriptions = devices.map(({ subscription }, index) => ({ ...subscription, userId: `u${index}` }));
    await stack.api("POST", "/subscriptions/import", { subscriptions });
    await page.goto(`/apps/${stack.appId}/compose`);
    await member.fill({ Title: "New: the soup box", Message: "Four soups and a loaf" });
    await member.unfold("Delivery");
    await page.locator("summary", { hasText: "Variants, holdout and pace" }).click();
    await member.field("Compare variants").check();
    await member.press("Add a variant");
    await variant(3).getByLabel("Its title").fill("Cold outside?");
    await member.press("Remove variant 2");
    await member.fill({ Campaign: "soup", "Percent to hold out": "120" });
    await member.press("Review and send");
    expect(await member.faultOf("Percent to hold out")).toContain("under 100");
    await member.fill({ "Percent to hold out": "25" });
    await member.see(/too small to tell the variants apart.* about 30 devices.* about 3,800 in each/);
    await member.press("Review and send");
    await dialog.see("25% get nothing");
    await dialog.confirm("Send now");
    await member.card("Variants").see("No variant is ahead by clicks");

    const path = `/notifications/${page.url().split("/").at(-1)}`;
    await expect.poll(async () => (await get(path)).status, PATIENT).toBe("done");
    const keen = devices.filter((device) => titlesOn(device)[0] === "Cold outside?");
    const receipts = keen.map(({ messages }) => JSON.parse(messages[0].text).shirase.receipt);
    await Promise.all(receipts.map((receipt) => stack.api("POST", "/receipts", { receipt, event: "clicked" })));
    const order = { name: "order", value: 9, currency: "USD" };
    const events = keen.map((device) => ({ ...order, userId: `u${devices.indexOf(device)}` }));
    await stack.api("POST", "/events/batch", { events });
    await expect.poll(async () => (await get(path)).counts.clicked, PATIENT).toBe(keen.length);
    await page.reload();
    await member.card("Variants").see("“C” is ahead by clicks");
    await member.card("Lift").see(new RegExp(`^${keen.length} of \\d+ people`));
    expect(await member.faults()).toEqual([]);
  });

  test("finds a scheduled test by its words and its day, and changes one variant", async () => {
    const { page, dialog } = member;
    const variants = [
      { name: "a", title: "Lentils", image: "/lentils.png" },
      { name: "b", title: "Leeks" },
    ];
    const send = { body: "Tonight", variants, test: { share: 0.2, decideAfter: 3600 }, delay: 3600, campaign: "veg" };
    const { id } = (await stack.api("POST", "/notify", send)).body;
    await page.goto(`/apps/${stack.appId}/notifications?to=2020-01-01`);
    await member.see("No notification matches");
    await member.fill({ "Search the text": "leeks" });
    await page.waitForURL(/q=leeks/);
    await member.fill({ To: "2999-01-01" });
    await member.follow("Lentils");
    await member.press("Change");
    await variant(2).getByLabel("Its title").fill("Onions");
    await dialog.confirm("Save");
    expect((await get(`/notifications/${id}`)).payload.variants).toEqual([variants[0], { name: "b", title: "Onions" }]);
  });

  test("turns UTM tags on", async () => {
    await member.page.goto(`/apps/${stack.appId}/settings`);
    const card = member.card("Conversions and UTM tags");
    await card.field("Add UTM tags to links").check();
    await card.fill({ "UTM medium": "webpush" });
    await card.press("Save");
    await member.toast("Saved");
    expect(await get("/app")).toMatchObject({
      utm: { source: "shirase", medium: "webpush" },
      attributionWindow: 86_400,
    });
  });
});
