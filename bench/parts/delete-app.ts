import type { Part } from "../rig/bench.ts";
import { figure, noted, under } from "../rig/figures.ts";
import { progress } from "../rig/progress.ts";
import { timed } from "../rig/samples.ts";
import { addUsage, type Usage } from "../rig/usage.ts";

const MAX_RUNS = 30;

export const deleteApp: Part = async (bench) => {
  const audience = await bench.audience(bench.scaled(1_000_000));
  const db = await audience.db();
  const anyRow = (table: string, column = "appId"): Promise<unknown> =>
    db.prepare(`SELECT 1 FROM ${table} WHERE ${column} = ? LIMIT 1`).bind(audience.appId).first();

  const answered = await timed(() => audience.call("DELETE", `/apps/${audience.appId}`));
  const runs: Usage[] = [];
  while (await anyRow("apps", "id")) {
    if (runs.length === MAX_RUNS) throw new Error(`The app is still there after ${MAX_RUNS} cron runs.`);
    progress(`cron run ${runs.length + 1}`);
    runs.push((await audience.metering(audience.tick))[1]);
  }
  for (const table of ["subscriptions", "batches"]) {
    if (await anyRow(table)) throw new Error(`The app is gone, but has left rows in ${table}.`);
  }

  const total = runs.reduce(addUsage);
  return [
    noted(`Time to answer, for an app with ${figure(audience.subscribers)} subscribers`, answered, " ms"),
    noted("Cron runs until its last row is gone", runs.length),
    under(1000, "Most D1 calls in one run, of the 1,000 allowed", Math.max(...runs.map(({ d1Calls }) => d1Calls))),
    noted("D1's time in SQL for each call", total.d1Milliseconds / total.d1Calls, " ms"),
    noted("D1 rows written", total.rowsWritten),
  ];
};
