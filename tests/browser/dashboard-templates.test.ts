import type { Browser } from "playwright-core";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { describeInChromium, launchChromium } from "../support/chromium.ts";
import { startTestStack, type TestStack } from "../support/stack.ts";
import { PATIENT, titlesOn, visit } from "./dashboard-visit.ts";

describeInChromium("templates, drafts and duplicates in the dashboard", () => {
  let stack: TestStack;
  let browser: Browser;
  const problems = [];
  const get = async (path) => (await stack.api("GET", path)).body;

  async function open(path: string) {
    const member = await visit(browser, stack.url, problems, stack.cookie);
    await member.page.goto(`/apps/${stack.appId}${path}`);
    return member;
  }

  beforeAll(async () => {
    [stack, browser] = await Promise.all([startTestStack(), launchChromium()]);
  });
  afterAll(async () => {
    await browser?.close();
    await stack?.stop();
  });
  afterEach(() => expect(problems.splice(0)).toEqual([]));

  test("a template is previewed for a real person, saved, changed and sent", async () => {
    await stack.api("PUT", "/users/ana", { attributes: { name: "Ana" } });
    const device = await stack.subscribe({ userId: "ana" });
    const member = await open("/templates");
    const preview = member.card("Preview");
    await member.follow("New template");
    await member.fill({ Label: "hello", Title: "{{ user.name }}", Message: "{{ vars.off | nope }}" });
    await member.press("Save");
    expect(await member.faultOf("Message")).toContain('unknown filter "nope" at line 1, column 1');

    await member.fill({ Message: "{{ vars.off | default: 10 }}% off" });
    await preview.see("Its title came out empty for this person");
    await preview.see("user.name has no default in title");
    await member.page.getByText("Buttons", { exact: true }).click();
    await member.press("Add a button");
    await member.fill({
      "Preview for": "ana",
      "Button text": "Shop, {{ user.name }}",
      "Try with variables": '{"off": 20}',
    });
    await preview.see("Shop, Ana");
    await preview.see("20% off");
    expect(await member.faults()).toEqual([]);
    await preview.field("Safari").check();
    await preview.see("Safari shows no buttons");
    await member.press("Save");
    await member.toast("The template is saved");

    await member.follow("hello");
    await member.fill({ Title: "Hi {{ user.name }}" });
    const { payload } = await get("/templates/hello");
    await stack.api("PUT", "/templates/hello", { payload: { ...payload, url: "/set-meanwhile" } });
    await member.press("Save");
    await member.row("Hi {{ user.name }}").see("hello");
    expect((await get("/templates/hello")).payload).toEqual({
      ...payload,
      title: "Hi {{ user.name }}",
      url: "/set-meanwhile",
    });

    await member.page.goto(`/apps/${stack.appId}/compose?user=ana`);
    await member.press("Use a template");
    await member.dialog.field("Template").selectOption("hello");
    await member.dialog.confirm("Use it");
    await preview.see("Hi Ana");
    await member.press("Send");
    await expect.poll(() => titlesOn(device), PATIENT).toEqual(["Hi Ana"]);
    expect(JSON.parse(device.messages[0].text).notification.actions).toMatchObject([{ title: "Shop, Ana" }]);
  });

  test("a duplicate, kept as a draft and sent from there, has every field of the first send", async () => {
    await stack.subscribe({ userId: "bo", topics: ["news"], tags: ["a"], locale: "de" });
    const { id } = (
      await stack.api("POST", "/notify", {
        ...{ title: "Again {{ vars.n }}", body: "B", vars: { n: 1 }, url: "/a", badge: "/b.png", data: { k: [1] } },
        actions: [{ action: "go", title: "Go", icon: "/i.png" }],
        locales: { de: { title: "Wieder", body: "B", url: "/de" } },
        ...{ tag: "t", renotify: true, ttl: 77, urgency: "low", category: "c", inbox: true, resources: ["r"] },
        ...{
          bypassCaps: true,
          to: { topics: ["news"], tags: { all: ["a"] } },
          exceptUserIds: ["x"],
          onlyLocales: ["de"],
        },
      })
    ).body;
    const member = await open(`/notifications/${id}`);
    await member.follow("Duplicate");
    await member.card("Other fields").see('exceptUserIds: ["x"]');
    for (const set of ["Replacement tag", "Urgency"]) await member.field(set).waitFor();
    await member.press("Save draft");
    await member.toast("The draft is saved");

    await member.page.goto(`/apps/${stack.appId}/compose`);
    await member.page.getByRole("button", { name: /^Drafts/ }).click();
    await member.follow("Again {{ vars.n }}");
    await member.card("Preview").see("Again 1");
    await member.press("Review and send");
    await member.dialog.confirm("Send now");
    await member.see("From targeted to clicked");
    const second = member.page.url().split("/").at(-1);
    expect(second).not.toBe(id);
    expect(await get(`/notifications/${second}/copy`)).toEqual(await get(`/notifications/${id}/copy`));
    expect((await get("/drafts")).data.map(({ title }) => title)).not.toContain("Again {{ vars.n }}");
  });

  test("a template with no push is previewed as an inbox entry, until the push is turned on", async () => {
    const payload = { title: "Terms", body: "x".repeat(5000), inbox: true, push: false };
    await stack.api("PUT", "/templates/quiet", { payload });
    const member = await open("/compose?template=quiet");
    const preview = member.card("Preview");
    await preview.field("The inbox entry").getByText(payload.body).waitFor();
    await preview.see(/bytes left/);
    await member.field("No push").uncheck();
    await preview.field("The notification as Chrome shows it").waitFor();
    await stack.api("DELETE", "/templates/quiet");
  });

  test("a draft that was changed elsewhere is not overwritten", async () => {
    await stack.api("PUT", "/drafts/shared", { send: { title: "First" } });
    const member = await open("/compose?draft=shared");
    await member.fill({ Message: "Mine" });
    await stack.api("PUT", "/drafts/shared", { send: { title: "Theirs" } });
    await member.press("Save draft");
    await member.toast("yours is saved as a second one");
    expect((await get("/drafts/shared")).send).toEqual({ title: "Theirs" });
    await member.page.reload();
    expect(await member.field("Message").inputValue()).toBe("Mine");
  });
});
