import { expect, test } from "vitest";
import { findStored } from "../../../../../tests/harness/database.ts";
import { HELLO } from "../../../../../tests/harness/tenant.ts";
import { createWorld } from "../../../../../tests/harness/world.ts";

const ENDPOINT = "https://fcm.googleapis.com/erasable/{}";

test("erasing a device leaves nothing of it or of its earlier endpoints, and takes nothing of others'", async () => {
  const world = await createWorld();
  const app = await world.tenant();
  await app.ok("POST", "/webhooks", { url: "https://hooks.example.com/", events: ["subscription.created"] });
  const subscribe = () => app.subscribe({ endpoint: ENDPOINT, deviceId: "erasable", topics: ["erasable"] });
  const [first, other] = [await subscribe(), await app.subscribe()];
  await app.send({ title: "First for erasable", endpoint: first.endpoint, eventKey: "erasable" });
  const device = await subscribe();
  const { endpoint } = device;
  await app.send({ title: "Later for erasable", endpoint, sendAt: "2027-03-10T15:00:00Z" });
  device.answerAlways(503);
  await app.send({ title: "Waiting for erasable", endpoint });
  const { id } = await app.ok("POST", "/notify/batch", { endpoints: [endpoint, other.endpoint], payload: HELLO });
  await world.drain();
  await world.changeTeam(app.teamId, { suspended: true });
  await app.ok("POST", `/subscriptions/${device.id}/erase`);
  await world.changeTeam(app.teamId, { suspended: false });

  const traces = ["erasable", device.subscription.auth, `"${device.id}"`, `"${first.id}"`];
  expect(await findStored(...traces)).toEqual([]);
  await world.settle();
  expect([device.requests.length, other.titles()]).toEqual([2, ["Hello"]]);
  expect(await app.notification(id)).toMatchObject({ title: "Hello", counts: { sent: 1, skipped: 1 } });
  expect((await app.api("POST", `/subscriptions/${device.id}/erase`)).status).toBe(404);
  expect((await app.stats()).activeSubscribers).toBe(1);
});

test("the user of an erased device keeps their other devices and their inbox", async () => {
  const world = await createWorld();
  const app = await world.tenant();
  const [phone, laptop] = [await app.subscribe({ userId: "ana" }), await app.subscribe({ userId: "ana" })];
  await app.send({ inbox: true, to: { userIds: ["ana"] } });
  await app.ok("POST", `/subscriptions/${phone.id}/erase`);
  expect((await app.ok("GET", "/subscriptions")).data).toMatchObject([{ id: laptop.id, status: "active" }]);
  expect((await app.ok("GET", "/users/ana/inbox")).data).toMatchObject([HELLO]);
});

test("deleting a webhook deletes its messages, and no other's", async () => {
  const world = await createWorld();
  const app = await world.tenant();
  const create = (url) => app.ok("POST", "/webhooks", { url, events: ["subscription.deactivated"] });
  const [leaving, staying] = [await create("https://erasable.example.com/"), await create("https://b.example.com/")];
  await app.subscribeMany(1001, () => ({ tags: ["a"] }));
  await app.ok("POST", "/subscriptions/remove", { to: { tags: { any: ["a"] } } });
  await app.ok("DELETE", `/webhooks/${leaving.id}`);
  // The audit log goes on saying where the app's events went.
  expect(await findStored(leaving.id, "erasable")).toEqual([
    `appAudit.target: ${leaving.id}`,
    "appAudit.detail: erasable",
  ]);
  expect(await world.sql("SELECT webhookId, count(*) AS count FROM webhookMessages")).toEqual([
    { webhookId: staying.id, count: 1001 },
  ]);
});
