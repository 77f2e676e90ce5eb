import axe from "axe-core";
import type { Browser } from "playwright-core";
import { beforeAll, expect, test } from "vitest";
import { describeInChromium, launchChromium } from "../support/chromium.ts";
import { startTestStack, type TestStack } from "../support/stack.ts";

describeInChromium("the API reference", () => {
  let stack: TestStack;
  let browser: Browser;
  beforeAll(async () => {
    [stack, browser] = await Promise.all([startTestStack(), launchChromium()]);
    return () => Promise.all([browser.close(), stack.stop()]);
  });

  test.each([
    ["light", 1280],
    ["dark", 360],
  ])("shows every route accessibly in %s at %d px, with nothing from outside", async (colorScheme, width) => {
    const page = await browser.newPage({ colorScheme, viewport: { width, height: 800 } });
    const origins = new Set();
    const errors = [];
    page.on("request", (request) => origins.add(new URL(request.url()).origin));
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    await page.goto(`${stack.url}/reference`);

    const { paths } = await (await fetch(`${stack.url}/openapi.json`)).json();
    const ids = Object.values(paths).flatMap((methods) => Object.values(methods).map(({ operationId }) => operationId));
    expect((await page.$$eval("details", (all) => all.map(({ id }) => id))).sort()).toEqual(ids.sort());
    await page.click("#notify summary");
    expect(await page.innerText("#notify")).toMatch(
      /title string required.*Default: one day\. From 1 to 2,419,200.*Answer: 202/s,
    );
    expect([[...origins], errors]).toEqual([[stack.url], []]);

    await page.evaluate(axe.source);
    const { violations } = await page.evaluate(() => window.axe.run({ exclude: ["details:not([open])"] }));
    expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`)).toEqual([]);
    await page.$$eval("details", (all) => all.map((details) => details.setAttribute("open", "")));
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(width);
    await page.close();
  });
});
