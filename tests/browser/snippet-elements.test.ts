import { build } from "esbuild";
import { expect, test } from "vitest";
import { BUNDLING } from "../../packages/browser/build.ts";
import { describeInChromium } from "../support/chromium.ts";
import { newCustomer } from "../support/customer.ts";
import { expectAccessible, expectText, LIGHT_OR_DARK, useChromium } from "./snippet-chromium.ts";
import { PATIENCE, startSite } from "./snippet-site.ts";

const BUTTON = { body: "<shirase-subscribe></shirase-subscribe>", head: LIGHT_OR_DARK };
const IPHONE = "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 Mobile/15E148 Safari/604.1";

/** A headless browser has no permission prompt, so this stands in for it and for the person's answer. */
const answering = (answer: string, permission = "default") => ({
  before: (page) =>
    page.addInitScript(
      ([chosen, initial]) => {
        let current = initial;
        window.prompts = 0;
        Object.defineProperty(Notification, "permission", { get: () => current });
        Notification.requestPermission = async () => {
          window.prompts++;
          current = chosen;
          return chosen;
        };
      },
      [answer, permission],
    ),
});

describeInChromium("the button and the prompt", () => {
  const rig = useChromium();
  const { visit } = rig;

  async function expectExplained(page, code: string, forVisitor: string, forDeveloper: string) {
    await expectText(page.getByRole("status"), forVisitor);
    expect(await page.getByRole("button").count()).toBe(0);
    const problem = { code, message: expect.stringContaining(forDeveloper) };
    expect(await page.evaluate(() => shirase.status())).toMatchObject({ state: "unavailable", problem });
    expect(await page.evaluate(() => shirase.subscribe().catch((error) => error.code))).toBe(code);
    expect(await page.evaluate(() => window.prompts ?? 0)).toBe(0);
  }

  test("permission is asked only on a click, and a refusal says how to undo it", async () => {
    const site = await startSite(rig.stack, { ...BUTTON, head: `${LIGHT_OR_DARK}<script src="/eager.js"></script>` });
    site.addScript(
      "/eager.js",
      'addEventListener("shirase:ready", () => shirase.subscribe().catch(({ code }) => (window.eager = code)));',
    );
    const page = await visit(site, answering("denied"));
    await expect.poll(() => page.evaluate(() => window.eager), PATIENCE).toBe("NEEDS_CLICK");
    await page.getByRole("button").waitFor();
    await expectAccessible(page);
    expect(await page.evaluate(() => prompts)).toBe(0);

    await page.getByRole("button", { name: "Turn on notifications" }).click();
    await expectText(page.getByRole("status"), "icon beside the address bar");
    expect(await page.evaluate(() => prompts--)).toBe(1);
    await expectExplained(page, "BLOCKED", "blocked", "site settings");
  });

  test("the button follows the page's language and theme", async () => {
    const page = await visit(await startSite(rig.stack, BUTTON), answering("default"));
    await page.evaluate(() => {
      document.documentElement.lang = "ja-JP";
      document.body.style.setProperty("--shirase-accent", "rgb(1, 2, 3)");
    });
    const button = page.getByRole("button", { name: "通知をオンにする" });
    expect(await button.evaluate((element) => getComputedStyle(element).backgroundColor)).toBe("rgb(1, 2, 3)");
    await button.click();
    await expectText(page.getByRole("status"), "通知はオフのままです");
    await page.evaluate(() => shirase.setLocale("ko"));
    await expectText(page.getByRole("button"), "알림 켜기");
  });

  test("a browser with no push, and an iPhone outside the Home Screen, are told what to do", async () => {
    const site = await startSite(rig.stack, BUTTON);
    const withoutPush = (page) =>
      page.addInitScript(() => {
        delete window.PushManager;
        delete window.Notification;
        Object.defineProperty(navigator, "maxTouchPoints", { value: 5 });
      });
    const android = await visit(site, { before: withoutPush, userAgent: "Mozilla/5.0 (Linux; Android 14; wv)" });
    await expectExplained(android, "UNSUPPORTED", "another browser", "no Web Push");
    const iphone = await visit(site, { before: withoutPush, userAgent: IPHONE });
    await expectExplained(iphone, "NEEDS_HOME_SCREEN", "tap Share, choose “Add to Home Screen”", "Home Screen");
  });

  test("an insecure origin is explained", async () => {
    const site = await startSite(rig.stack, BUTTON);
    const before = (page) =>
      page.route("**", async (route) => {
        const url = route.request().url().replace("http://shop.test", site.url);
        await route.fulfill({ response: await route.fetch({ url }) });
      });
    const page = await visit({ ...site, url: "http://shop.test" }, { before });
    await expectExplained(page, "INSECURE_ORIGIN", "https://", "https");
  });

  test.each([
    ["WORKER_MISSING", undefined, "/shirase-sw.js is 404. Serve importScripts("],
    ["WORKER_WRONG_TYPE", { type: "text/html", content: "<h1>App</h1>" }, "/shirase-sw.js is text/html"],
    ["WORKER_FAILED", { type: "text/javascript", content: "importScripts(" }, "/shirase-sw.js"],
  ])("%s is known before anyone is prompted", async (code, file, message) => {
    const site = await startSite(rig.stack, BUTTON);
    site.files.set("/shirase-sw.js", file);
    await expectExplained(await visit(site, answering("granted")), code, "not set up correctly", message);
  });

  test("a push service that never answers ends in a timeout with a clear error", async () => {
    const page = await visit(await startSite(rig.stack, BUTTON), {
      before: async (blank) => {
        await answering("granted", "granted").before(blank);
        await blank.clock.install();
        await blank.addInitScript(() => {
          PushManager.prototype.subscribe = () => new Promise(() => Object.assign(window, { asked: true }));
        });
      },
    });
    await page.getByRole("button").click();
    await expect.poll(() => page.evaluate(() => window.asked), PATIENCE).toBe(true);
    await page.clock.fastForward(20_000);
    await expectText(page.getByRole("status"), "could not reach its push service");
    expect(await page.getByRole("button").getAttribute("aria-disabled")).toBe("false");
  });

  test("the prompt asks the browser nothing by itself, and remembers “not now” for a week", async () => {
    const site = await startSite(rig.stack, { attributes: "data-prompt", head: LIGHT_OR_DARK });
    const page = await visit(site, {
      before: (blank) => Promise.all([answering("default").before(blank), blank.clock.install()]),
    });
    const isOffered = async () => {
      await page.clock.fastForward(3000);
      await page.evaluate(() => shirase.explain({ code: "" }).then(() => shirase.status()));
      return page.getByRole("dialog").isVisible();
    };
    await expect.poll(isOffered, PATIENCE).toBe(true);
    await expectAccessible(page);
    await page.getByRole("button", { name: "Not now" }).click();
    expect(await page.evaluate(() => prompts)).toBe(0);

    await page.clock.fastForward(6 * 86_400_000);
    await page.reload();
    expect([await isOffered(), await isOffered(), await isOffered()]).toEqual([false, false, false]);
    await page.clock.fastForward(86_400_000);
    await page.reload();
    await expect.poll(isOffered, PATIENCE).toBe(true);
    await page.getByRole("button", { name: "Turn on notifications" }).click();
    await expect.poll(() => page.evaluate(() => prompts), PATIENCE).toBe(1);
  });

  test("blocking from the prompt says how to unblock", async () => {
    const site = await startSite(rig.stack, {
      body: '<shirase-prompt delay="0"></shirase-prompt>',
      head: LIGHT_OR_DARK,
    });
    const page = await visit(site, answering("denied"));
    await page.getByRole("button", { name: "Turn on notifications" }).click();
    await expectText(page.getByRole("status"), "icon beside the address bar");
    await expectAccessible(page);
    await page.getByRole("button", { name: "Close" }).click();
    expect(await page.getByRole("dialog").count()).toBe(0);
  });

  test("a page with no element loads no element's code and calls no API", async () => {
    const site = await startSite(rig.stack);
    const page = await visit(site);
    await page.evaluate(() => shirase.setLocale("ja"));
    const loaded = await page.evaluate(() => performance.getEntriesByType("resource").map(({ name }) => name));
    expect(loaded.filter((url) => url.includes("shirase"))).toEqual([expect.stringMatching(/\/shirase\.js$/)]);
    expect(site.calls).toEqual([]);
  });

  test("the npm module starts one client and loads its elements from the site's own bundle", async () => {
    const site = await startSite(rig.stack);
    const entryPoints = ["src/index.ts"];
    const bundle = await build({ ...BUNDLING, entryPoints, format: "esm", splitting: true, outdir: "/", write: false });
    for (const { path, text } of bundle.outputFiles) site.addScript(path, text);
    site.addScript(
      "/app.js",
      `import { init } from "/index.js";
      const options = { url: "${site.api}/", key: "${rig.stack.keys.subscribe}" };
      if (init(options) === init(options)) document.body.append(document.createElement("shirase-subscribe"));`,
    );
    site.files.set("/home", { type: "text/html", content: '<script type="module" src="/app.js"></script>' });
    const page = await visit(site, answering("default"));
    await expectText(page.getByRole("button"), "Turn on notifications");
  });

  test("an app at its subscriber limit prompts nobody", async () => {
    const full = await newCustomer(rig.stack, "free");
    const { subscription } = full.push.addDevice(full.vapidPublicKey);
    const subscriptions = Array.from({ length: 1000 }, (_, n) => ({
      ...subscription,
      endpoint: `${subscription.endpoint}?${n}`,
    }));
    await full.api("POST", "/subscriptions/import", { subscriptions });
    const page = await visit(await startSite(full, BUTTON), answering("granted"));
    await expectExplained(page, "PLAN_LIMIT_EXCEEDED", "cannot take new subscribers", "subscriber limit");
  });
});
