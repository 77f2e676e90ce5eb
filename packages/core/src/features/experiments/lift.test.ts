import { expect, test } from "vitest";
import { VARIANTS } from "../../../../../tests/harness/experiments.ts";
import { createWorld, DAY, HOUR } from "../../../../../tests/harness/world.ts";

async function setUp(fields) {
  const world = await createWorld();
  const app = await world.tenant();
  const devices = await app.subscribeMany(160, (index) => ({ userId: `u${index % 80}` }));
  const track = (userIds, event) =>
    app.ok("POST", "/events/batch", { events: userIds.map((userId) => ({ userId, ...event })) });
  const everyone = Array.from({ length: 80 }, (_, index) => `u${index}`);
  await track(everyone, { name: "purchase", value: 1, currency: "USD" });
  world.advance(HOUR);
  const id = await app.send({ holdout: 0.5, ...fields });
  const sent = everyone.filter((_, index) => devices[index].requests.length > 0);
  return { world, app, id, track, devices, sent, held: everyone.filter((userId) => !sent.includes(userId)) };
}

test("the holdout gets no push and no entry on any device, is not charged, and is told apart in the trace", async () => {
  const { world, app, id, devices, sent, held } = await setUp({ inbox: true, variants: VARIANTS });
  expect(Math.min(sent.length, held.length)).toBeGreaterThan(15);
  expect(devices.filter(({ requests }) => requests.length > 0)).toHaveLength(2 * sent.length);
  const { counts, inbox, variants } = await app.notification(id);
  expect(counts).toMatchObject({ targeted: 160, sent: 2 * sent.length, skipped: 2 * held.length });
  expect(inbox.stored).toBe(sent.length);
  expect(variants[0].counts.targeted + variants[1].counts.targeted).toBe(counts.sent);
  expect(await world.sql("SELECT sends FROM usage")).toEqual([{ sends: counts.sent }]);
  const [item] = (await app.ok("GET", `/trace?userId=${held[0]}`)).data;
  expect(item).toMatchObject({ outcome: "skipped", code: "holdout", inbox: false });
  expect(item.deliveries[0].variant).toBeUndefined();

  world.advance(1);
  const again = await app.send({ holdout: 0.5 });
  const heldAgain = new Set((await app.deliveries(again, "&outcome=skipped")).map(({ userId }) => userId));
  expect(heldAgain).not.toEqual(new Set(held));
});

test("lift counts each person once who reached the goal within the window, clicked or not", async () => {
  const { world, app, id, track, sent, held } = await setUp({ goal: "purchase" });
  const none = (await app.notification(id)).lift;
  expect(none).toMatchObject({ difference: 0, significant: false, sent: { converted: 0 }, holdout: { converted: 0 } });

  await app.subscribe({ userId: "late" });
  await track([...sent.slice(1), sent[1], held[0], "late"], { name: "purchase" });
  await track(held, { name: "browse", value: 5, currency: "USD" });
  world.advance(DAY + 1);
  await track(held, { name: "purchase" });
  const { lift } = await app.notification(id);
  expect(lift).toMatchObject({
    sent: { people: sent.length, converted: sent.length - 1 },
    holdout: { people: held.length, converted: 1 },
    difference: expect.closeTo(1 - 1 / sent.length - 1 / held.length),
    significant: true,
    sampled: false,
  });
  expect(lift.interval.low).toBeGreaterThan(0.5);
});

test("with no goal, lift counts events that have a value", async () => {
  const { app, id, track, sent, held } = await setUp({});
  await track([sent[0], sent[1], held[0]], { name: "order", value: 5, currency: "EUR" });
  await track(held, { name: "browse" });
  expect((await app.notification(id)).lift).toMatchObject({ sent: { converted: 2 }, holdout: { converted: 1 } });
});

test("there is no lift until both groups have people", async () => {
  const { app, id, sent } = await setUp({ holdout: 1 });
  expect(sent).toEqual([]);
  expect((await app.notification(id)).lift).toBeNull();
});

test("of a send with many batches, lift and the reasons for skipping come from a sample of all its parts", async () => {
  const { world, app, id, track, sent, held } = await setUp({ goal: "purchase" });
  await track(sent, { name: "purchase" });
  // Each of its 160 deliveries becomes a batch.
  await world.sql(`INSERT INTO batches (notificationId, appId, firstSubscriptionId, lastSubscriptionId, span, queue, createdAt, deliveries)
    SELECT notificationId, appId, value ->> 0, value ->> 0, span, queue, createdAt,
      json_object('version', 1, 'rows', json_array(json(value)))
    FROM batches, json_each(deliveries, '$.rows') ORDER BY value ->> 1`);
  await world.sql("DELETE FROM batches WHERE json_array_length(deliveries, '$.rows') > 1");

  // Every second batch is one device of each user.
  expect((await app.notification(id)).lift).toMatchObject({
    sent: { people: sent.length, rate: 1 },
    holdout: { people: held.length, rate: 0 },
    sampled: true,
  });
  expect(await app.ok("GET", `/notifications/${id}/skipped`)).toMatchObject({
    data: [{ code: "holdout", count: 2 * held.length }],
    sampled: true,
  });
});
