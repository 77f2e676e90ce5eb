import { createWriteStream } from "node:fs";
import { rename, rm, stat } from "node:fs/promises";
import { PassThrough } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import type { ExportFormat } from "@shirase/migrate/own-format";
import { type Command, Option } from "commander";
import { command } from "../command.ts";
import { migrationApi } from "../migration-api.ts";
import { counted, note, show } from "../output.ts";
import { progressBar } from "../progress-bar.ts";

/** The file appears only when it is whole, and only its owner can read it. */
async function save(text: AsyncIterable<string>, path: string): Promise<void> {
  if ((await stat(path).catch(() => undefined))?.isFile() === false)
    throw new Error(`${path} is not a file. Leave it out to write to stdout.`);
  const partial = `${path}.${process.pid}.partial`;
  try {
    const encode = /\.gz$/i.test(path) ? createGzip() : new PassThrough();
    await pipeline(text, encode, createWriteStream(partial, { mode: 0o600 }));
    await rename(partial, path);
  } catch (error) {
    const { syscall, message } = error as NodeJS.ErrnoException;
    throw syscall ? new Error(`${path} cannot be written (${message.split(",")[0]}).`) : error;
  } finally {
    await rm(partial, { force: true });
  }
}

async function print(text: AsyncIterable<string>): Promise<void> {
  await pipeline(text, process.stdout, { end: false }).catch((error: NodeJS.ErrnoException) => {
    // A reader such as `head` has had enough.
    if (error.code !== "EPIPE") throw error;
  });
}

async function run(
  named: string | undefined,
  flags: { format?: ExportFormat; keys: boolean; json?: boolean },
): Promise<void> {
  const { exportApp, describeCounts, NOTHING_EXPORTED } = await import("@shirase/migrate/export");
  const path = named === "-" ? undefined : named;
  const bar = progressBar();
  let counts = NOTHING_EXPORTED;
  const text = exportApp(migrationApi(), {
    format: flags.format ?? (/\.csv(\.gz)?$/i.test(path ?? "") ? "csv" : "jsonl"),
    keys: flags.keys,
    onProgress(latest) {
      counts = latest;
      if (path || !process.stdout.isTTY) bar.draw(`exporting, ${counted(counts.user + counts.subscription, "row")}`);
    },
  });
  await (path ? save(text, path) : print(text)).finally(bar.clear);

  if (path) show(flags, { file: path, counts }, () => [`Wrote ${describeCounts(counts)} to ${path}.`]);
  if (flags.keys) note("It holds the private VAPID keys: whoever has it can push to every subscriber.");
}

export function exportCommand(): Command {
  return command("export [file]", "Export subscribers, users, reminders and VAPID keys, to a file or to stdout", [
    "export audience.jsonl.gz",
    "export audience.csv --no-keys",
  ])
    .addOption(new Option("--format <format>", "default: csv for a .csv file, else jsonl").choices(["jsonl", "csv"]))
    .option("--no-keys", "leave out the private VAPID keys")
    .action(run);
}
