import { describe, expect, test } from "vitest";
import { HELLO } from "../../../../../tests/harness/tenant.ts";
import { createWorld } from "../../../../../tests/harness/world.ts";

async function setUp(options = {}) {
  const world = await createWorld();
  return { world, app: await world.tenant(options) };
}

describe("audiences", () => {
  test("each kind reaches just its devices, once, and is counted rightly beforehand", async () => {
    const { world, app } = await setUp();
    await app.ok("PUT", "/users/ana", { tags: ["staff"], locale: "ja" });
    const devices = {
      anaPhone: await app.subscribe({ userId: "ana", tags: ["beta"], topics: ["news", "sport"] }),
      anaLaptop: await app.subscribe({ userId: "ana", locale: "en-GB" }),
      ben: await app.subscribe({ userId: "ben", tags: ["beta"], topics: ["staff"], locale: "en" }),
      visitor: await app.subscribe({ topics: ["sport"] }),
    };
    await app.ok("PUT", "/users/ben", { tags: ["owner"] });
    await app.ok(
      "DELETE",
      `/subscriptions/${(await app.subscribe({ userId: "ana", tags: ["beta"], topics: ["news"] })).id}`,
    );

    for (const [audience, expected] of [
      [{ endpoint: devices.ben.endpoint }, "ben"],
      [{ to: { userIds: ["ana", "ana", "nobody"] } }, "anaPhone anaLaptop"],
      [{ to: { topics: ["news", "sport"] } }, "anaPhone visitor"],
      [{ to: { tags: { any: ["staff"] } } }, "anaPhone anaLaptop"],
      [{ to: { tags: { any: ["beta", "owner", "staff"] } } }, "anaPhone anaLaptop ben"],
      [{ to: { tags: { all: ["beta", "staff"] } } }, "anaPhone"],
      [{ to: { tags: { all: ["beta"], none: ["staff"] } } }, "ben"],
      [{ to: { tags: { none: ["beta"] } } }, "anaLaptop visitor"],
      [{ exceptUserIds: ["ana"] }, "ben visitor"],
      [{ to: { topics: ["sport"] }, exceptUserIds: ["ana"] }, "visitor"],
      [{ onlyLocales: ["en"] }, "anaLaptop ben"],
      [{ onlyLocales: ["ja", "en-GB"] }, "anaPhone anaLaptop"],
    ]) {
      const before = world.push.requests.length;
      const { queued } = await app.ok("POST", "/notify", { ...HELLO, ...audience });
      await world.drain();
      const reached = world.push.requests
        .slice(before)
        .map(({ url }) => Object.keys(devices).find((name) => devices[name].endpoint === url));
      expect(reached.sort(), JSON.stringify(audience)).toEqual(expected.split(" ").sort());
      expect([queued, (await app.ok("POST", "/audience/count", audience)).devices]).toEqual([
        reached.length,
        reached.length,
      ]);
    }
  });

  test("a device that matches several labels is reached once across pages", async () => {
    const { world, app } = await setUp();
    await app.subscribeMany(700, () => ({ topics: ["a", "b", "c"] }));
    const id = await app.send({ to: { topics: ["a", "b", "c"] } });
    expect([(await app.counts(id)).sent, new Set(world.push.requests.map(({ url }) => url)).size]).toEqual([700, 700]);
  });

  test("a batch goes to the known endpoints, each once", async () => {
    const { world, app } = await setUp();
    const [first, second] = await app.subscribeMany(3);
    const endpoints = [first.endpoint, second.endpoint, first.endpoint, "https://fcm.googleapis.com/unknown"];
    expect((await app.ok("POST", "/notify/batch", { endpoints, payload: HELLO })).queued).toBe(2);
    await world.drain();
    expect(world.push.requests.map(({ url }) => url).sort()).toEqual([first.endpoint, second.endpoint]);
  });

  test("what was queued for one user is skipped when another logs in, and the tags follow the user", async () => {
    const { world, app } = await setUp();
    await app.ok("PUT", "/users/ana", { tags: ["staff"] });
    const device = await app.subscribe({ userId: "ana" });
    device.answer(503, 503);
    const [personal] = [
      await app.send({ title: "For Ana", to: { userIds: ["ana"] } }),
      await app.send({ title: "For all" }),
    ];
    await app.ok(
      "POST",
      "/subscriptions",
      { ...device.subscription, userToken: await app.token("ben") },
      { key: app.keys.subscribe },
    );
    await app.notify({ title: "For staff", to: { tags: { any: ["staff"] } } });
    await world.settle();

    expect(device.titles()).toEqual(["For all"]);
    expect(await app.deliveries(personal, "&userId=ana")).toMatchObject([{ outcome: "skipped", code: "user_changed" }]);
  });

  test("a device that unsubscribes before its retry is skipped", async () => {
    const { world, app } = await setUp();
    const device = await app.subscribe();
    device.answer(503);
    const id = await app.send();
    await app.ok("DELETE", `/subscriptions/${device.id}`);
    await world.settle();
    expect(await app.deliveries(id, `&outcome=skipped&subscriptionId=${device.id}`)).toMatchObject([
      { code: "device_inactive", attempts: 1 },
    ]);
  });
});

describe("bulk", () => {
  test("gives each user their own text, under tags that do not replace each other, and is safe to run twice", async () => {
    const { world, app } = await setUp();
    const [ana, ben] = [
      await app.subscribe({ userId: "ana" }),
      await app.subscribe({ userId: "ben", timezone: "Asia/Tokyo" }),
    ];
    const message = (userId: string, title: string, fields = {}) => ({
      title,
      body: "b",
      to: { userIds: [userId] },
      eventKey: title,
      ...fields,
    });
    const messages = [
      message("ben", "Later", { localTime: "2027-03-10T22:00" }),
      message("ana", "One"),
      message("ana", "Two"),
      message("ana", "One"),
      message("ben", "One"),
    ];
    const { id, queued } = await app.ok("POST", "/notify/bulk", { messages });
    await app.ok("POST", "/notify/bulk", { messages });
    await world.settle();

    expect([queued, ana.titles().sort(), ben.titles()]).toEqual([4, ["One", "Two"], ["One", "Later"]]);
    expect(new Date(ben.requests[1].at).toISOString()).toBe("2027-03-10T13:00:00.000Z");
    expect(new Set(ana.received().map(({ notification }) => notification.tag)).size).toBe(2);
    expect((await app.notification(id)).status).toBe("done");
    expect((await app.stats()).monthlySent).toBe(4);

    const first = await app.ok("GET", "/users/ben/deliveries?limit=1");
    const rest = await app.ok("GET", `/users/ben/deliveries?cursor=${first.nextCursor}`);
    expect([...first.data, ...rest.data].map(({ title }) => title)).toEqual(["Later", "One"]);
  });
});
