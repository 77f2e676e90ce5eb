import type { Browser } from "playwright-core";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { describeInChromium, launchChromium } from "../support/chromium.ts";
import { startTestStack, type TestStack } from "../support/stack.ts";
import { PATIENT, titlesOn, type Visit, visit } from "./dashboard-visit.ts";

describeInChromium("the dashboard's segments", () => {
  let stack: TestStack;
  let browser: Browser;
  let member: Visit;
  let devices = [];
  const problems = [];
  const get = async (path) => (await stack.api("GET", path)).body;
  const open = (path: string) => member.page.goto(`/apps/${stack.appId}${path}`);
  const condition = (number: string) => member.page.getByRole("group", { name: `Condition ${number}`, exact: true });
  const control = (number: string, label: string) => condition(number).getByLabel(label, { exact: true });

  beforeAll(async () => {
    [stack, browser] = await Promise.all([startTestStack(), launchChromium()]);
    member = await visit(browser, stack.url, problems, stack.cookie);
    await stack.api("PUT", "/users/ana", { attributes: { age: 34 } });
    await stack.api("PUT", "/users/bo", { attributes: { age: 17 } });
    devices = [await stack.subscribe({ userId: "ana", country: "DE" }), await stack.subscribe({ userId: "bo" })];
  });
  afterAll(() => Promise.all([browser?.close(), stack?.stop()]));
  afterEach(() => expect(problems.splice(0)).toEqual([]));

  test("builds a segment from known names, shows who matches and what is wrong, and sends to it", async () => {
    const matches = member.card("Who matches now");
    await open("/segments");
    await member.follow("New segment");
    await member.fill({ Name: "Adults" });
    await condition("1").locator("option[value=age]").waitFor({ state: "attached" });
    await control("1", "User attribute name").fill("age");
    await control("1", "Test").selectOption("is at least");
    await control("1", "Value").fill("17");
    await matches.see(/^2 devices$/);

    await member.press("Add a group");
    await control("2.1", "Subject").selectOption("Country");
    await control("2.1", "Value").fill("Germany");
    await member.press("Save the segment");
    await condition("2.1").getByText("The value must be a two-letter country code").waitFor();
    await control("2.1", "Value").fill("de");
    await member.button("Add a condition").first().click();
    await control("2.2", "Subject").selectOption("Event");
    await control("2.2", "Event name").fill("purchase");
    await matches.see(/^1 device$/);
    await member.row("ana").see("DE");
    expect(await member.page.getByRole("alert").count()).toBe(0);
    expect(await member.faults()).toEqual([]);
    await member.press("Save the segment");
    await member.toast("Saved the segment");
    await member.row("Adults").see(/^1 device$/);
    expect((await get("/segments/Adults")).where).toEqual({
      all: [
        { field: "user.age", op: "gte", value: 17 },
        {
          any: [
            { field: "country", op: "eq", value: "DE" },
            { event: "purchase", within: 604_800 },
          ],
        },
      ],
    });

    await member.menu.follow("Compose");
    await member.fill({ Title: "For adults", Message: "Hello" });
    await member.field("Conditions").check();
    await member.card("Audience").see("Nobody yet");
    await member.field("A segment").check();
    await member.field("Segment").selectOption("Adults");
    await member.card("Audience").see(/^1 device$/);
    await member.press("Review and send");
    await member.dialog.see("Segment: Adults");
    await member.page.getByRole("dialog").getByRole("button", { name: /^Send/ }).click();
    await expect.poll(() => devices.map(titlesOn), PATIENT).toEqual([["For adults"], []]);
  });

  test("saves a change to when an event did not happen", async () => {
    await stack.api("PUT", "/segments/idle", { where: { not: { event: "purchase", within: 604_800 } } });
    await open("/segments/edit?label=idle");
    await control("1", "When").selectOption("ever");
    await member.press("Save the segment");
    await member.toast("Saved the segment");
    expect((await get("/segments/idle")).where).toEqual({ not: { event: "purchase" } });
  });

  test.each([{ segment: "" }, {}, null])("a draft whose audience is %j does not open as everyone", async (to) => {
    await stack.api("PUT", "/drafts/half", { send: { title: "Half", body: "Made", to } });
    await open("/compose?draft=half");
    expect(await member.field("Everyone").isChecked()).toBe(false);
    await member.card("Audience").see("Nobody yet");
  });

  test("keeps what the API set and the form cannot show, and says why a segment cannot be deleted", async () => {
    const exact = [
      { field: "user.code", op: "in", value: ["a,b", 1] },
      { not: { field: "user.age", op: "lt", value: 5 } },
    ];
    await stack.api("PUT", "/segments/odd", { where: { any: [{ tag: "old" }, ...exact] } });
    const to = { segment: "odd", topics: ["news"] };
    await stack.api("PUT", "/schedules/weekly", { time: "09:00", to, payload: { title: "Weekly", body: "News" } });

    await open("/segments/edit?label=odd");
    await control("1", "Tag name").fill("new");
    await member.press("Save the segment");
    await member.toast("Saved the segment");
    expect((await get("/segments/odd")).where).toEqual({ any: [{ tag: "new" }, ...exact] });
    await member.row("has the tag new").press("Delete");
    await member.dialog.press("Delete the segment");
    await member.dialog.see("This segment is used by the schedule weekly");

    await open("/schedules");
    await member.row("Weekly").press("Change");
    await member.dialog.fill({ Title: "Renamed" });
    await member.dialog.confirm("Save");
    expect(await get("/schedules/weekly")).toMatchObject({ to, payload: { title: "Renamed" } });

    await member.row("Renamed").press("Change");
    await member.dialog.field("Conditions").check();
    await control("1", "Subject").selectOption("Last visit");
    await member.dialog.confirm("Save");
    expect((await get("/schedules/weekly")).to).toEqual({
      where: { field: "lastSeenAt", op: "within", value: 604_800 },
    });
  });
});
