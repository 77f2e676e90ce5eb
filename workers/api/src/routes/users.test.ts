import { expect, test } from "vitest";
import { setUp } from "../../../../tests/harness/calendar.ts";
import { dump } from "../../../../tests/harness/database.ts";

test("erasing a user leaves nothing of theirs, in the logs or waiting to be sent, and takes nothing of others'", async () => {
  const { world, app, remind } = await setUp();
  const to = (...userIds: string[]) => ({ to: { userIds } });
  const sendAt = "2027-03-10T12:10:00Z";
  await app.ok("PUT", "/users/erasable", { tags: ["erasable"] });
  await app.send({ title: "Before erasable had a device", inbox: true, ...to("erasable") });
  const theirs = await app.subscribe({ userId: "erasable", endpoint: "https://fcm.googleapis.com/erasable" });
  const anas = await app.subscribe({ userId: "ana" });
  await app.send({ title: "For erasable", inbox: true, eventKey: "erasable", resources: ["r"], ...to("erasable") });
  const shared = await app.send({ title: "Shared", inbox: true, ...to("erasable", "ana") });
  await app.send({ title: "For all" });
  await app.notify({ title: "Shared later", sendAt, ...to("erasable", "ana") });
  await app.notify({ title: "Later for erasable", sendAt, ...to("erasable") });
  const messages = ["erasable", "ana"].flatMap((userId) => [
    { title: `Now for ${userId}`, body: "b", ...to(userId) },
    { title: `Then for ${userId}`, body: "b", sendAt, ...to(userId) },
  ]);
  await app.ok("POST", "/notify/bulk", { messages });
  for (const userId of ["erasable", "ana"]) {
    await remind({ time: "12:01", payload: { title: `Lunch, ${userId}`, body: "b" } }, userId);
  }
  await world.drain();
  for (const device of [theirs, anas]) device.answer(503);
  await world.run(61_000);
  await app.ok("POST", "/resources/s/revoke", { userIds: ["erasable"] });
  const requestsBefore = theirs.requests.length;
  await app.ok("DELETE", "/users/erasable");

  expect(JSON.stringify(await dump())).not.toContain("erasable");
  expect((await app.api("GET", "/users/erasable")).status).toBe(404);
  expect((await app.stats()).activeSubscribers).toBe(1);
  const returned = await app.subscribe({ userId: "erasable" });
  await world.settle();

  expect([theirs.requests.length, returned.requests]).toEqual([requestsBefore, []]);
  const titles = ["For all", "Lunch, ana", "Now for ana", "Shared", "Shared later", "Then for ana"];
  expect(anas.titles().sort()).toEqual(titles);
  expect((await app.ok("GET", "/users/ana/deliveries")).data.map(({ title }) => title).sort()).toEqual(titles);
  expect((await app.ok("GET", "/users/ana/inbox")).data).toMatchObject([{ title: "Shared" }]);
  expect(await app.deliveries(shared)).toMatchObject([null, "ana"].map((userId) => ({ userId, outcome: "sent" })));
});

test("a user sees what became of their own notifications, without the titles", async () => {
  const { app } = await setUp();
  await app.subscribeMany(2, (index) => ({ userId: ["ana", "ben"][index] }));
  const notificationId = await app.send({ title: "Secret" });
  const { body } = await app.me("ana", "GET", "/deliveries");
  expect(body.data).toMatchObject([{ notificationId, userId: "ana", outcome: "sent" }]);
  expect(JSON.stringify(body)).not.toContain("Secret");
});
