import { describe, expect, test } from "vitest";
import { createWorld } from "../../../../tests/harness/world.ts";

async function setUp(options = {}) {
  const world = await createWorld();
  const app = await world.tenant(options);
  const asPage = (method: string, body: object) => app.api(method, "/subscriptions", body, { key: app.keys.subscribe });
  const active = async () => (await app.ok("GET", "/subscriptions?status=active&limit=1000")).data;
  return { world, app, asPage, active };
}

describe("registering", () => {
  test("the browser's toJSON() and flat keys in either alphabet are the same subscription", async () => {
    const { world, app, asPage } = await setUp();
    const device = world.push.device("https://jmt17.google.com/fcm/send/x");
    const { endpoint, p256dh, auth } = device.subscription;
    const base64 = (key: string) => Buffer.from(key, "base64url").toString("base64");

    const first = await asPage("POST", {
      endpoint,
      expirationTime: null,
      keys: { p256dh: base64(p256dh), auth: base64(auth) },
    });
    expect(first).toMatchObject({ status: 201, body: { status: "active" } });
    expect(await asPage("POST", device.subscription)).toMatchObject({ status: 200, body: { id: first.body.id } });
    await app.send();
    expect(device.titles()).toEqual(["Hello"]);
  });

  test("with the public key, the endpoint alone can neither change nor delete a subscription", async () => {
    const { world, app, asPage, active } = await setUp();
    const device = await app.subscribe({ topics: ["news"] });
    const forged = { ...world.push.device().subscription, endpoint: device.endpoint };

    expect((await asPage("POST", { ...forged, topics: [] })).status).toBe(403);
    expect((await asPage("DELETE", forged)).status).toBe(403);
    expect((await asPage("DELETE", { endpoint: device.endpoint })).body.code).toBe("MISSING_FIELDS");
    expect(await active()).toMatchObject([{ topics: ["news"] }]);

    for (const _ of ["first", "again"])
      expect((await asPage("DELETE", { endpoint: device.endpoint, auth: device.subscription.auth })).status).toBe(204);
    expect(await active()).toEqual([]);
  });

  test("a page unsubscribes with its whole toJSON(), and a server with the endpoint alone", async () => {
    const { app, asPage, active } = await setUp();
    const [first, second] = await app.subscribeMany(2);
    await asPage("DELETE", { ...first.subscription, expirationTime: null });
    expect(await active()).toMatchObject([{ endpoint: second.endpoint }]);
    await app.ok("DELETE", "/subscriptions", { endpoint: second.endpoint });
    expect(await active()).toEqual([]);
  });

  test("an Expo token needs its deviceId, and tells a stranger nothing", async () => {
    const { app, asPage, active } = await setUp();
    const expoToken = "ExponentPushToken[abc]";
    await asPage("POST", { expoToken, deviceId: "mine", userToken: await app.token("ana") });
    expect((await asPage("POST", { expoToken })).body).toMatchObject({ status: "active", userId: null });
    expect((await asPage("POST", { expoToken, deviceId: "theirs" })).status).toBe(403);
    expect((await asPage("DELETE", { expoToken, deviceId: "theirs" })).status).toBe(403);
    await asPage("DELETE", { expoToken, deviceId: "mine" });
    await asPage("POST", { expoToken, deviceId: "reinstalled" });
    expect(await active()).toMatchObject([{ userId: null }]);
  });

  test.each([{ userId: "ana" }, { tags: ["operator"] }])("a page cannot set %j", async (fields) => {
    const { world, asPage, active } = await setUp();
    expect((await asPage("POST", { ...world.push.device().subscription, ...fields })).body.code).toBe(
      "INSUFFICIENT_SCOPE",
    );
    expect(await active()).toEqual([]);
  });

  test("a device has one active subscription, also under concurrent registrations, and it keeps what the old one had", async () => {
    const { world, app, asPage, active } = await setUp();
    await app.subscribe({ deviceId: "phone", userId: "ana", tags: ["vip"], topics: ["news"] });
    const answers = await Promise.all(
      Array.from({ length: 20 }, () => asPage("POST", { ...world.push.device().subscription, deviceId: "phone" })),
    );

    expect(answers.map(({ status }) => status)).toEqual(Array(20).fill(201));
    expect(await active()).toMatchObject([{ userId: "ana", tags: ["vip"], topics: ["news"] }]);
    expect((await app.stats()).activeSubscribers).toBe(1);
  });

  test("concurrent changes to one subscription all hold", async () => {
    const { app, asPage, active } = await setUp();
    const { subscription } = await app.subscribe();
    await Promise.all(
      [{ topics: ["a"] }, { locale: "ja" }, { timezone: "asia/tokyo" }].map((fields) =>
        asPage("POST", { ...subscription, ...fields }),
      ),
    );
    expect(await active()).toMatchObject([{ topics: ["a"], locale: "ja", timezone: "Asia/Tokyo" }]);
  });

  test("an endpoint that answered 410 stays gone, and its successor inherits the user", async () => {
    const { world, app, asPage } = await setUp();
    const device = await app.subscribe({ deviceId: "phone", userId: "ana" });
    device.answer(410);
    await app.send();
    expect((await asPage("POST", device.subscription)).body).toMatchObject({
      status: "inactive",
      inactiveReason: "gone",
    });
    expect((await asPage("POST", { ...world.push.device().subscription, deviceId: "phone" })).body).toMatchObject({
      status: "active",
      userId: "ana",
    });
  });

  test("a silent resync does not undo an unsubscribe, under the old endpoint or a new one; asking again does", async () => {
    const { world, app, asPage } = await setUp();
    const device = await app.subscribe({ deviceId: "phone" });
    await app.ok("DELETE", `/subscriptions/${device.id}`);
    for (const { subscription } of [device, world.push.device()]) {
      expect((await asPage("POST", { ...subscription, deviceId: "phone", resync: true })).body.inactiveReason).toBe(
        "unsubscribed",
      );
    }
    expect((await asPage("POST", device.subscription)).body.status).toBe("active");
  });
});

describe("the subscriber limit", () => {
  test("is exact under concurrent requests, and known devices are served at it", async () => {
    const { world, app, asPage } = await setUp({ plan: "free" });
    const [known] = await app.subscribeMany(995, (index) => ({ deviceId: `device-${index}` }));
    const answers = await Promise.all(
      Array.from({ length: 20 }, () => asPage("POST", world.push.device().subscription)),
    );

    expect(answers.filter(({ status }) => status === 201)).toHaveLength(5);
    expect(answers.filter(({ status }) => status !== 201)).toMatchObject(
      Array(15).fill({
        status: 403,
        body: { code: "PLAN_LIMIT_EXCEEDED", upgrade_url: `https://push.example.com/plan?team=${app.teamId}` },
      }),
    );
    expect((await app.ok("GET", "/vapid-public-key")).acceptsSubscribers).toBe(false);
    expect((await asPage("POST", { ...known.subscription, locale: "ja" })).status).toBe(200);
    expect((await asPage("POST", { ...world.push.device().subscription, deviceId: "device-1" })).status).toBe(201);

    known.answer(410);
    await app.send({ endpoint: known.endpoint });
    expect((await asPage("POST", world.push.device().subscription)).status).toBe(201);
    expect((await app.stats()).activeSubscribers).toBe(1000);
  });

  test("is shared by the team's apps, and an import takes what fits and names the rest", async () => {
    const { world, app } = await setUp({ plan: "pro" });
    const sibling = await world.tenant({ teamId: app.teamId });
    await sibling.subscribeMany(998);
    await world.changeTeam(app.teamId, { plan: "free" });
    const subscriptions = Array.from({ length: 3 }, () => world.push.device().subscription);
    expect(await app.ok("POST", "/subscriptions/import", { subscriptions })).toMatchObject({
      created: 2,
      rejected: [{ index: 2, code: "PLAN_LIMIT_EXCEEDED" }],
    });
  });
});

describe("importing", () => {
  test("good rows are stored and bad ones named; a dry run and a second run change nothing", async () => {
    const { world, app, active } = await setUp();
    const [first, second, optedOut] = Array.from({ length: 3 }, () => world.push.device().subscription);
    const subscriptions = [
      first,
      { ...second, auth: "x" },
      "nonsense",
      { ...second, userId: "007" },
      { ...optedOut, status: "inactive" },
      first,
    ];
    const run = (dryRun = false) => app.ok("POST", "/subscriptions/import", { subscriptions, dryRun });
    const rejected = [
      { index: 1, code: "INVALID_KEYS" },
      { index: 2, code: "INVALID_INPUT" },
    ];

    expect(await run(true)).toMatchObject({ created: 3, updated: 1, rejected });
    expect(await active()).toEqual([]);
    expect(await run()).toMatchObject({ created: 3, updated: 1, rejected });
    const stored = await active();
    expect(stored).toMatchObject([{ userId: "007" }, { userId: null }]);
    world.advance(1000);
    expect(await run()).toMatchObject({ created: 0, updated: 4, unchanged: 4 });
    expect(await active()).toEqual(stored);
  });

  test("an old file does not bring back someone who has left since", async () => {
    const { app, active } = await setUp();
    const device = await app.subscribe();
    await app.ok("DELETE", `/subscriptions/${device.id}`);
    await app.ok("POST", "/subscriptions/import", { subscriptions: [device.subscription] });
    expect(await active()).toEqual([]);
  });

  test("of two rows for one device the later is active", async () => {
    const { app, active } = await setUp();
    const devices = await app.subscribeMany(2, () => ({ deviceId: "phone" }));
    expect(await active()).toMatchObject([{ endpoint: devices[1].endpoint }]);
  });
});

test("the list pages by cursor and filters", async () => {
  const { app } = await setUp();
  const devices = await app.subscribeMany(5, (index) => ({
    userId: `ユーザー${index}%`,
    tags: index < 2 ? ["vip"] : [],
  }));
  const endpoints = async (query: string) =>
    (await app.ok("GET", `/subscriptions?${query}`)).data.map(({ endpoint }) => endpoint);
  const { data, nextCursor } = await app.ok("GET", "/subscriptions?limit=3");

  expect([...data.map(({ endpoint }) => endpoint), ...(await endpoints(`cursor=${nextCursor}`))]).toEqual(
    devices.map(({ endpoint }) => endpoint).reverse(),
  );
  expect(await endpoints("tag=vip")).toEqual([devices[1].endpoint, devices[0].endpoint]);
  expect(await endpoints(`search=${encodeURIComponent("ユーザー3")}`)).toEqual([devices[3].endpoint]);
  expect(await endpoints(`search=${data[0].id}`)).toEqual([devices[4].endpoint]);
  expect(await endpoints("search=%25")).toEqual([]);
});
