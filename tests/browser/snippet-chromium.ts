import axe from "axe-core";
import type { Browser, BrowserContextOptions, Locator, Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { launchChromium } from "../support/chromium.ts";
import { startTestStack, type TestStack } from "../support/stack.ts";
import { PATIENCE, type Site, startSite, userToken } from "./snippet-site.ts";

export const LIGHT_OR_DARK = '<meta name="color-scheme" content="light dark">';

/** One stack and one Chromium for the enclosing suite. */
export function useChromium() {
  const rig = {} as { stack: TestStack; chromium: Browser };
  beforeAll(async () => {
    [rig.stack, rig.chromium] = await Promise.all([startTestStack(), launchChromium()]);
  });
  afterAll(() => Promise.all([rig.chromium?.close(), rig.stack?.stop()]));

  /** The test fails if the page throws or breaks its content security policy. */
  async function visit(site: Site, options: BrowserContextOptions & { before?: (page: Page) => unknown } = {}) {
    const context = await rig.chromium.newContext(options);
    const page = await context.newPage();
    const complaints: string[] = [];
    page.on("pageerror", (error) => complaints.push(error.message));
    page.on("console", (line) => line.text().includes("Content Security Policy") && complaints.push(line.text()));
    onTestFinished(async () => {
      await context.close();
      expect(complaints).toEqual([]);
    });
    await options.before?.(page);
    await page.goto(`${site.url}/home`);
    return page;
  }

  async function logIn(page: Page, userId: string) {
    await page.evaluate((token) => shirase.identify(token), await userToken(rig.stack, userId));
  }

  async function visitAs(userId: string | null, body: string, { live = false, ...options } = {}) {
    const site = await startSite(rig.stack, { body, head: LIGHT_OR_DARK, live });
    const page = await visit(site, options);
    if (userId) await logIn(page, userId);
    return { site, page };
  }

  async function openTab(beside: Page, userId: string) {
    const tab = await beside.context().newPage();
    await tab.goto(beside.url());
    await logIn(tab, userId);
    return tab;
  }

  return Object.assign(rig, { visit, logIn, visitAs, openTab });
}

export function expectText(locator: Locator, text: string) {
  return expect.poll(async () => (await locator.allTextContents()).join(), PATIENCE).toContain(text);
}

export async function expectAccessible(page: Page) {
  await page.evaluate(axe.source);
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    // The site gives no colours of its own, and axe takes an unpainted page for white.
    await page.evaluate(() => document.documentElement.style.setProperty("background", "Canvas"));
    const { violations } = await page.evaluate(() => window.axe.run({ preload: false }));
    expect(violations.map(({ id, nodes }) => `${colorScheme} ${id}: ${nodes[0].html}`)).toEqual([]);
  }
}
