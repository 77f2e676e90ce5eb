import { expect, test } from "vitest";
import { describeInChromium } from "../support/chromium.ts";
import { expectAccessible, expectText, useChromium } from "./snippet-chromium.ts";
import { PATIENCE, postEntry } from "./snippet-site.ts";

const NIGHT = { start: "23:30", end: "06:15" };

describeInChromium("the preferences form", () => {
  const rig = useChromium();
  const { visitAs } = rig;
  const userOf = async (id: string) => (await rig.stack.api("GET", `/users/${id}`)).body;
  const setPreferences = (id: string, preferences) => rig.stack.api("PUT", `/users/${id}`, { preferences });
  const expectValue = (field, value: string) => expect.poll(() => field.inputValue(), PATIENCE).toBe(value);

  const PREFERENCES = `<shirase-preferences categories='{"meals": "Meals", "water": "Water"}' topics="news, sales">
    </shirase-preferences>`;
  async function save(page, outcome = "Saved.") {
    await page.getByRole("button", { name: "Save" }).click();
    await expectText(page.getByRole("status"), outcome);
  }

  test("the form saves a user's categories, quiet hours and pause, and keeps the edits when saving fails", async () => {
    await rig.stack.api("PUT", "/users/sleeper", { preferences: { categories: { water: false, unlisted: false } } });
    const { site, page } = await visitAs("sleeper", PREFERENCES);
    await expect.poll(() => page.getByLabel("Water").isChecked(), PATIENCE).toBe(false);
    await page.getByLabel("Meals").uncheck();
    await page.getByLabel("Water").check();
    await page.getByLabel("Quiet hours").check();
    await page.getByLabel("From").fill("07:00");
    await save(page, "different times");
    await page.getByLabel("From").fill("23:30");
    await page.getByLabel("Pause notifications").selectOption("For a day");
    site.faults.set("PUT /me", "drop");
    await save(page, "Could not save");
    site.faults.clear();
    await save(page);
    await expectAccessible(page);

    const stored = async () => (await rig.stack.api("GET", "/users/sleeper")).body.preferences;
    const { categories, quietHours, pausedUntil } = await stored();
    expect(categories).toEqual({ meals: false, water: true, unlisted: false });
    expect(quietHours).toEqual({ start: "23:30", end: "07:00" });
    expect(Math.round((Date.parse(pausedUntil) - Date.now()) / 3_600_000)).toBe(24);
    expect(await page.getByLabel("Pause notifications").inputValue()).toBe("until");

    await page.getByLabel("Quiet hours").uncheck();
    await page.getByLabel("Pause notifications").selectOption("Not paused");
    await save(page);
    const cleared = await stored();
    expect([cleared.quietHours ?? null, cleared.pausedUntil ?? null]).toEqual([null, null]);
  });

  test("with no login the form keeps its choices on the device", async () => {
    const { site, page } = await visitAs(null, PREFERENCES);
    await page.getByLabel("Meals").uncheck();
    await page.getByLabel("sales").check();
    await save(page);
    await page.reload();
    expect([await page.getByLabel("Meals").isChecked(), await page.getByLabel("sales").isChecked()]).toEqual([
      false,
      true,
    ]);
    expect(await page.evaluate(() => shirase.status())).toMatchObject({
      topics: ["sales"],
      preferences: { categories: { meals: false } },
    });
    expect(site.calls.filter(({ route }) => !route.startsWith("GET"))).toEqual([]);
  });

  test("only what was changed is sent, and untouched fields follow the server", async () => {
    const { site, page } = await visitAs("stale", PREFERENCES);
    await page.getByLabel("Meals").uncheck();
    await page.getByLabel("Water").uncheck();
    await page.getByLabel("Water").check();
    await setPreferences("stale", { quietHours: NIGHT, categories: { water: false } });
    await save(page);
    const sent = site.calls.filter(({ route }) => route === "PUT /me").map(({ body }) => JSON.parse(body));
    expect(sent).toEqual([{ preferences: { categories: { meals: false } } }]);
    await expectValue(page.getByLabel("From"), NIGHT.start);

    await page.getByLabel("From").fill("21:00");
    await setPreferences("stale", { quietHours: { ...NIGHT, end: "08:00" } });
    await save(page);
    expect((await userOf("stale")).preferences.quietHours).toEqual({ start: "21:00", end: "08:00" });
  });

  test("a save in one tab shows in another, which keeps its own edit", async () => {
    const { page } = await visitAs("twice", PREFERENCES);
    await page.getByLabel("Meals").uncheck();
    const tab = await rig.openTab(page, "twice");
    await tab.getByLabel("Quiet hours").check();
    await save(tab);
    await expect.poll(() => page.getByLabel("Quiet hours").isChecked(), PATIENCE).toBe(true);
    expect(await page.getByLabel("Meals").isChecked()).toBe(false);
  });

  test("what was chosen before the login shows after it, and can be undone", async () => {
    const { page } = await visitAs(null, PREFERENCES);
    const pause = page.getByLabel("Pause notifications");
    await page.getByLabel("Meals").uncheck();
    await pause.selectOption("For a week");
    await save(page);
    await setPreferences("joiner", { categories: { water: false } });
    await rig.logIn(page, "joiner");
    await expect.poll(() => page.getByLabel("Water").isChecked(), PATIENCE).toBe(false);
    expect([await page.getByLabel("Meals").isChecked(), await pause.inputValue()]).toEqual([false, "until"]);

    await page.getByLabel("Meals").check();
    await pause.selectOption("Not paused");
    await save(page);
    expect((await userOf("joiner")).preferences).toEqual({ categories: { meals: true, water: false } });
    expect((await page.evaluate(() => shirase.status())).preferences.pausedUntil).toBe(null);
    await expectValue(pause, "notPaused");
  });

  test("typing over the hour keeps the minutes, and half a time is refused", async () => {
    await setPreferences("typist", { quietHours: NIGHT });
    const { site, page } = await visitAs("typist", PREFERENCES, { locale: "en-US" });
    const end = page.getByLabel("To", { exact: true });
    await expectValue(end, NIGHT.end);
    await end.pressSequentially("08");
    expect(await end.inputValue()).toBe("08:15");
    await page.keyboard.press("Backspace");
    await save(page, "Enter both times in full.");
    expect(site.count("PUT /me")).toBe(0);
  });

  test("with no push and no login it offers nothing to save, and with a login no topics", async () => {
    const before = (blank) => blank.addInitScript("delete window.PushManager");
    const { page } = await visitAs(null, PREFERENCES, { before });
    await expectText(page.getByRole("status"), "Log in");
    expect(await page.getByRole("button").count()).toBe(0);
    await rig.logIn(page, "pushless");
    await page.getByLabel("Meals").uncheck();
    expect(await page.getByLabel("sales").count()).toBe(0);
    await save(page);
  });

  test("a language is picked from a list, for the device or the user, whose inbox follows", async () => {
    await postEntry(rig.stack, "polyglot", "Report", { locales: { ja: { title: "報告", body: "本文" } } });
    const body = '<shirase-inbox></shirase-inbox><shirase-preferences lang="en" languages="en, ja, pt-BR">';
    const { page } = await visitAs(null, body);
    const language = page.getByLabel("Language");
    await expectText(language, "日本語");
    await language.selectOption("pt-BR");
    await save(page);
    await page.reload();
    await rig.logIn(page, "polyglot");
    await expectValue(language, "pt-BR");

    await language.selectOption({ label: "日本語" });
    await save(page);
    expect((await userOf("polyglot")).locale).toBe("ja");
    await expectValue(language, "ja");
    await page.locator("[part=bell]").click();
    await expectText(page.locator("li b"), "報告");
  });
});
