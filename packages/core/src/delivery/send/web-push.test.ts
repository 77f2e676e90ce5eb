import { decodeJwt, importJWK, jwtVerify } from "jose";
import { expect, test } from "vitest";
import { oneDevice } from "../../../../../tests/harness/one-device.ts";
import { APPLE } from "../../../../../tests/harness/push-service.ts";
import { HELLO, SITE } from "../../../../../tests/harness/tenant.ts";
import { createWorld, HOUR, MINUTE, SECOND } from "../../../../../tests/harness/world.ts";

const tokenOf = ({ headers }) => /t=([^,]+)/.exec(headers.get("Authorization"))[1];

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
