import { expect, test } from "vitest";
import { HOUR } from "../../platform/time.ts";
import * as exported from "./policies.ts";

const policies = { ...exported };

const ACCEPTED = 100 * HOUR;
const candidate = (facts: object) => ({
  notification: { occurrence: null, createdAt: ACCEPTED },
  target: { startAt: ACCEPTED },
  message: {},
  entryOverLimit: false,
  sendsLeft: 1,
  ...facts,
});

test.each([
  ["skippedBySource", {}, undefined],
  ["skippedBySource", { target: { skip: "skipped_by_request" } }, "skipped_by_request"],
  ["localTimePassed", { target: { startAt: ACCEPTED - HOUR } }, undefined],
  ["localTimePassed", { target: { startAt: ACCEPTED - HOUR - 1 } }, "expired"],
  [
    "localTimePassed",
    { target: { startAt: 0 }, notification: { occurrence: "a day", createdAt: ACCEPTED } },
    undefined,
  ],
  ["monthlyLimit", {}, undefined],
  ["monthlyLimit", { sendsLeft: 0 }, "monthly_limit"],
  ["monthlyLimit", { entryOverLimit: true }, undefined],
  ["monthlyLimit", { entryOverLimit: true, message: { private: true } }, "monthly_limit"],
])("%s with %j gives %s", (name, facts, code) => {
  expect(policies[name](candidate(facts))?.code).toBe(code);
});
