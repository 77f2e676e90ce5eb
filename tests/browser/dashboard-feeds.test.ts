import { createServer } from "node:http";
import type { Browser } from "playwright-core";
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from "vitest";
import { LOOPBACK, listen } from "../../packages/sandbox/src/loopback.ts";
import { LATEST_ITEM, rss, SITES } from "../harness/feed-shapes.ts";
import { describeInChromium, launchChromium } from "../support/chromium.ts";
import { shirase } from "../support/cli.ts";
import { callTool } from "../support/mcp.ts";
import { startTestStack, type TestStack } from "../support/stack.ts";
import { PATIENT, titlesOn, visit } from "./dashboard-visit.ts";

describeInChromium("feeds, read from a real server", () => {
  let stack: TestStack;
  let browser: Browser;
  let blog: string;
  const problems = [];
  const pages = {};
  const server = createServer(({ url }, response) => response.writeHead(pages[url] ? 200 : 500).end(pages[url]));

  beforeAll(async () => {
    blog = `http://${LOOPBACK}:${await listen(server, 0)}`;
    [stack, browser] = await Promise.all([startTestStack({ vars: { EXTRA_WEBHOOK_ORIGINS: blog } }), launchChromium()]);
  });
  afterAll(async () => {
    await Promise.all([browser?.close(), stack?.stop()]);
    server.close();
  });
  afterEach(() => expect(problems.splice(0)).toEqual([]));

  test("the first run adds a site by its address, and the Feeds page shows a new post and a failure", async () => {
    Object.assign(pages, { "/": SITES.Hugo.home, "/index.xml": SITES.Hugo.feed });
    const device = await stack.subscribe();
    const member = await visit(browser, stack.url, problems, stack.cookie);
    const { dialog, page } = member;
    await page.goto(`/apps/${stack.appId}/setup`);
    await member.card("Push your new posts").press("Add a feed");
    await dialog.fill({ "Site or feed address": blog });
    await dialog.see(LATEST_ITEM.title);
    await dialog.confirm("Save");
    await member.toast("Each new post will be pushed");
    await member.follow("1 feed");

    await member.page.getByRole("heading", { name: "Feeds", exact: true }).waitFor();
    await member.press("Add a feed");
    await dialog.fill({ "Site or feed address": blog });
    await dialog.press("Save");
    await dialog.see(/is here already/);
    await dialog.confirm("Go back");

    const card = member.card("The Bakery");
    pages["/index.xml"] = rss([{ slug: "scones", title: "Scones" }]);
    await card.press("Read now");
    await dialog.confirm("Read it");
    await member.row("Scones").see("See the notification");
    await expect.poll(() => titlesOn(device), PATIENT).toEqual(["Scones"]);

    pages["/index.xml"] = undefined;
    await stack.api("POST", `/feeds/${LOOPBACK}/poll`);
    await page.reload();
    await card.see("answered HTTP 500");
    expect(await member.faults()).toEqual([]);
    await card.press("Pause");
    await dialog.confirm("Pause the feed");
    await card.see(/^Paused$/);
  });

  test("the command line sets a feed that MCP then lists", async () => {
    onTestFinished(async () => void (await stack.api("DELETE", "/feeds/other")));
    pages["/other.json"] = SITES["JSON Feed"].feed;
    const env = { SHIRASE_URL: stack.url, SHIRASE_API_KEY: stack.keys.full };
    const set = await shirase(["feeds", "set", "other", `${blog}/other.json`, "--max-per-day", "3"], { env });
    expect(set).toMatchObject({ code: 0, stdout: expect.stringContaining("other is watching") });
    expect((await callTool(stack, "list_feeds")).data).toContainEqual(expect.objectContaining({ maxPerDay: 3 }));
  });
});
