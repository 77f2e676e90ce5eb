import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { HEADER, RUNS, sample, survey } from "../../../tests/support/import-files.ts";

test("a damaged file gives rows or a message of ours, never a crash", () => {
  const files = fc.constantFrom(...["onesignal.csv", "pushpad.json", "django.csv", "web-push.jsonl"].map(sample));
  const noise = fc.string({ unit: fc.constantFrom(...'",\n\r{}[]:\\0é'), maxLength: 4 });
  return fc.assert(
    fc.asyncProperty(files, fc.nat(), fc.nat(40), noise, async (text, place, length, inserted) => {
      const at = place % text.length;
      const result = await survey(text.slice(0, at) + inserted + text.slice(at + length)).catch((error) => error);
      if (result instanceof Error) expect(`${result.name} ${result.message}`).toMatch(/^Error (The|This|No|Two) /);
      else expect(result.rows).toBeGreaterThan(0);
    }),
    { ...RUNS, numRuns: 300 },
  );
});

test.each([
  ["", "is empty"],
  [`${HEADER}\n`, "has no rows"],
  ["id,identifier,session_count,invalid_identifier\n1,a,2,f", /no web_p256 and web_auth.*extra_fields/],
  ["url,key,secret\na,b,c", /found: url, key, secret.*endpoint=COLUMN/],
  ["endpoint,key,secret\na,b,c", "p256dh=COLUMN"],
  [`// Exported today\n${sample("web-push.jsonl")}`, "JSON from line 2"],
  ["INSERT INTO `subs` (`id`, `endpoint`, `auth`) VALUES\n(1, 'a', 'b');", "SQL dump"],
  ['{"subscriptions":[{"endpoint":"a"}],"active":false}', "line 1 has active beside its list"],
  ['[\n{"userId":"u1","devices":[{"endpoint":"a"}]}]', "line 2 has userId beside its list"],
  [`${HEADER},Auth\na,b,c,d`, "Two columns are named auth"],
  [`${HEADER}\na,b,c\na,"b,c\na,b,c`, "line 3 has a quote"],
  [`${HEADER}\n"${"a\n".repeat(700_000)}`, "line 2 is over"],
  [`{"a":1}\n${"a".repeat(1_300_000)}`, "line 2 is over"],
  [`[{"a":${"[".repeat(1_300_000)}`, "line 1 is over"],
  ['[\n{"endpoint":"a"},\n{"endpoint" "b"}]', "mistake at line 3"],
  ['[\n{"endpoint":"a"},\n{"endpoint"', "cut off at line 3"],
  [Buffer.from(`\uFEFF${HEADER}`, "utf16le"), "not UTF-8"],
  [gzipSync(sample("onesignal.csv")).subarray(0, 400), "cut off"],
  [`${HEADER}\na,b,c`, 'mapped to "customer"', { map: { userId: "customer" } }],
])("a file that cannot be read says why (%#)", (content, cause, options = {}) =>
  expect(survey(content, options)).rejects.toThrow(cause),
);
