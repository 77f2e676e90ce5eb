import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { generateVapidKeys } from "../../packages/webpush/src/vapid.ts";
import { describeInChromium, launchChromium } from "../support/chromium.ts";
import { startTestStack, type TestStack } from "../support/stack.ts";
import { PATIENT, visit } from "./dashboard-visit.ts";

const MARKUP = "<img src=x>";

describeInChromium("the dashboard's import and export", () => {
  let stack: TestStack;
  let browser: Browser;
  beforeAll(async () => {
    [stack, browser] = await Promise.all([startTestStack(), launchChromium()]);
  });
  afterAll(() => Promise.all([browser?.close(), stack?.stop()]));

  test("an owner brings a key and a file, reaches the devices, rotates the key and takes everything out", async () => {
    const problems = [];
    const member = await visit(browser, stack.url, problems, stack.cookie);
    const { page, dialog } = member;
    const pair = await generateVapidKeys();
    const device = stack.push.addDevice(pair.publicKey);
    const { endpoint, keys } = device.subscription;
    const choose = (lines: string[]) =>
      member
        .field("File")
        .setInputFiles({ name: "a.gz", mimeType: "application/gzip", buffer: gzipSync(lines.join("\n")) });
    const active = async () => (await stack.api("GET", "/stats")).body.activeSubscribers;

    await page.goto(`/apps/${stack.appId}/migrate`);
    await choose(["identifier,session_count", `${endpoint},1`]);
    await member.press("Check the file");
    await member.see("Export again through its API");

    await choose([
      "identifier,invalid_identifier,web_p256,web_auth,Customer,language,country",
      `${endpoint},f,${keys.p256dh},${keys.auth},007,English (US),JP`,
      `${endpoint}2,${MARKUP},${keys.p256dh},${keys.auth},,,`,
      "reader@example.com,f,,,,,",
    ]);
    await page.getByText("Columns and payload").click();
    await member.fill({ "Columns that are not recognised": "userId=customer" });
    await member.press("Check the file");
    await member.see("OneSignal file with 3 rows. Nothing is stored yet");
    await member.row(MARKUP).see("Line 3");
    await member.see("only with the VAPID key that they subscribed with");
    expect(await active()).toBe(0);
    expect(await member.faults()).toEqual([]);
    await member.press("Import the file");
    await member.see("Imported the OneSignal file");

    await member.press("Import a key");
    await dialog.fill({ "Private key": pair.privateKey, "Public key": keys.p256dh });
    await dialog.press("Import the key");
    expect(await member.faultOf("Public key")).toContain("not the other half");
    expect(await member.faults()).toEqual([]);
    await dialog.fill({ "Public key": "" });
    await dialog.confirm("Import the key");
    await member.row(pair.publicKey).see("Current");
    await member.press("Rotate");
    await dialog.confirm("Rotate the key");
    await member.row(pair.publicKey).see("Earlier");
    await member.row(pair.publicKey).see(/^1$/);

    await stack.api("POST", "/notify", { title: "Moved", body: "In", to: { userIds: ["007"] } });
    await expect.poll(() => device.messages.map(({ text }) => JSON.parse(text).alert), PATIENT).toEqual(["In"]);

    const downloaded = async (start: () => Promise<void>) => {
      const [download] = await Promise.all([page.waitForEvent("download"), start()]);
      return readFileSync(await download.path(), "utf8");
    };
    await member.row(pair.publicKey).press("Export");
    expect(JSON.parse(await downloaded(() => dialog.confirm("Download the pair")))).toEqual(pair);
    const exported = await downloaded(() => member.card("Export").press("Export"));
    expect(exported.trim().split("\n").map(JSON.parse)).toEqual(
      expect.arrayContaining([
        { shirase: "vapidKey", ...pair },
        expect.objectContaining({ endpoint, ...keys, userId: "007", vapidPublicKey: pair.publicKey }),
      ]),
    );
    await member.see("Exported 1 subscription, 1 user");
    expect(problems).toEqual([]);
  });
});
