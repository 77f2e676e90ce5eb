import fc from "fast-check";
import { expect, test } from "vitest";
import { outcomes, RUNS, read } from "../../../tests/support/import-files.ts";
import { WRITERS } from "./own-format.ts";

test("exported text comes back unchanged, and no cell of the CSV begins a formula", () => {
  const text = fc.string({ unit: fc.constantFrom(..."=+-@'\"\t\r\n ,;＝a1京"), minLength: 1, maxLength: 6 });
  const rows = fc.array(
    fc.record({
      endpoint: text,
      auth: text,
      deviceId: text,
      userId: fc.oneof(text, fc.constantFrom(null, "null", "007", "1E+5")),
      tags: fc.array(text, { maxLength: 3 }),
    }),
    { minLength: 1, maxLength: 4 },
  );
  return fc.assert(
    fc.asyncProperty(rows, async (list) => {
      for (const { head, write } of Object.values(WRITERS))
        expect(outcomes(await read(head + write("subscription", list)))).toMatchObject(list);
      for (const [cell] of WRITERS.csv.write("subscription", list).matchAll(/"(?:[^"]|"")*"/g))
        expect(cell).not.toMatch(/^"(\s*[=+\-@＝]|[\t\r])/);
    }),
    RUNS,
  );
});
