import { generateVapidKeys } from "@shirase/webpush";
import { describe, expect, test } from "vitest";
import { dump } from "../../../../tests/harness/database.ts";
import { HELLO } from "../../../../tests/harness/tenant.ts";
import { createWorld } from "../../../../tests/harness/world.ts";

async function setUp() {
  const world = await createWorld();
  const app = await world.tenant();
  const current = async () => (await app.ok("GET", "/vapid-public-key")).publicKey;
  const remaining = async () =>
    (await app.ok("GET", "/vapid-keys")).data.map(({ publicKey, subscribers }) => [publicKey, subscribers]);
  const reimport = (device, fields) =>
    app.ok("POST", "/subscriptions/import", { subscriptions: [{ ...device.subscription, ...fields }] });
  return { world, app, current, remaining, reimport, first: await current() };
}

const signedWith = (device) => /k=(.+)/.exec(device.requests.at(-1).headers.get("Authorization"))[1];

describe("VAPID keys", () => {
  test("after a rotation each device is sent under its own key, and is counted there until it moves", async () => {
    const { world, app, current, remaining, first } = await setUp();
    const old = await app.subscribe({ deviceId: "laptop" });
    const { publicKey } = await app.ok("POST", "/vapid-key/rotate");
    const recent = await app.subscribe();
    await app.send();
    expect([signedWith(old), signedWith(recent), await current()]).toEqual([first, publicKey, publicKey]);
    expect(await remaining()).toEqual([
      [publicKey, 1],
      [first, 1],
    ]);

    await app.ok("POST", "/subscriptions", { ...world.push.device().subscription, deviceId: "laptop" });
    expect(await remaining()).toEqual([
      [publicKey, 2],
      [first, 0],
    ]);
  });

  test("an imported pair is stored once and sealed, and exports as it came", async () => {
    const { app, current, first } = await setUp();
    const pair = await generateVapidKeys();
    await app.ok("PUT", "/vapid-key", pair);
    await app.ok("PUT", "/vapid-key", { privateKey: pair.privateKey });
    const { data } = await app.ok("GET", "/export/vapid-keys");
    expect(data).toEqual([{ publicKey: first, privateKey: expect.any(String) }, pair]);
    expect(JSON.stringify(await dump())).not.toContain(pair.privateKey);

    await app.ok("PUT", "/vapid-key", data[0]);
    expect(await current()).toBe(first);
    expect((await app.ok("GET", "/export/vapid-keys")).data).toEqual([pair, data[0]]);
  });

  test("halves of two pairs are refused, and neither that nor a dry run stores anything", async () => {
    const { app, first } = await setUp();
    const { privateKey, publicKey } = await generateVapidKeys();
    const before = await dump();
    const { body } = await app.api("PUT", "/vapid-key", { privateKey, publicKey: first });
    expect(body).toMatchObject({ code: "INVALID_KEYS", error: expect.stringContaining("other half") });
    expect(await app.ok("PUT", "/vapid-key", { privateKey, dryRun: true })).toMatchObject({ publicKey });
    expect(await dump()).toEqual(before);
  });

  test.each([
    [["key", "subscribers"]],
    [["subscribers", "key"]],
    [["key", "rotation", "subscribers"]],
    [["subscribers", "rotation", "key"]],
  ])("another provider's devices are sent under its key in the order %j", async (order) => {
    const { world, app, first } = await setUp();
    const [own, pair] = [await app.subscribe(), await generateVapidKeys()];
    const neighbour = await world.tenant();
    const [theirs] = await neighbour.subscribeMany(1, () => ({ format: "flat" }));
    const moved = [];
    const steps = {
      key: () => app.ok("PUT", "/vapid-key", pair),
      rotation: () => app.ok("POST", "/vapid-key/rotate"),
      subscribers: async () => moved.push(...(await app.subscribeMany(1, () => ({ format: "onesignal" })))),
    };
    for (const step of order) await steps[step]();
    await app.send();
    await neighbour.send();
    expect([signedWith(moved[0]), signedWith(own)]).toEqual([pair.publicKey, first]);
    expect(signedWith(theirs)).toBe((await neighbour.ok("GET", "/vapid-public-key")).publicKey);
  });

  test("a second provider's key leaves the first one's devices alone", async () => {
    const { app } = await setUp();
    const pair = await generateVapidKeys();
    const [device] = await app.subscribeMany(1, () => ({ format: "flat" }));
    expect((await app.ok("PUT", "/vapid-key", pair)).adopted).toBe(1);
    expect((await app.ok("PUT", "/vapid-key", await generateVapidKeys())).adopted).toBe(0);
    await app.send();
    expect(signedWith(device)).toBe(pair.publicKey);
  });
});

describe("imported devices", () => {
  test("get the payload that their worker reads, until the snippet syncs them", async () => {
    const { app, reimport } = await setUp();
    const [onesignal, flat] = await app.subscribeMany(2, (index) => ({ format: ["onesignal", "flat"][index] }));
    const url = "https://shop.example.com/orders/7";
    await app.send({ url: "/orders/7", tag: "order", data: { n: 7 }, actions: [{ action: "see", title: "See" }] });
    // The test that OneSignal's worker puts to the id.
    const uuid = /^[0-9a-f]{8}-[0-9a-f]{4}-[1-5][0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$/;
    expect(onesignal.received()).toEqual([
      {
        title: "Hello",
        alert: "World",
        tag: "order",
        o: [{ i: "see", n: "See", u: url }],
        custom: { i: expect.stringMatching(uuid), u: url, a: { n: 7 } },
      },
    ]);
    expect(flat.received()).toEqual([{ ...HELLO, url, tag: "order", data: { n: 7 } }]);

    await app.ok("POST", "/subscriptions", {
      ...flat.subscription,
      deviceId: "d",
      format: "declarative",
      userId: "new",
    });
    await reimport(flat, { format: "flat", userId: "earlier" });
    await app.send({ to: { userIds: ["earlier"] } });
    await app.send({ to: { userIds: ["new"] } });
    expect(flat.received().slice(1)).toMatchObject([{ web_push: 8030 }]);
  });

  test.each(["unknown", "active", "retired"])("marked unsubscribed stay so, when %s before", async (before) => {
    const { world, app, reimport } = await setUp();
    const device = before === "unknown" ? world.push.device() : await app.subscribe();
    if (before === "retired") await world.sql("UPDATE subscriptions SET inactiveReason = 'retired'");
    await reimport(device, { status: "inactive" });
    await reimport(device, { status: "active" });
    const synced = await app.ok("POST", "/subscriptions", { ...device.subscription, resync: true });
    expect(synced).toMatchObject({ status: "inactive", inactiveReason: "unsubscribed" });
  });

  test("that opted out at their old provider are remembered past the retention", async () => {
    const { world, app } = await setUp();
    await app.subscribeMany(2, (index) => ({ status: "inactive", format: ["onesignal", "declarative"][index] }));
    world.advance(31 * 86_400_000);
    await world.run(2 * 3_600_000, { tick: 600_000 });
    expect((await app.ok("GET", "/subscriptions")).data).toMatchObject([{ format: "onesignal" }]);
  });
});

test("export pages hold every user once with all their reminders, however many those are", async () => {
  const { app } = await setUp();
  const reminders = Array.from({ length: 50 }, (_, index) => ({ label: `r${index}`, time: "09:00", payload: HELLO }));
  const users = Array.from({ length: 25 }, (_, index) => ({
    id: `u${100 + index}`,
    reminders: reminders.slice(index === 3 ? 20 : 0),
  }));
  await app.ok("POST", "/users/import", { users });
  const first = await app.ok("GET", "/export/users?limit=1000");
  const second = await app.ok("GET", `/export/users?limit=1000&cursor=${first.nextCursor}`);
  expect([first.data.length, second.nextCursor]).toEqual([20, null]);
  expect([...first.data, ...second.data].map((user) => [user.userId, user.reminders.length])).toEqual(
    users.map((user) => [user.id, user.reminders.length]),
  );
});

test("export pages hold every subscription once, with one that came meanwhile", async () => {
  const { app } = await setUp();
  const devices = await app.subscribeMany(3);
  const first = await app.ok("GET", "/export/subscriptions?limit=2");
  devices.push(await app.subscribe());
  const second = await app.ok("GET", `/export/subscriptions?limit=2&cursor=${first.nextCursor}`);
  expect([...first.data, ...second.data]).toMatchObject(devices.map(({ subscription }) => subscription));
  expect(second.nextCursor).toBeNull();
});
