import { note } from "../output.ts";
import { exportPath, openBackupFolder, readExport, writeManifest } from "./backup-folder.ts";
import { databaseConfig } from "./blueprint.ts";
import { findDatabases } from "./database-set.ts";
import { movedBetween, readDirectory } from "./directory.ts";
import type { Job } from "./job.ts";
import { readWorkers } from "./resources.ts";

export interface BackedUp {
  folder: string;
  databases: number;
}

/** The databases are exported one after another, so a team that moved meanwhile could be in none of the files. */
export async function backUp({ blueprint, wrangler, cloudflare }: Job, folder: string): Promise<BackedUp> {
  const workers = await readWorkers(cloudflare, blueprint);
  const { name, found } = await findDatabases(cloudflare, blueprint, undefined, workers);
  // One that a deploy has made but not yet bound may have no tables.
  const inUse = found.slice(0, (workers.consumer ?? workers.api)?.databaseIds.length);
  const [first] = inUse;
  if (!first) throw new Error(`This account has no database ${name}. If you have several, name one with --account.`);
  openBackupFolder(folder);

  const createdAt = new Date().toISOString();
  const before = await readDirectory(cloudflare, first);
  if (before.moving) throw new Error("A team is moving to another database. Make the backup when that has finished.");
  const digests: string[] = [];
  // The first goes last, so that its directory knows every team, app and key in the other files.
  for (const [index, database] of [...inUse.entries()].reverse()) {
    note(`Exporting ${database.name}`);
    const path = exportPath(folder, index + 1);
    const args = ["d1", "export", "DB", "--remote", `--output=${path}`];
    await wrangler.run(args, databaseConfig([database]), cloudflare.accountId);
    digests.unshift((await readExport(path)).digest);
  }
  if (movedBetween(before, await readDirectory(cloudflare, first))) {
    throw new Error("A team moved to another database meanwhile, so these files do not fit together. Run this again.");
  }
  writeManifest(folder, createdAt, digests);
  return { folder, databases: inUse.length };
}
