import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { setFlagsFromString } from "node:v8";
import type { PayloadFormat } from "@shirase/contract/subscriptions";
import { describePosition, type ImportReport, type RowGroup } from "@shirase/migrate/report";
import type { InputFile } from "@shirase/migrate/text";
import { type Command, Option } from "commander";
import { command } from "../command.ts";
import { EXIT } from "../exit.ts";
import { once, repeatable } from "../flags.ts";
import { migrationApi } from "../migration-api.ts";
import { aligned, counted, note, show } from "../output.ts";
import { progressBar } from "../progress-bar.ts";

interface Flags {
  map?: string[];
  payload?: PayloadFormat;
  vapidPublicKey?: string;
  dryRun?: boolean;
  upToLimit?: boolean;
  json?: boolean;
}

async function openFile(path: string): Promise<InputFile> {
  const found = await stat(path).catch(() => undefined);
  if (!found) throw new Error(`There is no file ${path}.`);
  if (!found.isFile()) throw new Error(`${path} must be a file, since it is read through before anything is stored.`);
  return { size: found.size, stream: () => ReadableStream.from<Uint8Array>(createReadStream(path)) };
}

function describe(report: ImportReport): string[] {
  const groups = (label: string, list: RowGroup[]): string[] =>
    list.map((group) => `${label} ${counted(group.rows, "row")}, first at ${describePosition(group)}: ${group.reason}`);
  const counts = (["created", "updated", "unchanged", "skipped", "rejected"] as const).map((name) => [
    `  ${name}`,
    report[name].toLocaleString("en"),
  ]);
  return [
    `${report.source} file, ${counted(report.rows, "row")}${report.dryRun ? ". Dry run: nothing was stored" : ""}.`,
    ...aligned(counts),
    ...groups("Skipped", report.skippedRows),
    ...groups("In", report.warnings),
    ...(report.unusedColumns.length > 0 ? [`Columns not read: ${report.unusedColumns.join(", ")}`] : []),
  ];
}

async function run(path: string, flags: Flags): Promise<void> {
  // On a machine with memory to spare, V8 lets garbage reach four times what is in use before it collects.
  setFlagsFromString("--heap-growing-percent=50");
  const [{ importFile }, { parseColumnMap }] = await Promise.all([
    import("@shirase/migrate/import"),
    import("@shirase/migrate/columns"),
  ]);
  const { dryRun, upToLimit, vapidPublicKey } = flags;
  const options = { map: parseColumnMap(flags.map ?? []), format: flags.payload, dryRun, upToLimit, vapidPublicKey };
  const bar = progressBar();
  let stored = 0;
  const report = await importFile(migrationApi(), await openFile(path), {
    ...options,
    onProgress({ step, done, rows }) {
      if (step === "importing") stored = rows;
      bar.draw(`${step}, ${counted(rows, "row")}`, done);
    },
    onRejected(row) {
      bar.clear();
      note(`Rejected ${describePosition(row)}: ${row.reason}`);
    },
  })
    .finally(bar.clear)
    .catch((error: Error) => {
      if (stored > 0) note(`Stopped after ${counted(stored, "row")}. Run the same command again to finish.`);
      throw error;
    });

  show(flags, report, describe);
  if (report.needsKey) {
    note(
      "warning: these devices can be reached only with the key that they subscribed with: shirase vapid import FILE",
    );
  }
  if (report.overLimit) {
    throw new Error(`${report.overLimit}\nNothing was stored. Move to a larger plan, or add --up-to-limit.`);
  }
  if (report.rejected > 0) process.exitCode = EXIT.badOutcome;
}

export function importCommand(): Command {
  return command("import <file>", "Import subscribers from another provider, or a Shirase export", [
    "import onesignal.csv.gz --dry-run",
    'import subscribers.csv --map "endpoint=Push URL" --map userId=customer',
  ])
    .option("--dry-run", "report what would happen, and store nothing")
    .option(
      "--map <field=column>",
      "name a column that is not recognised, or keep one as the attribute device.NAME; repeatable",
      repeatable,
    )
    .option("--up-to-limit", "import what fits the plan, and reject the rest")
    .option("--vapid-public-key <key>", "the key that the devices subscribed with (default: the last imported)", once)
    .addOption(
      new Option("--payload <shape>", "what their service worker reads (default: by the source)").choices([
        "onesignal",
        "flat",
        "declarative",
      ]),
    )
    .action(run);
}
