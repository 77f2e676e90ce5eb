import { expect, onTestFinished, test } from "vitest";
import { describeInChromium, launchChromium } from "../support/chromium.ts";
import { startTestStack } from "../support/stack.ts";
import { visit } from "./dashboard-visit.ts";

describeInChromium("paying, against the stand-in for Stripe", () => {
  test("the operator makes a plan, and an owner buys it, fails a payment and cancels", async () => {
    const stack = await startTestStack({ plan: "free" });
    onTestFinished(stack.stop);
    const browser = await launchChromium();
    onTestFinished(() => browser.close());
    const problems = [];
    const owner = await visit(browser, stack.url, problems, stack.cookie);

    await owner.page.goto("/operator");
    await owner.press("New plan");
    const limits = { Apps: "3", Subscribers: "10,000", "Sends a month": "plenty" };
    await owner.dialog.fill({ Label: "shop", Name: "Shop", ...limits });
    await owner.page.getByLabel(/^Price/).fill("9.5");
    await owner.page.getByLabel(/^Stripe price id/).fill("price_shop");
    await owner.dialog.press("Create the plan");
    expect(await owner.faultOf("Sends a month")).toMatch(/number/);
    await owner.dialog.fill({ "Sends a month": "500000" });
    await owner.dialog.confirm("Create the plan");
    await owner.row("10,000 subscribers").see("$9.50 a month");

    await owner.page.goto("/plan");
    await owner.press("Upgrade to Shop");
    await owner.press("Pay");
    await owner.card("Shop").see("Your plan");
    await owner.card("Subscription").see("It renews on");
    expect(await owner.faults()).toEqual([]);

    async function inThePortal(action: string, status: string) {
      await owner.press("Manage billing");
      await owner.press(action);
      await owner.see(`Subscription: ${status}`);
      await owner.follow("Back to the dashboard");
    }
    await inThePortal("Fail a payment", "past_due");
    await owner.see("A payment failed");
    await owner.card("Shop").see("Your plan");
    await inThePortal("Cancel now", "canceled");
    await owner.card("Free").see("Your plan");
    expect(problems).toEqual([]);
  }, 120_000);
});
