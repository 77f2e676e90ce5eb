import fc from "fast-check";
import { jwtVerify } from "jose";
import { Webhook } from "standardwebhooks";
import { expect, test } from "vitest";
import { signUserToken, verifyWebhook } from "./index.ts";

const RUNS = { seed: 8030, numRuns: 50 };
const text = fc.string({ unit: "grapheme", minLength: 1 });
const secretOf = (bytes) => `whsec_${Buffer.from(bytes).toString("base64")}`;
const SECRET = secretOf("a secret of twenty-four b");

function signed({ secret = SECRET, data = {}, age = 0 } = {}) {
  const body = JSON.stringify({ type: "webhook.test", data });
  const seconds = Math.floor(Date.now() / 1000) - age;
  const signature = new Webhook(secret).sign("msg_1", new Date(seconds * 1000), body);
  return {
    body,
    secret,
    headers: { "webhook-id": "msg_1", "webhook-timestamp": `${seconds}`, "webhook-signature": signature },
  };
}
const withHeader = (name: string, value?: string) => ({ ...signed(), headers: { ...signed().headers, [name]: value } });

test("jose accepts a user token for any id, until it expires", async () => {
  const key = new TextEncoder().encode("ids_secret");
  await fc.assert(
    fc.asyncProperty(text, async (userId) => {
      const token = await signUserToken(userId, { identitySecret: "ids_secret", expiresIn: 600 });
      expect((await jwtVerify(token, key, { currentDate: new Date(Date.now() + 500_000) })).payload.sub).toBe(userId);
      await expect(jwtVerify(token, key, { currentDate: new Date(Date.now() + 601_000) })).rejects.toThrow('"exp"');
    }),
    RUNS,
  );
});

test("no token is signed without a secret, a user or a lifetime", async () => {
  await expect(signUserToken("u1", { identitySecret: undefined })).rejects.toThrow("no identitySecret");
  await expect(signUserToken(undefined, { identitySecret: "s" })).rejects.toThrow("must be a string");
  await expect(signUserToken("u1", { identitySecret: "s", expiresIn: "1h" })).rejects.toThrow("expiresIn");
});

test("whatever standardwebhooks signs is accepted, as text or bytes and with either kind of headers", () =>
  fc.assert(
    fc.asyncProperty(fc.uint8Array({ minLength: 24, maxLength: 64 }), text, async (bytes, note) => {
      const { body, headers, secret } = signed({ secret: secretOf(bytes), data: { note } });
      const event = { id: "msg_1", type: "webhook.test", data: { note } };
      expect(await verifyWebhook({ body, headers, secret })).toEqual(event);
      expect(await verifyWebhook({ body: Buffer.from(body), headers: new Headers(headers), secret })).toEqual(event);
    }),
    RUNS,
  ));

test.each([
  ["four minutes old", true, () => signed({ age: 240 })],
  [
    "signed twice",
    true,
    (own = signed()) => ({
      ...own,
      headers: {
        ...own.headers,
        "webhook-signature": `v1a,x v1,${"A".repeat(43)}= ${own.headers["webhook-signature"]}`,
      },
    }),
  ],
  ["six minutes old", false, () => signed({ age: 360 })],
  ["six minutes ahead", false, () => signed({ age: -360 })],
  ["changed", false, () => ({ ...signed(), body: `${signed().body} ` })],
  ["for another secret", false, () => ({ ...signed(), secret: secretOf("another secret, as long as") })],
  ["under another id", false, () => withHeader("webhook-id", "msg_2")],
  ["without a time", false, () => withHeader("webhook-timestamp", "soon")],
  ["unsigned", false, () => withHeader("webhook-signature", undefined)],
  ["signed with rubbish", false, () => withHeader("webhook-signature", "v1,%%% v1,")],
])("a request that is %s gets the same verdict as from standardwebhooks", async (_, valid, make) => {
  const request = make();
  const theirs = async () => new Webhook(request.secret).verify(request.body, request.headers);
  expect(
    await theirs().then(
      () => true,
      () => false,
    ),
  ).toBe(valid);
  expect(
    await verifyWebhook(request).then(
      () => true,
      ({ code }) => code,
    ),
  ).toBe(valid || "INVALID_SIGNATURE");
});

test("a missing secret and a parsed body are told apart from a forgery", async () => {
  for (const mistake of [{ secret: undefined }, { secret: "whsec_" }, { secret: "not base64!" }, { body: {} }]) {
    await expect(verifyWebhook({ ...signed(), ...mistake })).rejects.toMatchObject({ code: "INVALID_CONFIG" });
  }
});
