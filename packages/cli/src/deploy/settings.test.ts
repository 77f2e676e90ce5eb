import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { applyEdits, readEdits, SETTING_NAMES } from "./settings.ts";

test("--var takes every setting that the Workers read, but the secrets, and the manual names them all", () => {
  const sources = ["platform", "control"].map((folder) => readFileSync(`packages/core/src/${folder}/settings.ts`));
  const read = sources.join("").match(/(?<=^ {4})[A-Z_]+(?=: )/gm);
  expect([...SETTING_NAMES, "MASTER_KEY", "PREVIOUS_MASTER_KEY", "GITHUB_CLIENT_SECRET"].sort()).toEqual(read.sort());
  const manual = readFileSync("docs/operating.md", "utf8");
  expect(read.filter((name) => !manual.includes(`\`${name}\``))).toEqual([]);
});

test("a value keeps its own equals signs", () => {
  expect(readEdits({ var: [" checkout_url = https://pay.example.com/?team={teamId}"] }).set).toEqual({
    CHECKOUT_URL: "https://pay.example.com/?team={teamId}",
  });
});

test.each([
  [{ var: ["RETENTON_DAYS=7"] }, "There is no setting RETENTON_DAYS"],
  [{ var: ["RETENTION_DAYS"] }, "Write --var RETENTION_DAYS=VALUE"],
  [{ var: ["RETENTION_DAYS=7"], unset: ["RETENTION_DAYS"] }, "both --var and --unset"],
  [{ var: ["GITHUB_CLIENT_SECRET=hush"] }, "Give it in SHIRASE_GITHUB_CLIENT_SECRET"],
])("%j is refused", (flags, cause) => {
  expect(() => readEdits(flags)).toThrow(cause);
});

test("turning GitHub off takes its secret away too, since one without the other is a bad setting", () => {
  const api = { vars: { GITHUB_CLIENT_ID: "1", STALL_AFTER: 60 }, secrets: ["GITHUB_CLIENT_SECRET", "EMAIL_FROM"] };
  expect(applyEdits(api, undefined, readEdits({ unset: ["GITHUB_CLIENT_ID"] }))).toEqual({
    vars: { STALL_AFTER: 60 },
    secrets: {},
    kept: ["EMAIL_FROM"],
    remove: ["GITHUB_CLIENT_SECRET"],
  });
});
