import type { Installation } from "@shirase/sandbox/dev-command";
import { type Command, Option } from "commander";
import { command } from "../command.ts";
import { once, repeatable } from "../flags.ts";

export interface DeployFlags {
  email?: string;
  resetPassword?: boolean;
  var?: string[];
  unset?: string[];
  account?: string;
  database?: string;
  location?: string;
  restore?: string;
  rotateMasterKey?: boolean;
  dryRun?: boolean;
  json?: boolean;
}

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
    "deploy --restore backup.sql --database shirase-2",
  ])
    .option("--email <address>", "the operator's address, for the first run", once)
    .option("--reset-password", "give the operator a new password")
    .option("--var <NAME=VALUE>", "a setting for both Workers, kept from then on; repeatable", repeatable)
    .option("--unset <NAME>", "put a setting back to its default; repeatable", repeatable)
    .option("--account <id>", "the Cloudflare account, if you have several", once)
    .option("--database <name>", "the D1 database to use from now on", once)
    .addOption(new Option("--location <region>", "where to put a new database").choices(regions))
    .option("--restore <file>", "fill an empty database from a `wrangler d1 export`", once)
    .option("--rotate-master-key", "start to move every secret to a new master key")
    .option("--dry-run", "check the settings and bundles offline, and print the plan")
    .addHelpText("after", SECRETS)
    .action(async (flags: DeployFlags) => {
      const [{ runDeploy }] = await Promise.all([import("./run.ts"), prepare?.()]);
      await runDeploy(root, flags);
    });
}
