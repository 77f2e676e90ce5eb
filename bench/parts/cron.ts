import type { Part } from "../rig/bench.ts";
import { figure, noted, under } from "../rig/figures.ts";

export const cron: Part = async (bench) => {
  const audience = await bench.audience(bench.scaled(1_000_000));
  // The first run does whatever is due.
  await audience.tick();
  const [, usage] = await audience.metering(audience.tick);
  if (usage.d1Calls === 0) throw new Error("The meter saw no query.");
  return [
    under(100, `Rows read by an idle cron run at ${figure(audience.subscribers)} subscribers`, usage.rowsRead),
    noted("Rows written", usage.rowsWritten),
    noted("D1 calls", usage.d1Calls),
  ];
};
