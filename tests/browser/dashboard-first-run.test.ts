import type { Browser } from "playwright-core";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import type { VirtualDevice } from "../../packages/sandbox/src/push-service/virtual-device.ts";
import { describeInChromium, launchChromium } from "../support/chromium.ts";
import { startTestStack, type TestStack } from "../support/stack.ts";
import { PATIENT, titlesOn, type Visit, visit } from "./dashboard-visit.ts";

const PASSWORD = "a long enough password";

describeInChromium("the dashboard, for a new customer", () => {
  let stack: TestStack;
  let browser: Browser;
  let owner: Visit;
  let device: VirtualDevice;
  const problems = [];
  const arrive = (cookie?: string) => visit(browser, stack.url, problems, cookie);
  const mailedLink = async (to, path) => {
    const find = () => stack.emails.findLast((mail) => mail.to.includes(to) && mail.text.includes(path));
    await expect.poll(find, PATIENT).toBeDefined();
    return find().text.match(/http\S+/)[0];
  };

  beforeAll(async () => {
    const github = { GITHUB_CLIENT_ID: "the-client", GITHUB_CLIENT_SECRET: "its-secret" };
    stack = await startTestStack({ vars: { CHECKOUT_URL: "https://pay.example.com/shirase", ...github } });
    browser = await launchChromium();
    owner = await arrive();
  });
  afterAll(async () => {
    await browser?.close();
    await stack?.stop();
  });
  afterEach(() => expect(problems.splice(0)).toEqual([]));

  /** Leads from sign-up to a delivered notification and its log. */
  async function signUpAndSend() {
    await owner.page.goto("/");
    await owner.follow("Create an account");
    await owner.fill({ "Your name": "Owner", "E-mail address": "owner@example.com", Password: "short" });
    await owner.press("Create the account");
    expect(await owner.faultOf("Password")).toMatch(/Must have at least 8 characters/);
    expect(await owner.faults()).toEqual([]);
    await owner.fill({ Password: PASSWORD });
    await owner.page.keyboard.press("Enter");

    await owner.fill({ "App name": "Shop", "Site URL": "ftp://shop.example.com" });
    await owner.press("Create the app");
    expect(await owner.faultOf("Site URL")).toMatch(/Must be an https URL/);
    expect(await owner.field("App name").inputValue()).toBe("Shop");
    expect(await owner.faults()).toEqual([]);
    await owner.fill({ "Site URL": "shop.example.com" });
    await owner.press("Create the app");

    await owner.see("Waiting for the first subscriber");
    const [, key] = (await owner.page.getByText("data-key").textContent()).match(/data-key="(pk_[^"]+)"/);
    device = stack.push.addDevice((await stack.api("GET", "/vapid-public-key", undefined, key)).body.publicKey);
    await stack.api("POST", "/subscriptions", device.subscription, key);
    await owner.press("Send it a test");

    await owner.row("The push service accepted it").see("Sent");
    expect(JSON.parse(device.messages[0].text).notification).toMatchObject({
      title: "Shop",
      navigate: "https://shop.example.com",
    });
  }

  /** Counts bytes, tests on one device, asks before a broadcast, and sends once however it is clicked. */
  async function compose() {
    await owner.menu.follow("Compose");
    await owner.fill({ Title: "Sale", Message: "あ".repeat(1400) });
    const shown = owner.page.getByRole("navigation", { name: "Main" }).getByRole("listitem");
    expect(await shown.allInnerTexts()).toEqual(["Overview", "Compose", "Notifications", "Set up"]);
    for (const folded of ["Personalise it", "At a set time"]) expect(await owner.field(folded).isVisible()).toBe(false);
    await owner.see(/\d+ bytes too long/);
    await owner.press("Review and send");
    expect(await owner.faultOf("Message")).toMatch(/too long/);
    await owner.fill({ Message: "Half price today" });
    await owner.card("Preview").see("Half price today");
    await owner.card("Audience").see("1 device");

    const question = owner.page.waitForEvent("dialog").then((dialog) => dialog.dismiss());
    await Promise.all([question, owner.menu.follow("Overview")]);
    expect(await owner.field("Message").inputValue()).toBe("Half price today");

    await owner.press("Send a test");
    await owner.page.getByRole("dialog").getByRole("radio").check();
    await owner.dialog.confirm("Send the test");
    await expect.poll(() => titlesOn(device), PATIENT).toEqual(["Shop", "Sale"]);

    // A blank filter must not fall back to everyone.
    await owner.field("Topics").check();
    await owner.press("Review and send");
    expect(await owner.faultOf("Any of these topics")).toMatch(/empty/);
    await owner.field("Everyone").check();

    // The first answer is lost on its way back, so the person tries again.
    await owner.page.route("**/notify", (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await owner.button("Review and send").dblclick();
    await owner.dialog.see("Send to 1 device?");
    expect(await owner.faults()).toEqual([]);
    await owner.dialog.press("Send now");
    await owner.see("The server could not be reached");
    await owner.press("Review and send");
    await owner.dialog.button("Send now").dblclick();
    await owner.row("The push service accepted it").see("Sent");

    await owner.menu.follow("Notifications");
    await owner.row("Shop").see("Done");
    expect(await owner.page.getByRole("link", { name: "Sale" }).count()).toBe(2);
    expect(titlesOn(device)).toEqual(["Shop", "Sale", "Sale"]);
  }

  /** Shows a secret key once, and revokes it from the keyboard. */
  async function makeAndRevokeKey() {
    await owner.menu.follow("API keys");
    await owner.press("New key");
    await owner.dialog.fill({ Name: "Server" });
    await owner.dialog.press("Create the key");
    const key = await owner.page.getByRole("dialog").getByText(/^sk_/).textContent();
    await owner.dialog.confirm("Done");
    await owner.row("Server").see("Never");
    expect(await owner.page.content()).not.toContain(key);
    expect((await stack.api("GET", "/stats", undefined, key)).status).toBe(200);

    await owner.row("Server").button("Revoke").press("Enter");
    await owner.page.keyboard.press("Escape");
    await owner.page.locator("dialog").waitFor({ state: "detached" });
    // The focus is back on the button that opened the dialog.
    await owner.page.keyboard.press("Enter");
    await owner.page.keyboard.press("Enter");
    await owner.toast("Revoked");
    expect((await stack.api("GET", "/stats", undefined, key)).status).toBe(401);
  }

  /** Invites a viewer, who can read and not write, and resets a password by e-mail. */
  async function inviteViewer() {
    await owner.menu.follow("Team");
    await owner.press("Invite someone");
    await owner.dialog.fill({ "E-mail address": "viewer@example.com" });
    await owner.dialog.field("Role").selectOption("viewer");
    await owner.dialog.confirm("Invite");

    const viewer = await arrive();
    await viewer.page.goto(await mailedLink("viewer@example.com", "/invite"));
    await viewer.fill({ "Your name": "Viewer", Password: PASSWORD });
    expect(await viewer.faults()).toEqual([]);
    await viewer.press("Create the account");
    await viewer.menu.follow("Set up");
    await viewer.see("data-key");
    await viewer.menu.follow("Subscribers");
    await viewer.row("Anonymous").see("Active");
    expect(await viewer.page.getByRole("main").getByRole("button").count()).toBe(0);
    const subscribers = viewer.page.url();

    await viewer.menu.follow("Account");
    await viewer.press("Log out");
    await viewer.follow("Forgot your password?");
    await viewer.see("Reset your password");
    await viewer.fill({ "E-mail address": "viewer@example.com" });
    expect(await viewer.faults()).toEqual([]);
    await viewer.press("Send me a link");
    await viewer.page.goto(await mailedLink("viewer@example.com", "/reset-password"));
    await viewer.fill({ "New password": " another password " });
    expect(await viewer.faults()).toEqual([]);
    await viewer.press("Save the password");
    await viewer.page.waitForURL("/login");

    await viewer.page.goto(subscribers);
    await viewer.fill({ "E-mail address": "viewer@example.com", Password: " another password " });
    expect(await viewer.faults()).toEqual([]);
    await viewer.press("Log in");
    await viewer.page.waitForURL(subscribers);
    await viewer.page.goto(await mailedLink("owner@example.com", "/verify-email"));
    await viewer.see("Your address is verified");
    expect(await viewer.faults()).toEqual([]);
    await viewer.page.context().close();
  }

  /** Leads from a limit to the checkout, deletes an app by name, and shows what the operator did. */
  async function outgrowPlan() {
    await owner.page.goto("/apps/new");
    await owner.see("The Free plan has room for 1 app, and this team has 1");
    expect(await owner.field("App name").count()).toBe(0);
    await owner.follow("choose a larger plan");
    const upgrade = owner.page.getByRole("link", { name: "Upgrade to Pro" });
    expect(await upgrade.getAttribute("href")).toMatch(/^https:\/\/pay\.example\.com\/shirase/);

    await owner.menu.follow("Settings");
    await owner.fill({ "Allowed origins": "shop.example.com\n\nlocalhost:3000" });
    await owner.card("Site").press("Save");
    await owner.toast("Saved");
    await owner.page.reload();
    expect(await owner.field("Allowed origins").inputValue()).toBe("https://shop.example.com\nhttp://localhost:3000");

    await owner.press("Delete the app");
    await owner.dialog.press("Delete it for good");
    expect(await owner.faultOf("Type the app's name to confirm")).toMatch(/not the app's name/);
    await owner.dialog.fill({ "Type the app's name to confirm": "Shop" });
    await owner.dialog.press("Delete it for good");
    await owner.see("Create your first app");

    const operator = await arrive(stack.cookie);
    await operator.page.goto("/operator");
    await operator.row("owner@example.com").press("Manage");
    await operator.dialog.field("Plan").selectOption("pro");
    await operator.dialog.field("Suspended").check();
    await operator.dialog.confirm("Save");
    await owner.page.goto("/plan");
    await owner.card("Pro").see("Your plan");
    await owner.see("This team is suspended");
  }

  test("leads from sign-up through a first send, a key and a team to the plan's limit", {
    timeout: 360_000,
  }, async () => {
    await signUpAndSend();
    await compose();
    await makeAndRevokeKey();
    await inviteViewer();
    await outgrowPlan();
  });

  test("hands over to GitHub, and says so when the person declines there", async () => {
    const visitor = await arrive();
    await visitor.page.route("https://github.com/**", (route) => route.fulfill({ body: "A stand-in" }));
    await visitor.page.goto("/login");
    await visitor.press("Continue with GitHub");
    await visitor.page.waitForURL(/client_id=the-client/);
    const asked = new URL(visitor.page.url()).searchParams;
    await visitor.page.goto(`${asked.get("redirect_uri")}?error=access_denied&state=${asked.get("state")}`);
    await visitor.see("You declined on GitHub");
    await visitor.page.context().close();
  });
});
