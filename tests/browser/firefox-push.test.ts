import { createServer } from "node:http";
import type { Browser, Page } from "puppeteer-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { listen } from "../../packages/sandbox/src/loopback.ts";
import { describeInFirefox, launchFirefox } from "../support/firefox.ts";
import { startTestStack, type TestStack } from "../support/stack.ts";

const PATIENCE = { timeout: 30_000 };

// The browser's own API and a bare service worker, so that only Firefox stands between the wire and the screen.
const WORKER = `onpush = (event) => {
  const { title, ...options } = event.data.json().notification;
  event.waitUntil(registration.showNotification(title, options));
};`;

describeInFirefox("a real push to Firefox", () => {
  const site = createServer(({ url }, response) => {
    const isWorker = url === "/worker.js";
    response.writeHead(200, { "Content-Type": isWorker ? "text/javascript" : "text/html" }).end(isWorker ? WORKER : "");
  });
  let stack: TestStack;
  let firefox: Browser;
  let page: Page;

  beforeAll(async () => {
    stack = await startTestStack();
    firefox = await launchFirefox(stack.push);
    page = await firefox.newPage();
    await page.goto(`http://127.0.0.1:${await listen(site, 0)}/`);
  });

  afterAll(async () => {
    await firefox?.close();
    await stack?.stop();
    site.close();
  });

  function subscribe() {
    return page.evaluate(
      async (api, key) => {
        const headers = { Authorization: `Bearer ${key}`, "Content-Type": "application/json" };
        const { publicKey } = await (await fetch(`${api}/vapid-public-key`, { headers })).json();
        await navigator.serviceWorker.register("/worker.js");
        const { pushManager } = await navigator.serviceWorker.ready;
        const subscription = await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: publicKey });
        const saved = await fetch(`${api}/subscriptions`, {
          method: "POST",
          headers,
          body: JSON.stringify(subscription),
        });
        return { endpoint: subscription.endpoint, status: saved.status };
      },
      `${stack.url}/api/v1`,
      stack.keys.subscribe,
    );
  }

  function shown() {
    return page.evaluate(async () => {
      const notifications = await (await navigator.serviceWorker.ready).getNotifications();
      return notifications.map(({ title, body, tag }) => ({ title, body, tag }));
    });
  }

  const counts = async (id) => (await stack.api("GET", `/notifications/${id}`)).body.counts;

  test("Firefox subscribes, the API answers 202, and Firefox decrypts and shows the notification", async () => {
    expect((await subscribe()).status).toBe(201);
    const content = { title: "お知らせ 🔔", body: "Order <7> has shipped" };

    const { status, body } = await stack.api("POST", "/notify", content, stack.keys.notify);

    expect([status, body.queued]).toEqual([202, 1]);
    await expect.poll(shown, PATIENCE).toEqual([{ ...content, tag: body.id }]);
    await expect.poll(() => counts(body.id), PATIENCE).toMatchObject({ targeted: 1, sent: 1 });
  });

  test("once Firefox unsubscribes, the next send finds it gone", async () => {
    const { endpoint } = await subscribe();
    await page.evaluate(async () => {
      const { pushManager } = await navigator.serviceWorker.ready;
      await (await pushManager.getSubscription()).unsubscribe();
    });
    const channel = [...stack.push.firefox.channels.values()].find((channel) => channel.endpoint === endpoint);
    await expect.poll(() => channel.gone, PATIENCE).toBe(true);

    const { body } = await stack.api("POST", "/notify", { endpoint, title: "Anyone?", body: "No." });

    await expect.poll(() => counts(body.id), PATIENCE).toMatchObject({ targeted: 1, gone: 1 });
    expect((await stack.api("GET", "/stats")).body.activeSubscribers).toBe(0);
  });
});
