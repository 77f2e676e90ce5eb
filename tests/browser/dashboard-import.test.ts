import type { Browser } from "playwright-core";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { generateVapidKeys } from "../../packages/webpush/src/vapid.ts";
import { describeInChromium, launchChromium } from "../support/chromium.ts";
import { startTestStack, type TestStack } from "../support/stack.ts";
import { PATIENT, type Visit, visit } from "./dashboard-visit.ts";

describeInChromium("the dashboard, when an import goes wrong", () => {
  let stack: TestStack;
  let browser: Browser;
  let member: Visit;
  const problems = [];

  beforeAll(async () => {
    [stack, browser] = await Promise.all([startTestStack(), launchChromium()]);
    member = await visit(browser, stack.url, problems, stack.cookie);
  });
  afterAll(() => Promise.all([browser?.close(), stack?.stop()]));
  afterEach(() => expect(problems.splice(0)).toEqual([]));

  const choose = (rows: object[]) =>
    member
      .field("File")
      .setInputFiles({ name: "a.json", mimeType: "application/json", buffer: Buffer.from(JSON.stringify(rows)) });

  test("devices imported under a wrong key move to the right one, by the key or by the file", async () => {
    const { page, dialog } = member;
    const [wrong, right] = [await generateVapidKeys(), await generateVapidKeys()];
    const device = stack.push.addDevice(right.publicKey);
    await stack.api("PUT", "/vapid-key", wrong);
    await stack.api("POST", "/subscriptions/import", { subscriptions: [{ ...device.subscription, format: "flat" }] });

    await page.goto(`/apps/${stack.appId}/migrate`);
    await member.row(wrong.publicKey).see(/^1$/);
    await member.press("Import a key");
    await dialog.fill({ "Private key": right.privateKey });
    await dialog.field("It replaces").selectOption(wrong.publicKey);
    expect(await member.faults()).toEqual([]);
    await dialog.confirm("Import the key");
    await member.row(right.publicKey).see(/^1$/);
    await stack.api("POST", "/notify", { title: "Mended", body: "b", endpoint: device.endpoint });
    await expect.poll(() => device.messages.length, PATIENT).toBe(1);

    await choose([device.subscription]);
    await member.field("Its devices subscribed with").selectOption(wrong.publicKey);
    await member.press("Check the file");
    await member.press("Import the file");
    await member.row(wrong.publicKey).see(/^1$/);
  });

  test("an import that is cut off does not say that nothing is stored, and can be finished", async () => {
    const { page } = member;
    const { keys } = stack.push.addDevice((await generateVapidKeys()).publicKey).subscription;
    const active = async () => (await stack.api("GET", "/stats")).body.activeSubscribers;
    const before = await active();
    await page.goto(`/apps/${stack.appId}/migrate`);
    await choose(Array.from({ length: 1001 }, (_, n) => ({ endpoint: `${stack.push.url}/many/${n}`, keys })));
    await member.press("Check the file");
    await member.see("Nothing is stored yet");

    let requests = 0;
    await page.route("**/subscriptions/import", (route) => (++requests === 2 ? route.abort() : route.continue()));
    await member.press("Import the file");
    await member.see("The import stopped after 1,000 of 1,001 rows");
    expect(await page.getByText("Nothing is stored yet").count()).toBe(0);
    expect(await active()).toBe(before + 1000);

    await member.press("Finish the import");
    await member.see("Imported the Web Push file");
    expect(await active()).toBe(before + 1001);
  });
});
