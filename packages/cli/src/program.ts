import { readFileSync } from "node:fs";
import { join } from "node:path";
import { devCommand, type Installation } from "@shirase/sandbox/dev-command";
import { Command } from "commander";
import { withExamples } from "./command.ts";
import { appsCommand } from "./commands/apps.ts";
import { deadLettersCommand } from "./commands/dead-letters.ts";
import { doctorCommand } from "./commands/doctor.ts";
import { eventsCommand } from "./commands/events.ts";
import { exportCommand } from "./commands/export.ts";
import { feedsCommand } from "./commands/feeds.ts";
import { importCommand } from "./commands/import.ts";
import { journeysCommand } from "./commands/journeys.ts";
import { keysCommand } from "./commands/keys.ts";
import { loginCommand, logoutCommand } from "./commands/login.ts";
import { remindersCommand } from "./commands/reminders.ts";
import { reportsCommand } from "./commands/reports.ts";
import { segmentsCommand } from "./commands/segments.ts";
import { sendCommand } from "./commands/send.ts";
import { statsCommand } from "./commands/stats.ts";
import { cancelCommand, statusCommand } from "./commands/status.ts";
import { subscribersCommand } from "./commands/subscribers.ts";
import { templatesCommand } from "./commands/templates.ts";
import { traceCommand } from "./commands/trace.ts";
import { usersCommand } from "./commands/users.ts";
import { vapidCommand } from "./commands/vapid.ts";
import { backupCommand, deployCommand } from "./deploy/command.ts";
import { describeFailure, EXIT } from "./exit.ts";
import { note } from "./output.ts";

/** Each of these files loads with `--help`, so each imports what is heavy (zod, prompts, Wrangler) inside its action. */
function commands(installation: Installation): Command[] {
  return [
    // In the order of `--help`.
    withExamples(devCommand(installation), ["dev", "dev --sample", "dev --port 0 --data /tmp/shirase --json"]),
    loginCommand(),
    logoutCommand(),
    sendCommand(),
    statusCommand(),
    cancelCommand(),
    traceCommand(),
    statsCommand(),
    reportsCommand(),
    appsCommand(),
    keysCommand(),
    subscribersCommand(),
    usersCommand(),
    eventsCommand(),
    segmentsCommand(),
    templatesCommand(),
    remindersCommand(),
    journeysCommand(),
    feedsCommand(),
    deadLettersCommand(),
    importCommand(),
    exportCommand(),
    vapidCommand(),
    doctorCommand(),
    deployCommand(installation),
    backupCommand(installation),
  ];
}

const FOOTER = `
Commands use SHIRASE_URL and SHIRASE_API_KEY, or else what \`shirase login\` stored.
Exit codes: 0 done; 1 failed; 2 a push did not arrive, or doctor found a fault; 3 --wait timed out.`;

export function createProgram(installation: Installation): Command {
  const { description, version } = JSON.parse(readFileSync(join(installation.root, "package.json"), "utf8"));
  const program = new Command("shirase").description(description).version(version).enablePositionalOptions();
  for (const each of commands(installation)) program.addCommand(each);
  withExamples(program, ["dev", 'send --title "Hello" --body "From Shirase" --wait', "send --help"]);
  program.addHelpText("after", FOOTER);
  neutraliseErrors(program);
  return program;
}

/** Runs the command line. A command fails by throwing an Error, or by setting `process.exitCode` after its output. */
export async function run(installation: Installation): Promise<void> {
  const program = createProgram(installation);
  // A reader such as `head` may leave before the output ends.
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });
  try {
    await program.parseAsync();
  } catch (error) {
    note(...describeFailure(error as Error));
    process.exitCode = EXIT.failed;
  }
}

/** Commander's own errors quote the arguments, which a script may have taken from anyone. */
function neutraliseErrors(command: Command): void {
  command.configureOutput({ outputError: (message) => note(...message.trimEnd().split("\n")) });
  command.commands.forEach(neutraliseErrors);
}
