import { Buffer } from "node:buffer";
import { createECDH } from "node:crypto";
import fc from "fast-check";
import ece from "http_ece";
import { describe, expect, test } from "vitest";
import { buildPushRequest, MAX_PLAINTEXT_BYTES, normalizeSubscriptionKeys, topicFor } from "./index.ts";

const keys = {
  p256dh: "BCVxsr7N_eNgVRqvHtD0zTZsEc6-VV-JvLexhqUzORcxaOzi6-AYWXvTBHm4bjyPjs7Vd8pZGH6SRpkNtoIAiw4",
  auth: "BTBZMqHH6r4Tts7J_aSIgg",
};
const message = { keys, payload: new Uint8Array(5), authorization: "vapid t=a, k=b", ttl: 604_800 };

function changedPoint(change) {
  return Buffer.from(change([...Buffer.from(keys.p256dh, "base64url")])).toString("base64url");
}

describe("buildPushRequest", () => {
  test("http_ece decrypts any payload for any browser's keys", async () => {
    const scalar = fc.uint8Array({ minLength: 31, maxLength: 31 }).map((bytes) => Buffer.from([...bytes, 1]));
    const auth = fc.uint8Array({ minLength: 16, maxLength: 16 }).map((bytes) => Buffer.from(bytes));
    const payload = fc.uint8Array({ maxLength: MAX_PLAINTEXT_BYTES, size: "max" });
    const edges = [[], [0, 0], [2], [2, 0], Array(MAX_PLAINTEXT_BYTES).fill(0)];

    await fc.assert(
      fc.asyncProperty(scalar, auth, payload, async (scalar, authSecret, payload) => {
        const privateKey = createECDH("prime256v1");
        privateKey.setPrivateKey(scalar);
        const keys = { p256dh: privateKey.getPublicKey().toString("base64url"), auth: authSecret.toString("base64") };
        const { body } = await buildPushRequest({ ...message, keys, payload });
        const plaintext = ece.decrypt(Buffer.from(body), { version: "aes128gcm", privateKey, authSecret });
        expect(plaintext.toString("hex")).toBe(Buffer.from(payload).toString("hex"));
        expect(body.length).toBe(payload.length + 103);
      }),
      {
        seed: 8291,
        numRuns: 60,
        examples: edges.map((bytes) => [Buffer.alloc(32, 7), Buffer.alloc(16), Uint8Array.from(bytes)]),
      },
    );
  });

  test("every push has a salt and a key of its own", async () => {
    const requests = await Promise.all(Array.from({ length: 20 }, () => buildPushRequest(message)));
    const distinct = (start, end) => new Set(requests.map(({ body }) => body.subarray(start, end).join())).size;

    expect([distinct(0, 16), distinct(21, 86)]).toEqual([20, 20]);
  });

  test("the largest payload makes a body of exactly 4,096 bytes", async () => {
    const { body } = await buildPushRequest({ ...message, payload: new Uint8Array(3993) });

    expect(body.length).toBe(4096);
  });

  test("Urgency and Topic are sent only when given", async () => {
    const plain = {
      Authorization: "vapid t=a, k=b",
      "Content-Encoding": "aes128gcm",
      "Content-Type": "application/octet-stream",
      TTL: "604800",
    };
    const full = await buildPushRequest({ ...message, urgency: "very-low", topic: "abcd" });

    expect((await buildPushRequest(message)).headers).toStrictEqual(plain);
    expect(full.headers).toStrictEqual({ ...plain, Urgency: "very-low", Topic: "abcd" });
  });

  test.each([
    ["payload", new Uint8Array(3994)],
    ["payload", "text"],
    ["ttl", -1],
    ["ttl", 1.5],
    ["ttl", Number.NaN],
    ["urgency", "urgent"],
    ["topic", "a\r\nX-Other: 1"],
    ["topic", "a".repeat(33)],
  ])("a bad %s is refused by name (%#)", async (field, value) => {
    await expect(buildPushRequest({ ...message, [field]: value })).rejects.toMatchObject({ field });
  });
});

describe("topicFor", () => {
  test("gives a stable 32 characters for any text", async () => {
    // The first 24 bytes of FIPS 180's example digest.
    const abc = Buffer.from("ba7816bf8f01cfea414140de5dae2223b00361a396177a9c", "hex").toString("base64url");
    const topics = await Promise.all(["weekly-digest", "注文", "a".repeat(200), "a".repeat(201)].map(topicFor));

    expect(await topicFor("abc")).toBe(abc);
    expect(new Set(topics).size).toBe(4);
    for (const topic of topics) expect(topic).toMatch(/^[\w-]{32}$/);
  });
});

describe("normalizeSubscriptionKeys", () => {
  test("turns padded standard base64 into base64url", async () => {
    const standard = (text) => Buffer.from(text, "base64url").toString("base64");

    expect(await normalizeSubscriptionKeys({ p256dh: standard(keys.p256dh), auth: standard(keys.auth) })).toEqual(keys);
  });

  test.each([
    ["p256dh", "off the curve", changedPoint((point) => point.with(64, point[64] ^ 1)), /P-256/],
    ["p256dh", "all zero", changedPoint((point) => point.fill(0, 1)), /P-256/],
    ["p256dh", "in the hybrid form", changedPoint((point) => point.with(0, 6)), /P-256/],
    ["p256dh", "compressed", changedPoint((point) => [2, ...point.slice(1, 33)]), /65 bytes.*33/],
    ["p256dh", "not base64", "こんにちは", /not base64/],
    ["auth", "too short", "AAAA", /16 bytes.*3/],
    ["auth", "empty", "", /16 bytes.*0/],
  ])("refuses a %s that is %s", async (field, _, value, reason) => {
    await expect(normalizeSubscriptionKeys({ ...keys, [field]: value })).rejects.toMatchObject({
      name: "WebPushError",
      field,
      message: expect.stringMatching(reason),
    });
  });
});
