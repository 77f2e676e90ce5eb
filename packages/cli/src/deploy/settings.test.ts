import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { addStripeSecrets, applyEdits, readEdits, SECRET_NAMES, SETTING_NAMES } from "./settings.ts";

test("--var takes every setting that the Workers read, but the secrets, and the manual names them all", () => {
  const sources = ["platform", "control"].map((folder) => readFileSync(`packages/core/src/${folder}/settings.ts`));
  const read = sources.join("").match(/(?<=^ {4})[A-Z_]+(?=: )/gm);
  expect([...SETTING_NAMES, "MASTER_KEY", "PREVIOUS_MASTER_KEY", ...SECRET_NAMES].sort()).toEqual(read.sort());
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

test("Stripe's two secrets come and go together, in both Workers", () => {
  const fresh = () => [undefined, undefined].map((worker) => applyEdits(worker, worker, readEdits({})));
  expect(() => addStripeSecrets(fresh(), { SHIRASE_STRIPE_SECRET_KEY: "sk" })).toThrow("SHIRASE_STRIPE_WEBHOOK_SECRET");
  const workers = fresh();
  addStripeSecrets(workers, { SHIRASE_STRIPE_SECRET_KEY: "sk", SHIRASE_STRIPE_WEBHOOK_SECRET: "whsec" });
  const both = { STRIPE_SECRET_KEY: "sk", STRIPE_WEBHOOK_SECRET: "whsec" };
  expect(workers.map(({ secrets }) => secrets)).toEqual([both, both]);
  const live = { vars: {}, secrets: Object.keys(both) };
  expect(applyEdits(live, live, readEdits({ unset: ["stripe_secret_key"] })).remove).toEqual(Object.keys(both));
});
