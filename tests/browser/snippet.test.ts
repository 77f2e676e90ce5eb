import { expect, test, vi } from "vitest";
import { generateVapidKeys } from "../../packages/webpush/src/vapid.ts";
import { describeInFirefox } from "../support/firefox.ts";
import { expectShown, revisit, subscribe, useFirefox } from "./snippet-firefox.ts";
import { activeSubscriptions, PATIENCE, startSite, userToken } from "./snippet-site.ts";

function waitADay(page) {
  return page.evaluateOnNewDocument(() => {
    const { now } = Date;
    Date.now = () => now() + 25 * 3_600_000;
  });
}

describeInFirefox("the snippet keeps its subscribers", () => {
  const rig = useFirefox();
  const { visit, notify, row, counts, channelOf } = rig;

  async function subscribedAs(userId: string) {
    const site = await startSite(rig.stack);
    const page = await visit(site);
    await page.evaluate((token) => shirase.identify(token), await userToken(rig.stack, userId));
    return { site, page, id: await subscribe(page) };
  }
  const currentKey = async () => (await rig.stack.api("GET", "/vapid-public-key")).body.publicKey;
  const devicesOf = (userId: string) => activeSubscriptions(rig.stack, `userId=${encodeURIComponent(userId)}`);

  test("attributes wait for the subscription, and a page raises only public events", async () => {
    await rig.stack.api("PATCH", `/apps/${rig.stack.appId}`, { publicEvents: ["read"] });
    const eventsOf = async (path: string) => (await rig.stack.api("GET", `${path}/events`)).body.data;
    const page = await visit(await startSite(rig.stack));
    expect(await page.evaluate(() => shirase.track("read"))).toBe(false);
    expect(await page.evaluate(() => shirase.setAttributes({ list: [] }).catch(({ code }) => code))).toBe(
      "INVALID_INPUT",
    );
    await page.evaluate(() => shirase.setAttributes({ theme: "dark", visits: 1 }));
    const id = await subscribe(page);
    await page.evaluate(() => shirase.setAttributes({ visits: 2 }));
    expect((await row(id)).attributes).toEqual({ theme: "dark", visits: 2 });

    expect(await page.evaluate(() => shirase.track("read", { page: 1 }))).toBe(true);
    expect(await page.evaluate(() => shirase.track("purchase").catch(({ code }) => code))).toBe("INSUFFICIENT_SCOPE");
    expect(await eventsOf(`/subscriptions/${id}`)).toMatchObject([{ name: "read", data: { page: 1 } }]);
    await page.evaluate(
      (token) => shirase.identify(token).then(() => shirase.track("read")),
      await userToken(rig.stack, "tracked"),
    );
    expect(await eventsOf("/users/tracked")).toMatchObject([{ name: "read", data: null }]);
  });

  test("a language, topics and a login subscribe nobody, and go along once the person does", async () => {
    const site = await startSite(rig.stack);
    const page = await visit(site);
    await page.evaluate(
      (token) => Promise.all([shirase.setLocale("pt_br"), shirase.setTopics(["news"]), shirase.identify(token)]),
      await userToken(rig.stack, "山田"),
    );
    expect(site.calls).toEqual([]);
    expect(await revisit(page)).toMatchObject({ state: "unsubscribed", topics: ["news"] });

    const timezone = await page.evaluate(() => Intl.DateTimeFormat().resolvedOptions().timeZone);
    const id = await subscribe(page);
    expect(await row(id)).toMatchObject({
      status: "active",
      locale: "pt-BR",
      timezone,
      topics: ["news"],
      userId: "山田",
    });

    await page.evaluate(() => shirase.unsubscribe());
    await page.evaluate(() => shirase.setLocale("ko"));
    expect(await revisit(page)).toMatchObject({ state: "unsubscribed" });
    expect(await row(id)).toMatchObject({ status: "inactive", inactiveReason: "unsubscribed" });
    expect(await devicesOf("山田")).toEqual([]);
  });

  test("a push is in the language of setLocale, else the user's, else the browser's", async () => {
    const { page, id } = await subscribedAs("reader");
    const browser = await page.evaluate(() => navigator.language);
    expect(await row(id)).toMatchObject({ locale: null, browserLocale: browser });
    const locales = Object.fromEntries([browser, "ja", "ko"].map((tag) => [tag, { title: tag, body: "Text" }]));
    async function expectIn(language: string) {
      await notify(id, { locales, tag: "one" });
      await expectShown(page, [language]);
    }
    await expectIn(browser);
    await page.evaluate(() => shirase.me.update({ locale: "ja" }));
    await expectIn("ja");
    await page.evaluate(() => shirase.setLocale("ko"));
    await expectIn("ko");
    await page.evaluate(() => shirase.setLocale(null));
    await expectIn("ja");
  });

  test("a device as the first release stored it keeps its subscription, and gives up the browser's language", async () => {
    const { page, id } = await subscribedAs("veteran");
    const subscription = await page.evaluate(async () => {
      const [{ scope, pushManager }] = await navigator.serviceWorker.getRegistrations();
      const json = (await pushManager.getSubscription()).toJSON();
      const result = (request) =>
        new Promise((resolve) => Object.assign(request, { onsuccess: () => resolve(request.result) }));
      const database = await result(indexedDB.open("shirase"));
      const devices = () => database.transaction("devices", "readwrite").objectStore("devices");
      const { deviceId, url, key, registration, syncedAt } = await result(devices().get(scope));
      const place = { timezone: Intl.DateTimeFormat().resolvedOptions().timeZone, locale: navigator.language };
      const synced = JSON.stringify([json.endpoint, key, place, {}]);
      await result(
        devices().put({ deviceId, pending: {}, url, key, wanted: true, registration, synced, syncedAt }, scope),
      );
      return { ...json, ...place, browserLocale: null };
    });
    await rig.stack.api("POST", "/subscriptions", subscription);
    expect(await revisit(page)).toMatchObject({ state: "subscribed", subscriptionId: id, userId: "veteran" });
    expect(await row(id)).toMatchObject({ locale: null, browserLocale: subscription.locale });
  });

  test("turning notifications off and on again keeps the login, the topics and the preferences", async () => {
    const { page } = await subscribedAs("wavering");
    const preferences = { categories: { sales: false }, quietHours: { start: "22:00", end: "07:00" } };
    const id = await page.evaluate(async (chosen) => {
      await Promise.all([shirase.setTopics(["news"]), shirase.setPreferences(chosen), shirase.unsubscribe()]);
      await shirase.setPreferences({ categories: { tips: false } });
      return (await shirase.subscribe()).subscriptionId;
    }, preferences);
    const categories = { sales: false, tips: false };
    const kept = { topics: ["news"], preferences: { ...preferences, categories } };
    expect(await row(id)).toMatchObject({ ...kept, userId: "wavering" });

    await page.evaluate(() => shirase.unsubscribe());
    await revisit(page);
    expect(await row(await subscribe(page))).toMatchObject({ ...kept, userId: null });
  });

  test("a visit reads the key once, and resyncs only when something changed or a day has passed", async () => {
    const { site, page, id } = await subscribedAs("résumé");
    site.calls.length = 0;
    await revisit(page);
    await Promise.all([page.waitForNavigation(), page.evaluate(() => location.assign("/home?page=2"))]);
    await page.evaluate((token) => shirase.identify(token), await userToken(rig.stack, "résumé", "2h"));
    await page.evaluate(() => shirase.setTopics([]));
    expect(site.calls).toMatchObject([{ route: "GET /vapid-public-key" }]);

    await waitADay(page);
    await page.evaluateOnNewDocument(() => {
      Intl.DateTimeFormat.prototype.resolvedOptions = () => ({ timeZone: sessionStorage.zone });
    });
    const moveTo = async (zone: string) => {
      await page.evaluate((name) => sessionStorage.setItem("zone", name), zone);
      await revisit(page);
    };
    const { timezone } = await row(id);
    await moveTo(timezone);
    await moveTo(timezone);
    expect(site.count("POST /subscriptions")).toBe(1);

    await moveTo("Pacific/Auckland");
    expect(await row(id)).toMatchObject({ timezone: "Pacific/Auckland" });
    await moveTo("Etc/Unknown");
    await page.evaluate(() => shirase.setTopics(["still works"]));
    expect(await row(id)).toMatchObject({ timezone: "Pacific/Auckland", topics: ["still works"] });
  });

  test("two tabs that subscribe at once make one subscription, and each hears of the other's changes", async () => {
    const site = await startSite(rig.stack);
    const [first, second] = [await visit(site), await visit(site)];
    await second.evaluate(() => {
      window.states = [];
      shirase.on("change", ({ state }) => window.states.push(state));
    });
    const ids = await Promise.all([subscribe(first), subscribe(second)]);
    expect(ids[0]).toBe(ids[1]);
    const lastHeard = () => second.evaluate(() => states.at(-1));
    await expect.poll(lastHeard, PATIENCE).toBe("subscribed");
    await first.evaluate(() => shirase.unsubscribe());
    await expect.poll(lastHeard, PATIENCE).toBe("unsubscribed");
  });

  test("refused topics are named, and do not spoil the next change", async () => {
    const { page, id } = await subscribedAs("picky");
    const refusal = await page.evaluate(() => shirase.setTopics([""]).catch(({ message }) => message));
    expect(refusal).toContain("topics");
    await page.evaluate(() => shirase.setPreferences({ categories: { sales: false } }));
    expect(await row(id)).toMatchObject({ topics: [], preferences: { categories: { sales: false } } });
  });

  test("an endpoint that answered 410 is replaced, though the browser still hands it back", async () => {
    const { page, id } = await subscribedAs("gone");
    const { endpoint } = await row(id);
    channelOf(endpoint).gone = true;
    const lost = await notify(id);
    await expect.poll(() => counts(lost), PATIENCE).toMatchObject({ gone: 1 });

    await waitADay(page);
    const { subscriptionId } = await revisit(page);
    expect(await devicesOf("gone")).toMatchObject([{ id: subscriptionId }]);
    expect((await row(subscriptionId)).endpoint).not.toBe(endpoint);
    await notify(subscriptionId, { title: "Back" });
    await expectShown(page, ["Back"]);
  });

  test("what was queued for one user never reaches the next, and logging in twice is no error", async () => {
    const { page, id } = await subscribedAs("first");
    // While the push service is down, the first user's push waits in the queue for its retry.
    const channel = channelOf((await row(id)).endpoint);
    const outage = vi.spyOn(channel, "receive").mockReturnValue({ status: 503, reason: "Down", message: "Down" });
    const secret = { title: "For first", body: "Private", to: { userIds: ["first"] } };
    const queued = (await rig.stack.api("POST", "/notify", secret)).body.id;
    await expect.poll(() => outage.mock.calls.length, PATIENCE).toBeGreaterThan(0);

    const token = await userToken(rig.stack, "second");
    await page.evaluate((jwt) => shirase.identify(jwt).then(() => shirase.identify(jwt)), token);
    outage.mockRestore();
    await expect.poll(() => counts(queued), PATIENCE).toMatchObject({ skipped: 1, sent: 0 });
    await rig.stack.api("POST", "/notify", { title: "For second", body: "Text", to: { userIds: ["second"] } });
    await expectShown(page, ["For second"]);
  });

  test("an expired token is renewed, and a forged one takes the device from the earlier user and claims nobody", async () => {
    const { page, id } = await subscribedAs("earlier");
    const tokens = [await userToken(rig.stack, "later", 1), await userToken(rig.stack, "later")];
    await page.evaluate((list) => shirase.identify(() => list.shift()), tokens);
    expect(await row(id)).toMatchObject({ userId: "later" });

    const forged = await userToken({ ...rig.stack, identitySecret: "guessed" }, "admin");
    const code = await page.evaluate((token) => shirase.identify(token).catch((error) => error.code), forged);
    expect(code).toBe("INVALID_USER_TOKEN");
    expect(await row(id)).toMatchObject({ status: "active", userId: null });
  });

  test("a logout without a connection is sent on the next visit, and a slow login cannot undo it", async () => {
    const { site, page, id } = await subscribedAs("leaving");
    site.faults.set("POST /subscriptions", "drop");
    const code = await page.evaluate(
      async (token) => {
        const { promise, resolve } = Promise.withResolvers();
        const login = shirase.identify(() => promise).catch(() => {});
        const failure = await shirase.logout().catch((error) => error.code);
        resolve(token);
        await login;
        return failure;
      },
      await userToken(rig.stack, "leaving"),
    );
    expect(code).toBe("NETWORK_ERROR");
    site.faults.clear();
    await revisit(page);
    expect(await row(id)).toMatchObject({ status: "active", userId: null });
  });

  /** Subscribes with another provider's worker, imports the subscription, and visits the page with the snippet. */
  async function moveIn(key: string, fields: object) {
    const site = await startSite(rig.stack);
    site.addScript("/old-sw.js", "");
    const page = await visit(site, "/bare");
    const old = await page.evaluate(async (applicationServerKey) => {
      await navigator.serviceWorker.register("/old-sw.js");
      const { pushManager } = await navigator.serviceWorker.ready;
      return JSON.stringify(await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey }));
    }, key);
    const subscriptions = [{ ...JSON.parse(old), ...fields, format: "onesignal" }];
    expect((await rig.stack.api("POST", "/subscriptions/import", { subscriptions })).body.created).toBe(1);

    await page.goto(`${site.url}/home`);
    return { page, ...(await page.evaluate(() => shirase.status())) };
  }

  test("a visit never undoes an opt-out, imported or made by the app's owner, but a click does", async () => {
    const optOut = { userId: "opted-out", status: "inactive", inactiveReason: "unsubscribed" };
    const { page, state } = await moveIn(await currentKey(), optOut);
    expect([state, await devicesOf("opted-out")]).toEqual(["unsubscribed", []]);

    const id = await subscribe(page);
    await rig.stack.api("DELETE", `/subscriptions/${id}`);
    await waitADay(page);
    expect([(await revisit(page)).state, await devicesOf("opted-out")]).toEqual(["unsubscribed", []]);
    expect(await row(await subscribe(page))).toMatchObject({ status: "active" });
  });

  test.each([
    ["imported under the app's key", true],
    ["made under a key that the app does not hold", false],
  ])("an earlier provider's subscription, %s, is replaced without a prompt", async (userId, holdsKey) => {
    const key = holdsKey ? await currentKey() : (await generateVapidKeys()).publicKey;
    const { page, subscriptionId } = await moveIn(key, { userId, tags: ["vip"] });
    expect(await devicesOf(userId)).toMatchObject([{ id: subscriptionId, tags: ["vip"], format: "declarative" }]);
    const oldIsKept = await page.evaluate(async () =>
      Boolean(await (await navigator.serviceWorker.ready).pushManager.getSubscription()),
    );
    expect(oldIsKept).toBe(!holdsKey);
    await notify(subscriptionId, { title: "Moved in" });
    await expectShown(page, ["Moved in"]);
  });

  test("after a new VAPID key a device is still reached under the old one, and moves on its next visit", async () => {
    const { site, page, id } = await subscribedAs("rotated");
    const { publicKey } = (await rig.stack.api("POST", "/vapid-key/rotate")).body;
    await notify(id, { title: "Under A" });
    await expectShown(page, ["Under A"]);

    const { subscriptionId } = await (await visit(site)).evaluate(() => shirase.status());
    const devices = await devicesOf("rotated");
    expect(devices).toMatchObject([{ id: subscriptionId }]);
    expect(channelOf(devices[0].endpoint).vapidKey).toBe(publicKey);
    await notify(subscriptionId, { title: "Under B" });
    await expectShown(page, ["Under A", "Under B"]);
  });
});
