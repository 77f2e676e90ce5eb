import { expect, onTestFinished, test } from "vitest";
import { describeInChromium, launchChromium } from "../support/chromium.ts";
import { startTestStack } from "../support/stack.ts";
import { visit } from "./dashboard-visit.ts";

describeInChromium("the API reference", () => {
  test("finds a route and sends its request, accessibly and with nothing from outside", async () => {
    const [stack, browser] = await Promise.all([startTestStack(), launchChromium()]);
    onTestFinished(async () => void (await Promise.all([browser.close(), stack.stop()])));
    const problems = [];
    const { page, faults } = await visit(browser, stack.url, problems);
    const origins = new Set();
    page.on("request", (request) => origins.add(new URL(request.url()).origin));
    await page.goto("/reference");
    await page.getByRole("heading", { name: "Shirase API" }).waitFor();
    expect.soft(await faults()).toEqual([]);

    await page.getByText("Open Search").locator("..").filter({ visible: true }).first().click();
    await page.getByRole("dialog").getByRole("combobox").fill("List the public plans");
    await page
      .getByRole("option", { name: /List the public plans/ })
      .first()
      .click();
    await page.getByRole("button", { name: /Test Request.*get \/api\/v1\/plans/i }).click();
    const response = page.waitForResponse(`${stack.url}/api/v1/plans`);
    await page
      .getByRole("dialog", { name: "API Client" })
      .getByRole("button", { name: /^Send (get )?request/i })
      .first()
      .click();
    expect((await response).status()).toBe(200);
    expect([[...origins], problems]).toEqual([[stack.url], []]);
  }, 120_000);
});
