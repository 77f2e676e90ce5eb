import { expect, test } from "vitest";
import { breakingChanges } from "../../../../tests/harness/breaking-changes.ts";
import RELEASED from "../../../../tests/released/openapi-0.1.0.json";
import { OPENAPI } from "./document.ts";

/** Only a request that the release did not take can bring these about. */
const AFTER_NEW_INPUT = [
  // A reminder or schedule that is paused or has ended.
  /^\w*(Reminder|Schedule)\w* 20\d(\.data\.\*)?\.nextAt can now be null$/,
];

test("every released operation, input and response field remains", () => {
  const changes = breakingChanges(RELEASED, JSON.parse(JSON.stringify(OPENAPI)));
  expect(changes.filter((change) => !AFTER_NEW_INPUT.some((allowed) => allowed.test(change)))).toEqual([]);
});

/** The released document with one value replaced, or with `undefined` removed. */
function changed(pointer: string, value: unknown) {
  const document = structuredClone(RELEASED);
  const keys = pointer.split(" ");
  const root = keys[0].startsWith("/") ? document.paths : document.components.schemas;
  keys.slice(0, -1).reduce((inner, key) => inner[key], root)[keys.at(-1)] = value;
  return JSON.parse(JSON.stringify(document));
}

test.each([
  ["/api/v1/notify post", undefined, "notify is gone"],
  ["/api/v1/notify post responses 202", undefined, "notify no longer responds with 202"],
  ["/api/v1/notify post security", [{ apiKey: ["full"] }], "notify needs other credentials"],
  ["/api/v1/notify post parameters", [], "notify header.Idempotency-Key is no longer accepted"],
  ["/api/v1/notify post parameters 0 required", true, "notify header.Idempotency-Key is now required"],
  ["/api/v1/stats/daily get parameters 0 schema default", 7, "getDailyStats query.days has another default"],
  ["Notify properties to properties topics", undefined, "notify body.to.topics is no longer accepted"],
  ["Notify required", ["title", "body", "url"], "notify body.url is now required"],
  ["Notify properties ttl maximum", 60, "notify body.ttl has a stricter maximum"],
  ["Notify properties resources items maxLength", 9, "notify body.resources.* has a stricter maxLength"],
  ["Notify properties urgency enum", ["low", "normal", "high"], "notify body.urgency has lost the value very-low"],
  ["Notify properties data", { type: "object" }, "notify body.data no longer accepts any JSON"],
  [
    "AppChange properties privateWording anyOf 1",
    { type: "string" },
    "changeApp body.privateWording no longer accepts null",
  ],
  ["Accepted properties queued", undefined, "notify 202.queued is no longer returned"],
  ["Accepted required", ["id", "status"], "notify 202.queued can now be missing"],
  ["Accepted properties queued type", ["integer", "null"], "notify 202.queued can now be null"],
  ["ErrorAnswer properties upgrade_url", undefined, "notify 403.upgrade_url is no longer returned"],
])("a change to %s is found", (pointer, value, change) => {
  expect(breakingChanges(RELEASED, changed(pointer, value))).toContain(change);
});

test.each([
  ["Notify properties sound", { type: "string" }],
  ["Notify properties ttl type", ["number", "null"]],
  ["Notify required", []],
  ["Accepted properties sound", { type: "string" }],
  ["Accepted properties status enum 5", "paused"],
])("an addition to %s breaks nothing", (pointer, value) => {
  expect(breakingChanges(RELEASED, changed(pointer, value))).toEqual([]);
});
