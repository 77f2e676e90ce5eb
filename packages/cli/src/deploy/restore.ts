import { chooseDatabaseCount } from "@shirase/sandbox/databases";
import { note } from "../output.ts";
import { readBackup } from "./backup-folder.ts";
import type { Database } from "./blueprint.ts";
import type { Cloudflare } from "./cloudflare.ts";
import type { DeployFlags } from "./command.ts";
import { type Contents, importSql, query, readContents } from "./database.ts";
import { type DatabaseSet, growDatabases } from "./database-set.ts";
import type { ExportFile } from "./export-file.ts";
import type { Job } from "./job.ts";
import { PROGRESS_TABLE, type Progress, partsOf } from "./restore-parts.ts";

/** A team may have been made, or changed its plan, after its own database was exported. This has cron catch those up. */
const SYNC_TEAMS = "UPDATE teams SET syncedVersion = 0;\n";

/** Fills empty databases, or goes on where an earlier run with the same backup stopped. */
export async function restore(job: Job, path: string, set: DatabaseSet, flags: DeployFlags): Promise<DatabaseSet> {
  const progress: (Progress | undefined)[] = [];
  for (const database of set.found) {
    const { tables, restored } = await readContents(job.cloudflare, database);
    if (tables.length > 0 && !restored) {
      throw new Error(
        `The database ${database.name} is not empty. Name a new one with --database or, if an earlier run filled this one, leave out --restore.`,
      );
    }
    progress.push(restored);
    // The first is filled last, so the others are whole, and may have been migrated or used since.
    if (progress[0]?.finished) break;
  }
  const files = await readBackup(path);
  const foreign = progress.findIndex((each, index) => each && each.digest !== files[index]?.digest);
  if (foreign !== -1) {
    throw new Error(
      `The database ${set.found[foreign]?.name} was filled from another backup. Give that one, or name a new database with --database.`,
    );
  }
  if (progress[0]?.finished) return set;

  chooseDatabaseCount(Math.max(files.length, set.found.length), flags.databases);
  const found = await growDatabases(job.cloudflare, set, files.length, flags.location);
  for (const [index, file] of [...files.entries()].reverse()) {
    if (progress[index]?.finished) continue;
    const ending = file.ending + (index === 0 && files.length > 1 ? SYNC_TEAMS : "");
    await fill(job, found[index] as Database, { ...file, ending }, progress[index]?.rows);
  }
  return { ...set, found };
}

async function fill({ wrangler, cloudflare }: Job, database: Database, file: ExportFile, start = 0): Promise<void> {
  note(`Restoring ${file.path} into ${database.name}`);
  for await (const { sql, rows } of partsOf(file, start)) {
    await importSql(wrangler, cloudflare.accountId, database, wrangler.write("part.sql", sql)).catch((error: Error) => {
      throw new Error(`${error.message}\nRepeat the command, and the restore goes on from here.`);
    });
    note(`  ${rows.toLocaleString("en")} of ${file.rowCount.toLocaleString("en")} rows`);
  }
}

/** Until this, the same command can be repeated. After it, `--restore` is refused, since the data has moved on. */
export async function closeRestore(cloudflare: Cloudflare, databases: Database[], contents: Contents[]): Promise<void> {
  for (const database of databases.filter((_, index) => contents[index]?.restored).reverse()) {
    await query(cloudflare, database, [`DROP TABLE ${PROGRESS_TABLE}`]);
  }
}
