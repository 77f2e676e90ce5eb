import { expect, test } from "vitest";
import { keyFileText } from "./key-file.ts";

const textOf = (content: string) => keyFileText(Buffer.from(content));
const PEM = "-----BEGIN EC PRIVATE KEY-----\nAAAA\n-----END EC PRIVATE KEY-----";

test.each([
  ["DB_PASSWORD=x\r\nVAPID_PUBLIC_KEY=B-a\r\nVAPID_PRIVATE_KEY=-d_ # old\r\nJWT_PRIVATE_KEY=y", "-d_", "B-a"],
  ["=====\n\nPublic Key:\nB-a\n\nPrivate Key:\n-d_\n\n=====\n", "-d_", "B-a"],
  [`VAPID_PUBLIC_KEY=\nexport WEB_PUSH_PRIVATE_KEY="${PEM}"`, `"${PEM}"`, undefined],
])("of a file that labels its keys, only the pair is taken (%#)", (content, privateKey, publicKey) =>
  expect(JSON.parse(textOf(content))).toEqual({ privateKey, publicKey }),
);

test.each([PEM, "-d_\n", '{\n"publicKey": "B-a",\n"privateKey": "-d_"\n}'])(
  "a key is passed as it is (%#)",
  (content) => expect(textOf(content)).toBe(content),
);

test("a file of several keys is not taken for one", () =>
  expect(() => textOf('{"privateKey":"a"}\n{"privateKey":"b"}')).toThrow("several keys"));
