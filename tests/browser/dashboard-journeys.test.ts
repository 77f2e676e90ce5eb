import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { READY_JOURNEYS } from "@shirase/contract/ready-journeys";
import type { Browser } from "playwright-core";
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from "vitest";
import { describeInChromium, launchChromium } from "../support/chromium.ts";
import { shirase } from "../support/cli.ts";
import { startTestStack, type TestStack } from "../support/stack.ts";
import { PATIENT, titlesOn, visit } from "./dashboard-visit.ts";

describeInChromium("journeys", () => {
  let stack: TestStack;
  let browser: Browser;
  const problems = [];
  const stored = async (label: string) => (await stack.api("GET", `/journeys/${label}`)).body;

  beforeAll(async () => {
    [stack, browser] = await Promise.all([startTestStack(), launchChromium()]);
  });
  afterAll(() => Promise.all([browser?.close(), stack?.stop()]));
  afterEach(async () => {
    for (const { label } of (await stack.api("GET", "/journeys")).body.data)
      await stack.api("DELETE", `/journeys/${label}`);
    expect(problems.splice(0)).toEqual([]);
  });

  async function open(path: string) {
    const member = await visit(browser, stack.url, problems, stack.cookie);
    await member.page.goto(`/apps/${stack.appId}/${path}`);
    const step = (place: string) => member.page.getByRole("group", { name: place, exact: true });
    return {
      ...member,
      step,
      fieldOf: (place: string, label: string) => step(place).getByLabel(label, { exact: true }),
    };
  }

  test("the first run's welcome greets the next subscriber", async () => {
    const member = await open("setup");
    await member.press("Add a welcome");
    await member.dialog.fill({ Title: "Hello there" });
    await member.dialog.confirm("Save");
    await member.see("starts with each first subscription");
    const device = await stack.subscribe();
    await expect.poll(() => titlesOn(device), PATIENT).toEqual(["Hello there"]);
  });

  test("a ready journey is changed by keyboard, saved, tested, counted, and stopped", async () => {
    const device = await stack.subscribe({ userId: "ana" });
    const member = await open("journeys");
    const { page, dialog, step, fieldOf } = member;
    await member.follow("Abandoned cart");
    await member.button("Add step 3").focus();
    for (const key of ["Enter", "Tab", "Tab", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);
    await step("Step 3").locator("input:focus").waitFor();
    await page.keyboard.type("opened");
    await member.see("Wait up to 1 day for the event opened");
    await member.press("Add step 3, else 1");
    await member.press("Send");
    await fieldOf("Step 3, else 1", "Title").fill("Missed {{ event.data.item }}");
    await step("Step 3").getByRole("button", { name: "Move down" }).press("Enter");
    await step("Step 4").locator("summary:focus").waitFor();
    await member.press("Save the journey");
    await step("Step 4, else 1").getByText("This is required").waitFor();
    expect(await member.faults()).toEqual([]);
    await fieldOf("Step 4, else 1", "Message").fill("Come back");
    for (const section of ["Icon and image", "Buttons"])
      await step("Step 4, else 1").getByText(section, { exact: true }).click();
    await fieldOf("Step 4, else 1", "Image URL").fill("/tea.png");
    await step("Step 4, else 1").getByRole("button", { name: "Add a button" }).click();
    await fieldOf("Step 4, else 1", "Button text").fill("Buy");
    await member.press("Save the journey");
    await member.toast("Saved the journey");
    const { steps } = READY_JOURNEYS["abandoned-cart"].definition;
    const rich = { image: "/tea.png", actions: [{ action: "button-1", title: "Buy" }] };
    const added = {
      waitFor: "opened",
      timeout: 86_400,
      else: [{ send: { title: "Missed {{ event.data.item }}", body: "Come back", ...rich } }],
    };
    expect((await stored("abandoned-cart")).steps).toEqual(steps.toSpliced(3, 0, added));

    await member.press("Test");
    await dialog.fill({ "User or device": "ana", "The event's data": '{"item": "tea"}' });
    await dialog.confirm("Run it now");
    await expect.poll(() => titlesOn(device), PATIENT).toContain("Missed tea");
    await stack.api("POST", "/events", { name: "cart_updated", userId: "ana" });
    await expect.poll(async () => (await stored("abandoned-cart")).runs.active, PATIENT).toBe(1);
    await page.reload();
    await step("Step 1").getByText("1 waiting").waitFor();
    await member.press("Disable");
    await dialog.field("Are stopped").check();
    await dialog.confirm("Disable it");
    await page.goto(`/apps/${stack.appId}/users/profile?id=ana`);
    await member.card("Journeys").see("It was stopped");
  });

  test("an untouched journey is saved as it was, and a stale page does not overwrite it", async () => {
    const actions = [{ action: "buy", title: "Buy", icon: "/buy.png" }];
    const send = {
      title: "A",
      body: "B",
      ttl: 60,
      image: "/a.png",
      actions,
      locales: { de: { title: "C", body: "D" } },
    };
    const steps = [
      ...READY_JOURNEYS["win-back"].definition.steps,
      { send },
      ...READY_JOURNEYS["back-in-stock"].definition.steps,
    ];
    await stack.api("PUT", "/journeys/mixed", { trigger: { event: "go" }, where: { tag: "vip" }, steps });
    const member = await open("journeys/edit?label=mixed");
    await member.press("Save the journey");
    await member.toast("Nothing was changed");
    await stack.api("PUT", "/journeys/mixed", { trigger: { event: "other" }, steps });
    await member.press("Save the journey");
    await member.see("Someone has changed or deleted this journey");
    expect(await stored("mixed")).toMatchObject({ version: 2, trigger: { event: "other" } });
  });

  test("the command line and MCP set, test and list journeys, and an export brings them back", async () => {
    const folder = mkdtempSync(join(tmpdir(), "shirase-journeys-"));
    const mcp = new Client({ name: "test", version: "1" });
    onTestFinished(() => mcp.close().then(() => rmSync(folder, { recursive: true })));
    const requestInit = { headers: { Authorization: `Bearer ${stack.keys.notify}` } };
    await mcp.connect(new StreamableHTTPClientTransport(new URL(`${stack.url}/mcp`), { requestInit }));
    const tool = async (name: string, args = {}) => (await mcp.callTool({ name, arguments: args })).structuredContent;
    const run = async (...args: string[]) =>
      (await shirase(args, { env: { SHIRASE_URL: stack.url, SHIRASE_API_KEY: stack.keys.full } })).stdout;
    const device = await stack.subscribe({ userId: "bo" });

    expect(await run("journeys", "set", "stock", "--ready", "back-in-stock")).toContain("step 1, then 1: Send");
    await tool("test_journey", { label: "stock", userId: "bo", data: { name: "Tea" }, events: ["back_in_stock"] });
    await expect.poll(() => titlesOn(device), PATIENT).toEqual(["Tea is back in stock"]);
    expect(await run("journeys", "runs", "--user", "bo")).toMatch(/stock \(test\).*It reached the end/);
    await tool("save_journey", { label: "back", ...READY_JOURNEYS["win-back"].definition, enabled: false });

    const file = join(folder, "all.csv");
    expect(await run("export", file)).toContain("2 journeys");
    await stack.api("DELETE", "/journeys/back");
    expect(JSON.parse(await run("import", file, "--json"))).toMatchObject({ created: 1 });
    expect(await tool("list_journeys", { label: "back" })).toMatchObject({
      ...READY_JOURNEYS["win-back"].definition,
      enabled: false,
    });

    await stack.api("POST", "/events", { name: "stock_requested", userId: "bo" });
    await expect.poll(async () => (await stored("stock")).runs.active, PATIENT).toBe(1);
    await run("journeys", "delete", "stock", "--finish");
    await run("journeys", "delete", "stock");
    expect((await stack.api("GET", "/users/bo/journeys")).body.data[0].status).toBe("stopped");
  });
});
