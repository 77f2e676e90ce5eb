import { TOTP } from "otpauth";
import type { Browser } from "playwright-core";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { describeInChromium, launchChromium } from "../support/chromium.ts";
import { startTestStack, type TestStack } from "../support/stack.ts";
import { PATIENT, type Visit, visit } from "./dashboard-visit.ts";

const PASSWORD = "a long enough password";
/** Before this, coming back to a tab asks the server nothing. */
const STALE_AFTER = 2100;

describeInChromium("the dashboard's accounts and teams", () => {
  let stack: TestStack;
  let browser: Browser;
  let operator: Visit;
  const problems = [];

  async function call({ page }: Visit, method, path, data?) {
    const response = await page.request.fetch(`/api${path}`, { method, data, headers: { Origin: stack.url } });
    expect(response.ok(), await response.text()).toBe(true);
    return response.json();
  }

  async function signUp(name: string) {
    const member = await visit(browser, stack.url, problems);
    const email = `${name}@example.com`;
    await call(member, "POST", "/auth/sign-up/email", { name, email, password: PASSWORD });
    return { ...member, email, teamId: (await call(member, "GET", "/v1/account")).teams[0].id };
  }

  async function invite(owner: Visit, teamId: string, email: string): Promise<URL> {
    return new URL((await call(owner, "POST", `/v1/teams/${teamId}/invitations`, { email, role: "editor" })).url);
  }

  async function emailedLink(to: string) {
    const find = () => stack.emails.findLast((email) => email.to.includes(to));
    await expect.poll(find, PATIENT).toBeDefined();
    return find().text.match(/http\S+/)[0];
  }

  beforeAll(async () => {
    [stack, browser] = await Promise.all([startTestStack(), launchChromium()]);
    operator = await visit(browser, stack.url, problems, stack.cookie);
  });
  afterAll(() => Promise.all([browser?.close(), stack?.stop()]));
  afterEach(() => expect(problems.splice(0)).toEqual([]));

  test("turns two-factor login on, logs in with a code, and ends the other login", async () => {
    const tom = await signUp("tom");
    await tom.page.goto("/account");
    await tom.press("Turn on");
    await tom.dialog.fill({ "Your password": PASSWORD });
    await tom.dialog.press("Continue");
    const app = new TOTP({ secret: await tom.page.getByText(/^[A-Z2-7]{32,}$/).innerText() });
    expect(await tom.faults()).toEqual([]);
    await tom.dialog.fill({ "The app's code": app.generate() });
    await tom.dialog.confirm("Turn it on");

    const phone = await visit(browser, stack.url, problems);
    await phone.page.goto("/login?next=/account");
    await phone.fill({ "E-mail address": tom.email, Password: PASSWORD });
    await phone.press("Log in");
    await phone.fill({ Code: app.generate() });
    await phone.press("Log in");
    await phone.card("Logins").see("This one");
    await phone.card("Logins").press("End");
    await phone.dialog.confirm("End it");
    expect((await tom.page.request.get("/api/v1/account")).status()).toBe(401);
  });

  test("changes an address, which kills a reset link, and deletes the team and the account", async () => {
    const ann = await signUp("ann");
    const { page, dialog } = ann;
    const reset = await call(operator, "POST", "/v1/operator/reset-links", { email: ann.email });
    await page.goto("/account");
    await ann.press("Change the address");
    await dialog.fill({ "New e-mail address": "anne@example.com", "Your password": PASSWORD });
    await dialog.confirm("Continue");
    await ann.toast("Your address changes when you open it");
    expect(await ann.faults()).toEqual([]);
    await page.goto(await emailedLink("anne@example.com"));
    await ann.see("Your address is verified");

    await page.goto(reset.url);
    await ann.see("This link no longer works");
    expect(await ann.field("New password").count()).toBe(0);

    await page.goto("/team");
    await ann.press("Delete the team");
    await dialog.fill({ "Type the team's name to confirm": "ann" });
    await dialog.press("Delete it for good");
    await ann.see("You are in no team");

    await page.goto("/account");
    await ann.see("anne@example.com");
    await ann.press("Delete the account");
    await dialog.fill({ "Your password": "another" });
    await dialog.press("Delete it for good");
    expect(await ann.faultOf("Your password")).toMatch(/not your password/i);
    await dialog.fill({ "Your password": PASSWORD });
    await dialog.press("Delete it for good");
    await page.waitForURL("/login");
    await ann.fill({ "E-mail address": "anne@example.com", Password: PASSWORD });
    await ann.press("Log in");
    await ann.see("The e-mail address or the password is wrong");
  });

  test("says so when no e-mail was sent", async () => {
    const bob = await signUp("bob");
    await bob.page.goto("/account");
    // The local mailbox never fails.
    await bob.page.route("**/send-verification-email", (route) => route.fulfill({ json: { emailed: false } }), {
      times: 1,
    });
    await bob.press("Send the link");
    await bob.see("The e-mail could not be sent");

    for (let asked = 0; asked < 5; asked++)
      await call(bob, "POST", "/auth/request-password-reset", { email: bob.email });
    await bob.page.goto("/forgot-password");
    await bob.fill({ "E-mail address": bob.email });
    await bob.press("Send me a link");
    await bob.see("No e-mail was sent");
  });

  test("keeps an invitation by way of Log in, Forgot your password and Create an account", async () => {
    const owner = await signUp("cat");
    const guest = await visit(browser, stack.url, problems);
    await guest.page.goto((await invite(owner, owner.teamId, "dan@example.com")).href);
    for (const link of ["Log in", "Forgot your password?", "Back to the login", "Create an account"]) {
      await guest.follow(link);
    }
    await guest.see("Join cat");
    await guest.fill({ "Your name": "Dan", Password: PASSWORD });
    await guest.press("Create the account");
    await guest.see("Create your first app");
    expect((await call(guest, "GET", "/v1/account")).teams).toMatchObject([{ id: owner.teamId }]);
  });

  test("shows a member of two teams the plan that a link names, and says whose apps are missing", async () => {
    const [eve, fay] = [await signUp("eve"), await signUp("fay")];
    const token = (await invite(fay, fay.teamId, eve.email)).searchParams.get("token");
    await call(eve, "POST", "/v1/invitations/accept", { token });
    const app = await call(eve, "POST", "/v1/apps", { name: "Shop", siteUrl: "https://shop.example.com" });
    await eve.page.goto(`/apps/new?team=${fay.teamId}`);
    await eve.fill({ "App name": "Second", "Site URL": "https://second.example.com" });
    const fays = await call(fay, "POST", "/v1/apps", { name: "First", siteUrl: "https://first.example.com" });
    await eve.press("Create the app");
    await eve.page.evaluate((id) => localStorage.setItem("shirase.lastApp", id), app.id);
    await eve.page.getByRole("alert").getByRole("link", { name: "See plans" }).click();
    await eve.page.waitForURL(`/plan?team=${fay.teamId}`);
    await eve.see(fay.teamId);
    await eve.page.goto("/plan?team=team_unknown");
    await eve.see("a team that you are not in");

    await eve.page.goto(`/apps/${fays.id}/compose`);
    await eve.fill({ Title: "A draft" });
    const json = { data: [app], nextCursor: null, unreachableTeams: [fay.teamId] };
    await eve.page.route(/\/api\/v1\/apps\?/, (route) => route.fulfill({ json }));
    await eve.page.waitForTimeout(STALE_AFTER);
    await eve.page.evaluate(() => dispatchEvent(new Event("visibilitychange")));
    await eve.see("The database of fay is not responding");
    expect(await eve.field("Title").inputValue()).toBe("A draft");
    await eve.page.reload();
    await eve.see("This app cannot be shown now");
  });
});
