import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { Shirase } from "@shirase/sdk";
import type { Browser, Page } from "puppeteer-core";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { freePort } from "../../packages/sandbox/src/loopback.ts";
import { originAt, PORTS } from "../../scripts/example/ports.ts";
import { clickNotification, describeInFirefox, launchFirefox } from "../support/firefox.ts";
import { type NpmStart, npmRun, npmStart } from "../support/npm-start.ts";
import { expectShown, shown } from "./snippet-firefox.ts";
import { PATIENCE } from "./snippet-site.ts";

async function stop(run: NpmStart) {
  run.signal("SIGTERM");
  await run.ended;
}

// biome-ignore lint/performance/useDomNodeTextContent: a visitor reads the text as it is laid out
const textOf = (page: Page) => page.$eval("body", (body) => body.innerText.replace(/\s+/g, " "));
const expectText = (page: Page, text: string) => expect.poll(() => textOf(page), PATIENCE).toContain(text);
const click = (page: Page, selector: string) => vi.waitFor(() => page.click(selector), PATIENCE);
const button = (label: string) => `button::-p-text(${label})`;
const submit = (page: Page, label: string) => Promise.all([page.waitForNavigation(), page.click(button(label))]);

describeInFirefox("the examples, beside npm start", () => {
  let data: string;
  let blogPort: number;
  let stack: NpmStart;
  let demoApp: Shirase;
  let firefox: Browser;

  beforeAll(async () => {
    data = mkdtempSync(join(tmpdir(), "shirase-examples-"));
    blogPort = await freePort();
    stack = npmStart("--json", "--port=0", `--data=${data}`, `--var=EXTRA_WEBHOOK_ORIGINS=${originAt(blogPort)}`);
    const { url, keys } = JSON.parse((await stack.printed(/^.*\n/))[0]);
    demoApp = new Shirase({ url, apiKey: keys.full });
    const { ports } = JSON.parse(readFileSync(join(data, "stack.json"), "utf8"));
    firefox = await launchFirefox({ webSocketUrl: `ws://127.0.0.1:${ports.push}/` });
  });
  afterAll(async () => {
    await firefox?.close();
    await stop(stack);
    rmSync(data, { recursive: true });
  });

  function run(name: string, port = 0, folder = data) {
    const example = npmRun("example", [name, `--port=${port}`, `--data=${folder}`], { CART_WAIT: "1" });
    onTestFinished(() => stop(example));
    return example;
  }

  async function visit(example: NpmStart) {
    const [url] = await example.printed(/http:\S+(?=\n)/);
    const page = await firefox.newPage();
    onTestFinished(async () => {
      // A notification left on the screen could take the next test's click.
      await page.evaluate(async () => {
        for (const worker of await navigator.serviceWorker.getRegistrations()) {
          for (const notification of await worker.getNotifications()) notification.close();
        }
      });
      await page.close();
    });
    await page.goto(url);
    return { page, url };
  }

  function appOf(name: string) {
    const settings = parseEnv(readFileSync(join(data, `example-${name}.env`), "utf8"));
    return new Shirase({ url: settings.SHIRASE_URL, apiKey: settings.SHIRASE_API_KEY });
  }

  test("the blog welcomes a reader, and after a restart pushes them a new post and no old one", async () => {
    const first = run("blog", blogPort);
    const { page } = await visit(first);
    await click(page, "shirase-subscribe >>> button");
    await expectShown(page, ["Welcome to Field Notes"]);

    await stop(first);
    await run("blog", blogPort).printed(/is at/);
    await page.type("[name=title]", "Frogs & toads");
    await page.type("[name=text]", "Spawn in the <ditch>.");
    await submit(page, "Publish");
    await expect
      .poll(() => shown(page), PATIENCE)
      .toContainEqual({ title: "Frogs & toads", body: "Spawn in the <ditch>." });
    const blog = appOf("blog");
    expect((await blog.feeds.get("posts")).posts).toHaveLength(1);
    expect((await blog.keys.list()).data).toHaveLength(2);
  });

  test("the shop reminds a customer of their cart, stops when they buy, and credits the order to the push", async () => {
    const { page, url } = await visit(run("shop"));
    const shop = appOf("shop");
    const devices = async () => (await shop.subscriptions.list({ userId: "Aoi" })).data;
    await page.type("[name=name]", "Aoi");
    await submit(page, "Log in");
    await click(page, "shirase-subscribe >>> button");
    await expect.poll(devices, PATIENCE).toHaveLength(1);

    await submit(page, "Add to cart");
    await expect
      .poll(() => shown(page), PATIENCE)
      .toEqual([{ title: "Still want the teapot?", body: "It is in your cart, Aoi." }]);
    await expect.poll(() => clickNotification(firefox), PATIENCE).toBe(true);
    await expectShown(page, []);
    const clicks = async () => (await shop.reports.get({ by: "label" })).total.clicked;
    await expect.poll(clicks, PATIENCE).toBe(1);

    await submit(page, "Buy for");
    const runs = async () => (await shop.journeys.runsOfUser("Aoi")).data;
    await expect.poll(runs, PATIENCE).toMatchObject([{ status: "exited", event: "purchase" }]);
    const results = () => page.goto(`${url}/results`).then(() => textOf(page));
    await expect.poll(results, PATIENCE).toContain("Sent 1 Clicked 1 Orders after a click 1 Revenue $48");

    await submit(page, "Log out");
    await expect.poll(devices, PATIENCE).toEqual([]);
  });

  test("the React app has a live inbox with pushes, and each user's own reminders from the moment they log in", async () => {
    const example = run("react");
    const { page } = await visit(example);
    expect(example.stderr).not.toContain("WARNING");
    async function logIn(name: string) {
      await vi.waitFor(() => page.type("[name=name]", name), PATIENCE);
      await click(page, button("Log in"));
      await expectText(page, "Daily reminders");
    }
    await logIn("Mika");
    // The list is read in an effect, which has to find the provider's login in place. Strict Mode would hide a failure.
    await expectText(page, "You have no reminders.");
    await click(page, button("Turn on notifications"));
    await expectText(page, "Notifications are on");

    await click(page, button("Let the fern dry out"));
    await expectShown(page, ["The fern is thirsty"]);
    await expectText(page, "Inbox (1 unread) The fern is thirsty");
    await click(page, button("Mark as read"));
    await expectText(page, "Inbox The fern is thirsty");

    await page.type("[name=plant]", "Thai basil");
    await click(page, button("Remind me"));
    await expectText(page, "Water the Thai basil At 09:00");
    await click(page, button("Skip once"));
    await expectText(page, "At 09:00, but not on 2");
    expect(await appOf("react").reminders.get("Mika", "Thai basil")).toMatchObject({ time: "09:00", inbox: true });

    await click(page, button("Log out"));
    await logIn("Ren");
    await expectText(page, "Inbox Nothing here. Let the fern dry out Daily reminders You have no reminders.");
  });

  test("npm start allows the blog's usual origin, and for another the error has the flag", async () => {
    // A webhook passes the same guard as a feed, and is not called until there is an event.
    const { id } = await demoApp.webhooks.create({ url: originAt(PORTS.blog), events: ["notification.clicked"] });
    await demoApp.webhooks.delete(id);
    const blog = run("blog");
    expect(await blog.ended).toBe(1);
    expect(blog.stderr).toMatch(/npm start -- --var EXTRA_WEBHOOK_ORIGINS=http:\/\/127\.0\.0\.1:\d+\n/);
  });

  test("with no stack, or no settings, the error says what to do", async () => {
    const early = run("shop", 0, join(data, "missing"));
    const bare = spawnSync(process.execPath, ["--import=tsx", "examples/shop/server.ts"], {
      env: {},
      encoding: "utf8",
    });
    expect(bare.stderr).toMatch(/Error: Set \w+ to .* `npm run example NAME` sets it/);
    expect(await early.ended).toBe(1);
    expect(early.stderr).toContain("Run `npm start` in another terminal");
  });
});
