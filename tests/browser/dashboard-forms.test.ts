import { createServer } from "node:http";
import type { Browser } from "playwright-core";
import { afterAll, afterEach, beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { listen } from "../../packages/sandbox/src/loopback.ts";
import { describeInChromium, launchChromium } from "../support/chromium.ts";
import { startTestStack, type TestStack } from "../support/stack.ts";
import { PATIENT, titlesOn, type Visit, visit } from "./dashboard-visit.ts";

const PASSWORD = "a long enough password";

describeInChromium("the dashboard, on a stale page, a slow line and with mistyped input", () => {
  let stack: TestStack;
  let browser: Browser;
  let member: Visit;
  let app: string;
  let hook: string;
  const problems = [];
  const receiver = createServer((_, response) => response.writeHead(500).end());
  const get = async (path) => (await stack.api("GET", path)).body;
  const inDays = (days) => new Date(Date.now() + days * 86_400_000).toISOString();

  /** Calls a route with the login of someone's browser, as another tab of theirs would. */
  async function call({ page }: Visit, method, path, data?) {
    const response = await page.request.fetch(`/api${path}`, { method, data, headers: { Origin: stack.url } });
    expect(response.ok(), await response.text()).toBe(true);
    return response.status() === 204 ? undefined : response.json();
  }

  /** As when the person comes back to the tab. */
  const comeBack = () => member.page.evaluate(() => dispatchEvent(new Event("visibilitychange")));

  async function join(name) {
    const { teamId } = await get("/app");
    const email = `${name}@example.com`;
    const { url } = await call(member, "POST", `/v1/teams/${teamId}/invitations`, { email, role: "editor" });
    const guest = await visit(browser, stack.url, problems);
    const invitation = new URL(url).searchParams.get("token");
    await call(guest, "POST", "/auth/sign-up/email", { name, email, password: PASSWORD, invitation });
    const { id } = await call(guest, "GET", "/v1/account");
    return { ...guest, path: `/v1/teams/${teamId}/members/${id}` };
  }

  beforeAll(async () => {
    hook = `http://127.0.0.1:${await listen(receiver, 0)}`;
    [stack, browser] = await Promise.all([startTestStack({ vars: { EXTRA_WEBHOOK_ORIGINS: hook } }), launchChromium()]);
    app = `/apps/${stack.appId}`;
  });
  beforeEach(async () => {
    member = await visit(browser, stack.url, problems, stack.cookie);
  });
  afterEach(async () => {
    await Promise.all(browser.contexts().map((context) => context.close()));
    expect(problems.splice(0)).toEqual([]);
  });
  afterAll(() => Promise.all([browser?.close(), stack?.stop(), receiver.close()]));

  test("keeps what a user chose meanwhile, and refuses half a time and a language's name", async () => {
    await stack.api("PUT", "/users/ann", { preferences: { categories: { news: true } } });
    await member.page.goto(`${app}/users/profile?id=ann`);
    await member.card("Preferences").press("Change");
    const theirs = { categories: { news: false }, pausedUntil: inDays(3) };
    await stack.api("PUT", "/users/ann", { preferences: theirs });

    await member.dialog.fill({ "Categories turned off": "sales" });
    await member.dialog.field("Quiet from").press("9");
    await member.dialog.press("Save");
    expect(await member.faultOf("Quiet from")).toMatch(/whole time/);
    await member.dialog.fill({ "Quiet from": "21:00", "Quiet until": "07:00" });
    await member.dialog.confirm("Save");
    expect((await get("/users/ann")).preferences).toEqual({
      ...theirs,
      categories: { news: false, sales: false },
      quietHours: { start: "21:00", end: "07:00" },
    });

    await member.card("Profile").press("Change");
    await member.dialog.fill({ Language: "Japanese" });
    await member.dialog.press("Save");
    expect(await member.faultOf("Language")).toMatch(/ja for Japanese/);
    expect(await member.page.locator("dialog option[value=ja]").getAttribute("label")).toBe("Japanese");
    await member.dialog.fill({ Language: "ja" });
    await member.dialog.confirm("Save");
    expect((await get("/users/ann")).locale).toBe("ja");
  });

  test("saves only the settings that were changed, and shows the server's in the others", async () => {
    await member.page.goto(`${app}/settings`);
    await member.fill({ "App name": "Renamed", "Days to keep entries": "30" });
    const meanwhile = { allowedOrigins: ["https://new.example.com"], inboxRetentionDays: 7, trackDisplays: true };
    await stack.api("PATCH", app, meanwhile);
    await member.card("Site").press("Save");
    await member.toast("Saved");
    expect(await get("/app")).toMatchObject({ ...meanwhile, name: "Renamed" });
    await expect.poll(() => member.field("Allowed origins").inputValue(), PATIENT).toBe("https://new.example.com");
    expect(await member.field("Count when a notification is shown").isChecked()).toBe(true);
    expect(await member.field("Days to keep entries").inputValue()).toBe("30");

    await member.fill({ "Allowed origins": "*.example.com", "Icon URL": "/icon.png" });
    await member.field("Payload format").selectOption("flat");
    await member.card("Site").press("Save");
    await member.card("Defaults").press("Save");
    await expect
      .poll(() => get("/app"), PATIENT)
      .toMatchObject({ allowedOrigins: ["https://*.example.com"], defaultIcon: "/icon.png", defaultFormat: "flat" });
    await stack.api("PATCH", app, { defaultFormat: "declarative" });
  });

  test("changes a team's plan without lifting a suspension made meanwhile", async () => {
    const other = await visit(browser, stack.url, problems);
    await call(other, "POST", "/auth/sign-up/email", { name: "Bo", email: "bo@example.com", password: PASSWORD });
    const team = async () => (await call(other, "GET", "/v1/account")).teams[0];
    await member.page.goto("/operator");
    await member.row("bo@example.com").press("Manage");
    await call(member, "PATCH", `/v1/operator/teams/${(await team()).id}`, { suspended: true });
    await member.dialog.field("Plan").selectOption("pro");
    await member.dialog.confirm("Save");
    expect(await team()).toMatchObject({ plan: "pro", suspended: true });
    await member.toast("and suspended");
  });

  test("keeps the limits of a plan and of a team that were changed meanwhile, and offers no smaller plan as an upgrade", async () => {
    const plan = "/v1/operator/plans/big_co";
    const limits = { apps: 50, subscribers: 777, monthlySends: 90_000_000, storageBytes: 5e9 };
    await call(member, "PUT", plan, { name: "Enterprise", public: false, limits });
    const other = await visit(browser, stack.url, problems);
    await call(other, "POST", "/auth/sign-up/email", { name: "Cy", email: "cy@example.com", password: PASSWORD });
    const { id } = (await call(other, "GET", "/v1/account")).teams[0];
    const team = `/v1/operator/teams/${id}`;
    await call(member, "PATCH", team, { plan: "big_co", limitOverrides: { apps: 3, subscribers: 4 } });
    await member.page.goto("/operator");

    await member.row("777 subscribers").press("Edit");
    await call(member, "PUT", plan, { name: "Enterprise", public: false, limits: { ...limits, apps: 60 } });
    await member.dialog.fill({ Subscribers: "888", Currency: "JPY" });
    await member.page.getByLabel(/^Price/).fill("9.5");
    await member.dialog.press("Save");
    await member.dialog.see("whole number");
    await member.dialog.fill({ Currency: "HUF" });
    await member.dialog.confirm("Save");
    expect(await call(member, "GET", plan)).toMatchObject({
      limits: { ...limits, apps: 60, subscribers: 888 },
      price: { amount: 950, currency: "HUF" },
    });

    await member.row("cy@example.com").see("Enterprise");
    await member.row("cy@example.com").press("Manage");
    await call(member, "PATCH", team, { limitOverrides: { apps: 9, subscribers: 4 } });
    await member.dialog.fill({ Subscribers: "", "Sends a month": "80,000,000" });
    const reason = member.page.getByRole("dialog").getByLabel(/^Reason/);
    await reason.fill("Phishing");
    await member.dialog.press("Save");
    await member.dialog.see("only for a suspended team");
    await reason.fill("");
    await member.dialog.confirm("Save");
    await member.toast("is on the Enterprise plan");
    const [saved] = (await call(member, "GET", `/v1/operator/teams?search=${id}`)).data;
    expect(saved.limitOverrides).toEqual({ apps: 9, monthlySends: 80_000_000 });

    await call(member, "PUT", "/v1/operator/plans/small", {
      name: "Small",
      limits: { ...limits, monthlySends: 9 },
      stripePriceId: "price_s",
    });
    await call(member, "PUT", "/v1/operator/plans/vast", {
      name: "Vast",
      limits: { ...limits, monthlySends: 1e9 },
      stripePriceId: "price_v",
    });
    await other.page.goto("/plan");
    await other.see("Change to Small");
    await other.see("Upgrade to Vast");
    const { id: appId } = await call(other, "POST", "/v1/apps", { name: "Shop", siteUrl: "https://shop.example.com" });
    await other.page.goto(`/apps/${appId}`);
    await other.see("Enterprise plan");
  });

  test("keeps a dialog and its text when its row goes", async () => {
    const { body } = await stack.api("POST", "/notify", { title: "Soon", body: "Text", sendAt: inDays(2) });
    await member.page.goto(`${app}/schedules`);
    await member.row("Soon").press("Change");
    await member.dialog.fill({ Message: "A long new text" });
    await stack.api("POST", `/notifications/${body.id}/cancel`);
    await expect
      .poll(() => comeBack().then(() => member.page.getByText("Nothing is waiting").count()), PATIENT)
      .toBe(1);
    expect(await member.dialog.field("Message").inputValue()).toBe("A long new text");
  });

  test("keeps a translation's own link when its text is changed", async () => {
    const ja = { title: "水", body: "飲む", url: "/ja" };
    const payload = { title: "Water", body: "Drink", locales: { ja } };
    await stack.api("PUT", "/schedules/water", { time: "09:00", to: { topics: ["water"] }, payload });
    // Its next run would be listed among the scheduled sends of other tests.
    onTestFinished(async () => void (await stack.api("DELETE", "/schedules/water")));
    await member.page.goto(`${app}/schedules`);
    await member.row("Water").press("Change");
    await member.page.getByRole("group", { name: "Japanese" }).getByLabel("Title").fill("お水");
    await member.dialog.confirm("Save");
    expect((await get("/schedules")).data[0].payload.locales).toEqual({ ja: { ...ja, title: "お水" } });
  });

  test("makes one app when the first response is lost", async () => {
    await member.page.goto("/apps/new");
    await member.fill({ "App name": "Twice", "Site URL": "twice.example.com" });
    await member.page.route("**/v1/apps", (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await member.press("Create the app");
    await member.see("The server could not be reached");
    await member.press("Create the app");
    await member.see("Waiting for the first subscriber");
    expect((await call(member, "GET", "/v1/apps")).data.filter(({ name }) => name === "Twice")).toHaveLength(1);
  });

  test("tells an editor what a full key can do, and follows their change of role and their removal", async () => {
    const editor = await join("ed");
    await editor.page.goto(`${app}/keys`);
    await editor.press("New key");
    await editor.dialog.fill({ Name: "Mine" });
    await editor.dialog.field("Scope").selectOption("full");
    await editor.dialog.see("can export the private VAPID keys");

    await call(member, "PATCH", editor.path, { role: "viewer" });
    await editor.dialog.press("Create the key");
    await editor.page.getByText("New key", { exact: true }).waitFor({ state: "detached" });
    await editor.dialog.confirm("Go back");

    await call(member, "DELETE", editor.path);
    await editor.menu.follow("Subscribers");
    await editor.see("There is no such page");
  });

  test("shows a viewer who is in a segment", async () => {
    await stack.subscribe({ userId: "vera", tags: ["seen"] });
    await stack.api("PUT", "/segments/seen", { where: { tag: "seen" } });
    const viewer = await join("vi");
    await call(member, "PATCH", viewer.path, { role: "viewer" });
    await viewer.page.goto(`${app}/segments/edit?label=seen`);
    await viewer.card("Who matches now").see(/^1 device$/);
    await viewer.card("Who matches now").see("vera");
  });

  test.each([
    ["segments", { where: { tag: "old" } }, "Tag name"],
    ["journeys", { trigger: { event: "old" }, steps: [{ send: { title: "A", body: "B" } }] }, "Event"],
  ])("keeps what was typed when one of the %s is deleted elsewhere", async (list, body, field) => {
    await stack.api("PUT", `/${list}/doomed`, body);
    await member.page.goto(`${app}/${list}/edit?label=doomed`);
    await member.fill({ [field]: "typed" });
    await stack.api("DELETE", `/${list}/doomed`);
    const notices = () => comeBack().then(() => member.page.getByText("It has been deleted").count());
    await expect.poll(notices, PATIENT).toBe(1);
    expect(await member.field(field).inputValue()).toBe("typed");
  });

  test("keeps a draft through the end of a login", async () => {
    const editor = await join("flo");
    await editor.page.goto(`${app}/compose`);
    await editor.fill({ Title: "Half", Message: "written" });
    await editor.page.context().clearCookies();
    await editor.press("Review and send");
    await editor.dialog.fill({ Password: PASSWORD });
    expect(await editor.faults()).toEqual([]);
    await editor.dialog.confirm("Log in");
    await editor.press("Review and send");
    await editor.dialog.see("written");
  });

  test("refuses a time that has passed, a language's name and a user whom nobody knows", async () => {
    await member.page.goto(`${app}/compose?user=anm`);
    await member.fill({ Title: "Hello", Message: "There" });
    await member.unfold("Delivery");
    for (const when of ["At a set time", "At each recipient's local time"]) {
      await member.field(when).check();
      await member.fill({ "Date and time": inDays(-1).slice(0, 16) });
      await member.press("Send");
      await member.see(when === "At a set time" ? "That time has passed." : "has passed in every zone");
    }
    await member.field("Now").check();
    await member.page.getByText("More options").click();
    await member.fill({ "Only these languages": "en, Japanese" });
    // A fault opens the folds around its field again.
    await member.page.getByText("More options").click();
    await member.page.getByRole("heading", { name: "Delivery" }).click();
    await member.press("Send");
    await member.see(/ja for Japanese/);
    expect(await member.faultOf("Only these languages")).toMatch(/ja for Japanese/);
    await member.fill({ "Only these languages": "" });
    await member.press("Send");
    expect(await member.faultOf("User ids")).toMatch(/Nobody has the id “anm”/);
    expect((await stack.api("GET", "/users/anm")).status).toBe(404);
  });

  test("offers known topics, says that a paused user got no test, and sends the display options", async () => {
    const device = await stack.subscribe({ userId: "cy", topics: ["recipes"] });
    await stack.api("PUT", "/users/cy", { preferences: { pausedUntil: inDays(1) } });
    await member.page.goto(`${app}/compose`);
    await member.fill({ Title: "Test", Message: "Text" });
    await member.press("Send a test");
    await member.page.getByRole("dialog").getByRole("radio", { name: /^cy\b/ }).check();
    await member.dialog.press("Send the test");
    await member.dialog.see(/not delivered.*paused/i);
    await stack.api("PUT", "/users/cy", { preferences: { pausedUntil: null } });
    await member.dialog.confirm("Send the test");
    await expect.poll(() => titlesOn(device), PATIENT).toEqual(["Test"]);

    await member.field("Topics").check();
    await member.fill({ "Any of these topics": "news, " });
    await member.page.locator('option[value="news, recipes"]').waitFor({ state: "attached" });
    await member.unfold("Appearance");
    await member.page.getByText("How it is shown").click();
    await member.fill({ "Any of these topics": "recipes", "Replacement tag": "chat" });
    await member.field("Text direction").selectOption("rtl");
    await member.field("Alert again when it replaces one").check();
    await member.field("Keep it on screen until it is closed").check();
    await member.field("No sound or vibration").check();
    await member.press("Review and send");
    await member.dialog.press("Send now");
    await expect
      .poll(() => JSON.parse(device.messages.at(-1).text).notification, PATIENT)
      .toMatchObject({ tag: "chat", dir: "rtl", renotify: true, requireInteraction: true, silent: true });
  });

  test("leaves a failing webhook failing until its URL changes", async () => {
    const { body } = await stack.api("POST", "/webhooks", { url: `${hook}/a`, events: ["subscription.created"] });
    const failingSince = async () => (await get("/webhooks")).data[0].failingSince;
    await stack.subscribe();
    await expect.poll(failingSince, PATIENT).not.toBeNull();
    const since = await failingSince();
    await member.page.goto(`${app}/webhooks/${body.id}`);
    await member.press("Change");
    await member.dialog.confirm("Save");
    expect(await failingSince()).toBe(since);
    await member.toast("Nothing was changed");

    await member.press("Change");
    await member.dialog.field("notification.done").check();
    await member.dialog.confirm("Save");
    await member.toast("still failing");
    const patch = async (change) => (await stack.api("PATCH", `/webhooks/${body.id}`, change)).body.failingSince;
    expect(await patch({ url: `${hook}/a`, enabled: true })).toBe(since);
    expect(await patch({ url: `${hook}/b` })).toBeNull();
  });

  test("never offers the old identity secret after a rotation, however slow the line", async () => {
    await member.page.goto(`${app}/settings`);
    await member.press("Show the secret");
    await member.see((await get("/identity-secret")).identitySecret);
    await member.page.route("**/identity-secret", () => {});
    await member.press("Rotate");
    await member.dialog.confirm("Rotate it");
    expect(await member.page.locator(".copy").textContent()).toBe((await get("/identity-secret")).identitySecret);
  });

  test("labels a chart's line at 1,500 as 1.5K", async () => {
    await member.page.addInitScript(() => {
      const { fillText } = CanvasRenderingContext2D.prototype;
      window.painted = [];
      CanvasRenderingContext2D.prototype.fillText = function (...args) {
        window.painted.push(args[0]);
        fillText.apply(this, args);
      };
    });
    const stats = await get("/stats/daily?days=30");
    stats.data[0].sent = 1500;
    await member.page.route("**/stats/daily?days=30", (route) => route.fulfill({ json: stats }));
    await member.page.goto(app);
    await expect.poll(() => member.page.evaluate("painted"), PATIENT).toContain("1K");
    expect(await member.page.evaluate("painted")).toContain("1.5K");
  });

  test("returns to the same page of the same search on Back", async () => {
    const users = Array.from({ length: 60 }, (_, index) => ({ id: `many-${100 + index}` }));
    await stack.api("POST", "/users/import", { users });
    await member.page.goto(`${app}/users?search=many`);
    await member.press("Next");
    await member.follow("many-155");
    await member.card("Profile").see("First seen");
    await member.page.goBack();
    await member.see("many-156");
    expect(await member.page.getByRole("searchbox").inputValue()).toBe("many");
  });
});
