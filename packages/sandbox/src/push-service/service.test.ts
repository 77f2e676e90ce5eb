import { once } from "node:events";
import { buildPushRequest, generateVapidKeys, vapidAuthorization } from "@shirase/webpush";
import { importJWK, SignJWT } from "jose";
import { afterAll, describe, expect, test } from "vitest";
import { WebSocket } from "ws";
import { portOf } from "../loopback.ts";
import { startPushService } from "./service.ts";

let service = await startPushService();
afterAll(() => service.stop());

const keys = await generateVapidKeys();
const now = Math.floor(Date.now() / 1000);
const subject = "mailto:a@example.com";
const authorization = await vapidAuthorization({ keys, audience: service.url, subject, expiresAt: now + 3600 });

async function push(subscription, { text = "こんにちは", headers = {}, body, signal } = {}) {
  const payload = new TextEncoder().encode(text);
  const request = await buildPushRequest({ keys: subscription.keys, payload, authorization, ttl: 60 });
  const sent = Object.entries({ ...request.headers, ...headers }).filter(([, value]) => value !== undefined);
  return fetch(subscription.endpoint, {
    method: "POST",
    headers: sent,
    body: body?.(request.body) ?? request.body,
    signal,
  });
}

async function signed(claims, { signer = keys, named = keys } = {}) {
  const point = Buffer.from(signer.publicKey, "base64url");
  const [x, y] = [point.toString("base64url", 1, 33), point.toString("base64url", 33)];
  const key = await importJWK({ kty: "EC", crv: "P-256", x, y, d: signer.privateKey }, "ES256");
  const jwt = new SignJWT({ aud: service.url, exp: now + 3600, sub: subject, ...claims });
  const token = await jwt.setProtectedHeader({ alg: "ES256" }).sign(key);
  return { headers: { Authorization: `vapid t=${token}, k=${named.publicKey}` } };
}

const other = await generateVapidKeys();

describe("a virtual device", () => {
  test("decrypts a push, and shows it to a GET of its endpoint", async () => {
    const device = service.addDevice(keys.publicKey);

    expect((await push(device.subscription, await signed({}))).status).toBe(201);
    expect(await (await fetch(device.endpoint)).json()).toMatchObject({
      subscription: device.subscription,
      messages: [{ text: "こんにちは", headers: { ttl: "60" } }],
    });
  });

  test.for([
    ["no Authorization", 401, "BadAuthorizationHeader", { headers: { Authorization: undefined } }],
    ["another app's key", 403, "VapidPkHashMismatch", signed({}, { signer: other, named: other })],
    ["a signature by another key", 403, "BadJwtToken", signed({}, { signer: other })],
    ["an audience with a slash", 403, "BadJwtToken", signed({ aud: `${service.url}/` })],
    ["an expired token", 403, "BadJwtToken", signed({ exp: now - 1 })],
    ["a token for two days", 403, "BadJwtToken", signed({ exp: now + 172_800 })],
    ["a fractional expiry", 403, "BadJwtToken", signed({ exp: now + 3600.5 })],
    ["no expiry", 403, "BadJwtToken", signed({ exp: undefined })],
    ["no subject", 403, "BadJwtToken", signed({ sub: undefined })],
    ["a subject at .local", 403, "BadJwtToken", signed({ sub: "mailto:a@x.local" })],
    ["no TTL", 400, "BadTtl", { headers: { TTL: undefined } }],
    ["a TTL of 0", 400, "BadTtl", { headers: { TTL: "0" } }],
    ["an unknown urgency", 400, "BadUrgency", { headers: { Urgency: "now" } }],
    ["a topic of 13 characters", 400, "BadWebPushTopic", { headers: { Topic: "weekly-digest" } }],
    ["a header of the old encoding", 400, "BadWebPushRequest", { headers: { Encryption: "salt=a" } }],
    ["no Content-Encoding", 400, "BadWebPushRequest", { headers: { "Content-Encoding": undefined } }],
    ["a damaged body", 400, "BadWebPushRequest", { body: (bytes) => bytes.with(90, bytes[90] ^ 1) }],
    ["4,097 bytes", 413, "PayloadTooLarge", { body: () => new Uint8Array(4097) }],
  ])("is not reached with %s", async ([, status, reason, change]) => {
    const device = service.addDevice(keys.publicKey);
    const response = await push(device.subscription, await change);

    expect([response.status, (await response.json()).reason, device.messages]).toEqual([status, reason, []]);
  });

  test("gives scripted answers in order, then its usual one", async () => {
    const device = service.addDevice(keys.publicKey);
    device.answer({ status: 429, headers: { "Retry-After": "7" }, body: "slow" }, "reset", "hang");

    const throttled = await push(device.subscription);
    expect([throttled.status, throttled.headers.get("Retry-After"), await throttled.text()]).toEqual([
      429,
      "7",
      "slow",
    ]);
    await expect(push(device.subscription)).rejects.toThrow("fetch failed");
    const abort = new AbortController();
    const hanging = push(device.subscription, { signal: abort.signal });
    await expect.poll(() => device.requests.length, { timeout: 30_000 }).toBe(3);
    expect((await push(device.subscription)).status).toBe(201);
    abort.abort();
    await expect(hanging).rejects.toThrow("aborted");
    device.unsubscribe();
    expect((await push(device.subscription)).status).toBe(410);
    expect(device.messages).toHaveLength(1);
  });

  test("outlives a restart of the service", async () => {
    const { subscription } = service.addDevice(keys.publicKey, "kept");
    await service.stop();
    service = await startPushService({ port: portOf(service.url) });

    await expect.poll(async () => (await push(subscription)).status).toBe(201);
    expect(service.addDevice(keys.publicKey, "kept").messages[0].text).toBe("こんにちは");
  });
});

describe("a browser that was offline", () => {
  async function connect(uaid) {
    const socket = new WebSocket(service.webSocketUrl, "push-notification");
    const frames = [];
    socket.on("message", (data) => frames.push(JSON.parse(data)));
    await once(socket, "open");
    /** Resolves to all that the server says before it answers a ping. */
    async function say(frame) {
      socket.send(JSON.stringify(frame));
      socket.send("{}");
      await expect.poll(() => frames.at(-1), { timeout: 30_000 }).toEqual({});
      return frames.splice(0).slice(0, -1);
    }
    const [hello, ...waiting] = await say({ messageType: "hello", uaid });
    return { say, waiting, uaid: hello.uaid, close: () => once(socket.close() ?? socket, "close") };
  }

  test("gets what waited for it, the last of each topic, until it acknowledges", async () => {
    const first = await connect();
    const [{ pushEndpoint }] = await first.say({ messageType: "register", channelID: "c", key: `${keys.publicKey}=` });
    const subscription = { ...service.addDevice(keys.publicKey).subscription, endpoint: pushEndpoint };
    await first.close();
    await push(subscription, { text: "1", headers: { Topic: "news" } });
    await push(subscription, { text: "22" });
    await push(subscription, { text: "333", headers: { Topic: "news" } });

    const second = await connect(first.uaid);
    expect(second.waiting.map(({ data }) => Buffer.from(data, "base64url").length - 103)).toEqual([2, 3]);
    await second.say({ messageType: "ack", updates: [{ ...second.waiting[0], code: 100 }] });
    const third = await connect(first.uaid);
    expect(third.waiting).toEqual([second.waiting[1]]);

    await third.say({ messageType: "unregister", channelID: "c" });
    expect((await push(subscription)).status).toBe(410);
  });
});
