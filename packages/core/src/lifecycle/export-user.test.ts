import { expect, test } from "vitest";
import { HELLO } from "../../../../tests/harness/tenant.ts";
import { createWorld } from "../../../../tests/harness/world.ts";

const to = (...userIds) => ({ to: { userIds } });

test("a user's export has all that is held on them, and nothing on anyone else", async () => {
  const world = await createWorld();
  const app = await world.tenant();
  await app.ok("POST", "/webhooks", { url: "https://hooks.example.com/", events: ["subscription.created"] });
  const device = await app.subscribe({ userId: "ana", timezone: "Asia/Tokyo", deviceId: "device-secret" });
  await app.subscribe({ userId: "stranger" });
  await app.ok("PUT", "/users/ana", { tags: ["vip"] });
  await app.ok("PUT", "/users/ana/reminders/lunch", { time: "12:00", payload: HELLO });
  await app.ok("PUT", "/schedules/digest", {
    time: "03:00",
    timezone: "UTC",
    payload: HELLO,
    ...to("ana", "stranger"),
  });
  await app.ok("PUT", "/schedules/others", { time: "03:00", timezone: "UTC", payload: HELLO, exceptUserIds: ["ana"] });
  await app.ok("POST", "/resources/plans/revoke", { userIds: ["ana", "stranger"] });
  const sent = await app.send({ inbox: true, eventKey: "welcome", ...to("ana", "stranger") });
  await app.ok("POST", `/users/ana/inbox/${(await app.ok("GET", "/users/ana/inbox")).data[0].id}/archive`);
  world.advance(1000);
  const passed = await app.send({ title: "For a stranger", exceptUserIds: ["ana"] });
  world.advance(1000);
  const later = { body: "b", sendAt: "2027-03-11T00:00:00Z" };
  const messages = ["ana", "stranger"].map((userId) => ({ title: `For ${userId}`, ...later, ...to(userId) }));
  const bulk = await app.ok("POST", "/notify/bulk", { messages });

  const exported = await app.ok("GET", "/users/ana/export");
  expect(exported).toMatchObject({
    user: { id: "ana", tags: ["vip"], deviceTimezone: "Asia/Tokyo" },
    subscriptions: [{ id: device.id, endpoint: device.endpoint }],
    reminders: [{ label: "lunch", payload: HELLO }],
    inbox: [{ notificationId: sent, content: HELLO, archived: true }],
    deliveries: [{ notificationId: sent, outcome: "sent" }],
    notifications: [
      { id: sent, excepted: false, contents: [HELLO] },
      { id: passed, excepted: true, contents: [] },
      { id: bulk.id, contents: [{ title: "For ana" }] },
    ],
    schedules: [
      { label: "digest", excepted: false },
      { label: "others", excepted: true },
    ],
    eventKeys: [{ eventKey: "welcome", notificationId: sent }],
    resourceRules: [{ resource: "plans", revoked: true }],
    webhookMessages: [{ type: "subscription.created" }],
    nextCursor: null,
  });
  for (const word of ["stranger", "device-secret", device.subscription.auth])
    expect(JSON.stringify(exported)).not.toContain(word);
  expect((await app.api("GET", "/users/nobody/export")).status).toBe(404);
});

test("a long list goes on from the cursor, with nothing left out or repeated", async () => {
  const world = await createWorld();
  const app = await world.tenant();
  const messages = Array.from({ length: 300 }, () => ({ ...HELLO, inbox: true, ...to("ana") }));
  for (let round = 0; round < 2; round++) await app.ok("POST", "/notify/bulk", { messages });
  await world.drain();
  const first = await app.ok("GET", "/users/ana/export");
  const second = await app.ok("GET", `/users/ana/export?cursor=${first.nextCursor}`);
  const ids = [...first.inbox, ...second.inbox].map(({ id }) => id);
  expect([ids.length, new Set(ids).size, second.nextCursor]).toEqual([600, 600, null]);
});
