import { expect, test } from "vitest";
import { read, URL_A } from "../../../tests/support/import-files.ts";
import { parseColumnMap } from "./columns.ts";
import { WRITERS } from "./own-format.ts";

const quoted = (cell: string) => `"${cell.replaceAll('"', '""')}"`;

async function readRow(cells: Record<string, string>, map = "") {
  const all = { identifier: URL_A, web_p256: "key", web_auth: "auth", ...cells };
  const csv = `${Object.keys(all)}\n${Object.values(all).map(quoted)}\n`;
  const [entry] = await read(csv, { map: parseColumnMap([map]) });
  return entry;
}

test("OneSignal's country, last activity and tag values are kept, and numeric strings become numbers", async () => {
  const texts = { plan: "pro", zip: "01234", order: "12345678901234567890", version: "1.2.3", beta: "true" };
  const tags = JSON.stringify({ ...texts, level: "12", spent: "-12.50", seen: "1709631000", removed: "" });
  const { row, warnings } = await readRow({ tags, country: "jp", last_active: "2024-03-05 09:30:00" });
  expect(row).toMatchObject({ country: "JP", lastSeenAt: "2024-03-05T09:30:00.000Z" });
  expect(row.attributes).toEqual({ ...texts, level: 12, spent: -12.5, seen: 1709631000 });
  expect(row.tags).toContain("plan:pro");
  expect(warnings).toEqual([]);
});

test.each([
  ["Ana", "Ana"],
  [" 42 ", 42],
  ["TRUE", true],
  ["007", "007"],
  ["5 March 2024", "2024-03-05T00:00:00.000Z"],
  ["2024-03-05 09:30:00", "2024-03-05T09:30:00.000Z"],
  ["NULL", undefined],
  ["12,5", "12,5", "write a number as in 1234.5"],
  ["1.23E+15", "1.23E+15", "write a number as in 1234.5"],
  ["$1234.5", "$1234.5", "write a number as in 1234.5"],
  ["１２", "１２", "write a number as in 1234.5"],
  ["01/02/2024", "01/02/2024", "write a date with its year first"],
  ["x".repeat(257), undefined, "some attributes left out"],
])("a mapped column's %.20s becomes %s", async (cell, value, warning = undefined) => {
  const { row, warnings, layout } = await readRow({ "First Value": cell }, "device.first=first_value");
  expect(row.attributes?.first).toBe(value);
  expect(warnings).toEqual(warning ? [expect.stringContaining(warning)] : []);
  expect(layout.unusedColumns).toEqual([]);
});

test("a column that becomes an attribute is still read as its field, and a country's name is reported", async () => {
  const { row, warnings } = await readRow({ language: "de", country: "Germany" }, "device.lang=language");
  expect(row).toMatchObject({ locale: "de", attributes: { lang: "de" }, country: undefined });
  expect(warnings).toEqual([expect.stringContaining("country left out")]);
});

test.each(["csv", "jsonl"])("Shirase's own %s keeps each attribute's type", async (format) => {
  const attributes = { text: "12", number: 12, formula: "=1+1", tags: false };
  const device = { endpoint: URL_A, attributes, country: "NA", lastSeenAt: "2024-03-05T09:30:00.000Z" };
  const { head, write } = WRITERS[format];
  const entries = await read(head + write("user", [{ userId: "ana", attributes }]) + write("subscription", [device]));
  expect(entries).toMatchObject([{ row: { attributes } }, { row: device }]);
});
