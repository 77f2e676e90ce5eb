import { expect, test } from "vitest";
import { HELLO } from "../../../../../tests/harness/tenant.ts";
import { createWorld, DAY, MINUTE } from "../../../../../tests/harness/world.ts";

const list = (count: number, make) => Array.from({ length: count }, (_, index) => make(index));
const locales = Object.fromEntries(
  ["de", "fr", "ja", "es", "it"].map((tag) => [tag, { title: "T", body: "x".repeat(3000) }]),
);

async function pausedUser(devices: number) {
  const world = await createWorld();
  const app = await world.tenant();
  await app.subscribeMany(devices, () => ({ userId: "ana" }));
  await app.ok("PUT", "/users/ana", { preferences: { pausedUntil: "2030-01-01T00:00:00Z" } });
  return { world, app };
}

test("one user's many devices and large reminders take many pages, and their skipped pushes store no text", async () => {
  const { world, app } = await pausedUser(200);
  const other = await app.subscribe({ userId: "bo" });
  const rule = { time: "12:05", timezone: "UTC" };
  const reminders = list(20, (index) => ({ ...rule, label: `${index}`, payload: { ...HELLO, locales } }));
  await app.ok("POST", "/users/import", { users: [{ id: "ana", reminders }] });
  await app.ok("PUT", "/users/bo/reminders/water", { ...rule, payload: HELLO });
  await world.run(10 * MINUTE, { tick: MINUTE });

  expect(other.received()).toHaveLength(1);
  const [run] = await world.sql("SELECT planned, skipped, revision FROM notifications WHERE planned > 0");
  expect(run).toMatchObject({ planned: 4001, skipped: 4000 });
  expect(run.revision).toBeGreaterThanOrEqual(20);
  const [{ bytes }] = await world.sql("SELECT sum(length(messages) + length(deliveries)) AS bytes FROM batches");
  expect(bytes).toBeLessThan(1e6);
  expect((await app.ok("GET", "/users/ana/deliveries?limit=1")).data).toMatchObject([{ title: "Hello" }]);
});

test("a bulk is planned 5,000 pushes at a time, and a cancel does not wait for the later pages' time", async () => {
  const { world, app } = await pausedUser(200);
  const sendAt = new Date(world.now + DAY).toISOString();
  const { id } = await app.ok("POST", "/notify/bulk", {
    messages: list(30, () => ({ ...HELLO, to: { userIds: ["ana"] }, sendAt })),
  });
  await app.ok("POST", `/notifications/${id}/cancel`);
  const [before] = await world.sql("SELECT revision FROM notifications");
  await world.drain();
  expect(await app.counts(id)).toMatchObject({ targeted: 6000, pending: 0 });
  expect(await world.sql("SELECT revision FROM notifications")).toEqual([{ revision: before.revision + 2 }]);
});

test("a reminder that is skipped before it is planned keeps only its title in the log", async () => {
  const world = await createWorld();
  const app = await world.tenant();
  await app.subscribe({ userId: "ana" });
  await app.ok("PUT", "/users/ana/reminders/water", { time: "12:05", timezone: "UTC", payload: { ...HELLO, locales } });
  await app.ok("POST", "/users/ana/reminders/water/skip");
  await world.run(10 * MINUTE, { tick: 5 * MINUTE });
  expect(await world.sql("SELECT messages ->> '$[0].content' AS content FROM batches")).toEqual([
    { content: JSON.stringify({ title: "Hello", body: "" }) },
  ]);
});
