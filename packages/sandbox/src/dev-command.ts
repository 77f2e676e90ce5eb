import { PLAN_NAMES, type PlanName } from "@shirase/contract/plans";
import { Command, InvalidArgumentError, Option } from "commander";
import { parseDatabaseCount } from "./databases.ts";

export interface DevFlags {
  port: number;
  data: string;
  databases?: number;
  plan: PlanName;
  var?: Record<string, string>;
  tick: number;
  json?: boolean;
  sample?: boolean;
}

export interface Installation {
  /** The folder that holds dist/, migrations/ and the wrangler.toml files. */
  root: string;
  /** Runs once the flags are known to be good. A checkout builds here. */
  prepare?: () => Promise<void>;
  /** Added to `EXTRA_WEBHOOK_ORIGINS`. A checkout names its example blog. */
  feedOrigin?: string;
}

export function devCommand({ root, prepare, feedOrigin }: Installation): Command {
  return new Command("dev")
    .description("Run Shirase on this computer, with a local push service. It needs no Cloudflare account.")
    .option("--port <number>", "where to listen; 0 picks a free port", parsePort, 8787)
    .option("--data <folder>", "where to keep the database and the secrets", parseFolder, ".data")
    .option("--databases <number>", "how many to spread teams over; it only grows, and is kept", parseDatabaseCount)
    .addOption(new Option("--plan <name>", "the demo team's plan").choices(PLAN_NAMES).default("pro"))
    .option("--var <NAME=VALUE>", "a setting for both Workers; repeatable", parseVar)
    .option("--tick <seconds>", "how often cron fires", parseTick, 60)
    .option("--sample", "fill the demo app with subscribers and a month of history")
    .option("--json", "for scripts: send nothing, and print one line of JSON when ready")
    .action(async (flags: DevFlags, command: Command) => {
      try {
        // Imported late, because loading Wrangler and Miniflare would slow every other command down.
        const [{ runDev }] = await Promise.all([import("./dev.ts"), prepare?.()]);
        const vars = feedOrigin ? parseVar(`EXTRA_WEBHOOK_ORIGINS=${feedOrigin}`, flags.var) : flags.var;
        await runDev(root, { ...flags, var: vars });
      } catch (error) {
        command.error((error as Error).message);
      }
    });
}

export function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError("Give a number from 0 to 65535.");
  return Number(text);
}

function parseFolder(text: string): string {
  if (text === "") throw new InvalidArgumentError("Give a folder.");
  return text;
}

function parseTick(text: string): number {
  const seconds = Number(text);
  if (!(seconds >= 0.05 && seconds <= 86_400)) throw new InvalidArgumentError("Give seconds, from 0.05 to 86400.");
  return seconds;
}

function parseVar(text: string, vars: Record<string, string> = {}): Record<string, string> {
  const [, name, value = ""] = /^([A-Z][A-Z0-9_]*)=(.*)$/s.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError("Write NAME=VALUE with the name in capitals, such as SEND_TIMEOUT=5.");
  // Repeating a list adds to it, where dropping the earlier origin would come as a surprise.
  const isList = name.endsWith("_ORIGINS") && name in vars;
  return { ...vars, [name]: isList ? `${vars[name]},${value}` : value };
}
