import { expect, test } from "vitest";
import { accountsWorld, signUp } from "../../../../tests/harness/members.ts";
import { sharedDatabases } from "./placement.ts";

const GB = 2 ** 30;
const SPARE = { spare: true };
const numbered = (states: object[]) =>
  states.map((state, index) => ({ id: index + 1, bytes: 0, teams: 0, dedicated: false, spare: false, ...state }));

test.each([
  ["two databases keep none spare", [{ teams: 1 }, SPARE], [2, 1]],
  ["three keep the last spare one", [{ teams: 1 }, SPARE, SPARE], [2, 1]],
  ["a new database restores the spare first", [{}, {}, { dedicated: true }, SPARE], [1, 2]],
  ["size comes before the number of teams", [{ bytes: GB, teams: 1 }, { teams: 9 }], [2, 1]],
  [
    "nearly equal sizes go by the number of teams",
    [
      { bytes: 1, teams: 9 },
      { bytes: 9000, teams: 1 },
    ],
    [2, 1],
  ],
])("%s", (_, states, order) => {
  expect(sharedDatabases(numbered(states))).toEqual(order);
});

test("new teams are spread over the shared databases, and pass over one that is down", async () => {
  const world = await accountsWorld({}, { databases: 3 });
  const placed = async () =>
    (await world.sql("SELECT database FROM teams ORDER BY number")).map((team) => team.database);
  for (const name of ["a", "b", "c"]) await signUp(world, name);
  expect(await placed()).toEqual([1, 2, 1]);

  world.limits.intercept = (call, perform) => (call.binding === "DB_2" ? Promise.reject(new Error("Down")) : perform());
  await signUp(world, "d");
  expect(await placed()).toEqual([1, 2, 1, 1]);
});
