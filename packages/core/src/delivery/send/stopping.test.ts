import { expect, test } from "vitest";
import { createWorld } from "../../../../../tests/harness/world.ts";

const DEVICES = 120;
/** A second's worth at this test's pace, and those that are on the six connections. */
const MOST_AFTER_STOP = 10 + 2 * 6;

test.each([
  ["cancel", "canceled", ({ app, id }) => app.ok("POST", `/notifications/${id}/cancel`)],
  ["suspend", "team_suspended", ({ world, app }) => world.changeTeam(app.teamId, { suspended: true })],
  ["erase", "device_inactive", ({ app }) => app.ok("DELETE", "/users/u1")],
  ["unsubscribe", "device_inactive", ({ app }) => app.ok("POST", "/subscriptions/remove", { to: { userIds: ["u1"] } })],
])("a batch that is being sent stops within a second of: %s", async (_, code, stop) => {
  const world = await createWorld();
  const app = await world.tenant();
  await app.subscribeMany(DEVICES, () => ({ userId: "u1" }));
  const id = await app.notify();
  let stopped: Promise<unknown>;
  world.push.reply = async () => {
    stopped ??= world.limits.invoke("stop", () => stop({ world, app, id }));
    await stopped;
    world.advance(100);
    return 201;
  };
  await world.settle();

  const { sent, skipped } = await app.counts(id);
  expect([sent, sent + skipped]).toEqual([world.push.requests.length, DEVICES]);
  expect(sent).toBeLessThanOrEqual(MOST_AFTER_STOP);
  expect(new Set((await app.deliveries(id, "&outcome=skipped")).map((delivery) => delivery.code))).toEqual(
    new Set([code]),
  );
});
