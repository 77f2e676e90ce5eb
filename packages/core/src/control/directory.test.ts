import { expect, test } from "vitest";
import { accountsWorld, operatorOf, signUp } from "../../../../tests/harness/members.ts";
import { HELLO } from "../../../../tests/harness/tenant.ts";
import { createWorld, HOUR, MINUTE, type World } from "../../../../tests/harness/world.ts";

/** Notes which databases are called, and fails the calls to those that are down. */
function watch(world: World, down: string[] = []) {
  const called = new Set<string>();
  world.expectsErrors ||= down.length > 0;
  world.limits.intercept = (call, perform) => {
    if (call.binding) called.add(call.binding);
    return down.includes(call.binding) ? Promise.reject(new Error("D1 is down")) : perform();
  };
  return called;
}

/** A subscription, a send and its click. */
async function useOnce(world: World, app) {
  const device = world.push.device();
  await app.ok("POST", "/subscriptions", device.subscription, { key: app.keys.subscribe });
  const id = await app.send({ endpoint: device.endpoint });
  await app.ok("POST", "/receipts", { receipt: device.received()[0].shirase.receipt, event: "clicked" });
  await world.drain();
  expect(await app.counts(id)).toMatchObject({ sent: 1, clicked: 1 });
}

async function remind(world: World, app) {
  const device = await app.subscribe({ userId: "u1" });
  const time = new Date(world.now + HOUR).toISOString().slice(11, 16);
  await app.ok("PUT", "/users/u1/reminders/water", { time, payload: HELLO });
  return device;
}

test("with a warm directory, a subscription, a send and a receipt touch only their team's database", async () => {
  const world = await createWorld({ databases: 3 });
  const app = await world.tenant({ database: 2 });
  const cold = watch(world);
  await useOnce(world, app);
  expect(cold).toEqual(new Set(["CONTROL_DB", "DB_2"]));
  const warm = watch(world);
  await useOnce(world, app);
  expect(warm).toEqual(new Set(["DB_2"]));
  expect(new Set(world.queues.sent.map(({ body }) => `${body.team} ${body.database}`))).toEqual(new Set(["1 2"]));
});

test.each([
  ["the first database", ["CONTROL_DB", "DB"]],
  ["another database", ["DB_3"]],
])("with %s down, a team elsewhere sends, counts clicks and is reminded", async (_, down) => {
  const world = await createWorld({ databases: 3 });
  const [app] = [await world.tenant({ database: 2 }), await world.tenant({ database: 3 })];
  await useOnce(world, app);
  const device = await remind(world, app);
  watch(world, down);
  await useOnce(world, app);
  await world.run(HOUR + MINUTE, { tick: 2 * MINUTE });
  expect(device.titles()).toEqual([HELLO.title]);
  expect(world.logs.filter(({ event }) => event === "cron.failed")).not.toEqual([]);
});

test("teams in two databases have the same ids, and each receipt counts for its own", async () => {
  const world = await createWorld({ databases: 2 });
  const apps = [await world.tenant(), await world.tenant({ database: 2 })];
  const devices = [await apps[0].subscribe(), await apps[1].subscribe()];
  const ids = [await apps[0].send(), await apps[1].send()];
  expect(devices[0].id).toBe(devices[1].id);
  await apps[1].ok("POST", "/receipts", { receipt: devices[1].received()[0].shirase.receipt, event: "clicked" });
  await world.drain();
  expect([(await apps[0].counts(ids[0])).clicked, (await apps[1].counts(ids[1])).clicked]).toEqual([0, 1]);
  expect((await apps[0].api("GET", `/notifications/${ids[1]}`)).status).toBe(404);
});

test("a revoked key stops at once though it is cached, and leaves the directory with its app", async () => {
  const world = await createWorld({ databases: 2 });
  const app = await world.tenant({ database: 2 });
  const { id, key } = await app.ok("POST", "/keys", { name: "Other", scope: "notify" });
  await app.ok("GET", "/stats", undefined, { key });
  await app.ok("DELETE", `/keys/${id}`);
  expect((await app.api("GET", "/stats", undefined, { key })).status).toBe(401);
  await app.ok("DELETE", `/apps/${app.id}`);
  expect(await world.sql("SELECT * FROM directory")).toEqual([]);
});

test("a change of plan that misses the team's database gets there with the next cron run", async () => {
  const world = await accountsWorld({}, { databases: 2 });
  const [operator, owner] = [await operatorOf(world), await signUp(world, "owner")];
  const app = await world.tenant({ teamId: owner.teamId });
  expect((await owner.ok("GET", "/v1/apps")).data).toMatchObject([{ id: app.id }]);

  watch(world, ["DB_2"]);
  expect(await operator.code("PATCH", `/v1/operator/teams/${owner.teamId}`, { plan: "pro" })).toBe("INTERNAL_ERROR");
  const listed = (await operator.ok("GET", "/v1/operator/teams")).data;
  expect(listed.filter(({ unreachable }) => unreachable).map(({ id }) => id)).toEqual([owner.teamId]);
  watch(world);
  const plan = async () => (await owner.ok("GET", `/v1/apps/${app.id}/stats`)).usage.plan;
  expect(await plan()).toBe("free");
  await world.cron();
  expect(await plan()).toBe("pro");
});

test("a fenced team reads, has its writes refused with Retry-After, and loses no waiting work", async () => {
  const world = await createWorld({ databases: 2 });
  const [app, neighbour] = [await world.tenant(), await world.tenant()];
  const device = await app.subscribe();
  await app.notify();
  await world.sql("UPDATE teamStates SET fenced = true WHERE id = ?", app.teamId);

  await world.run(5 * MINUTE);
  const refused = await app.api("POST", "/notify", HELLO);
  expect([refused.status, refused.body.code, refused.headers.get("Retry-After")]).toEqual([429, "RATE_LIMITED", "2"]);
  expect([(await app.stats()).activeSubscribers, device.titles()]).toEqual([1, []]);
  await useOnce(world, neighbour);

  await world.sql("UPDATE teamStates SET fenced = false");
  await world.settle();
  expect(device.titles()).toEqual([HELLO.title]);
});
