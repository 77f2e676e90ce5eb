import { describe, expect, test } from "vitest";
import { HELLO } from "../../../../tests/harness/tenant.ts";
import { createWorld, DAY, HOUR, MINUTE } from "../../../../tests/harness/world.ts";

async function setUp(options = {}) {
  const world = await createWorld();
  return { world, app: await world.tenant(options) };
}

const times = (count: number, request) => Promise.all(Array.from({ length: count }, request));

describe("a broadcast", () => {
  test("reaches each device once, by the batch, and leaves out later subscribers", async () => {
    const { world, app } = await setUp();
    const devices = await app.subscribeMany(2100);
    const accepted = await app.api("POST", "/notify", HELLO);
    expect(accepted).toMatchObject({ status: 202, body: { status: "queued", queued: 2100 } });
    const { id } = accepted.body;
    expect(await app.counts(id)).toMatchObject({ targeted: 2100, pending: 2100 });
    const late = await app.subscribe();
    await world.drain();

    expect(new Set(devices.map(({ requests }) => requests.length))).toEqual(new Set([1]));
    expect(late.requests).toEqual([]);
    expect(world.queues.sent.map(({ queue, body }) => `${queue} ${body.kind}`)).toEqual(
      ["plan", ...Array(4).fill("send"), "plan", "send"].map((kind) => `bulk ${kind}`),
    );
    expect(await app.stats()).toMatchObject({
      activeSubscribers: 2101,
      totalSent: 2100,
      totalFailed: 0,
      monthlySent: 2100,
    });

    const logged = [];
    for (let cursor = ""; cursor !== null; ) {
      const page = await app.ok("GET", `/notifications/${id}/deliveries?limit=700${cursor && `&cursor=${cursor}`}`);
      logged.push(...page.data.map(({ subscriptionId }) => subscriptionId));
      cursor = page.nextCursor;
    }
    expect([logged.length, new Set(logged).size]).toEqual([2100, 2100]);
    expect((await app.ok("GET", `/subscriptions/${logged[1234]}/deliveries`)).data).toMatchObject([
      { notificationId: id, outcome: "sent", title: "Hello" },
    ]);
  });

  test("to nobody is accepted and ends done", async () => {
    const { app } = await setUp();
    expect(await app.notification(await app.send())).toMatchObject({ status: "done", counts: { targeted: 0 } });
  });

  test("whose enqueueing fails is still accepted, and the sweeper sends it", async () => {
    const { world, app } = await setUp();
    const device = await app.subscribe();
    world.queues.down = true;
    await app.notify();
    world.queues.down = false;
    await world.run(MINUTE, { tick: MINUTE });
    expect(device.requests).toEqual([]);
    await world.run(2 * MINUTE, { tick: MINUTE });
    expect(device.requests).toHaveLength(1);
  });

  test("that is stuck is swept further and further apart, and shows in /healthz", async () => {
    const { world, app } = await setUp();
    await app.notify();
    for (let minute = 0; minute < 30; minute++) {
      world.advance(MINUTE);
      await world.cron();
    }
    expect(world.queues.sent.map(({ at }) => (at - world.queues.sent[0].at) / MINUTE)).toEqual([0, 2, 6, 14, 30]);
    expect((await world.request("GET", "/healthz")).body).toEqual({
      status: "ok",
      cronAt: new Date(world.now).toISOString(),
      stalled: true,
    });
  });
});

describe("idempotency keys", () => {
  const keyed = (key: string) => ({ headers: { "Idempotency-Key": key } });

  test("concurrent repeats get one answer, and send and cost once, even when nothing more would fit", async () => {
    const { world, app } = await setUp({ plan: "free" });
    const device = await app.subscribe();
    await app.use({ sends: 29_999 });
    const answers = await times(20, () => app.api("POST", "/notify", HELLO, keyed("order-7")));
    await world.drain();
    answers.push(await app.api("POST", "/notify", { body: HELLO.body, title: HELLO.title }, keyed("order-7")));

    expect(new Set(answers.map(({ status, body }) => `${status} ${body.id}`)).size).toBe(1);
    expect(answers[0].status).toBe(202);
    expect(device.requests).toHaveLength(1);
  });

  test("the same key with another body is a conflict, and in another app a new send", async () => {
    const { world, app } = await setUp();
    const { id } = await app.ok("POST", "/notify", HELLO, keyed("a"));
    expect((await app.api("POST", "/notify", { ...HELLO, body: "Other" }, keyed("a"))).body.code).toBe(
      "IDEMPOTENCY_CONFLICT",
    );
    expect((await (await world.tenant()).ok("POST", "/notify", HELLO, keyed("a"))).id).not.toBe(id);
  });
});

describe("the monthly limit", () => {
  test("is exact under concurrent requests, and refuses whole what does not fit", async () => {
    const { world, app } = await setUp({ plan: "free" });
    await app.subscribeMany(3);
    await app.use({ sends: 29_990 });
    const answers = await times(12, () => app.api("POST", "/notify", HELLO));
    await world.drain();

    expect(answers.filter(({ status }) => status !== 202)).toMatchObject(
      Array(9).fill({
        status: 429,
        body: { code: "MONTHLY_LIMIT_EXCEEDED", upgrade_url: "https://push.example.com/plan" },
      }),
    );
    expect([world.push.requests.length, (await app.stats()).monthlySent]).toEqual([9, 29_999]);
  });

  test("gives back to the month that was charged, and settles an audience that shrank", async () => {
    const world = await createWorld({ start: "2027-03-31T23:59:00Z" });
    const app = await world.tenant();
    const [leaving] = [await app.subscribe(), await app.subscribe()];
    const id = await app.notify({ ttl: 60 });
    await app.ok("DELETE", `/subscriptions/${leaving.id}`);
    world.advance(HOUR);
    await world.drain();
    expect(await app.counts(id)).toMatchObject({ targeted: 1, missed: 1 });
    expect(await world.sql("SELECT month, sends FROM usage")).toEqual([{ month: "2027-03", sends: 0 }]);
  });

  test("a scheduled send is warned of, and charged when it fires", async () => {
    const { world, app } = await setUp({ plan: "free" });
    await app.subscribeMany(3);
    await app.use({ sends: 29_998 });
    const { id, warnings } = await app.ok("POST", "/notify", {
      ...HELLO,
      sendAt: new Date(world.now + HOUR).toISOString(),
    });
    expect(warnings).toEqual([expect.stringContaining("1 send will not fit")]);
    expect((await app.stats()).monthlySent).toBe(29_998);
    await world.settle();
    expect((await app.deliveries(id)).map(({ code }) => code)).toEqual(["accepted", "accepted", "monthly_limit"]);
    expect((await app.stats()).monthlySent).toBe(30_000);
  });
});

describe("cancel", () => {
  test.each([
    ["before planning", {}, false],
    ["while a retry waits", {}, true],
    ["when scheduled", { sendAt: "2027-09-01T00:00:00Z" }, false],
    ["when in local time", { localTime: "2027-09-01T09:00" }, false],
  ])("%s gives every device its outcome at once, and the quota back", async (_, fields, attempt) => {
    const { world, app } = await setUp();
    await app.subscribeMany(2);
    world.push.reply = { status: 429, headers: { "Retry-After": "3600" } };
    const id = await app.notify(fields);
    if (attempt) await world.drain();
    expect((await app.ok("POST", `/notifications/${id}/cancel`)).status).toBe("canceled");
    await world.drain();

    expect(await app.notification(id)).toMatchObject({
      status: "canceled",
      finishedAt: expect.any(String),
      counts: { targeted: 2, skipped: 2, pending: 0 },
    });
    await world.settle();
    expect([world.push.requests.length, (await app.stats()).monthlySent]).toEqual([attempt ? 2 : 0, 0]);
  });

  test("stops a batch that is being sent", async () => {
    const { world, app } = await setUp();
    const devices = await app.subscribeMany(100);
    const id = await app.notify();
    devices[10].answer(async () => {
      await app.ok("POST", `/notifications/${id}/cancel`);
      return 201;
    });
    world.push.reply = async () => {
      await scheduler.wait(20);
      world.advance(100);
      return 201;
    };
    await world.drain();
    const { sent, skipped } = await app.counts(id);
    expect([sent, sent + skipped]).toEqual([world.push.requests.length, 100]);
    expect(skipped).toBeGreaterThan(0);
  });

  test("of what is done changes nothing", async () => {
    const { app } = await setUp();
    expect((await app.ok("POST", `/notifications/${await app.send()}/cancel`)).status).toBe("done");
  });
});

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

describe("receipts", () => {
  test("are counted once for each device, by the batch, and cannot be forged", async () => {
    const { world, app } = await setUp();
    await app.ok("PATCH", `/apps/${app.id}`, { trackDisplays: true });
    const devices = await app.subscribeMany(3);
    const id = await app.send();
    const [first, second] = devices.map((device) => device.received()[0].shirase.receipt);
    const report = (receipt: string, event: string) =>
      world.request("POST", "/api/v1/receipts", { receipt, event }, { "Content-Type": "text/plain" });

    expect((await report(first.slice(0, 10) + second.slice(10), "clicked")).status).toBe(400);
    for (const _ of ["first", "again"]) {
      await Promise.all([
        report(first, "displayed"),
        report(first, "clicked"),
        report(first, "clicked"),
        report(second, "displayed"),
      ]);
      await world.drain();
    }
    expect(await app.counts(id)).toMatchObject({ sent: 3, displayed: 2, clicked: 1 });
    expect((await app.deliveries(id)).map(({ displayed, clicked }) => [displayed, clicked])).toEqual([
      [true, true],
      [true, false],
      [false, false],
    ]);
  });

  test("are left out of the push when the app wants none", async () => {
    const { app } = await setUp();
    await app.ok("PATCH", `/apps/${app.id}`, { trackClicks: false });
    const device = await app.subscribe();
    await app.send();
    expect(Object.keys(device.received()[0])).toEqual(["web_push", "notification"]);
  });
});

test("daily stats give each day's audience and outcomes, and the reasons with their fixes", async () => {
  const { world, app } = await setUp();
  const [first, second] = await app.subscribeMany(3);
  await app.send();
  world.advance(DAY);
  first.answer(410);
  second.answer(403);
  await app.send();

  const { data, reasons } = await app.ok("GET", "/stats/daily?days=3");
  expect(data).toMatchObject([
    { date: "2027-03-09", subscribers: 0, sent: 0 },
    { date: "2027-03-10", subscribers: 3, sent: 3 },
    { date: "2027-03-11", subscribers: 2, sent: 1, failed: 1, gone: 1 },
  ]);
  expect(reasons).toContainEqual(
    expect.objectContaining({ code: "vapid_refused", count: 1, fix: expect.stringContaining("VAPID") }),
  );
});
