import { expect, test } from "vitest";
import { accountsWorld, signUp } from "../../../../tests/harness/members.ts";

test("a member of two teams gets one's apps while the other's database is down, and is told so", async () => {
  const world = await accountsWorld({}, { databases: 2 });
  const [up, down] = [await world.tenant(), await world.tenant({ database: 2 })];
  const ann = await signUp(world, "ann");
  await world.sql("DELETE FROM memberships");
  for (const { teamId } of [up, down])
    await world.sql("INSERT INTO memberships VALUES (?, ?, 'viewer', 1)", teamId, ann.id);
  expect(await ann.ok("GET", "/v1/apps")).toEqual({ data: [expect.anything(), expect.anything()], nextCursor: null });

  world.limits.intercept = (call, perform) =>
    call.binding === "DB_2" ? Promise.reject(new Error("D1 is down")) : perform();
  expect(await ann.ok("GET", "/v1/apps")).toMatchObject({ data: [{ id: up.id }], unreachableTeams: [down.teamId] });
});
