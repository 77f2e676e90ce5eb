import { writeLog } from "@shirase/core/platform/log";
import { expect, onTestFinished, test, vi } from "vitest";
import { oneDevice } from "../../../tests/harness/one-device.ts";
import { HELLO } from "../../../tests/harness/tenant.ts";

const SECRET = { ...HELLO, title: "Confidential" };

function failQueries(world, pattern: RegExp, times: number) {
  let left = times;
  world.expectsErrors = true;
  world.limits.intercept = async ({ queries }, perform) => {
    if (queries?.some((query) => pattern.test(query)) && left-- > 0) throw new Error("D1 DB is overloaded");
    return perform();
  };
}

test("a log entry is one line of JSON", () => {
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  writeLog("warn", "push.failed", { reason: "two\nlines" });
  expect(warn.mock.calls).toEqual([['{"level":"warn","event":"push.failed","reason":"two\\nlines"}']]);
});

test("a request's id is in its answer and in the log, beside its notification's id or the cause of its failure", async () => {
  const { world, app } = await oneDevice();
  failQueries(world, /^insert into "notifications"/, 1);
  const [failed, accepted] = [await app.api("POST", "/notify", SECRET), await app.api("POST", "/notify", SECRET)];

  expect(world.logs).toMatchObject([
    { event: "request.failed", requestId: failed.body.requestId, error: expect.stringContaining("overloaded") },
    {
      event: "notification.accepted",
      requestId: accepted.headers.get("X-Request-Id"),
      notificationId: accepted.body.id,
    },
  ]);
  expect(JSON.stringify([failed.body, world.logs])).not.toContain(SECRET.title);
});

test.each([
  ["planning", /^insert into "batches"/],
  ["sending", /vapidTokens/],
  ["recording", /^update "batches" set .*"deliveries"/],
])("whatever is logged while %s fails leads to the notification, and has none of its text", async (_, pattern) => {
  const { world, app, device } = await oneDevice();
  device.answerAlways(500);
  failQueries(world, pattern, 8);
  const id = await app.notify(SECRET);
  await world.settle();

  expect(world.logs.map(({ event }) => event)).toContain("consume.failed");
  const naming = world.logs.filter(({ notificationId }) => notificationId === id);
  const itsBatches = naming.flatMap(({ batchId }) => batchId ?? []);
  expect(world.logs.filter((line) => !naming.includes(line) && !itsBatches.includes(line.batchId))).toEqual([]);
  expect(JSON.stringify(world.logs)).not.toMatch(/Confidential|device-1/);
});
