import { Buffer } from "node:buffer";
import fc from "fast-check";
import { jwtVerify } from "jose";
import { describe, expect, test } from "vitest";
import { generateVapidKeys, vapidAuthorization, vapidSubjectProblem } from "./index.ts";

async function verify(authorization) {
  const [, token, key] = /^vapid t=([\w.-]+), k=([\w-]{87})$/.exec(authorization);
  const algorithm = { name: "ECDSA", namedCurve: "P-256" };
  const publicKey = await crypto.subtle.importKey("raw", Buffer.from(key, "base64url"), algorithm, false, ["verify"]);
  return { key, ...(await jwtVerify(token, publicKey, { algorithms: ["ES256"], currentDate: new Date(0) })) };
}

describe("vapidAuthorization", () => {
  const claims = { audience: "https://push.example.net", subject: "mailto:a@example.com", expiresAt: 1_800_000_000 };

  test("jose verifies the token, whose audience is the endpoint's origin and whose expiry is whole", async () => {
    const endpoint = fc.webUrl({ validSchemes: ["https"], withQueryParameters: true }).filter(URL.canParse);
    const expiry = fc.double({ min: 1, max: 2 ** 32, noNaN: true });

    await fc.assert(
      fc.asyncProperty(endpoint, expiry, async (audience, expiresAt) => {
        const keys = await generateVapidKeys();
        const result = await verify(await vapidAuthorization({ ...claims, keys, audience, expiresAt }));
        expect(keys.privateKey).toMatch(/^[\w-]{43}$/);
        expect(result.key).toBe(keys.publicKey);
        expect(result.protectedHeader).toEqual({ typ: "JWT", alg: "ES256" });
        expect(result.payload).toEqual({
          aud: new URL(audience).origin,
          exp: Math.floor(expiresAt),
          sub: claims.subject,
        });
      }),
      { seed: 8292, numRuns: 40 },
    );
  });

  test("halves of two different pairs are refused", async () => {
    const keys = { ...(await generateVapidKeys()), privateKey: (await generateVapidKeys()).privateKey };

    await expect(vapidAuthorization({ ...claims, keys })).rejects.toMatchObject({ field: "keys" });
  });

  test.each([
    ["subject", "a@example.com"],
    ["audience", "push.example.net"],
    ["audience", "push.example.net:443"],
    ["expiresAt", Number.NaN],
  ])("the %s %s is refused by name", async (field, value) => {
    const keys = await generateVapidKeys();

    await expect(vapidAuthorization({ ...claims, keys, [field]: value })).rejects.toMatchObject({ field });
  });
});

describe("vapidSubjectProblem", () => {
  test.each(["mailto:a@example.com", "mailto:a+b@mail.local.example.jp", "https://example.com/contact"])(
    "accepts %s",
    (subject) => expect(vapidSubjectProblem(subject)).toBeUndefined(),
  );

  test.each([
    ["mailto:a@localhost", /public domain/],
    ["mailto:a@x.local", /public domain/],
    ["mailto:a@X.LOCAL", /public domain/],
    ["mailto:a@intranet", /public domain/],
    ["https://localhost:8787", /public domain/],
    ["https://127.0.0.1", /public domain/],
    ["a@example.com", /mailto: or https:/],
    ["http://example.com", /mailto: or https:/],
    ["mailto:", /mailto: or https:/],
    ["", /mailto: or https:/],
    ["mailto: a@example.com", /spaces/],
    ["mailto:<a@example.com>", /angle brackets/],
  ])("refuses %j", (subject, reason) => expect(vapidSubjectProblem(subject)).toMatch(reason));
});
