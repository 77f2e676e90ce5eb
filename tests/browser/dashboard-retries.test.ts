import { once } from "node:events";
import { createServer } from "node:http";
import type { Browser } from "playwright-core";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { listen } from "../../packages/sandbox/src/loopback.ts";
import { describeInChromium, launchChromium } from "../support/chromium.ts";
import { startTestStack, type TestStack } from "../support/stack.ts";
import { PATIENT, type Visit, visit } from "./dashboard-visit.ts";

const RULE = { time: "09:00", timezone: "UTC", payload: { title: "Tip", body: "Old" } };

describeInChromium("the dashboard, when a response is lost or the server has moved on", () => {
  let stack: TestStack;
  let browser: Browser;
  let member: Visit;
  let origin: string;
  const problems = [];
  /** Answers only when a test does. */
  const receiver = createServer();
  const get = async (path) => (await stack.api("GET", path)).body;
  const open = (path) => member.page.goto(`/apps/${stack.appId}${path}`);

  /** The next write to this URL is done, and its response never arrives. */
  function loseResponse(url: string, { page } = member) {
    let lost = false;
    return page.route(url, async (route) => {
      if (lost || route.request().method() === "GET") return route.fallback();
      lost = true;
      await route.fetch();
      await route.abort();
    });
  }

  async function startRule(noun: string, label: string) {
    await member.press(`New ${noun}`);
    await member.dialog.fill({ Label: label, Title: "Mine", Message: "Text" });
  }

  beforeAll(async () => {
    origin = `http://127.0.0.1:${await listen(receiver, 0)}`;
    const vars = { EXTRA_PUSH_ORIGINS: origin, SEND_TIMEOUT: "30" };
    [stack, browser] = await Promise.all([startTestStack({ vars }), launchChromium()]);
    member = await visit(browser, stack.url, problems, stack.cookie);
  });
  afterEach(() => expect(problems.splice(0)).toEqual([]));
  afterAll(() => Promise.all([browser?.close(), stack?.stop(), receiver.close().closeAllConnections()]));

  test("a second try at pausing does not resume", async () => {
    await stack.api("PUT", "/schedules/tip", RULE);
    await open("/schedules");
    await loseResponse("**/schedules/tip");
    await member.row("tip · Everyone").press("Pause");
    await member.dialog.press("Pause the schedule");
    await member.see(/^Paused$/);
    await member.page.locator("dialog [type=submit]").click();
    await member.page.locator(".toast").waitFor();
    expect((await get("/schedules/tip")).enabled).toBe(false);
  });

  test("a second try at skipping does not skip the next day too", async () => {
    const { nextDate } = (await stack.api("PUT", "/users/ana/reminders/lunch", RULE)).body;
    await open("/users/profile?id=ana");
    await loseResponse("**/skip");
    await member.press("Skip");
    await member.dialog.press("Skip it");
    await member.see(`Skipped on ${nextDate}`);
    await member.dialog.confirm("Skip it");
    expect((await get("/users/ana/reminders/lunch")).skippedDates).toEqual([nextDate]);
  });

  test("a new schedule can be saved again after a lost response, and replaces nobody else's", async () => {
    await open("/schedules");
    await startRule("schedule", "theirs");
    await stack.api("PUT", "/schedules/theirs", RULE);
    await member.dialog.press("Save");
    expect(await member.faultOf("Label")).toContain("There is a schedule with this label already");
    expect((await get("/schedules/theirs")).payload.title).toBe("Tip");

    await loseResponse("**/schedules/mine");
    await member.dialog.fill({ Label: "mine" });
    await member.dialog.press("Save");
    await member.see("mine · Everyone");
    await member.dialog.confirm("Save");
  });

  test.each([
    {
      path: "/schedules",
      save: "Save",
      theirs: RULE,
      name: "Label",
      async start() {
        await open("/schedules");
        await startRule("schedule", "taken");
        await member.dialog.fill({ Title: "" });
      },
    },
    {
      path: "/segments",
      save: "Save the segment",
      theirs: { where: { tag: "theirs" } },
      name: "Name",
      async start() {
        await open("/segments/edit");
        await member.fill({ Name: "taken" });
      },
    },
    {
      path: "/templates",
      save: "Save",
      theirs: { payload: RULE.payload },
      name: "Label",
      async start() {
        await open("/templates/edit");
        await member.fill({ Label: "taken", Message: "No title" });
      },
    },
  ])("a refused save in $path gives no claim to its label", async ({ path, save, theirs, name, start }) => {
    const button = member.page.getByRole("button", { name: save, exact: true });
    await start();
    await button.click();
    await member.page.locator("form .fault").first().waitFor();
    await stack.api("PUT", `${path}/taken`, theirs);
    await button.click();
    expect(await member.faultOf(name)).toMatch(/There is a \w+ with this \w+ already/);
  });

  test("a schedule for a user whom nobody knows is refused", async () => {
    await open("/schedules");
    await startRule("schedule", "typo");
    await member.dialog.field("Users").check();
    await member.dialog.fill({ "User ids": "anna" });
    await member.dialog.press("Save");
    expect(await member.faultOf("User ids")).toContain("Nobody has the id “anna”");
  });

  test("a new key whose response is lost says that it may exist, and what to do", async () => {
    await open("/keys");
    await loseResponse("**/keys");
    await member.press("New key");
    await member.dialog.fill({ Name: "Server" });
    await member.dialog.press("Create the key");
    await member.dialog.see("its secret cannot be shown");
  });

  test("deleting an account ends at the login page though its response is lost", async () => {
    const leaver = await visit(browser, stack.url, problems);
    const data = { name: "Leaver", email: "leaver@example.com", password: "a long enough password" };
    await leaver.page.request.post("/api/auth/sign-up/email", { data, headers: { Origin: stack.url } });
    await leaver.page.goto("/account");
    await loseResponse("**/v1/account", leaver);
    await leaver.press("Delete the account");
    await leaver.dialog.fill({ "Your password": data.password });
    await leaver.dialog.press("Delete it for good");
    await leaver.page.waitForURL("/login");
  });

  test.each([
    ["user", "/users/profile?id=cy", "**/users/cy"],
    ["device", "/subscribers?search=cy", "**/erase"],
  ])("erasing a %s goes on while the server has more to erase", async (noun, path, url) => {
    await stack.subscribe({ userId: "cy" });
    await open(path);
    await member.row("sub_").see("Active");
    const json = { code: "RATE_LIMITED", error: "There is more to erase than one request can." };
    const headers = { "Retry-After": "1" };
    await member.page.route(url, (route) => route.fulfill({ status: 429, headers, json }), { times: 2 });
    await member.button("Erase").first().click();
    await member.dialog.confirm(`Erase the ${noun}`);
    expect((await get("/subscriptions?search=cy")).data).toEqual([]);
  });

  test("a scheduled send cannot be changed to a time that has just passed", async () => {
    const sendAt = new Date(Date.now() + 86_400_000).toISOString();
    const { id } = (await stack.api("POST", "/notify", { title: "Sale", body: "Soon", sendAt })).body;
    await open(`/notifications/${id}`);
    await member.press("Change");
    const inTokyo = new Date(Date.now() + (9 * 60 - 10) * 60_000).toISOString().slice(0, 16);
    await member.dialog.fill({ "Date and time": inTokyo });
    await member.dialog.press("Save");
    expect(await member.faultOf("Date and time")).toContain("That time has passed");
    expect((await get(`/notifications/${id}`)).status).toBe("scheduled");
  });

  test("a cancel that comes while the last push is on its way is shown as too late", async () => {
    const endpoint = `${origin}/push`;
    await stack.api("POST", "/subscriptions", { ...(await stack.subscribe()).subscription, endpoint });
    const arriving = once(receiver, "request");
    const { id } = (await stack.api("POST", "/notify", { title: "Oops", body: "Text", endpoint })).body;
    const [, response] = await arriving;
    await open(`/notifications/${id}`);
    await member.press("Cancel");
    await member.dialog.confirm("Cancel the notification");
    await member.toast("is being stopped");
    response.writeHead(201).end();
    await expect.poll(async () => (await get(`/notifications/${id}`)).counts.sent, PATIENT).toBe(1);
    await member.see("Too late to cancel");
  });

  test("Compose counts the default icon, and says when it no longer fits", async () => {
    const left = async () => Number((await member.page.getByText(/bytes left/).innerText()).replace(/\D/g, ""));
    await open("/compose");
    const without = await left();
    await stack.api("PATCH", `/apps/${stack.appId}`, { defaultIcon: `/${"i".repeat(300)}.png` });
    await open("/compose");
    expect(await left()).toBeLessThan(without - 300);
    await member.fill({ Message: "x".repeat(without - 100) });
    await member.see("The default icon and badge no longer fit");
    expect(await left()).toBe(100);
  });
});
