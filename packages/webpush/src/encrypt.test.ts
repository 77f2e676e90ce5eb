import { Buffer } from "node:buffer";
import { describe, expect, test } from "vitest";
import { encodeRecord } from "./content-encoding.ts";
import { encryptWith } from "./encrypt.ts";
import { ECDH_P256, importRecipient } from "./subscription-keys.ts";

const bytes = (text) => new Uint8Array(Buffer.from(text, "base64url"));
const text = (value) => Buffer.from(value).toString("base64url");

describe("the RFCs' examples", () => {
  test("RFC 8291 appendix A is reproduced byte for byte", async () => {
    const asPublic = bytes("BP4z9KsN6nGRTbVYI_c7VJSPQTBtkgcy27mlmlMoZIIgDll6e3vCYLocInmYWAmS6TlzAC8wEqKK6PBru3jl7A8");
    const jwk = {
      kty: "EC",
      crv: "P-256",
      x: text(asPublic.subarray(1, 33)),
      y: text(asPublic.subarray(33)),
      d: "yfWPiYE-n46HLnH0KqZOF1fJJU3MYrct3AELtAQ-oRw",
    };
    const sender = {
      publicKey: await crypto.subtle.importKey("raw", asPublic, ECDH_P256, true, []),
      privateKey: await crypto.subtle.importKey("jwk", jwk, ECDH_P256, false, ["deriveKey", "deriveBits"]),
    };
    const recipient = await importRecipient({
      p256dh: "BCVxsr7N_eNgVRqvHtD0zTZsEc6-VV-JvLexhqUzORcxaOzi6-AYWXvTBHm4bjyPjs7Vd8pZGH6SRpkNtoIAiw4",
      auth: "BTBZMqHH6r4Tts7J_aSIgg",
    });
    const plaintext = new TextEncoder().encode("When I grow up, I want to be a watermelon");

    expect(text(await encryptWith(plaintext, recipient, sender, bytes("DGv6ra1nlYgDCS1FRnbzlw")))).toBe(
      "DGv6ra1nlYgDCS1FRnbzlwAAEABBBP4z9KsN6nGRTbVYI_c7VJSPQTBtkgcy27mlmlMoZIIgDll6e3vCYLocInmYWAmS6TlzAC8wEqKK6PBru3jl7A_yl95bQpu6cVPTpK4Mqgkf1CXztLVBSt2Ks3oZwbuwXPXLWyouBWLVWGNWQexSgSxsj_Qulcy4a-fN",
    );
  });

  test("RFC 8188 section 3.1 is reproduced byte for byte", async () => {
    const plaintext = new TextEncoder().encode("I am the walrus");
    const body = await encodeRecord(
      plaintext,
      bytes("yqdlZ-tYemfogSmv7Ws5PQ"),
      bytes("I1BsxtFttlv3u_Oo94xnmw"),
      bytes(""),
    );

    expect(text(body)).toBe("I1BsxtFttlv3u_Oo94xnmwAAEAAA-NAVub2qFgBEuQKRapoZu-IxkIva3MEB1PD-ly8Thjg");
  });
});
