import { expect, test } from "vitest";
import { reportCsv } from "./report-csv.ts";

test("a report's keys stay text in a spreadsheet, its numbers stay numbers, and each currency has a column", () => {
  const row = (key: string | null, value: object) => ({ key, sent: 10, clicked: 2, conversions: { count: 1, value } });
  const data = [row('=HYPERLINK("x")', { USD: 12.5 }), row("a,\nb", { EUR: -3 }), row(null, {})];
  expect(reportCsv({ by: "label", data }).split("\r\n")).toEqual([
    '\uFEFF"label","sent","clicked","conversions","EUR","USD"',
    `"'=HYPERLINK(""x"")","10","2","1","0","12.5"`,
    '"a,\nb","10","2","1","-3","0"',
    '"(others)","10","2","1","0","0"',
    "",
  ]);
});
