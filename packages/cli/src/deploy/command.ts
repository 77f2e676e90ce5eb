import { parseDatabaseCount } from "@shirase/sandbox/databases";
import type { Installation } from "@shirase/sandbox/dev-command";
import { type Command, Option } from "commander";
import { command } from "../command.ts";
import { once, repeatable, text } from "../flags.ts";

export interface DeployFlags {
  email?: string;
  resetPassword?: boolean;
  var?: string[];
  unset?: string[];
  account?: string;
  database?: string;
  databases?: number;
  location?: string;
  restore?: string;
  rotateMasterKey?: boolean;
  dryRun?: boolean;
  json?: boolean;
}

export type BackupFlags = Pick<DeployFlags, "account" | "json">;

const SECRETS = `
Secrets are asked for when they are needed, or read from the environment:
  CLOUDFLARE_API_TOKEN          in place of logging in with a browser
  SHIRASE_OPERATOR_PASSWORD     the operator's password
  SHIRASE_MASTER_KEY            your copy of the master key, or one of your own for the first run
  SHIRASE_PREVIOUS_MASTER_KEY   the old key, in a rotation
  SHIRASE_GITHUB_CLIENT_SECRET  with --var GITHUB_CLIENT_ID=…`;

export function deployCommand({ root, prepare }: Installation): Command {
  const regions = ["wnam", "enam", "weur", "eeur", "apac", "oc"];
  return command("deploy", "Install or upgrade Shirase on your Cloudflare account", [
    "deploy --dry-run",
    "deploy --email you@example.com",
    "deploy --var PUBLIC_URL=https://push.example.com",
    "deploy --databases 3",
    "deploy --restore backups/monday --database shirase-2",
  ])
    .option("--email <address>", "the operator's address, for the first run", once)
    .option("--reset-password", "give the operator a new password")
    .option("--var <NAME=VALUE>", "a setting for both Workers, kept from then on; repeatable", repeatable)
    .option("--unset <NAME>", "put a setting back to its default; repeatable", repeatable)
    .option("--account <id>", "the Cloudflare account, if you have several", once)
    .option("--database <name>", "the first D1 database to use from now on", once)
    .option("--databases <number>", "how many to spread teams over; it only grows, and is kept", parseDatabaseCount)
    .addOption(new Option("--location <region>", "where to put a new database").choices(regions))
    .option("--restore <path>", "fill empty databases from a backup's folder, or from one D1 export", once)
    .option("--rotate-master-key", "start to move every secret to a new master key")
    .option("--dry-run", "check the settings and bundles offline, and print the plan")
    .addHelpText("after", SECRETS)
    .action(async (flags: DeployFlags) => {
      const [{ runDeploy }] = await Promise.all([import("./run.ts"), prepare?.()]);
      await runDeploy(root, flags);
    });
}

export function backupCommand({ root }: Installation): Command {
  return command("backup <folder>", "Export every database on your Cloudflare account", ["backup backups/monday"])
    .option("--account <id>", "the Cloudflare account, if you have several", once)
    .action(async (folder: string, flags: BackupFlags) => {
      const { runBackup } = await import("./run.ts");
      await runBackup(root, text(folder), flags);
    });
}
