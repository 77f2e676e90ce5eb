import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { describeInChromium, launchChromium } from "../support/chromium.ts";
import { startTestStack, type TestStack } from "../support/stack.ts";
import { visit } from "./dashboard-visit.ts";

describeInChromium("the audit log and the operator's tools", () => {
  let stack: TestStack;
  let browser: Browser;

  beforeAll(async () => {
    stack = await startTestStack();
    browser = await launchChromium();
  });
  afterAll(async () => {
    await browser?.close();
    await stack?.stop();
  });

  test("the operator traces a key, reads its team's sends and suspends it, and the team sees all of that", async () => {
    const problems = [];
    const member = await visit(browser, stack.url, problems, stack.cookie);
    const { key } = (await stack.api("POST", "/keys", { name: "Leaked", scope: "notify" })).body;
    const { id } = (await stack.api("POST", "/notify", { title: "You have won", body: "Claim it now" })).body;

    await member.page.goto("/operator");
    await member.fill({ "Site, app or key": key });
    await member.press("Find");
    await member.page.getByRole("table", { name: "Apps found" }).getByRole("link").click();
    await member.page.waitForURL(/search=team_/);
    await member.page.locator("[aria-busy=true]").first().waitFor({ state: "detached" });
    await member.card("Teams").press("Sends");
    await member.dialog.press("Show them");
    await member.dialog.see("You have won");
    await member.dialog.confirm("Close");

    await member.card("Teams").press("Manage");
    await member.dialog.field("Suspended").check();
    await member.page
      .getByRole("dialog")
      .getByLabel(/^Reason/)
      .fill("Prize scams");
    await member.dialog.confirm("Save");
    await member.see("The reason given: “Prize scams”");

    await member.menu.follow("Audit");
    await member.row("Suspended the team").see("Prize scams");
    await member.row("Looked at the recent sends").see("The operator");
    await member.row("Leaked (notify)").see("The key");
    expect(await member.faults()).toEqual([]);

    await member.page.goto(`/apps/${stack.appId}/notifications/${id}`);
    await member.card("Details").see("The key");
    expect(problems).toEqual([]);
  });
});
