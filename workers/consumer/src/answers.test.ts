import { decodeJwt, importJWK, jwtVerify } from "jose";
import { describe, expect, test } from "vitest";
import { HANG, TIMEOUT } from "../../../tests/harness/push-service.ts";
import { HELLO, SITE } from "../../../tests/harness/tenant.ts";
import { createWorld, DAY, HOUR, MINUTE, SECOND } from "../../../tests/harness/world.ts";

const APPLE = "https://web.push.apple.com/{}";

async function oneDevice(options = {}) {
  const world = await createWorld(options);
  const app = await world.tenant();
  return { world, app, device: await app.subscribe() };
}

const statusOf = async (app, device) => (await app.ok("GET", `/subscriptions/${device.id}`)).status;
const tokenOf = ({ headers }) => /t=([^,]+)/.exec(headers.get("Authorization"))[1];

describe("what goes on the wire", () => {
  test("a send arrives as Declarative Web Push, with absolute URLs and no unset member", async () => {
    const { app, device } = await oneDevice();
    const id = await app.send({
      url: "/orders/7",
      icon: "/icon.png",
      data: { order: 7 },
      actions: [{ action: "pay", title: "Pay" }],
      urgency: "high",
    });

    const navigate = `${SITE}orders/7`;
    expect(device.received()).toEqual([
      {
        web_push: 8030,
        notification: {
          ...HELLO,
          navigate,
          tag: id,
          icon: `${SITE}icon.png`,
          data: { order: 7 },
          actions: [{ action: "pay", title: "Pay", navigate }],
        },
        shirase: { receipt: expect.stringMatching(/^[\w-]{32}$/), clicked: true },
      },
    ]);
    const [{ headers, init }] = device.requests;
    expect([headers.get("TTL"), headers.get("Urgency"), headers.get("Topic"), init.redirect]).toEqual([
      "86400",
      "high",
      null,
      "manual",
    ]);
    expect(await app.notification(id)).toMatchObject({ status: "done", counts: { targeted: 1, sent: 1, pending: 0 } });
  });

  test("each token names its own origin and verifies under its own app's key", async () => {
    const world = await createWorld();
    for (const app of [await world.tenant(), await world.tenant()]) {
      const devices = [await app.subscribe(), await app.subscribe({ endpoint: APPLE })];
      await app.send();
      const { publicKey } = await app.ok("GET", "/vapid-public-key");
      const point = Buffer.from(publicKey, "base64url");
      const key = await importJWK(
        {
          kty: "EC",
          crv: "P-256",
          x: point.subarray(1, 33).toString("base64url"),
          y: point.subarray(33).toString("base64url"),
        },
        "ES256",
      );
      for (const { endpoint, requests } of devices) {
        const { payload } = await jwtVerify(tokenOf(requests[0]), key, { currentDate: new Date(world.now) });
        expect(payload).toMatchObject({ aud: new URL(endpoint).origin, sub: "mailto:push@example.com" });
      }
    }
  });

  test("a week's ttl goes out unchanged, under a 12-hour token that is reused and renewed before it ends", async () => {
    const { world, app, device } = await oneDevice();
    const start = world.now;
    await app.notify({ ttl: 604_800 });
    world.advance(3 * SECOND);
    await world.drain();
    world.advance(10 * HOUR);
    await app.send();
    world.advance(90 * MINUTE);
    await app.send();

    const [first, second, third] = device.requests.map(tokenOf);
    expect(device.requests[0].headers.get("TTL")).toBe("604800");
    expect(decodeJwt(first).exp).toBe((start + 3 * SECOND + 12 * HOUR) / 1000);
    expect(second).toBe(first);
    expect(decodeJwt(third).exp).toBe((world.now + 12 * HOUR) / 1000);
  });

  test.each(["weekly-digest", "注文", "x".repeat(200)])(
    "the collapseKey %s gives a stable Topic of 32 characters",
    async (collapseKey) => {
      const { app, device } = await oneDevice();
      for (const key of [collapseKey, collapseKey, "another"]) await app.send({ collapseKey: key });
      const [first, second, other] = device.requests.map(({ headers }) => headers.get("Topic"));
      expect(first).toMatch(/^[\w-]{32}$/);
      expect(second).toBe(first);
      expect(other).not.toBe(first);
    },
  );

  test("a small push is not padded, and no two share a salt or a key", async () => {
    const { app, device } = await oneDevice();
    await app.send({ body: "Hello" });
    await app.send({ body: "Hello" });
    const [first, second] = device.requests.map(({ init }) => init.body);
    expect(first.length).toBe(Buffer.byteLength(device.decrypt(device.requests[0])) + 103);
    expect(first.slice(0, 16)).not.toEqual(second.slice(0, 16));
    expect(first.slice(21, 86)).not.toEqual(second.slice(21, 86));
  });

  test("an Edge endpoint of 1,000 characters is stored and requested byte for byte", async () => {
    const { app } = await oneDevice();
    const endpoint = `https://wns2-par02p.notify.windows.com/w/?token=${"BQ%2bYA%2fAa".repeat(80)}`.slice(0, 1000);
    const edge = await app.subscribe({ endpoint });
    await app.send({ endpoint });
    expect((await app.ok("GET", `/subscriptions/${edge.id}`)).endpoint).toBe(endpoint);
    expect(edge.requests.map(({ url }) => new Request(url).url)).toEqual([endpoint]);
  });

  test("the device's language picks the text, from pt-BR down to pt and then to the default", async () => {
    const { app, device } = await oneDevice();
    const others = [
      await app.subscribe({ locale: "pt_br" }),
      await app.subscribe({ locale: "pt-PT" }),
      await app.subscribe({ locale: "de" }),
    ];
    await app.send({ locales: { pt: { title: "Olá", body: "Mundo" }, "pt-pt": { title: "Viva", body: "Mundo" } } });
    expect([device, ...others].flatMap((each) => each.titles())).toEqual(["Hello", "Olá", "Viva", "Hello"]);
  });
});

describe("the table of answers", () => {
  test.each([
    [200, "", "sent", "accepted", "active"],
    [404, "", "gone", "gone", "inactive"],
    [410, "push subscription has unsubscribed or expired.", "gone", "gone", "inactive"],
    [403, "the key does not correspond", "failed", "vapid_refused", "active"],
    [401, '{"errno":109,"message":"VAPID public key mismatch"}', "failed", "vapid_refused", "active"],
    [400, '{"reason":"VapidPkHashMismatch"}', "failed", "vapid_refused", "active"],
    [413, '{"errno":104}', "failed", "too_large", "active"],
    [400, '{"reason":"BadTtl"}', "failed", "refused", "active"],
    [302, "", "failed", "redirected", "active"],
  ])(
    "%i %s ends %s (%s) at the first attempt, with the device %s",
    async (status, body, outcome, code, deviceStatus) => {
      const { world, app, device } = await oneDevice();
      device.answerAlways({ status, body, headers: { Location: "https://elsewhere.example.com/" } });
      const id = await app.notify();
      await world.settle();

      expect(await app.deliveries(id)).toMatchObject([
        {
          subscriptionId: device.id,
          outcome,
          code,
          httpStatus: status,
          attempts: 1,
          reason: expect.stringContaining(body),
        },
      ]);
      expect(world.push.requests).toHaveLength(1);
      expect(await statusOf(app, device)).toBe(deviceStatus);
      expect((await app.stats()).activeSubscribers).toBe(deviceStatus === "active" ? 1 : 0);
      expect((await app.ok("GET", "/dead-letters")).data).toEqual([]);
    },
  );

  test("a failure is logged with the service's reason and the fix, and without endpoint or payload", async () => {
    const { world, app, device } = await oneDevice();
    device.answer({ status: 403, body: `BadJwtToken for ${device.endpoint}` });
    const id = await app.send({ title: "Confidential" });
    expect(world.logs).toContainEqual(
      expect.objectContaining({
        event: "push.failed",
        notificationId: id,
        reason: expect.stringContaining("BadJwtToken"),
        fix: expect.stringContaining("VAPID_SUBJECT"),
      }),
    );
    expect(world.logs).toContainEqual(
      expect.objectContaining({ notificationId: id, requestId: expect.stringMatching(/^req_/) }),
    );
    expect(JSON.stringify(world.logs)).not.toMatch(/device-1|Confidential|sk_/);
  });

  test("WNS's reason is read from its header", async () => {
    const { app, device } = await oneDevice();
    device.answer({
      status: 400,
      headers: { "X-WNS-Error-Description": "Ttl value conflicts with X-WNS-Cache-Policy" },
    });
    expect((await app.deliveries(await app.send()))[0].reason).toContain("Ttl value conflicts with X-WNS-Cache-Policy");
  });

  test.each([
    ["503", 503, "service_error"],
    ["408", 408, "service_error"],
    ["a timeout", TIMEOUT, "timeout"],
    ["a DNS error", () => Promise.reject(new Error("DNS lookup failed")), "network_error"],
  ])("%s is retried three times, further apart each time, then dead-lettered", async (_, reply, code) => {
    const { world, app, device } = await oneDevice();
    device.answerAlways(reply);
    const id = await app.notify();
    await world.run(HOUR, { tick: 10 * MINUTE });

    const gaps = device.requests.slice(1).map(({ at }, index) => (at - device.requests[index].at) / 1000);
    expect(gaps).toEqual([17, 132, 990]);
    expect(new Set(device.requests.map((request) => JSON.parse(device.decrypt(request)).notification.tag))).toEqual(
      new Set([id]),
    );
    expect(await app.deliveries(id)).toMatchObject([{ outcome: "failed", code, attempts: 4 }]);
    expect(world.queues.sent.filter(({ queue }) => queue === "dead")).toHaveLength(1);
    expect((await app.ok("GET", "/dead-letters")).data).toMatchObject([{ notificationId: id, recipients: 1 }]);
    expect(await statusOf(app, device)).toBe("active");
  });

  test("of endpoints where one in ten never answers, nine are sent once and only the tenth is retried", async () => {
    const world = await createWorld({ vars: { SEND_TIMEOUT: "0.2" } });
    const app = await world.tenant();
    const devices = await app.subscribeMany(100);
    for (const device of devices.filter((_, index) => index % 10 === 9)) device.answer(HANG);
    const id = await app.send();
    expect(await app.counts(id)).toMatchObject({ sent: 90, pending: 10 });

    await world.settle();
    expect(devices.map(({ requests }) => requests.length)).toEqual(
      devices.map((_, index) => (index % 10 === 9 ? 2 : 1)),
    );
    expect(world.push.mostInFlight).toBe(6);
  });

  test.each([
    [429, () => "120", 120],
    [429, (now) => new Date(now + 120 * SECOND).toUTCString(), 120],
    [406, () => undefined, 60],
    [429, () => "soon", 60],
  ])("%i waits as told and spends no retry (case %#)", async (status, retryAfter, seconds) => {
    const { world, app, device } = await oneDevice();
    const throttle = ({ at }) => ({ status, headers: retryAfter(at) ? { "Retry-After": retryAfter(at) } : {} });
    device.answer(...Array(5).fill(throttle), 503, 503, 503);
    const id = await app.notify();
    await world.settle();

    expect(device.requests[1].at - device.requests[0].at).toBe(seconds * SECOND);
    expect(await app.counts(id)).toMatchObject({ sent: 1, failed: 0 });
    expect(Number(device.requests[1].headers.get("TTL"))).toBe(86_400 - seconds);
  });

  test("once several devices are throttled, the app's other sends to that service wait, and no others", async () => {
    const world = await createWorld();
    const [app, neighbour] = [await world.tenant(), await world.tenant()];
    const throttled = await app.subscribeMany(3);
    const [bystander, apple, neighbours] = [
      await app.subscribe(),
      await app.subscribe({ endpoint: APPLE }),
      await neighbour.subscribe(),
    ];
    for (const device of throttled) {
      device.answer({ status: 429, headers: { "Retry-After": "100" } });
      await app.send({ endpoint: device.endpoint });
    }
    const heldAt = world.now;
    for (const { endpoint } of [bystander, apple]) await app.send({ endpoint });
    await neighbour.send();
    expect([bystander, apple, neighbours].map(({ requests }) => requests.length)).toEqual([0, 1, 1]);

    await world.settle();
    expect(bystander.requests).toHaveLength(1);
    expect(bystander.requests[0].at).toBeGreaterThanOrEqual(heldAt + 100 * SECOND);
  });

  test("what cannot go out within its TTL is missed, and given back", async () => {
    const { world, app, device } = await oneDevice();
    const late = await app.notify({ ttl: 60 });
    world.advance(2 * MINUTE);
    await world.drain();
    device.answer(503);
    const unretried = await app.send({ ttl: 10 });

    for (const id of [late, unretried])
      expect(await app.deliveries(id)).toMatchObject([{ outcome: "missed", code: "expired" }]);
    expect(device.requests).toHaveLength(1);
    expect((await app.stats()).monthlySent).toBe(0);
  });
});

describe("dead letters", () => {
  async function deadLettered() {
    const { world, app, device } = await oneDevice();
    const healthy = await app.subscribe();
    device.answer(500, 500, 500, 500);
    const id = await app.notify();
    await world.settle();
    const [letter] = (await app.ok("GET", "/dead-letters")).data;
    return { world, app, device, healthy, id, replay: () => app.api("POST", `/dead-letters/${letter.id}/replay`) };
  }

  test("a replay reaches just the failed devices, once however often it is asked for, and is free", async () => {
    const { world, app, device, healthy, id, replay } = await deadLettered();
    const answers = await Promise.all([replay(), replay(), replay()]);
    expect(answers.map(({ status, body }) => [status, body.queued]).sort()).toEqual([
      [202, 0],
      [202, 0],
      [202, 1],
    ]);
    expect(await app.notification(id)).toMatchObject({ status: "sending", counts: { sent: 1, failed: 0, pending: 1 } });

    await world.settle();
    expect([device.received().length, healthy.requests.length]).toEqual([1, 1]);
    expect(await app.notification(id)).toMatchObject({ status: "done", counts: { sent: 2, failed: 0 } });
    expect(await app.stats()).toMatchObject({ totalSent: 2, totalFailed: 0, monthlySent: 2 });
    expect((await app.ok("GET", "/dead-letters")).data).toEqual([]);
  });

  test("a replay after the TTL ends missed", async () => {
    const { world, app, device, id, replay } = await deadLettered();
    world.advance(DAY);
    await replay();
    await world.settle();
    expect(await app.counts(id)).toMatchObject({ sent: 1, failed: 0, missed: 1 });
    expect(device.received()).toEqual([]);
  });

  test("a batch on which the consumer keeps throwing is woken a few more times, then recorded and replayable", async () => {
    const { world, app, device } = await oneDevice();
    world.expectsErrors = true;
    const [{ sealedPrivateKey }] = await world.sql("SELECT sealedPrivateKey FROM vapidKeys");
    await world.sql("UPDATE vapidKeys SET sealedPrivateKey = 'broken'");
    const id = await app.notify();
    await world.settle();
    expect(world.logs.filter(({ event }) => event === "consume.failed")).toHaveLength(16);
    expect(await app.deliveries(id)).toMatchObject([{ outcome: "failed", code: "internal_error" }]);

    await world.sql("UPDATE vapidKeys SET sealedPrivateKey = ?", sealedPrivateKey);
    await app.ok("POST", `/dead-letters/${(await app.ok("GET", "/dead-letters")).data[0].id}/replay`);
    await world.settle();
    expect(device.titles()).toEqual(["Hello"]);
  });
});

describe("retiring failing devices", () => {
  async function failThrice(retireFailing, reply, othersFailToo = false) {
    const { world, app, device } = await oneDevice();
    const other = await app.subscribe();
    await app.ok("PATCH", `/apps/${app.id}`, { retireFailing });
    device.answerAlways(reply);
    if (othersFailToo) other.answerAlways(reply);
    for (let round = 0; round < 3; round++) {
      expect(await statusOf(app, device)).toBe("active");
      await app.notify();
      await world.settle();
    }
    return { app, device };
  }

  test.each([400, 500])(
    "three notifications in a row that end in %i retire a device, and its next sync revives it",
    async (status) => {
      const { app, device } = await failThrice(true, status);
      expect(await app.ok("GET", `/subscriptions/${device.id}`)).toMatchObject({
        status: "inactive",
        inactiveReason: "retired",
      });
      const sync = await app.api(
        "POST",
        "/subscriptions",
        { ...device.subscription, resync: true },
        { key: app.keys.subscribe },
      );
      expect(sync).toMatchObject({ status: 200, body: { id: device.id, status: "active" } });
    },
  );

  test.each([
    ["the app has not chosen it", false, 400, false],
    ["the VAPID key is refused", true, 403, false],
    ["the payload is too large", true, 413, false],
    ["the service is failing the app's other pushes too", true, 503, true],
  ])("no device is retired when %s", async (_, ...how) => {
    const { app } = await failThrice(...how);
    expect((await app.stats()).activeSubscribers).toBe(2);
  });

  test("a success resets the streak", async () => {
    const { app, device } = await oneDevice();
    await app.ok("PATCH", `/apps/${app.id}`, { retireFailing: true });
    device.answer(400, 400, 201, 400, 400);
    for (let round = 0; round < 5; round++) await app.send();
    expect(await statusOf(app, device)).toBe("active");
  });
});
