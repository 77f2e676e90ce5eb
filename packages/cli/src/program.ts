import { devCommand, type Installation } from "@shirase/sandbox/dev-command";
import { Command, CommanderError } from "commander";
import { withExamples } from "./command.ts";
import { note } from "./output.ts";

/** Each of these files loads with `--help`, so each imports what is heavy (zod, prompts, Wrangler) inside its action. */
function commands(installation: Installation): Command[] {
  return [
    // In the order of `--help`.
    withExamples(devCommand(installation), ["dev", "dev --sample", "dev --port 0 --data /tmp/shirase --json"]),
  ];
}

/** Runs the command line. A command fails by throwing an Error, or by setting `process.exitCode` after its output. */
export async function run(installation: Installation): Promise<void> {
  const program = new Command("shirase");
  for (const each of commands(installation)) program.addCommand(each);
  try {
    await program.parseAsync();
  } catch (error) {
    if (!(error instanceof CommanderError)) note(...`error: ${(error as Error).message}`.split("\n"));
    process.exitCode = 1;
  }
}
