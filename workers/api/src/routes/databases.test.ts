import { expect, test } from "vitest";
import { accountsWorld, operatorOf, signUp } from "../../../../tests/harness/members.ts";
import { untilPurged } from "../../../../tests/harness/moves.ts";
import { DAY } from "../../../../tests/harness/world.ts";

async function setUp() {
  const world = await accountsWorld({}, { databases: 4 });
  const operator = await operatorOf(world);
  const app = await world.tenant();
  await world.tenant({ database: 2 });
  const move = (database: number, teamId = app.teamId) =>
    operator.call("POST", `/v1/operator/teams/${teamId}/move`, { database });
  const team = async () => (await operator.ok("GET", `/v1/operator/teams?search=${app.teamId}`)).data[0];
  const databases = async () => (await operator.ok("GET", "/v1/operator/databases")).data;
  return { world, operator, app, move, team, databases };
}

test("the operator moves a team and sees how far that has come", async () => {
  const { world, move, team, databases } = await setUp();
  const started = { database: 1, moving: true, move: { from: 1, to: 4, step: "copying", rows: 0, error: null } };
  expect([await move(4), await move(4)]).toMatchObject([
    { status: 202, body: started },
    { status: 202, body: started },
  ]);
  await world.drain();
  expect(await team()).toMatchObject({ database: 4, move: { step: "purging", purgeAt: expect.any(String) } });
  expect(await team()).not.toHaveProperty("moving");
  await untilPurged(world);
  expect(await team()).not.toHaveProperty("move");
  expect((await databases()).slice(2)).toMatchObject([
    { id: 3, teams: 0, dedicated: false, spare: true },
    { id: 4, teams: 1, dedicated: true, spare: false },
  ]);
});

test("only a spare database takes a team, and only one that is not moving", async () => {
  const { operator, move, team } = await setUp();
  for (const database of [1, 2, 5]) expect((await move(database)).body.error).toContain(`${database} is not spare`);
  expect((await move(4, "team_unknown")).status).toBe(404);
  expect(await team()).not.toHaveProperty("move");
  await move(4);
  expect(await move(3)).toMatchObject({ status: 409, body: { error: expect.stringContaining("moving already") } });
  expect((await move(4, operator.teamId)).status).toBe(409);
});

test("a team that has never had an app moves too", async () => {
  const { world, move } = await setUp();
  const owner = await signUp(world, "owner");
  await move(4, owner.teamId);
  await world.drain();
  await owner.ok("POST", "/v1/apps", { name: "Shop", siteUrl: "https://shop.example.com/" });
  expect(await world.sqlIn(4, "SELECT name FROM apps")).toEqual([{ name: "Shop" }]);
});

test("each database shows its size, growth and cron, and one that is down takes no team", async () => {
  const { world, move, databases } = await setUp();
  await world.cron();
  await world.drain();
  const [{ bytes, ...first }] = await databases();
  expect(first).toMatchObject({ reachable: true, bytesPerDay: null, cronAt: new Date(world.now).toISOString() });

  const earlier = new Date(world.now - 3 * DAY).toISOString().slice(0, 10);
  await world.sql("INSERT INTO databaseSizes (database, day, bytes) VALUES (1, ?, ?)", earlier, bytes - 6000);
  world.limits.intercept = (call, perform) => (call.binding === "DB_4" ? Promise.reject(new Error("Down")) : perform());
  const listed = await databases();
  expect(listed[0].bytesPerDay).toBeGreaterThanOrEqual(2000);
  expect(listed[0].bytesPerDay).toBeLessThanOrEqual(3000);
  expect(listed[3]).toMatchObject({ reachable: false, spare: true });
  expect(listed[3].bytes).toBeGreaterThan(0);
  expect(await move(4)).toMatchObject({ status: 409, body: { error: expect.stringContaining("does not answer") } });
});
