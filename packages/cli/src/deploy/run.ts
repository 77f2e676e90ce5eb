import { counted, show } from "../output.ts";
import { backUp } from "./backup.ts";
import { readBlueprint } from "./blueprint.ts";
import { connect } from "./cloudflare.ts";
import type { BackupFlags, DeployFlags } from "./command.ts";
import { type Deployed, deploy } from "./deploy.ts";
import { rehearse } from "./dry-run.ts";
import { withWrangler } from "./wrangler.ts";

export async function runDeploy(root: string, flags: DeployFlags): Promise<void> {
  const blueprint = readBlueprint(root);
  await withWrangler(root, async (wrangler) => {
    if (!flags.dryRun) return show(flags, await deploy(blueprint, wrangler, flags), describe);
    show(flags, { plan: await rehearse(blueprint, wrangler, flags) }, ({ plan }) => [
      "Without --dry-run, this would:",
      ...plan.map((step, at) => `  ${at + 1}. ${step}`),
      "The bundles and settings are good. Nothing was sent to Cloudflare.",
    ]);
  });
}

export async function runBackup(root: string, folder: string, flags: BackupFlags): Promise<void> {
  const blueprint = readBlueprint(root);
  await withWrangler(root, async (wrangler) => {
    const cloudflare = await connect(wrangler, flags.account);
    show(flags, await backUp({ blueprint, wrangler, cloudflare }, folder), ({ databases }) => [
      `Saved ${counted(databases, "database")} in ${folder}. A restore also needs the master key, which is not there.`,
    ]);
  });
}

function describe({ url, operator, masterKeyFile, rotating }: Deployed): string[] {
  return [
    masterKeyFile && `Keep a copy of the master key, the last line of ${masterKeyFile}. A backup is no use without it.`,
    rotating &&
      "When the consumer logs master_key.rotated for every database, run `shirase deploy` again to retire the old key.",
    operator && `Log in as ${operator}. Anyone can sign up unless you close that on the Operator page.`,
    `Shirase is running at ${url}`,
  ].flatMap((line) => line || []);
}
