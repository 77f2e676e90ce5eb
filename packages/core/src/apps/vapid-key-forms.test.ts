import { Buffer } from "node:buffer";
import { createECDH, createPrivateKey, createPublicKey, generateKeyPairSync } from "node:crypto";
import { ShiraseError } from "@shirase/contract/errors";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readVapidKeys } from "./vapid-key-forms.ts";

/** A pair in every form, each written by node:crypto and not by the code under test. */
function pairOf(scalar: Uint8Array) {
  const ecdh = createECDH("prime256v1");
  ecdh.setPrivateKey(scalar);
  const [point, d] = [ecdh.getPublicKey(), Buffer.from(scalar)];
  const keys = { publicKey: point.toString("base64url"), privateKey: d.toString("base64url") };
  const [x, y] = [point.subarray(1, 33), point.subarray(33)].map((half) => half.toString("base64url"));
  const jwk = { kty: "EC", crv: "P-256", x, y, d: keys.privateKey };
  const key = createPrivateKey({ key: jwk, format: "jwk" });
  const pems = ["pkcs8", "sec1"].map((type) => key.export({ type, format: "pem" }));
  const ders = ["pkcs8", "sec1"].map((type) => key.export({ type, format: "der" }));
  const spki = createPublicKey(pems[0]).export({ type: "spki", format: "pem" });
  const parameters = "-----BEGIN EC PARAMETERS-----\nBggqhkjOPQMBBw==\n-----END EC PARAMETERS-----\n";
  const privateForms = [
    keys.privateKey,
    ` ${d.toString("base64")}\r\n`,
    d.subarray(d[0] === 0 ? 1 : 0).toString("base64url"),
    Buffer.concat([Buffer.of(0), d]).toString("base64url"),
    ...pems.flatMap((pem) => [pem, pem.replaceAll("\n", "\r\n"), JSON.stringify(pem), spki + parameters + pem]),
    ...ders.flatMap((der) => [der.toString("base64"), der.toString("base64url")]),
    jwk,
    JSON.stringify(jwk, null, 2),
    JSON.stringify(keys),
  ];
  return { keys, jwk, spki, privateForms, publicForms: [undefined, keys.publicKey, point.toString("base64"), spki] };
}

// A first byte below 255 keeps the scalar under the curve's order, and an odd last one above zero.
const pairs = fc
  .tuple(fc.constantFrom(0, 1, 0x30, 0x80, 0xfe), fc.uint8Array({ minLength: 30, maxLength: 30 }))
  .map(([first, rest]) => pairOf(Uint8Array.of(first, ...rest, 1)));
const RUNS = { seed: 8292, numRuns: 25 };
const refusalOf = (input) =>
  readVapidKeys(input).then(
    () => "accepted",
    (error) => `${error.code} ${error.message}`,
  );

test("every form of a key gives the same pair", () =>
  fc.assert(
    fc.asyncProperty(pairs, fc.nat(3), async ({ keys, privateForms, publicForms }, pick) => {
      for (const privateKey of privateForms)
        expect(await readVapidKeys({ privateKey, publicKey: publicForms[pick] })).toEqual(keys);
    }),
    RUNS,
  ));

test("halves of two pairs are refused in every form", () =>
  fc.assert(
    fc.asyncProperty(pairs, pairs, async (a, b) => {
      fc.pre(a.keys.publicKey !== b.keys.publicKey);
      const mixed = [
        ...a.privateForms.map((privateKey) => ({ privateKey, publicKey: b.keys.publicKey })),
        { privateKey: { ...b.jwk, d: a.jwk.d } },
        { privateKey: JSON.stringify({ ...a.keys, publicKey: b.keys.publicKey }) },
      ];
      for (const input of mixed)
        expect(await refusalOf(input)).toMatch(/^INVALID_KEYS publicKey: is not the other half/);
    }),
    { ...RUNS, numRuns: 5 },
  ));

test("a damaged key is refused without being quoted, or still gives the same pair", () =>
  fc.assert(
    fc.asyncProperty(pairs, fc.nat(), fc.nat(), fc.string({ maxLength: 3 }), async (pair, form, place, noise) => {
      const texts = pair.privateForms.filter((each) => typeof each === "string");
      const text = texts[form % texts.length];
      const at = place % text.length;
      const privateKey = text.slice(0, at) + noise + text.slice(at + 1);
      const result = await readVapidKeys({ privateKey, publicKey: pair.keys.publicKey }).catch((error) => error);
      if (result instanceof ShiraseError) expect(result.message).not.toMatch(/[\w-]{20}/);
      else expect(result).toEqual(pair.keys);
    }),
    { ...RUNS, numRuns: 200 },
  ));

test("what is no P-256 private key is refused with its cause", async () => {
  const { keys, jwk, spki } = pairOf(new Uint8Array(32).fill(7));
  const p384 = generateKeyPairSync("ec", { namedCurve: "P-384" }).privateKey;
  const cases = [
    ...[keys.publicKey, spki, { ...jwk, d: undefined }].map((form) => [form, "is a public key"]),
    ["-----BEGIN ENCRYPTED PRIVATE KEY-----\nAAAA\n-----END ENCRYPTED PRIVATE KEY-----", "has a passphrase"],
    ...["pkcs8", "sec1"].map((type) => [p384.export({ type, format: "pem" }), "must be a P-256"]),
    ...[0, 0xff].map((byte) => [Buffer.alloc(32, byte).toString("base64url"), "must be a P-256"]),
    ...["", "{", keys.privateKey.slice(0, 40), { ...jwk, crv: "P-384" }].map((form) => [form, "must be a P-256"]),
  ];
  for (const [privateKey, cause] of cases)
    expect(await refusalOf({ privateKey }), JSON.stringify(privateKey)).toContain(`INVALID_KEYS privateKey: ${cause}`);
});
