import type { Browser } from "playwright-core";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from "vitest";
import { describeInChromium, launchChromium } from "../support/chromium.ts";
import { newCustomer } from "../support/customer.ts";
import { startTestStack, type TestStack } from "../support/stack.ts";
import { PATIENT, type Visit, visit } from "./dashboard-visit.ts";

describeInChromium("the dashboard, for someone in support who is asked why a push did not arrive", () => {
  let shared: TestStack;
  let stack: TestStack;
  let browser: Browser;
  let member: Visit;
  let app: string;
  const problems = [];
  const inHours = (hours) => new Date(Date.now() + hours * 3_600_000).toISOString();

  async function send(title, fields, status = "done") {
    const { id } = (await stack.api("POST", "/notify", { title, body: "…", ...fields })).body;
    await expect.poll(async () => (await stack.api("GET", `/notifications/${id}`)).body.status, PATIENT).toBe(status);
    return id;
  }

  beforeAll(async () => {
    [shared, browser] = await Promise.all([startTestStack(), launchChromium()]);
  });
  beforeEach(async () => {
    stack = await newCustomer(shared);
    app = `/apps/${stack.appId}`;
    member = await visit(browser, stack.url, problems, stack.cookie);
  });
  afterAll(() => Promise.all([browser?.close(), shared?.stop()]));
  afterEach(async () => {
    await member.page.context().close();
    expect(problems.splice(0)).toEqual([]);
  });

  test("gives each send its reason after a logout, and none of other people's", async () => {
    const to = { userIds: ["ana"] };
    const device = await stack.subscribe({ userId: "ana" });
    await stack.subscribe({ userId: "ana" }).then(({ answerAlways }) => answerAlways({ status: 410 }));
    device.answerAlways({ status: 400 });
    await send("Your receipt", { to });
    await send("Autumn sale", { exceptUserIds: ["ana"] });
    await stack.api("POST", "/subscriptions", { ...device.subscription, userId: null });
    await send("Your results", { to, inbox: true });
    await send("Good morning", { to, localTime: inHours(48).slice(0, 16) }, "scheduled");
    const other = await send("Private to Ben", { to: { userIds: ["ben"] } });

    await member.page.goto(`${app}/trace?q=ana&notification=${other}`);
    await member.see("There is no active device");
    await member.card("This notification").see("It was addressed to others");
    await member.row("Your receipt").see("The push service refused it");
    await member.row("Your receipt").see(device.id);
    await member.row("Autumn sale").see("exceptUserIds");
    await member.row("Your results").see("Inbox only");
    await member.row("Good morning").see("Its time has not come");
    expect(await member.page.getByText("Private to Ben").count()).toBe(0);
    expect(await member.faults()).toEqual([]);
  });

  test("shows what is set on a device, in the trace and on the user's page", async () => {
    const quietHours = { start: "22:00", end: "07:00" };
    const preferences = { pausedUntil: inHours(24), quietHours, categories: { ads: false } };
    const { id } = await stack.subscribe({ userId: "cy", preferences });
    await stack.api("PUT", "/users/cy", { preferences: { categories: { tips: false } } });
    await send("For members", { to: { tags: { any: ["member"] } } });

    await member.page.goto(`${app}/trace?q=cy`);
    for (const text of ["Paused until", "Quiet from 22:00 to 07:00", "Turned off: ads"])
      await member.see(`${id}: ${text}`);
    await member.row("For members").see("inferred");
    expect(await member.page.getByText("holds pushes back").count()).toBe(0);

    await member.follow("cy");
    await member.card("Preferences").see(new RegExp(`^Until .* on ${id}$`));
    await member.card("Preferences").see(`22:00 to 07:00 on ${id}`);
    await member.card("Preferences").see("tips");
    expect(await member.faults()).toEqual([]);
  });
});
