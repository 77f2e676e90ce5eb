import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { databaseNumbers, MAX_DATABASES } from "@shirase/sandbox/databases";
import { z } from "zod";
import { type ExportFile, surveyExport } from "./export-file.ts";
import { PROGRESS_TABLE } from "./restore-parts.ts";

/** Written last, so a folder without it is no backup. */
const MANIFEST = "backup.json";
const EXPORT_NAME = /^database-\d+\.sql$/;

const Manifest = z.object({
  createdAt: z.string(),
  /** Of each database's export, in order. */
  digests: z.array(z.string()).min(1).max(MAX_DATABASES),
});

export function exportPath(folder: string, number: number): string {
  return resolve(folder, `database-${number}.sql`);
}

export function readExport(path: string): Promise<ExportFile> {
  return surveyExport(path, [PROGRESS_TABLE]);
}

/** Takes a folder that is new, empty, or left by a backup that did not finish. */
export function openBackupFolder(folder: string): void {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw new Error(`Cannot keep a backup in ${folder}: ${(error as Error).message}`);
  }
  const other = readdirSync(folder).find((name) => !EXPORT_NAME.test(name));
  if (other) throw new Error(`${folder} holds ${other} already. Name a new folder for each backup.`);
}

export function writeManifest(folder: string, createdAt: string, digests: string[]): void {
  writeFileSync(join(folder, MANIFEST), `${JSON.stringify({ createdAt, digests }, null, 2)}\n`, { flush: true });
}

/** The exports in a backup's folder, or a single database's export. Every file is checked to its end. */
export async function readBackup(path: string): Promise<ExportFile[]> {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [await readExport(path)];
  const { digests } = readManifest(path);
  const files: ExportFile[] = [];
  for (const number of databaseNumbers(digests.length)) {
    const file = await readExport(exportPath(path, number));
    if (file.digest !== digests[number - 1]) {
      throw new Error(`${file.path} has been changed, or is from another backup than the ${MANIFEST} beside it.`);
    }
    files.push(file);
  }
  return files;
}

function readManifest(folder: string): z.output<typeof Manifest> {
  const path = join(folder, MANIFEST);
  if (!existsSync(path)) throw new Error(`${folder} has no ${MANIFEST}, so it is not a backup that was finished.`);
  try {
    return Manifest.parse(JSON.parse(new TextDecoder().decode(readFileSync(path))));
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error) : (error as Error).message;
    throw new Error(`${path} cannot be read: ${cause}`);
  }
}
