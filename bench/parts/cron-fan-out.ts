import { setTimeout } from "node:timers/promises";
import type { Part } from "../rig/bench.ts";
import { noted, under } from "../rig/figures.ts";
import type { MeteredStack } from "../rig/metered-stack.ts";

/** For the duties that follow the one that notes the run. */
const LAST_DUTIES = 3000;

async function runEverywhere(stack: MeteredStack): Promise<void> {
  const started = Date.now();
  await stack.tick();
  for (let database = 1; database <= stack.databases; database++) {
    const ran = (await stack.db(database)).prepare("SELECT 1 FROM cronRuns WHERE at >= ?").bind(started);
    while (!(await ran.first())) {
      if (Date.now() > started + 120_000) throw new Error(`Cron did not run in database ${database}.`);
      await setTimeout(100);
    }
  }
  await setTimeout(LAST_DUTIES);
}

export const cronFanOut: Part = async (bench) => {
  const databases = Math.max(3, bench.scaled(100));
  const stack = await bench.stack({}, databases);
  // The first run also reports each database's size, as every tenth does.
  const [, first] = await stack.metering(() => runEverywhere(stack));
  const [, usage] = await stack.metering(() => runEverywhere(stack));
  return [
    under(100, `Rows read by an idle cron run, for each of ${databases} databases`, usage.rowsRead / databases),
    noted("Rows written for each", usage.rowsWritten / databases),
    noted("D1 calls for each", usage.d1Calls / databases),
    noted("Invocations in all", usage.invocations),
    noted("Queue operations in all", usage.queueOperations),
    noted("Statements in the first database", usage.firstDatabaseStatements),
    noted("The same in a run that reports sizes", first.firstDatabaseStatements),
  ];
};
