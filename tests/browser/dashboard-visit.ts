import axe from "axe-core";
import type { Browser, Locator, Page } from "playwright-core";
import type { VirtualDevice } from "../../packages/sandbox/src/push-service/virtual-device.ts";

const DESKTOP = { width: 1280, height: 800 };
const PHONE = { width: 375, height: 740 };

export const PATIENT = { timeout: 30_000 };

export function titlesOn(device: VirtualDevice): string[] {
  return device.messages.map(({ text }) => JSON.parse(text).notification.title);
}

export type Visit = Awaited<ReturnType<typeof visit>>;

/** One person's browser, with the words that the tests use to work it. Crashes and CSP refusals go to `problems`. */
export async function visit(browser: Browser, url: string, problems: string[], cookie?: string) {
  const context = await browser.newContext({ baseURL: url, viewport: DESKTOP, timezoneId: "Asia/Tokyo" });
  context.setDefaultTimeout(PATIENT.timeout);
  for (const pair of cookie?.split("; ") ?? []) {
    const [name = "", ...value] = pair.split("=");
    await context.addCookies([{ name, value: value.join("="), url }]);
  }
  const page = await context.newPage();
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => /Content.Security.Policy/i.test(message.text()) && problems.push(message.text()));

  const within = (scope: Page | Locator) => {
    const field = (label: string) => scope.getByLabel(label, { exact: true });
    const button = (name: string) => scope.getByRole("button", { name, exact: true });
    return {
      field,
      button,
      press: (name: string) => button(name).click(),
      follow: (name: string) => scope.getByRole("link", { name, exact: true }).click(),
      see: (text: string | RegExp) => scope.getByText(text).filter({ visible: true }).first().waitFor(),
      async fill(values: Record<string, string>) {
        for (const [label, value] of Object.entries(values)) await field(label).fill(value);
      },
    };
  };
  const dialog = page.getByRole("dialog");
  const menu = page.getByRole("navigation", { name: "Main" });

  return {
    page,
    ...within(page.getByRole("main")),
    menu: {
      ...within(menu),
      /** Unfolds the link's group first. */
      async follow(name: string) {
        const link = menu.getByRole("link", { name, exact: true, includeHidden: true });
        await link.evaluate((element) => element.closest("details")?.setAttribute("open", ""));
        await link.click();
      },
    },
    /** Opens one of Compose's folded cards. */
    unfold: (title: string) =>
      page.locator("details:not([open]) > summary").getByRole("heading", { name: title }).click(),
    dialog: {
      ...within(dialog),
      /** Presses its button and waits until that has worked. */
      async confirm(name: string) {
        await within(dialog).press(name);
        await dialog.waitFor({ state: "detached" });
      },
    },
    toast: (text: string | RegExp) => within(page.locator(".toast")).see(text),
    row: (text: string | RegExp) => within(page.getByRole("row").filter({ hasText: text })),
    card: (title: string) =>
      within(page.locator("section").filter({ has: page.getByRole("heading", { name: title, exact: true }) })),
    /** What a screen reader says of a field once it is marked as wrong. */
    faultOf: (label: string) =>
      page
        .getByLabel(label, { exact: true })
        .and(page.locator("[aria-invalid=true]"))
        .evaluate((field) => document.getElementById(field.getAttribute("aria-describedby") ?? "")?.textContent),
    faults: () => faultsOf(page),
  };
}

/** What axe finds serious, and whether the page is too wide: in light on a desktop, then in dark on a phone. */
async function faultsOf(page: Page): Promise<string[]> {
  await page.locator("h1").waitFor();
  await page.locator(".loading, [aria-busy=true]").first().waitFor({ state: "detached" });
  if (await page.evaluate("!window.axe")) await page.evaluate(axe.source);

  const check = () =>
    page.evaluate(async () => {
      const options = { resultTypes: ["violations" as const], preload: false };
      const { violations } = await (window as unknown as { axe: typeof axe }).axe.run(options);
      const faults = violations
        .filter(({ impact }) => impact === "serious" || impact === "critical")
        .map(({ id, nodes }) => `${id} at ${nodes[0]?.html}`);
      if (document.documentElement.scrollWidth > innerWidth) faults.push("wider than the screen");
      return faults.map((fault) => `${location.pathname} at ${innerWidth}px: ${fault}`);
    });

  const faults = await check();
  await page.emulateMedia({ colorScheme: "dark" });
  await page.setViewportSize(PHONE);
  faults.push(...(await check()));
  await page.emulateMedia({ colorScheme: "light" });
  await page.setViewportSize(DESKTOP);
  return faults;
}
