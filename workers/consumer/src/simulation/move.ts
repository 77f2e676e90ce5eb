import { startMove } from "@shirase/core/lifecycle/move/start-move";
import { expect } from "vitest";
import { rowsOfTeam } from "../../../../tests/harness/moves.ts";
import { SECOND } from "../../../../tests/harness/world.ts";
import type { Run } from "./run.ts";
import { SPARE } from "./town.ts";

/** About as long as a move takes without faults, so that a story that starts within it can meet any of its steps. */
export const MOVE_TIME = 2500;

/** The operator asks until the request goes through. */
export async function requestMove({ world, app, timeline }: Run) {
  const ask = () => world.limits.invoke("operator", () => startMove(world.control, app.teamId, SPARE));
  while (await ask().catch(() => "again")) await timeline.wait(SECOND);
}

/** The other invariants are checked in the new database, so they show that nothing stayed behind or came twice. */
export async function checkMove(run: Run) {
  const { world, app, home } = run;
  const place = await world.sql('SELECT "database", movingTo FROM teams WHERE id = ?', app.teamId);
  expect(place, "where the team is").toEqual([{ database: SPARE, movingTo: null }]);
  const left = await rowsOfTeam(world, home, app.teamId, [app.id]);
  expect(Object.keys(left), "what the team left behind").toEqual(["teamStates"]);
  const traces = "SELECT name FROM sqlite_master WHERE name GLOB 'move_*' UNION ALL SELECT tableName FROM moveChanges";
  expect(await world.sqlIn(home, traces), "what the move left behind").toEqual([]);
}
