import { availableParallelism, cpus, loadavg } from "node:os";
import { Argument, Command, InvalidArgumentError } from "commander";
import { build } from "../scripts/build/parts.ts";
import { accept } from "./parts/accept.ts";
import { broadcast } from "./parts/broadcast.ts";
import { burst } from "./parts/burst.ts";
import { cron } from "./parts/cron.ts";
import { cronFanOut } from "./parts/cron-fan-out.ts";
import { deleteApp } from "./parts/delete-app.ts";
import { experiments } from "./parts/experiments.ts";
import { heap } from "./parts/heap.ts";
import { importRows } from "./parts/import.ts";
import { inbox } from "./parts/inbox.ts";
import { journeys } from "./parts/journeys.ts";
import { liveInbox } from "./parts/live-inbox.ts";
import { million } from "./parts/million.ts";
import { model, modelFloods, modelVariations } from "./parts/model.ts";
import { move } from "./parts/move.ts";
import { personalised } from "./parts/personalised.ts";
import { reminders } from "./parts/reminders.ts";
import { report } from "./parts/report.ts";
import { request } from "./parts/request.ts";
import { restraint } from "./parts/restraint.ts";
import { segment } from "./parts/segment.ts";
import { singleSend } from "./parts/single-send.ts";
import { openBench, type Part } from "./rig/bench.ts";
import { type Figure, printFigures } from "./rig/figures.ts";
import { progress, say } from "./rig/progress.ts";

/** In the order in which they run. `delete-app` is last because it destroys the million that others share. */
const PARTS: Record<string, Part> = {
  request,
  broadcast,
  reminders,
  journeys,
  heap,
  model,
  "model-floods": modelFloods,
  "model-variations": modelVariations,
  inbox,
  report,
  restraint,
  experiments,
  "live-inbox": liveInbox,
  import: importRows,
  "single-send": singleSend,
  burst,
  accept,
  million,
  segment,
  personalised,
  cron,
  "cron-fan-out": cronFanOut,
  move,
  "delete-app": deleteApp,
};

function parseScale(text: string): number {
  const scale = Number(text);
  if (!(scale >= 0.001 && scale <= 1)) throw new InvalidArgumentError("It must be a number from 0.001 to 1.");
  return scale;
}

const command = new Command("npm run bench --")
  .description("Measures Shirase on the local stack, and prints each figure beside its target.")
  .addArgument(new Argument("[parts...]", "all of them if none is named").choices(Object.keys(PARTS)))
  .option("--scale <fraction>", "shrink every size: with 0.1, a million subscribers are 100,000", parseScale, 1)
  .option("--quick", "the same as --scale 0.02")
  .parse();
const options = command.opts<{ scale: number; quick?: true }>();
const scale = options.quick ? 0.02 : options.scale;
const chosen = Object.entries(PARTS).filter(([name]) => command.args.length === 0 || command.args.includes(name));

await build();
say(`${cpus()[0]?.model}, ${availableParallelism()} cores, load ${loadavg()[0]?.toFixed(1)}, Node ${process.version}`);
if (scale < 1) say(`Sizes are ${scale} of those that the targets are set for.`);

const bench = await openBench(scale);
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => bench.close().finally(() => process.exit(1)));
const figures: Figure[] = [];
const failed: string[] = [];
for (const [name, part] of chosen) {
  say(`\n${name}`);
  const started = performance.now();
  try {
    const measured = await part(bench);
    printFigures(measured);
    figures.push(...measured);
  } catch (error) {
    failed.push(name);
    say(`  FAILED  ${(error as Error).stack}`);
  }
  progress("stopping");
  await bench.endPart();
  say(`          (${Math.round((performance.now() - started) / 1000)} s)`);
}
await bench.close();

const targets = figures.filter(({ target }) => target);
const missed = targets.filter(({ target }) => !target?.met);
say(`\n${targets.length - missed.length} of ${targets.length} targets met.`);
printFigures(missed);
if (failed.length > 0) say(`Failed: ${failed.join(", ")}`);
// A missed target can be a busy machine. A part that failed is a fault.
process.exitCode = failed.length > 0 ? 1 : 0;
