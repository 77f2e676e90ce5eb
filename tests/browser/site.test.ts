import { execFile } from "node:child_process";
import { readdirSync } from "node:fs";
import { promisify } from "node:util";
import type { Browser } from "playwright-core";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { pricePlans } from "../../packages/sandbox/src/sample/plans.ts";
import { bodyOf, call } from "../../packages/sandbox/src/stack/http.ts";
import { describeInChromium, launchChromium } from "../support/chromium.ts";
import { startTestStack, type TestStack } from "../support/stack.ts";
import { PATIENT, titlesOn, visit } from "./dashboard-visit.ts";

const MARKUP = `<b>"Acme" & $& Push`;
const TERMS = `https://acme.example/terms?a="b"`;

describeInChromium("the public site", () => {
  let stack: TestStack;
  let browser: Browser;
  beforeAll(async () => {
    [stack, browser] = await Promise.all([startTestStack(), launchChromium()]);
    return () => Promise.all([browser.close(), stack.stop()]);
  });

  const asOperator = async (method, path, body) =>
    bodyOf(
      await call(method, `${stack.url}/api/v1/operator${path}`, { Cookie: stack.cookie, Origin: stack.url }, body),
    );
  const setSite = (enabled) => asOperator("PATCH", "/site", { enabled, name: null, termsUrl: null });
  const read = async (path) => (await fetch(stack.url + path)).text();

  async function open(cookie?: string) {
    const problems = [];
    const person = await visit(browser, stack.url, problems, cookie);
    onTestFinished(async () => {
      await person.page.context().close();
      expect(problems).toEqual([]);
    });
    return person;
  }

  test("is out of the way until the operator turns it on, and then bears their name as text", async () => {
    await setSite(false);
    const [stranger, operator] = [await open(), await open(stack.cookie)];
    await stranger.page.goto("/");
    await stranger.page.waitForURL("**/login");
    expect(await read("/pricing")).not.toContain("Pricing");

    await operator.page.goto("/operator");
    await operator.field("Show the landing page and pricing").check();
    await operator.fill({ "Service's name": MARKUP, "Terms' URL": TERMS });
    await operator.press("Save the site");
    await operator.toast("The site is saved");
    await operator.page.goto("/");
    await operator.page.waitForURL("**/apps/*");
    await expect.poll(() => operator.page.title(), PATIENT).toContain(MARKUP);

    await stranger.page.reload();
    await stranger.follow(MARKUP);
    await stranger.see("From a script tag to a first push");
    expect(await stranger.page.locator(".brand").textContent()).toBe(MARKUP);
    expect(await stranger.page.getByRole("link", { name: "Terms", exact: true }).getAttribute("href")).toBe(TERMS);
  });

  test("has a landing page of under 100 kB without its pictures, whose requests work as shown", async () => {
    await setSite(true);
    const { page, faults } = await open();
    const responses = [];
    page.on("response", (response) => responses.push(response));
    await page.goto("/");
    await page.evaluate(() => document.fonts.ready.then(() => true));
    const loaded = responses.filter((response) => response.request().resourceType() !== "image");
    const bodies = await Promise.all(loaded.map((response) => response.body()));
    expect(loaded.map((response) => response.status())).toEqual([200, 200, 200]);
    expect(Buffer.concat(bodies).length).toBeLessThan(100_000);
    expect(await faults()).toEqual([]);

    const device = await stack.subscribe({ userId: "u42" });
    const env = { PATH: process.env.PATH, SHIRASE_API_KEY: stack.keys.notify };
    for (const command of await page.locator("pre", { hasText: "curl" }).allTextContents()) {
      expect(command).toContain(`${stack.url}/api/v1/`);
      await promisify(execFile)("sh", ["-c", command], { env });
    }
    await expect.poll(() => titlesOn(device), PATIENT).toContain("Shipped");
    expect((await stack.api("GET", "/users/u42/reminders/lunch")).body.time).toBe("12:30");
  });

  test("prices the public plans, and leads a stranger who chooses one through sign-up to it", async () => {
    await setSite(true);
    await pricePlans(stack);
    const limits = { apps: 3, subscribers: 1, monthlySends: 1 };
    await asOperator("PUT", "/plans/odd", { name: MARKUP, limits });
    await asOperator("PUT", "/plans/hidden", { name: "Friends", limits, public: false });
    const { page, faults, fill, press, see } = await open();
    await page.goto("/pricing");
    const plans = await page.locator(".plans > li").allInnerTexts();
    expect(plans).toHaveLength(4);
    expect(plans.find((plan) => plan.startsWith("Pro"))).toMatch(/\$19 a month.*100,000 subscribers/s);
    expect(plans.find((plan) => plan.startsWith(MARKUP))).toMatch(/On request.*3 apps/s);
    expect(await faults()).toEqual([]);

    await page.locator(".plans > li", { hasText: "$19" }).getByRole("link", { name: "Choose a plan" }).click();
    await fill({ "Your name": "Zoe", "E-mail address": "zoe@example.com", Password: "a long enough password" });
    await press("Create the account");
    await see("Upgrade to Pro");
  });

  test("searches the manual without script", async () => {
    const page = await browser.newPage({ javaScriptEnabled: false });
    onTestFinished(() => page.close());
    const search = async (query) => {
      await page.getByRole("searchbox").fill(query);
      await page.getByRole("searchbox").press("Enter");
      await page.waitForURL((url) => url.searchParams.get("q") === query);
    };
    await page.goto(`${stack.url}/docs`);
    await search(`"><zzqqy>`);
    expect(await page.getByRole("main").innerText()).toContain(`Nothing in the manual matches “"><zzqqy>”`);
    await search("glosary");
    await page.locator(".results a").first().click();
    await page.waitForURL("**/docs/architecture#glossary");
    expect(await page.locator(":target").textContent()).toBe("Glossary");
  });

  test("shows the manual accessibly", async () => {
    const { page, faults } = await open();
    for (const path of ["/docs", "/docs/sdk", "/docs?q=quiet+hours"]) {
      await page.goto(path);
      expect(await faults()).toEqual([]);
    }
  });

  test("has every page of the manual, also in llms.txt, and no link to a page, heading or picture that is missing", async () => {
    await setSite(true);
    const slugs = readdirSync("docs").flatMap((file) => file.match(/.*(?=\.md$)/) ?? []);
    const llms = await read("/llms.txt");
    expect(slugs.filter((slug) => !llms.includes(`(${stack.url}/docs/${slug}.md)`))).toEqual([]);
    expect(await read("/docs/inbox.md")).toMatch(/^# Inbox\n/);
    for (const path of ["/docs/nothing", "/docs/nothing.md"]) expect((await fetch(stack.url + path)).status).toBe(404);

    const paths = ["/", "/pricing", "/docs", ...slugs.map((slug) => `/docs/${slug}`)];
    const pages = new Map(await Promise.all(paths.map(async (path) => [path, await read(path)])));
    const broken = [];
    for (const [path, html] of pages) {
      for (const [, link] of html.matchAll(/ (?:href|src|srcset)="([^"]+)"/g)) {
        const { origin, pathname, hash } = new URL(link, stack.url + path);
        if (origin !== stack.url || pathname.endsWith(".md")) continue;
        const found = pathname.endsWith(".webp")
          ? (await fetch(origin + pathname, { method: "HEAD" })).headers.get("Content-Type") === "image/webp"
          : !pathname.startsWith("/docs") || pages.get(pathname)?.includes(hash && `id="${hash.slice(1)}"`);
        if (!found) broken.push(`${path} links to ${link}`);
      }
    }
    expect(broken).toEqual([]);
  });
});
