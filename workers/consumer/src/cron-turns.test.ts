import { expect, test } from "vitest";
import { sentAt } from "../../../tests/harness/calendar.ts";
import { copyRow } from "../../../tests/harness/database.ts";
import { HELLO } from "../../../tests/harness/tenant.ts";
import { createWorld, DAY, MINUTE, SECOND } from "../../../tests/harness/world.ts";

// The greedy team's work is always the older, so that serving by age would leave the other team last.

async function twoTeams() {
  const world = await createWorld();
  const [greedy, other] = [await world.tenant(), await world.tenant()];
  const count = async (from: string) => (await world.sql(`SELECT count(*) AS count FROM ${from}`))[0].count;
  /** Runs the cron queue alone, for the rest of the minute. */
  async function furtherRounds() {
    const next = world.queues.waiting.find(({ queue }) => queue === "cron");
    if (!next) return;
    world.now = Math.max(world.now, next.at);
    await world.queues.deliver(next);
    await furtherRounds();
  }
  /** Cron, and then one more round of each duty that had too much. */
  async function twoRounds() {
    await world.cron();
    for (const next of world.queues.waiting.filter(({ queue }) => queue === "cron")) await world.queues.deliver(next);
  }
  return { world, greedy, other, count, twoRounds, furtherRounds };
}

test("a team's 20,000 scheduled sends are all enqueued within the minute, and another's among the first", async () => {
  const { world, greedy, other, furtherRounds, twoRounds } = await twoTeams();
  const sendAt = world.now + 2 * DAY;
  await greedy.notify({ sendAt: new Date(sendAt - SECOND).toISOString() });
  await copyRow(world, "notifications", 19_999, { id: "'ntf_' || i" });
  const id = await other.notify({ sendAt: new Date(sendAt).toISOString() });
  world.now = sendAt - 2 * MINUTE;
  await twoRounds();
  expect(world.queues.waiting.find(({ body }) => body.id === id)?.at).toBe(sendAt);

  await furtherRounds();
  const woken = world.queues.waiting.map(({ body }) => body.id);
  expect([woken.length, new Set(woken).size]).toEqual([20_001, 20_001]);
});

test("work that only waits in a long queue is woken again for two rounds a minute", async () => {
  const { world, greedy, furtherRounds } = await twoTeams();
  await greedy.notify({ sendAt: new Date(world.now + MINUTE).toISOString() });
  await copyRow(world, "notifications", 3000, { id: "'ntf_' || i", sweeps: 1, sweepAt: "sweepAt - 1" });
  world.queues.waiting = [];
  world.advance(10 * MINUTE);
  await world.cron();
  await furtherRounds();
  expect(world.queues.waiting).toHaveLength(2000);
});

test.each([
  ["that were deleted", "1"],
  ["that it keeps", "NULL"],
])("reminders at many times in 120 apps %s do not delay another team's", async (_, deletedAt) => {
  const { world, greedy, other, twoRounds } = await twoTeams();
  await greedy.ok("PUT", "/users/ana/reminders/lunch", { time: "12:29", payload: HELLO });
  await copyRow(world, "apps", 120, { id: "'app_' || i", deletedAt }, `id = '${greedy.id}'`);
  await copyRow(world, "reminders", 4000, {
    id: "100 + i",
    appId: "'app_' || (1 + i % 120)",
    label: "i",
    groupKey: "NULL",
    nextAt: "nextAt - i / 120 * 60000",
  });
  const device = await other.subscribe({ userId: "ana" });
  await other.ok("PUT", "/users/ana/reminders/lunch", { time: "12:30", payload: HELLO });
  world.advance(28 * MINUTE);
  await twoRounds();

  const [run] = (await other.ok("GET", "/notifications")).data;
  world.queues.waiting = world.queues.waiting.filter(({ body }) => body.id === run?.id);
  await world.settle();
  expect(sentAt(device)).toEqual(["10T12:30:00"]);
});

test("2,000 schedules that are due together all get their run in that minute, and another team's comes first", async () => {
  const { world, greedy, other, count, furtherRounds, twoRounds } = await twoTeams();
  await greedy.ok("PUT", "/schedules/news", { time: "12:29", timezone: "UTC", payload: HELLO });
  await copyRow(world, "schedules", 1999, { id: "100 + i", label: "i" });
  await other.ok("PUT", "/schedules/news", { time: "12:30", timezone: "UTC", payload: HELLO });
  world.advance(28 * MINUTE);
  await twoRounds();
  expect((await other.ok("GET", "/notifications")).data).toHaveLength(1);

  await furtherRounds();
  expect(await count("notifications")).toBe(2001);
  expect(world.limits.most("queries", "queue cron")).toBeLessThan(20);
});

test("a schedule that is changed while its round is written costs the others nothing", async () => {
  const { world, greedy, other, count } = await twoTeams();
  for (const app of [greedy, other])
    await app.ok("PUT", "/schedules/news", { time: "12:30", timezone: "UTC", payload: HELLO });
  world.advance(28 * MINUTE);
  world.limits.intercept = async ({ queries = [] }, perform) => {
    if (queries.some((query) => query.startsWith('update "schedules"')))
      await world.sql("UPDATE schedules SET revision = revision + 1 WHERE appId = ?", greedy.id);
    return perform();
  };
  await world.cron();
  expect([await count("notifications"), await count(`notifications WHERE appId = '${other.id}'`)]).toEqual([1, 1]);
});

test("a team's 120 deleted apps do not keep another's waiting, and are all gone within the minute", async () => {
  const { world, greedy, other, count, furtherRounds, twoRounds } = await twoTeams();
  await copyRow(world, "apps", 120, { id: "'app_' || i", deletedAt: "i" }, `id = '${greedy.id}'`);
  await other.subscribe({ userId: "ana" });
  await other.ok("DELETE", `/apps/${other.id}`);
  await twoRounds();
  expect(await count(`apps WHERE id = '${other.id}'`)).toBe(0);

  await furtherRounds();
  expect(await count("apps")).toBe(1);
});

test("a team's many warnings do not keep another's waiting", async () => {
  const { world, greedy, other, count, furtherRounds, twoRounds } = await twoTeams();
  for (const app of [greedy, other]) {
    await app.subscribe();
    await app.use({ sends: 3_999_999 });
    await app.send();
    world.advance(SECOND);
  }
  await copyRow(world, "limitWarnings", 50, { allowance: "i" }, `teamId = '${greedy.teamId}'`);
  const untold = "limitWarnings WHERE dueAt IS NOT NULL";
  expect(await count(untold)).toBe(52);
  await twoRounds();
  expect(await count(`${untold} AND teamId = '${other.teamId}'`)).toBe(0);

  await furtherRounds();
  expect(await count(untold)).toBe(0);
});

test("a team's old logs do not keep another's from being pruned, and all go within the minute", async () => {
  const { world, greedy, other, count, twoRounds, furtherRounds } = await twoTeams();
  for (const app of [greedy, other]) await app.send({ eventKey: "once", to: { userIds: ["ana"] }, inbox: true });
  const theirs = `appId = '${greedy.id}'`;
  await copyRow(world, "notifications", 11_000, { id: "'ntf_' || i", finishedAt: "finishedAt - i" }, theirs);
  world.advance(401 * DAY);
  await twoRounds();
  expect(await count(`notifications WHERE NOT ${theirs}`)).toBe(0);
  expect(await count(`notifications WHERE ${theirs}`)).toBeGreaterThan(0);

  await furtherRounds();
  expect(await count("notifications")).toBe(0);
});

test("a team's old event keys and many inboxes do not keep another's from being pruned", async () => {
  const { world, greedy, other, count, twoRounds, furtherRounds } = await twoTeams();
  for (const app of [greedy, other]) await app.send({ eventKey: "once", to: { userIds: ["ana"] }, inbox: true });
  await copyRow(world, "eventKeys", 27_000, { recipient: "i", createdAt: "createdAt - i" }, `appId = '${greedy.id}'`);
  await copyRow(world, "apps", 20, { id: "'app_' || i", inboxPruneAt: "i" }, `id = '${greedy.id}'`);
  const theirs = () =>
    Promise.all(["eventKeys", "inboxEntries"].map((table) => count(`${table} WHERE appId = '${other.id}'`)));
  expect(await theirs()).toEqual([1, 1]);
  world.advance(401 * DAY);
  await twoRounds();
  expect(await theirs()).toEqual([0, 0]);

  await furtherRounds();
  expect([await count("eventKeys"), await count("inboxEntries")]).toEqual([0, 0]);
});

test("a duty's further rounds end when the next minute's cron takes over", async () => {
  const { world, greedy, count } = await twoTeams();
  await copyRow(world, "apps", 30, { id: "'app_' || i", deletedAt: "i" }, `id = '${greedy.id}'`);
  await world.cron();
  const left = await count("apps");
  expect(world.queues.waiting).toHaveLength(1);
  world.advance(MINUTE);
  await world.drain();
  expect([await count("apps"), world.queues.waiting]).toEqual([left, []]);
});
