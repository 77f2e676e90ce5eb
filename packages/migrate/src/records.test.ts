import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { outcomes, RUNS, read, URL_A } from "../../../tests/support/import-files.ts";

const word = fc.string({ unit: fc.constantFrom(...'ab01 ,;|\t"\n\\{é京😀'), maxLength: 8 }).map((text) => `0${text}x`);
const people = fc.array(fc.record({ userId: word, active: fc.boolean() }), { minLength: 1, maxLength: 6 });
const expectedOf = (list) =>
  list.map(({ userId, active }, index) => ({
    endpoint: URL_A + index,
    p256dh: "-P",
    auth: "A",
    format: "flat",
    status: active ? "active" : "inactive",
    userId,
  }));
const transport = fc.record({
  bom: fc.constantFrom("", "\uFEFF"),
  gzip: fc.boolean(),
  chunkSize: fc.integer({ min: 1, max: 300 }),
});
const readSent = (text, { bom, gzip, chunkSize }) => read(gzip ? gzipSync(bom + text) : bom + text, {}, chunkSize);

test("a CSV file gives the same rows and their true lines, however it was saved", () => {
  const style = fc.record({
    delimiter: fc.constantFrom(",", ";", "\t", "|"),
    newline: fc.constantFrom("\n", "\r\n", "\r"),
    title: fc.constantFrom([], ["Subscribers; March, 2024", ""], ['"Endpoint list'], ["[Export]"]),
    header: fc.constantFrom(
      ["endpoint", "p256dh", "auth", "active", "user_id"],
      [" ENDPOINT ", "P256dh", "Auth ", " Active", "User ID"],
    ),
    words: fc.constantFrom(["f", "t"], ["FALSE", "TRUE"], ["0", "1"], ["no", "Yes"]),
    quoteAll: fc.boolean(),
    gaps: fc.boolean(),
    lastNewline: fc.boolean(),
  });
  return fc.assert(
    fc.asyncProperty(people, style, transport, async (list, { delimiter, newline, ...how }, sent) => {
      const quote = (cell) => (how.quoteAll || /[,;|\t"\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
      const rows = list.map(({ userId, active }, index) => [URL_A + index, "-P", "A", how.words[+active], userId]);
      const lines = [how.header, ...rows].map((cells) => cells.map(quote).join(delimiter));
      const spaced = lines.flatMap((line) => (how.gaps ? [line, "", delimiter.repeat(4)] : line));
      const text = [...how.title, ...spaced].join(newline) + (how.lastNewline ? newline : "");

      const entries = await readSent(text, sent);
      expect(outcomes(entries)).toEqual(expectedOf(list));
      const physical = text.split(newline.at(-1));
      for (const { at, row } of entries) expect(physical[at.line - 1]).toContain(row.endpoint);
    }),
    RUNS,
  );
});

test("JSON gives the same rows as a list, in an envelope, in pages or as lines", () => {
  const shapes = fc.constantFrom(
    (rows) => JSON.stringify(rows),
    (rows) => JSON.stringify(rows, null, 2),
    (rows) => JSON.stringify({ total: rows.length, subscriptions: rows, page: { next: [] } }),
    (rows) => JSON.stringify({ status: "ok", data: rows }, null, "\t"),
    (rows) => JSON.stringify({ push_subscriptions: rows }, null, 2),
    (rows) => JSON.stringify([{ results: rows, success: true, meta: { duration: 1 } }], null, 2),
    (rows) => JSON.stringify([{ type: "header" }, { type: "database" }, { type: "table", data: rows }]),
    (rows) => JSON.stringify(rows.map((row) => ({ ...row, data: [{ seen: 1 }] }))),
    (rows) => rows.map((row) => JSON.stringify({ items: [], ...row })).join("\n"),
    (rows) => `[\n${rows.map((row) => JSON.stringify(row)).join(",\n")}\n]`,
    (rows) => rows.map((row) => JSON.stringify([row])).join("\n"),
    (rows) => rows.map((row) => JSON.stringify(row, null, 2)).join("\n"),
    (rows) => rows.map((row) => JSON.stringify(row)).join("\n"),
    (rows) => rows.map((row) => `\r\n${JSON.stringify(row)}\r\n`).join(""),
  );
  return fc.assert(
    fc.asyncProperty(people, shapes, transport, async (list, write, sent) => {
      const rows = list.map((person, index) => ({
        endpoint: URL_A + index,
        keys: { p256dh: "-P", auth: "A" },
        ...person,
      }));
      const text = write(rows);
      const entries = await readSent(text, sent);
      expect(outcomes(entries)).toEqual(expectedOf(list));
      for (const { at, row } of entries)
        expect(
          text
            .split("\n")
            .slice(at.line - 1, at.line + 1)
            .join(),
        ).toContain(row.endpoint);
    }),
    RUNS,
  );
});

test.each(["csv", "jsonl", "json"])("a long %s file gives every row, wherever its chunks end", async (format) => {
  const list = Array.from({ length: 3000 }, (_, index) => ({ userId: `0"京\r\n${index}`, active: true }));
  const rows = expectedOf(list);
  const lines = {
    csv: [
      "endpoint,p256dh,auth,userId",
      ...rows.map((row) => `${row.endpoint},-P,A,"${row.userId.replace('"', '""')}"`),
    ],
    jsonl: rows.map((row) => JSON.stringify(row)),
    json: [JSON.stringify(rows)],
  }[format];
  const entries = await read(lines.join("\r\n"), {}, 7);
  expect(outcomes(entries)).toEqual(rows);
  expect(entries.at(-1).at).toEqual(
    { csv: { line: 6000 }, jsonl: { line: 3000 }, json: { line: 1, item: 3000 } }[format],
  );
});

test("one bad line of JSON Lines costs only itself", async () => {
  const line = (userId) => `{"endpoint":"${URL_A}","p256dh":"P","auth":"A","userId":${userId}}`;
  expect(outcomes(await read([line("oops"), line(7), line("12345678901234567890")].join("\n")))).toMatchObject([
    "rejected: The row is not a whole JSON object",
    { userId: "7" },
    expect.stringContaining("too large a number"),
  ]);
});
