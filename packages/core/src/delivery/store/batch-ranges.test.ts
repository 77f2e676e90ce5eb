import { expect, test } from "vitest";
import { copyRows } from "../../../../../tests/harness/crowd.ts";
import { findStored } from "../../../../../tests/harness/database.ts";
import { HELLO } from "../../../../../tests/harness/tenant.ts";
import { createWorld } from "../../../../../tests/harness/world.ts";
import { SCATTERED_SEARCHED } from "../log/find-batches.ts";
import { ALONE, SCATTERED, spanOf } from "./batch-ranges.ts";

const send = { kind: "send", message: { personal: true }, source: { kind: "audience" } };
const broadcast = { ...send, message: {} };

test.each([
  ["one device", broadcast, false, [null], ALONE],
  ["one user's devices", send, false, ["ana", "ana"], ALONE],
  ["one user's reminder", { kind: "reminder", message: null, source: {} }, false, ["ana", "ana"], ALONE],
  ["two users", send, false, ["ana", "ben"], SCATTERED],
  ["two devices with no user", send, false, [null, null], SCATTERED],
  ["a broadcast that reaches one user", broadcast, false, ["ana", "ana"], SCATTERED],
  ["many reminders", { kind: "reminder", message: null, source: {} }, true, ["ana", "ben"], SCATTERED],
  ["a large broadcast", broadcast, true, ["ana", "ben"], 256],
  ["a schedule's run", { ...send, kind: "schedule" }, false, ["ana", "ana"], 256],
  ["a send in local time", { ...send, source: { kind: "audience", localTime: "9" } }, false, ["ana", "ana"], 256],
])("the span of a batch for %s", (_, notification, large, userIds, span) => {
  const deliveries = userIds.map((userId, index) => ({ userId, subscriptionId: 1 + index * 100 }));
  expect(spanOf({ notification, large, deliveries })).toBe(span);
});

async function twoDevices() {
  const world = await createWorld();
  const app = await world.tenant();
  const [first, second] = [await app.subscribe({ userId: "ana" }), await app.subscribe({ userId: "ana" })];
  return { world, app, first, second };
}

test("a user's second device finds what went to both, also after they have changed hands", async () => {
  const { world, app, first, second } = await twoDevices();
  const id = await app.send({ to: { userIds: ["ana"] } });
  await app.ok("POST", "/notify/batch", { endpoints: [first.endpoint, second.endpoint], payload: HELLO });
  await world.drain();
  await app.ok("POST", "/subscriptions", { ...first.subscription, userId: "ben" });
  await app.ok("POST", "/subscriptions", { ...second.subscription, userId: null });

  const { data } = await app.ok("GET", `/subscriptions/${second.id}/deliveries`);
  expect(data).toMatchObject([{ subscriptionId: second.id }, { subscriptionId: second.id, notificationId: id }]);
  await app.ok("POST", `/subscriptions/${second.id}/erase`);
  expect(await findStored(second.endpoint)).toEqual([]);
});

test("behind thousands of others' batches, a user's are found by paging, and all are erased", async () => {
  const { world, app } = await twoDevices();
  for (const userId of ["ben", "cai"]) await app.subscribe({ userId });
  await app.send({ to: { userIds: ["ben", "cai"] } });
  const ids = [];
  for (const userIds of [["ana"], ["ana", "cai"], ["ana"]]) {
    ids.unshift(await app.send({ to: { userIds } }));
    await copyRows(world, "batches", SCATTERED_SEARCHED + 600, { id: "NULL" });
  }
  ids.unshift(await app.send({ to: { userIds: ["ana", "ben"] } }));

  const found = [];
  for (let cursor = ""; cursor !== null; ) {
    const page = await app.ok("GET", `/users/ana/deliveries?limit=3${cursor && `&cursor=${cursor}`}`);
    found.push(...page.data.map(({ notificationId }) => notificationId));
    cursor = page.nextCursor;
  }
  expect(found).toEqual(ids.flatMap((id) => [id, id]));

  await app.ok("DELETE", "/users/ana");
  expect(await world.sql(`SELECT id FROM batches WHERE instr(deliveries, '"ana"')`)).toEqual([]);
});
