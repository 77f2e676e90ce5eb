import type { Browser, Page } from "puppeteer-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import type { Stack } from "../../packages/sandbox/src/stack.ts";
import { launchFirefox } from "../support/firefox.ts";
import { startTestStack } from "../support/stack.ts";
import { PATIENCE, type Site } from "./snippet-site.ts";

/** One stack and one Firefox for the enclosing suite. */
export function useFirefox() {
  const rig = {} as { stack: Stack; firefox: Browser };
  beforeAll(async () => {
    rig.stack = await startTestStack({ vars: { RETRY_DELAYS: "2,5,15" } });
    rig.firefox = await launchFirefox(rig.stack.push);
  });
  afterAll(async () => {
    await rig.firefox?.close();
    await rig.stack?.stop();
  });

  async function visit(site: Pick<Site, "url">, path = "/home") {
    const page = await rig.firefox.newPage();
    onTestFinished(() => page.close());
    await page.goto(site.url + path);
    return page;
  }

  /** Sends to one subscription and resolves to the notification's id. */
  async function notify(subscriptionId: string, fields = {}) {
    const { endpoint } = (await rig.stack.api("GET", `/subscriptions/${subscriptionId}`)).body;
    const { status, body } = await rig.stack.api("POST", "/notify", { title: "Hi", body: "Text", endpoint, ...fields });
    expect(status, body.error).toBe(202);
    return body.id;
  }

  const row = async (id: string) => (await rig.stack.api("GET", `/subscriptions/${id}`)).body;
  const counts = async (id: string) => (await rig.stack.api("GET", `/notifications/${id}`)).body.counts;
  const channelOf = (endpoint: string) =>
    [...rig.stack.push.firefox.channels.values()].find((channel) => channel.endpoint === endpoint);

  return Object.assign(rig, { visit, notify, row, counts, channelOf });
}

export const subscribe = (page: Page) => page.evaluate(async () => (await shirase.subscribe()).subscriptionId);

/** Resolves once the resync of the new page load is over. */
export async function revisit(page: Page) {
  await page.reload();
  return page.evaluate(() => shirase.status());
}

export function shown(page: Page) {
  return page.evaluate(async () => {
    const workers = await navigator.serviceWorker.getRegistrations();
    const all = await Promise.all(workers.map((worker) => worker.getNotifications()));
    return all.flat().map(({ title, body }) => ({ title, body }));
  });
}

export function expectShown(page: Page, titles: string[]) {
  return expect.poll(async () => (await shown(page)).map(({ title }) => title).sort(), PATIENCE).toEqual(titles);
}
