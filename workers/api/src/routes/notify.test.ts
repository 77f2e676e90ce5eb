import { describe, expect, test } from "vitest";
import { HELLO } from "../../../../tests/harness/tenant.ts";
import { createWorld, MINUTE } from "../../../../tests/harness/world.ts";

async function setUp(options = {}) {
  const world = await createWorld();
  return { world, app: await world.tenant(options) };
}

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
      ["plan", ...Array(5).fill("send")].map((kind) => `bulk ${kind}`),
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
      fullDatabases: [],
    });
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
