import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { gzipSync } from "node:zlib";
import type { Browser } from "playwright-core";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from "vitest";
import { listen } from "../../packages/sandbox/src/loopback.ts";
import { generateVapidKeys } from "../../packages/webpush/src/vapid.ts";
import { describeInChromium, launchChromium } from "../support/chromium.ts";
import { newCustomer } from "../support/customer.ts";
import { startTestStack, type TestStack } from "../support/stack.ts";
import { PATIENT, type Visit, visit } from "./dashboard-visit.ts";

const MARKUP = "<img src=x>";

describeInChromium("the dashboard, for an owner who moves in and sets up schedules and webhooks", () => {
  let shared: TestStack;
  let stack: TestStack;
  let browser: Browser;
  let member: Visit;
  let app: string;
  const problems = [];
  const get = async (path) => (await stack.api("GET", path)).body;

  const hook = { origin: "", status: 410, ids: [] };
  const receiver = createServer((request, response) => {
    hook.ids.push(request.headers["webhook-id"]);
    response.writeHead(hook.status).end();
  });

  beforeAll(async () => {
    hook.origin = `http://127.0.0.1:${await listen(receiver, 0)}`;
    const vars = { EXTRA_WEBHOOK_ORIGINS: hook.origin };
    [shared, browser] = await Promise.all([startTestStack({ vars }), launchChromium()]);
  });
  beforeEach(async () => {
    stack = await newCustomer(shared);
    app = `/apps/${stack.appId}`;
    member = await visit(browser, stack.url, problems, stack.cookie);
  });
  afterAll(() => Promise.all([browser?.close(), shared?.stop(), receiver.close()]));
  afterEach(async () => {
    await member.page.context().close();
    expect(problems.splice(0)).toEqual([]);
  });

  test("brings a key and a file, reaches the devices, rotates the key and takes everything out", async () => {
    const { page, dialog } = member;
    const pair = await generateVapidKeys();
    const device = stack.push.addDevice(pair.publicKey);
    const { endpoint, keys } = device.subscription;
    const choose = (lines: string[]) =>
      member
        .field("File")
        .setInputFiles({ name: "a.gz", mimeType: "application/gzip", buffer: gzipSync(lines.join("\n")) });
    const active = async () => (await get("/stats")).activeSubscribers;

    await page.goto(`${app}/migrate`);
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
  });

  test("schedules a send, changes it and cancels it", async () => {
    const day = new Date(Date.now() + 5 * 86_400_000).toISOString().slice(0, 10);
    await stack.subscribe();
    await member.page.goto(`${app}/compose`);
    await member.fill({ Title: "Later", Message: "Not yet" });
    await member.unfold("Delivery");
    await member.field("At a set time").check();
    await member.fill({ "Date and time": `${day}T09:00` });
    await member.press("Review and send");
    await member.dialog.press("Schedule");
    await member.card("Details").see("Scheduled for");
    const path = `/notifications/${member.page.url().split("/").at(-1)}`;
    expect(await get(path)).toMatchObject({ status: "scheduled", sendAt: `${day}T00:00:00.000Z` });

    await member.menu.follow("Schedules");
    await member.row("Later").press("Change");
    await member.dialog.fill({ Title: "Later still", "Date and time": `${day}T10:30` });
    await member.dialog.confirm("Save");
    await member.row("Later still").press("Cancel");
    await member.dialog.confirm("Cancel the notification");
    expect(await get(path)).toMatchObject({ status: "canceled", title: "Later still", sendAt: `${day}T01:30:00.000Z` });

    await member.page.goto(`${app}/notifications?status=canceled`);
    await member.see("Later still");
    await member.field("Kind").selectOption("reminder");
    await member.see("No notification matches");
  });

  test("previews and saves a schedule in two languages, and keeps what its form does not show", async () => {
    await member.page.goto(`${app}/schedules`);
    await member.press("New schedule");
    await member.dialog.fill({
      Label: "water",
      Time: "15:00",
      "Time zone": "Mars/Base",
      Title: "Water",
      Message: "Drink",
    });
    await member.page.getByText("Other languages").click();
    await member.dialog.fill({ "Language tag": "pt_br" });
    await member.dialog.press("Add a language");
    const portuguese = member.page.getByRole("group", { name: "Brazilian Portuguese" });
    await portuguese.getByLabel("Title").fill("Água");
    await portuguese.getByLabel("Message").fill("Beba");
    await member.dialog.press("Save");
    expect(await member.faultOf("Time zone")).toMatch(/IANA/);
    await member.dialog.fill({ "Time zone": "Europe/Berlin" });
    await member.dialog.see(/15:00 GMT\+[12]/);
    expect(await member.faults()).toEqual([]);
    await member.dialog.confirm("Save");

    const read = async () => (await get("/schedules")).data.find(({ label }) => label === "water");
    const { payload } = await read();
    expect(payload.locales).toEqual({ "pt-BR": { title: "Água", body: "Beba" } });
    const rule = {
      time: "15:00",
      grace: 600,
      onlyLocales: ["pt"],
      to: { topics: ["a, b"] },
      payload: { ...payload, tag: "t" },
    };
    await stack.api("PUT", "/schedules/water", rule);
    await member.page.reload();
    await member.row("Water").press("Change");
    await member.dialog.field("Sun").uncheck();
    await member.dialog.confirm("Save");
    expect(await read()).toMatchObject({ ...rule, days: ["mon", "tue", "wed", "thu", "fri", "sat"] });
  });

  test("adds a webhook, shows why it was disabled, resends its message, and stores an Expo token", async () => {
    await member.page.goto(`${app}/webhooks`);
    await member.press("New webhook");
    await member.dialog.press("Add the webhook");
    expect(await member.faultOf("URL")).toMatch(/Must be a public https URL/);
    await member.dialog.fill({ URL: `${hook.origin}/events` });
    await member.dialog.press("Add the webhook");
    await member.dialog.see(/^whsec_/);
    await member.dialog.confirm("Done");
    expect(await member.faults()).toEqual([]);
    await member.follow(`${hook.origin}/events`);
    await member.press("Send a test");
    await member.row("webhook.test").see("Failed");

    hook.status = 204;
    await member.press("Enable");
    await member.press("Resend");
    await member.dialog.confirm("Resend now");
    await member.row("webhook.test").see("Delivered");
    await member.page.getByText("webhook.test").click();
    await member.row("webhook.test").see("410");
    expect(hook.ids).toEqual([expect.any(String), hook.ids[0]]);
    expect(await member.faults()).toEqual([]);

    await member.menu.follow("Settings");
    await member.press("Add a token");
    await member.dialog.fill({ "Access token": "an-expo-access-token" });
    await member.dialog.confirm("Save");
    await member.card("Expo access token").see("Stored");
  });
});
