import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseColumnMap } from "./columns.ts";
import { WRITERS } from "./own-format.ts";
import { readEntries } from "./rows.ts";
import { surveyFile } from "./survey.ts";

const RUNS = { seed: 8030, numRuns: 150 };
const URL_A = "https://fcm.googleapis.com/fcm/send/a";

function fileOf(content: string | Uint8Array, chunkSize = 65_536) {
  const bytes = Buffer.from(content);
  function* chunks() {
    for (let at = 0; at < bytes.length; at += chunkSize) yield bytes.subarray(at, at + chunkSize);
  }
  return { size: bytes.length, stream: () => ReadableStream.from(chunks()) };
}

async function read(content, options = {}, chunkSize = undefined) {
  const entries = [];
  for await (const entry of readEntries(fileOf(content, chunkSize), options)) entries.push(entry);
  return entries;
}

const survey = (content, options = {}) => surveyFile(fileOf(content), options, () => {});
const outcomes = (entries) => entries.map(({ row, kind, reason }) => row ?? `${kind}: ${reason}`);
const sample = (name: string) => readFileSync(new URL(`../samples/${name}`, import.meta.url), "utf8");
const keys = { p256dh: expect.stringMatching(/^B[\w-]{86}$/), auth: expect.stringMatching(/^[\w-]{22}$/) };
const chrome = { endpoint: expect.stringMatching(/^https:\/\/fcm.googleapis.com\/fcm\/send\/sample-/), ...keys };
const firefox = { endpoint: expect.stringMatching(/^https:\/\/updates.+\/wpush\/v2\/sample-/), ...keys };
const createdAt = "2024-03-05T09:30:00.000Z";

describe("each source is told by its columns", () => {
  test.each([
    [
      "onesignal.csv",
      "OneSignal",
      [
        {
          ...chrome,
          format: "onesignal",
          status: "active",
          userId: "007",
          tags: ["plan:pro", "city:京都"],
          locale: "ja",
          timezone: "Asia/Tokyo",
          createdAt,
        },
        { ...firefox, status: "active", userId: undefined, timezone: undefined },
        { status: "inactive", userId: "0042" },
        { status: "inactive" },
        "skipped: not a browser: mobile, e-mail or SMS",
        "rejected: p256dh: is missing, and no push can be encrypted without it",
      ],
    ],
    [
      "pushpad.json",
      "Pushpad",
      [{ ...chrome, userId: "007", tags: ["news", "sport"], createdAt }, expect.stringMatching(/^rejected: p256dh/)],
    ],
    [
      "django.csv",
      "django-push-notifications",
      [{ ...chrome, status: "active", userId: "7", createdAt }, { ...firefox, status: "inactive" }, chrome],
    ],
    ["laravel.csv", "Laravel webpush", [{ ...chrome, userId: "7", format: "flat", createdAt }, firefox]],
    ["web-push.jsonl", "Web Push", [{ ...chrome, userId: "007", format: "flat" }, firefox]],
  ])("%s", async (name, source, expected) => {
    expect(outcomes(await read(sample(name)))).toMatchObject(expected);
    expect((await survey(sample(name))).source).toBe(source);
  });

  const row = { endpoint: URL_A, p256dh: "P", auth: "A", userId: "7" };
  const toJson = { endpoint: URL_A, keys: { p256dh: "P", auth: "A" } };
  test.each([
    [
      "Django's dumpdata",
      JSON.stringify([{ pk: 1, fields: { registration_id: URL_A, p256dh: "P", auth: "A", user: 7 } }]),
    ],
    ["a nested subscription", JSON.stringify({ user: { id: 7 }, subscription: toJson }, null, 2)],
    ["a column of JSON", `user_id,subscription\n7,"${JSON.stringify(toJson).replaceAll('"', '""')}"`],
    ["dotted columns", `sep=;\nendpoint;keys.p256dh;keys.auth;User ID\n${URL_A};P;A;7`],
    ["mapped columns", `Push URL,k,auth,user,顧客\n${URL_A},P,A,other,7`, "endpoint=push url,P256DH=k, user_id=顧客"],
  ])("%s", async (_, content, map = "") =>
    expect(outcomes(await read(content, { map: parseColumnMap([map]) }))).toMatchObject([row]),
  );
});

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
    (rows) => JSON.stringify({ data: rows }, null, "\t"),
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

const HEADER = "endpoint,p256dh,auth";

test.each([
  ["", "is empty"],
  [`${HEADER}\n`, "has no rows"],
  ["id,identifier,session_count,invalid_identifier\n1,a,2,f", /no web_p256 and web_auth.*extra_fields/],
  ["url,key,secret\na,b,c", /found: url, key, secret.*endpoint=COLUMN/],
  ["endpoint,key,secret\na,b,c", "p256dh=COLUMN"],
  [`// Exported today\n${sample("web-push.jsonl")}`, "JSON from line 2"],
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

test.each([
  ["active", "maybe", 'active: "maybe" must be true or false'],
  ["userId", "1.23457E+17", "a spreadsheet rounded it"],
  ["userId", "a,b", "has 5 cells, and the header has 4"],
  ["x,active", "cut", "has 4 cells, and the header has 5"],
])("a row is rejected rather than guessed at: %s of %s", async (column, cell, cause) => {
  const entries = await read(`${HEADER},${column}\n${URL_A},P,A,${cell}`);
  expect(entries).toMatchObject([{ kind: "rejected", at: { line: 2 }, reason: expect.stringContaining(cause) }]);
});

test("one bad line of JSON Lines costs only itself", async () => {
  const line = (userId) => `{"endpoint":"${URL_A}","p256dh":"P","auth":"A","userId":${userId}}`;
  expect(outcomes(await read([line("oops"), line(7), line("12345678901234567890")].join("\n")))).toMatchObject([
    "rejected: The row is not a whole JSON object",
    { userId: "7" },
    expect.stringContaining("too large a number"),
  ]);
});

test.each([
  ["tags", "a, b", { tags: ["a", "b"] }],
  ["tags", '{a,"b c"}', { tags: ["a", "b c"] }],
  ["tags", "['a', 'b']", { tags: ["a", "b"] }],
  ["tags", '{"a"=>"1"}', { tags: ["a:1"] }],
  ["language", "pt_br", { locale: "pt-BR" }],
  ["created_at", "1709631000", { createdAt }],
  ["created_at", "2024/03/05 9:30", { createdAt }],
  ["deleted_at", "2024-03-05", { status: "inactive" }],
  ["userId", "7.0", { userId: "7" }, "7.0 read as 7"],
  ["tags", "{a: ", { tags: undefined }, "tags left out"],
  ["language", "English (US)", { locale: undefined }, "language left out"],
  ["timezone", "32400", { timezone: undefined }, "zone left out"],
  ["created_at", "03/05/2024", { createdAt: undefined }, "year first"],
])("a detail never costs the subscriber: %s of %s", async (column, cell, row, warning = undefined) => {
  const entries = await read(`${HEADER},${column}\n${URL_A},P,A,"${cell.replaceAll('"', '""')}"`);
  expect(entries).toMatchObject([{ row, warnings: warning ? [expect.stringContaining(warning)] : [] }]);
});

test("an unsubscribed row overrules an active one even if it cannot be imported itself", async () => {
  const rows = [`${URL_A}1,,,f`, `${URL_A}1,P,A,t`, `${URL_A}2,P,#NAME?,f`, `${URL_A}2,P,A,t`];
  expect([...(await survey([`${HEADER},active`, ...rows].join("\n"))).overruled]).toEqual([0, 1, 0, 1]);
});

test("of the rows for one device the last counts, unless one is unsubscribed", () =>
  fc.assert(
    fc.asyncProperty(fc.array(fc.tuple(fc.nat(4), fc.boolean()), { minLength: 1 }), async (rows) => {
      const text = [`${HEADER},active`, ...rows.map(([device, active]) => `${URL_A}${device},P,A,${active}`)].join(
        "\n",
      );
      const counting = (device) => {
        const left = rows.findLastIndex(([each, active]) => each === device && !active);
        return left >= 0 ? left : rows.findLastIndex(([each]) => each === device);
      };
      expect([...(await survey(text)).overruled]).toEqual(rows.map(([device], at) => Number(counting(device) !== at)));
    }),
    RUNS,
  ));
