import { expect, test, vi } from "vitest";
import { describeInFirefox } from "../support/firefox.ts";
import { revisit, subscribe, useFirefox } from "./snippet-firefox.ts";
import { activeSubscriptions, PATIENCE, startSite, userToken } from "./snippet-site.ts";

describeInFirefox("the snippet when something around it fails", () => {
  const rig = useFirefox();
  const { visit, row } = rig;

  async function subscribedAs(userId: string, body = "") {
    const site = await startSite(rig.stack, { body });
    const page = await visit(site);
    await page.evaluate((token) => shirase.identify(token), await userToken(rig.stack, userId));
    return { site, page, id: await subscribe(page) };
  }
  // Puppeteer's own waiting does not see what appears inside a shadow root.
  const press = (page, selector: string) => vi.waitFor(() => page.click(selector), PATIENCE);
  const textOf = (page, element: string) => page.$eval(element, (host) => host.shadowRoot?.textContent);
  const expectText = (page, element: string, text: string) =>
    expect.poll(() => textOf(page, element), PATIENCE).toContain(text);

  test("while the token route fails the device has no user, and the route is asked again", async () => {
    const { site, page, id } = await subscribedAs("before");
    site.files.set("/token", { type: "text/html", content: "<h1>502 Bad Gateway</h1>" });
    const code = await page.evaluate(() =>
      shirase.identify(() => fetch("/token").then((response) => response.text())).catch((error) => error.code),
    );
    expect([code, (await row(id)).userId]).toEqual(["INVALID_USER_TOKEN", null]);

    site.files.set("/token", { type: "text/plain", content: await userToken(rig.stack, "after") });
    await expect.poll(async () => (await row(id)).userId, PATIENCE).toBe("after");
    expect(await page.evaluate(() => shirase.me.get())).toMatchObject({ id: "after" });
  });

  test("while the token route hangs the device has no user, and a late token still counts", async () => {
    const { page, id } = await subscribedAs("earlier");
    await page.evaluate(() => void shirase.identify(() => new Promise((answer) => Object.assign(window, { answer }))));
    await expect.poll(async () => (await row(id)).userId, PATIENCE).toBe(null);
    await page.evaluate((token) => window.answer(token), await userToken(rig.stack, "later"));
    await expect.poll(async () => (await row(id)).userId, PATIENCE).toBe("later");
  });

  test("a token route that never answers is asked again", async () => {
    const page = await visit(await startSite(rig.stack));
    const user = await page.evaluate(
      async (token) => {
        const { setTimeout: wait } = window;
        Object.assign(window, { setTimeout: (run, delay) => wait(run, delay / 100) });
        const answers = [new Promise(() => {}), token];
        await shirase.identify(() => answers.shift());
        return shirase.me.get();
      },
      await userToken(rig.stack, "patient"),
    );
    expect(user.id).toBe("patient");
  });

  test("someone whose “Turn on” failed is not subscribed by the next page, and is asked again", async () => {
    const site = await startSite(rig.stack, { body: '<shirase-prompt delay="0" snooze="0"></shirase-prompt>' });
    const page = await visit(site);
    await page.evaluate((token) => shirase.identify(token), await userToken(rig.stack, "unlucky"));
    site.faults.set("POST /subscriptions", "drop");
    await press(page, "shirase-prompt >>> [part=button]");
    await expectText(page, "shirase-prompt", "Could not connect");
    await press(page, "shirase-prompt >>> [part=dismiss]");
    site.faults.clear();
    expect(await revisit(page)).toMatchObject({ state: "unsubscribed" });
    expect(await activeSubscriptions(rig.stack, "userId=unlucky")).toEqual([]);

    await press(page, "shirase-prompt >>> [part=button]");
    await expect.poll(() => activeSubscriptions(rig.stack, "userId=unlucky"), PATIENCE).toHaveLength(1);
  });

  test("“Not now” while the push service is still being asked leaves the person unsubscribed", async () => {
    const page = await visit(await startSite(rig.stack, { body: '<shirase-prompt delay="0"></shirase-prompt>' }));
    await page.evaluate(() => {
      PushManager.prototype.subscribe = () => new Promise(() => Object.assign(window, { asked: true }));
    });
    await press(page, "shirase-prompt >>> [part=button]");
    await expect.poll(() => page.evaluate(() => window.asked), PATIENCE).toBe(true);
    await press(page, "shirase-prompt >>> [part=dismiss]");
    // It takes its turn after what the button did.
    await page.evaluate(() => shirase.setTopics([]));
    expect(await revisit(page)).toMatchObject({ state: "unsubscribed" });
  });

  test("a token that turns out to be another user's is not used for this one's changes", async () => {
    const page = await visit(await startSite(rig.stack));
    const tokens = [await userToken(rig.stack, "one", 1), await userToken(rig.stack, "other")];
    const code = await page.evaluate(async (list) => {
      await shirase.identify(() => list.shift());
      return shirase.me.update({ locale: "ja" }).catch((error) => error.code);
    }, tokens);
    expect(code).toBe("INVALID_USER_TOKEN");
  });

  test("nothing waits for a push service that does not answer, and nothing is lost meanwhile", async () => {
    const { page } = await subscribedAs("stalled", "<shirase-subscribe></shirase-subscribe>");
    await page.evaluateOnNewDocument(() => {
      const [{ subscribe }, wait] = [PushManager.prototype, setTimeout];
      const { promise, resolve } = Promise.withResolvers();
      window.answer = resolve;
      PushManager.prototype.subscribe = function (options) {
        return promise.then(() => subscribe.call(this, options));
      };
      // With its timeout the wait would end at last, and a page that waited would pass too.
      window.setTimeout = (run, delay, ...rest) => delay >= 20_000 || wait(run, delay, ...rest);
    });
    await page.evaluate(async () => {
      const [worker] = await navigator.serviceWorker.getRegistrations();
      await (await worker.pushManager.getSubscription()).unsubscribe();
    });
    await page.reload();
    await expectText(page, "shirase-subscribe", "Turn on notifications");
    await page.evaluate(() => Promise.all([shirase.logout(), shirase.setTopics(["news"])]));

    await page.evaluate(() => answer());
    await expectText(page, "shirase-subscribe", "Notifications are on.");
    const { subscriptionId } = await page.evaluate(() => shirase.status());
    expect(await row(subscriptionId)).toMatchObject({ status: "active", userId: null, topics: ["news"] });
  });

  test("the button does not say that notifications are on once the server has ended them", async () => {
    const { page, id } = await subscribedAs("removed", "<shirase-subscribe></shirase-subscribe>");
    await rig.stack.api("DELETE", `/subscriptions/${id}`);
    await page.reload();
    await expectText(page, "shirase-subscribe", "Turn on notifications");
  });

  test("with no connection the form says that a choice takes effect later, and it does", async () => {
    const site = await startSite(rig.stack, { body: '<shirase-preferences categories="sales">' });
    const page = await visit(site);
    const id = await subscribe(page);
    site.faults.set("POST /subscriptions", "drop");
    await press(page, "shirase-preferences >>> input");
    await press(page, "shirase-preferences >>> button");
    await expectText(page, "shirase-preferences", "Saved on this device");
    site.faults.clear();
    await page.evaluate(() => dispatchEvent(new Event("online")));
    await expect.poll(async () => (await row(id)).preferences, PATIENCE).toEqual({ categories: { sales: false } });
  });
});
