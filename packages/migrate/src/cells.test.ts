import { expect, test } from "vitest";
import { HEADER, read, URL_A } from "../../../tests/support/import-files.ts";

const createdAt = "2024-03-05T09:30:00.000Z";

test.each([
  ["active", "maybe", 'active: "maybe" must be true or false'],
  ["userId", "1.23457E+17", "a spreadsheet rounded it"],
  ["userId", "a,b", "has 5 cells, and the header has 4"],
  ["x,active", "cut", "has 4 cells, and the header has 5"],
])("a row is rejected rather than guessed at: %s of %s", async (column, cell, cause) => {
  const entries = await read(`${HEADER},${column}\n${URL_A},P,A,${cell}`);
  expect(entries).toMatchObject([{ kind: "rejected", at: { line: 2 }, reason: expect.stringContaining(cause) }]);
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
