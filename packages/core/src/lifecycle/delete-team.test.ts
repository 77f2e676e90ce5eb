import { expect, test } from "vitest";
import { dump } from "../../../../tests/harness/database.ts";
import { furnishedTenant } from "../../../../tests/harness/furnished.ts";
import {
  accountsWorld,
  findStoredOrCached,
  join,
  operatorOf,
  signUp,
  WITH_EMAIL,
} from "../../../../tests/harness/members.ts";
import { moveTeam, untilPurged } from "../../../../tests/harness/moves.ts";
import { HELLO } from "../../../../tests/harness/tenant.ts";
import { MINUTE } from "../../../../tests/harness/world.ts";

/** A team in the second database, with one of everything, beside a team in the first. */
async function furnish(databases = 2) {
  const world = await accountsWorld(WITH_EMAIL, { databases });
  const neighbour = await world.tenant();
  const owner = await signUp(world, "ann");
  await world.changeTeam(owner.teamId, { plan: "pro" });
  await owner.ok("PATCH", owner.team, { name: "classified team" });
  await owner.ok("POST", `${owner.team}/invitations`, { email: "classified@example.com", role: "viewer" });
  const app = await furnishedTenant(world, "classified", owner.teamId);
  const second = await world.tenant({ teamId: owner.teamId });
  const device = await second.subscribe();
  await second.notify({ sendAt: new Date(world.now + 30_000).toISOString() });
  await world.sqlIn(2, "INSERT INTO limitWarnings VALUES (?, 'apps', '', 1, 80, 1, 0, NULL)", owner.teamId);
  const traces = () => findStoredOrCached(world, "classified", owner.teamId, app.id, second.id);
  const purge = () => world.run(4 * MINUTE, { tick: MINUTE });
  return { world, neighbour, owner, app, device, traces, purge };
}

test("a deleted team, even a suspended one, is out of reach at once, and then nothing of it is stored", async () => {
  const { world, neighbour, owner, app, device, traces, purge } = await furnish();
  const viewer = await join(world, owner, "bob", "viewer");
  const operator = await operatorOf(world);
  expect(await traces()).toEqual(
    expect.arrayContaining(["directory", "usage", "limitWarnings"].map((table) => `${table}.teamId: ${owner.teamId}`)),
  );
  await world.changeTeam(owner.teamId, { suspended: true });

  await owner.ok("DELETE", owner.team);
  expect((await app.api("POST", "/notify", HELLO)).status).toBe(401);
  expect(await owner.code("DELETE", owner.team)).toBe("NOT_FOUND");
  expect((await viewer.ok("GET", "/v1/account")).teams).toEqual([]);
  expect(JSON.stringify(await operator.ok("GET", "/v1/operator/teams"))).not.toContain(owner.teamId);
  expect(await operator.code("PATCH", `/v1/operator/teams/${owner.teamId}`, { suspended: false })).toBe("NOT_FOUND");

  await purge();
  expect(device.received()).toEqual([]);
  expect(await traces()).toEqual([]);
  await neighbour.ok("GET", "/app");
  await owner.ok("POST", "/v1/teams", { name: "A new start" });
});

test("a team whose database is down is deleted, and cron finishes the job when it is back", async () => {
  const { world, owner, app, traces, purge } = await furnish();
  world.limits.intercept = (call, perform) =>
    call.binding === "DB_2" ? Promise.reject(new Error("D1 is down")) : perform();
  await owner.ok("DELETE", owner.team);
  expect(await owner.code("GET", owner.team)).toBe("NOT_FOUND");
  await world.cron();

  world.limits.intercept = (_call, perform) => perform();
  await world.cron();
  expect((await app.api("GET", "/app")).status).toBe(401);
  await purge();
  expect(await traces()).toEqual([]);
});

test("a deletion whose every cron run is cut short at another call still ends, and sends nothing", async () => {
  const { world, owner, device, traces, purge } = await furnish();
  world.expectsErrors = true;
  await owner.ok("DELETE", owner.team);
  await world.run(MINUTE);
  for (let allowed = 0; allowed < 8; allowed++) {
    let calls: number | undefined;
    world.limits.intercept = (call, perform) => {
      if (call.invocation.name !== "cron") return perform();
      if (call.queries?.[0].includes('"teams"."deletedAt" is not null')) calls = 0;
      return calls !== undefined && calls++ > allowed ? Promise.reject(new Error("Cut short")) : perform();
    };
    await world.run(MINUTE, { tick: MINUTE });
  }
  expect(world.logs.filter(({ event }) => event === "team.deletion_postponed").length).toBeGreaterThanOrEqual(3);
  world.limits.intercept = (_call, perform) => perform();
  await purge();
  expect(device.received()).toEqual([]);
  expect(await traces()).toEqual([]);
});

test("a team cannot be deleted while it moves, and afterwards its old database keeps only the fence", async () => {
  const { world, owner, traces, purge } = await furnish(3);
  await moveTeam(world, owner.teamId, 3);
  const before = await dump();
  expect(await owner.code("DELETE", owner.team)).toBe("CONFLICT");
  expect(await dump()).toEqual(before);

  await untilPurged(world);
  await owner.ok("DELETE", owner.team);
  await purge();
  expect(await traces()).toEqual([]);
  expect(await world.sqlIn(2, "SELECT fenced, movedTo FROM teamStates")).toEqual([{ fenced: 1, movedTo: 3 }]);
});
