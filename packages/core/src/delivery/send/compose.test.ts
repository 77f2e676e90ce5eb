import { LIMITS } from "@shirase/contract/limits";
import { measurePush } from "@shirase/contract/wire";
import { expect, test } from "vitest";
import { oneDevice } from "../../../../../tests/harness/one-device.ts";
import { APPLE } from "../../../../../tests/harness/push-service.ts";
import { HELLO, SITE } from "../../../../../tests/harness/tenant.ts";
import { HOUR } from "../../../../../tests/harness/world.ts";

const OPTIONS = { renotify: true, requireInteraction: true, silent: false, dir: "rtl" };

/** Content whose largest push has exactly that size. */
function contentOf(bytes: number) {
  return { ...HELLO, body: "x".repeat(bytes - measurePush({ ...HELLO, body: "" }, SITE).bytes) };
}

test("the Notification API's options arrive, with the app's badge in both places that Safari reads", async () => {
  const { app, device } = await oneDevice();
  const flat = await app.subscribe({ format: "flat" });
  await app.send({ ...OPTIONS, timestamp: "2027-01-05T09:00:00+09:00", appBadge: 0 });
  const timestamp = Date.UTC(2027, 0, 5);
  expect(device.received()).toMatchObject([{ app_badge: 0, notification: { ...OPTIONS, timestamp, app_badge: 0 } }]);
  expect(flat.received()).toMatchObject([{ ...OPTIONS, timestamp, appBadge: 0 }]);
});

test("the app's default format is for new devices that name none", async () => {
  const { app, device: earlier } = await oneDevice();
  await app.ok("PATCH", `/apps/${app.id}`, { defaultFormat: "flat" });
  await app.ok("POST", "/subscriptions", earlier.subscription);
  const [plain, snippet] = [await app.subscribe(), await app.subscribe({ format: "declarative" })];
  const id = await app.send({ url: "/a" });
  expect(plain.received()).toEqual([{ ...HELLO, url: `${SITE}a`, tag: id }]);
  expect([earlier.titles(), snippet.titles()]).toEqual([["Hello"], ["Hello"]]);
});

test("the default icon and badge fill in, unless a device could then not take the push", async () => {
  const { app, device } = await oneDevice();
  const firefox = await app.subscribe({ endpoint: "https://updates.push.services.mozilla.com/wpush/v2/{}" });
  await app.ok("PATCH", `/apps/${app.id}`, { defaultIcon: "/icon.png", defaultBadge: "/badge.png" });
  const sends = [{}, { icon: "/own.png" }, contentOf(LIMITS.androidFirefoxPushBytes), contentOf(LIMITS.pushBytes)];
  for (const send of sends) await app.send(send);

  const icons = (of) => of.received().map(({ notification }) => notification.icon?.replace(SITE, ""));
  expect(icons(device)).toEqual(["icon.png", "own.png", "icon.png", undefined]);
  expect(icons(firefox)).toEqual(["icon.png", "own.png", undefined, undefined]);
  expect(device.received()[1].notification.badge).toBe(`${SITE}badge.png`);
});

test("for Safari the receipt rides in the links to the app's own site, and counts the click", async () => {
  const { world, app, device: chrome } = await oneDevice();
  const safari = await app.subscribe({ endpoint: APPLE });
  const actions = [
    { action: "home", title: "Home", url: "/" },
    { action: "away", title: "Away", url: "https://other.example.com/a" },
  ];
  const id = await app.send({ url: "/find?q=a%20b&flag#top", actions });

  const [{ notification, shirase }] = safari.received();
  const receipt = `shirase_receipt=${shirase.receipt}`;
  expect([notification, ...notification.actions].map(({ navigate }) => navigate)).toEqual([
    `${SITE}find?q=a%20b&flag&${receipt}#top`,
    `${SITE}?${receipt}`,
    "https://other.example.com/a",
  ]);
  expect(chrome.received()[0].notification.navigate).toBe(`${SITE}find?q=a%20b&flag#top`);

  const reported = new URL(notification.navigate).searchParams.get("shirase_receipt");
  await world.request("POST", "/api/v1/receipts", { receipt: reported, event: "clicked" });
  await world.drain();
  expect(await app.counts(id)).toMatchObject({ clicked: 1 });
});

test("Safari's receipt is left off the largest push, another worker's format, and where clicks are not counted", async () => {
  const { app } = await oneDevice();
  const safari = await app.subscribe({ endpoint: APPLE });
  const flat = await app.subscribe({ endpoint: APPLE, format: "flat" });
  await app.send(contentOf(LIMITS.pushBytes));
  await app.ok("PATCH", `/apps/${app.id}`, { trackClicks: false, trackDisplays: true });
  await app.send();
  expect(safari.received().map(({ notification }) => notification.navigate)).toEqual([SITE, SITE]);

  await app.ok("PATCH", `/apps/${app.id}`, { trackClicks: true });
  await app.send();
  expect(flat.received()[2].url).toBe(SITE);
});

test("reminders and sends to named users are urgent unless they say otherwise, and broadcasts are not", async () => {
  const { world, app } = await oneDevice();
  const device = await app.subscribe({ userId: "ana", tags: ["vip"] });
  const to = { userIds: ["ana"] };
  const sends = { named: { to }, low: { to, urgency: "low" }, all: {}, tag: { to: { tags: { all: ["vip"] } } } };
  for (const [title, send] of Object.entries(sends)) await app.send({ ...send, title });
  await app.ok("POST", "/notify/bulk", { messages: [{ ...HELLO, title: "bulk", to }] });
  const daily = (title: string) => ({ time: "12:30", payload: { ...HELLO, title } });
  await app.ok("PUT", "/users/ana/reminders/lunch", daily("reminder"));
  await app.ok("PUT", "/schedules/hers", { ...daily("named schedule"), to });
  await app.ok("PUT", "/schedules/news", daily("schedule"));
  await world.run(HOUR, { tick: HOUR / 12 });

  const urgencies = device.titles().map((title, index) => [title, device.requests[index].headers.get("Urgency")]);
  expect(Object.fromEntries(urgencies)).toEqual({
    named: "high",
    low: "low",
    all: null,
    tag: null,
    bulk: "high",
    reminder: "high",
    "named schedule": "high",
    schedule: null,
  });
});

test("a 5xx that calls itself permanent fails at once, with its words", async () => {
  const { world, app, device } = await oneDevice();
  device.answerAlways({ status: 500, body: "Permanent internal error encountered, do not retry the request.\n" });
  const id = await app.notify();
  await world.settle();
  expect(await app.deliveries(id)).toMatchObject([
    { outcome: "failed", attempts: 1, httpStatus: 500, reason: expect.stringContaining("Permanent internal error") },
  ]);
  expect((await app.ok("GET", "/dead-letters")).data).toEqual([]);
});
