import { expect, onTestFinished, test } from "vitest";
import { describeInChromium, launchChromium } from "../support/chromium.ts";
import { startTestStack } from "../support/stack.ts";
import { visit } from "./dashboard-visit.ts";

describeInChromium("the operator's page, with several databases", () => {
  test("moves a team, shows why it waits, and follows it to the new database", async () => {
    const stack = await startTestStack({ databases: 3 });
    onTestFinished(stack.stop);
    const browser = await launchChromium();
    onTestFinished(() => browser.close());
    const problems = [];
    const operator = await visit(browser, stack.url, problems, stack.cookie);
    const target = await stack.db(3);
    await target.exec("ALTER TABLE arrivals RENAME TO broken");

    await operator.page.goto("/operator");
    await operator.row("Database 3").see("Spare");
    const team = operator.row(stack.email);
    await team.press("Move");
    await operator.dialog.field("To").selectOption("3");
    await operator.dialog.confirm("Start the move");
    await team.see("Moving to 3");
    await team.see(/will be tried again.*no such table/);
    await operator.row("Database 3").see("Dedicated");
    expect(await team.button("Move").count()).toBe(0);
    expect(await operator.faults()).toEqual([]);

    await target.exec("ALTER TABLE broken RENAME TO arrivals");
    await stack.tick();
    await team.see(/Moved\. The old copy is deleted in \d+ minutes/);
    await operator.row("Database 3").see(/^1$/);

    await target.exec("ALTER TABLE usage RENAME TO broken");
    await operator.page.reload();
    await team.see("Not answering");
    expect((await operator.page.locator("tr", { hasText: stack.email }).innerText()).match(/–/g)).toHaveLength(3);
    expect(problems).toEqual([]);
  }, 180_000);
});
