import { Shirase, signUserToken } from "@shirase/sdk";
import { expect, test } from "vitest";
import { furnishedTenant } from "../../../tests/harness/furnished.ts";
import { HELLO } from "../../../tests/harness/tenant.ts";
import { createWorld, ORIGIN, type World } from "../../../tests/harness/world.ts";

function clientOf(world: World, apiKey: string, { losesFirstAnswer = false } = {}) {
  let requests = 0;
  async function fetch(url, { method, body, headers }) {
    const answer = await world.request(method, url.slice(ORIGIN.length), body, headers);
    if (losesFirstAnswer && requests++ === 0) throw new Error("Network connection lost");
    return new Response(answer.status === 204 ? null : JSON.stringify(answer.body), answer);
  }
  return new Shirase({ url: ORIGIN, apiKey, fetch });
}

async function all(list) {
  const items = [];
  for await (const item of list) items.push(item);
  return items;
}

test("a send whose answer is lost is retried, and arrives and is charged once", async () => {
  const world = await createWorld();
  const app = await world.tenant();
  const device = await app.subscribe();
  const shirase = clientOf(world, app.keys.notify, { losesFirstAnswer: true });
  const { id } = await shirase.notifications.send(HELLO);
  await world.drain();
  expect(await all(shirase.notifications.list())).toMatchObject([{ id, counts: { sent: 1 } }]);
  expect(await shirase.subscriptions.deliveries(device.id)).toMatchObject({ data: [{ notificationId: id }] });
  expect(await shirase.stats.get()).toMatchObject({ totalSent: 1, monthlySent: 1 });
});

test("any user id stays one id, and a loop meets each user once", async () => {
  const world = await createWorld();
  const { users } = clientOf(world, (await world.tenant()).keys.notify);
  const ids = ["...", "50%", "%2e%2e", "a b+c", "a/../b", "a\\b", "import", "q?x=1#y", "知らせ🔔"].sort();
  for (const id of ids) await users.put(id, { locale: "ja" });
  for (const id of ids) expect(await users.get(id)).toMatchObject({ id, locale: "ja" });
  expect((await all(users.list({ limit: 2 }))).map(({ id }) => id)).toEqual(ids);
});

test("a signed token opens its user's inbox and reminders to the public key", async () => {
  const world = await createWorld({ start: new Date().toISOString() });
  const app = await furnishedTenant(world, "own");
  const me = { token: await signUserToken(app.userId, app) };
  const { inbox, reminders, users } = clientOf(world, app.keys.subscribe);
  expect(await inbox.list(me)).toMatchObject({ data: [{ title: "own" }], unread: 1 });
  expect(await inbox.markRead(me, app.ids.inbox)).toEqual({ unread: 0 });
  expect((await inbox.list(me)).data).toHaveLength(1);
  await inbox.archive(me, app.ids.inbox);
  expect((await inbox.list(me)).data).toEqual([]);
  await inbox.unarchive(me, app.ids.inbox);
  expect((await inbox.list(me)).data).toHaveLength(1);
  await expect(inbox.markAllRead(me, { upTo: "7" })).rejects.toThrow("must be an inbox entry's id");
  await expect(inbox.markAllRead(me, { upTo: undefined })).rejects.toThrow("upTo is undefined");

  const { nextAt } = await reminders.put(me, "lunch", { time: "12:00", timezone: "UTC", payload: HELLO });
  expect(Date.parse((await reminders.skip(me, "lunch")).nextAt) - Date.parse(nextAt)).toBe(86_400_000);
  await reminders.delete(me, "own");
  expect(await all(reminders.list(me))).toMatchObject([{ label: "lunch" }]);
  await expect(users.get(app.userId)).rejects.toMatchObject({ code: "INSUFFICIENT_SCOPE", status: 403 });
});

test("each method hands its arguments to its route", async () => {
  const world = await createWorld();
  const { keys, ids, userId, device, identitySecret } = await furnishedTenant(world, "own");
  const shirase = clientOf(world, keys.full);
  const { endpoint } = device.subscription;
  const later = await shirase.notifications.send({ ...HELLO, sendAt: "2027-03-11T00:00:00Z" });
  const rule = { time: "09:00", timezone: "UTC" };

  for (const [name, args, answer] of [
    ["notifications.update", [later.id, { title: "New" }], { title: "New" }],
    ["notifications.cancel", [later.id], { status: "canceled" }],
    ["notifications.get", [later.id], { id: later.id }],
    ["notifications.list", [{ status: "canceled" }], { data: [{ id: later.id }] }],
    ["notifications.deliveries", [ids.notifications, { outcome: "sent" }], { data: [] }],
    ["notifications.skipped", [ids.notifications], { sampled: false }],
    ["notifications.sendBatch", [{ endpoints: [endpoint], payload: HELLO }], { queued: 1 }],
    ["notifications.sendBulk", [{ messages: [{ ...HELLO, to: { userIds: [userId] } }] }], { queued: 1 }],
    ["audience.count", [{ to: { topics: ["other"] } }], { devices: 0 }],
    ["segments.put", ["tagged", { where: { tag: "own" } }], { where: { tag: "own" } }],
    ["audience.sample", [{ to: { segment: "tagged" } }], { data: [{ userId }] }],
    ["segments.delete", ["tagged"], undefined],
    ["schedules.put", ["daily", { ...rule, payload: HELLO }], { label: "daily", time: "09:00" }],
    ["schedules.preview", [{ ...rule, count: 1 }], { occurrences: ["2027-03-11T09:00:00.000Z"] }],
    ["schedules.update", ["daily", { enabled: false }], { enabled: false, nextAt: null }],
    ["schedules.get", ["daily"], { label: "daily", enabled: false }],
    ["reminders.skip", [userId, "own", { date: "2027-03-20" }], { skippedDates: ["2027-03-20"] }],
    ["reminders.unskip", [userId, "own"], { skippedDates: [] }],
    ["reminders.update", [userId, "own", { enabled: false }], { enabled: false, nextAt: null }],
    ["reminders.get", [userId, "own"], { label: "own", enabled: false }],
    ["schedules.delete", ["own"], undefined],
    ["deadLetters.replay", [ids["dead-letters"]], { queued: 1 }],
    ["deadLetters.replayAll", [], { replayed: 0, more: false }],
    ["stats.daily", [{ days: 2 }], { data: [{}, {}] }],
    ["resources.revoke", ["own", { userIds: ["other"] }], { state: "revoked" }],
    ["inbox.list", [userId], { unread: 1 }],
    ["inbox.markAllRead", [userId], { unread: 0 }],
    ["resources.restore", ["own"], { state: "restored" }],
    ["resources.resolve", ["own"], { state: "resolved" }],
    ["users.import", [{ users: [{ id: "new" }] }], { created: 1 }],
    ["users.delete", ["new"], undefined],
    ["subscriptions.create", [{ ...device.subscription, topics: ["news"] }], { topics: ["news"] }],
    ["subscriptions.import", [{ subscriptions: [device.subscription] }], { updated: 1 }],
    ["subscriptions.unsubscribe", [{ endpoint }], undefined],
    ["subscriptions.get", [ids.subscriptions], { status: "inactive" }],
    ["webhooks.create", [{ url: "https://example.com/", events: ["quota.warning"] }], { enabled: true }],
    ["webhooks.resend", [ids.webhooks, ids.messages], { id: ids.messages }],
    ["webhooks.update", [ids.webhooks, { enabled: false }], { enabled: false }],
    ["webhooks.delete", [ids.webhooks], undefined],
    ["keys.create", [{ name: "new", scope: "notify" }], { scope: "notify" }],
    ["keys.delete", [ids.keys], undefined],
    ["identitySecret.get", [], { identitySecret }],
    ["expoAccessToken.put", [{ accessToken: "token" }], undefined],
    ["apps.update", [ids.apps, { name: "New" }], { name: "New", hasExpoAccessToken: true }],
    ["apps.delete", [ids.apps], undefined],
  ]) {
    const [resource, method] = name.split(".");
    expect({ [name]: await shirase[resource][method](...args) }).toMatchObject({ [name]: answer });
  }
});
