import { expect, test } from "vitest";
import { accountsWorld, signUp, WITH_EMAIL } from "../../../../tests/harness/members.ts";
import { HELLO } from "../../../../tests/harness/tenant.ts";
import { createWorld, HOUR, MINUTE, type World } from "../../../../tests/harness/world.ts";

const health = async (world: World) => (await world.request("GET", "/healthz")).body;

/** Sets the capacity so that the database takes this share of it, and lets cron notice. */
async function fillTo(world: World, share: number, binding = "DB") {
  const { meta } = await world.env[binding].prepare("SELECT 1").run();
  world.env = { ...world.env, DATABASE_MEGABYTES: `${meta.size_after / share / 1e6}` };
  await world.cron();
  await world.drain();
}

test("a nearly full database says so, refuses new data, finishes what it accepted, and recovers", async () => {
  const world = await accountsWorld(WITH_EMAIL);
  const operator = await signUp(world, "operator");
  await world.sql("UPDATE members SET operator = 1");
  const app = await world.tenant();
  const device = await app.subscribe();
  await app.notify({ sendAt: new Date(world.now + 5 * MINUTE).toISOString() });
  const warnings = () => world.emails.filter(({ subject }) => subject.includes("nearly full"));
  await fillTo(world, 0.88);
  expect((await health(world)).fullDatabases).toEqual([]);

  await fillTo(world, 0.92);
  expect((await health(world)).fullDatabases).toEqual([1]);
  expect(await app.api("POST", "/notify", HELLO)).toMatchObject({ status: 507, body: { code: "STORAGE_FULL" } });
  const choose = ({ subscription }) => app.api("POST", "/subscriptions", { ...subscription, topics: ["news"] });
  expect([(await choose(world.push.device())).status, (await choose(device)).status]).toEqual([507, 200]);
  expect((await operator.call("POST", "/v1/apps", { name: "Shop", siteUrl: "https://a.example" })).status).toBe(507);
  await expect(signUp(world, "newcomer")).rejects.toThrow("nearly full");
  await world.run(3 * HOUR, { tick: 30 * MINUTE });
  expect(device.received()).toHaveLength(1);

  await fillTo(world, 0.88);
  await fillTo(world, 0.92);
  expect(warnings()).toMatchObject([{ to: [operator.email] }]);
  await fillTo(world, 0.8);
  await app.send();
  expect((await health(world)).fullDatabases).toEqual([]);
});

test("a further database that is nearly full stops only its own teams, and is given no new one", async () => {
  const world = await accountsWorld({}, { databases: 2 });
  const [first, , second] = [await world.tenant(), await world.tenant(), await world.tenant({ database: 2 })];
  await world.sqlIn(2, "INSERT INTO appZones VALUES (?, ?)", second.id, "x".repeat(1_000_000));
  await fillTo(world, 0.95, "DB_2");

  expect((await health(world)).fullDatabases).toEqual([2]);
  expect((await second.api("POST", "/notify", HELLO)).status).toBe(507);
  await first.send();
  const { teamId } = await signUp(world, "newcomer");
  expect(await world.sql("SELECT database FROM teams WHERE id = ?", teamId)).toEqual([{ database: 1 }]);
});

test.each(["D1_ERROR: Exceeded maximum DB size", "D1_ERROR: database or disk is full: SQLITE_FULL"])(
  "%s is a 507",
  async (message) => {
    const world = await createWorld();
    const app = await world.tenant();
    await app.stats();
    world.expectsErrors = true;
    world.limits.intercept = (call, perform) =>
      call.queries?.some((query) => /^\s*insert/i.test(query)) ? Promise.reject(new Error(message)) : perform();
    expect((await app.api("POST", "/notify", HELLO)).body.code).toBe("STORAGE_FULL");
  },
);
